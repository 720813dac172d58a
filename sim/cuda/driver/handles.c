#include "sim/cuda/driver/handles.h"

#include "sim/cuda/driver/connection.h"

enum { FIRST_BITS = 8 };

static Handle *first_buckets[1 << FIRST_BITS];
static Handle **buckets = first_buckets;
static unsigned bits = FIRST_BITS;
static size_t count;

/* Fibonacci hashing. It takes the product's upper bits, so each bucket splits into two neighbours when the
 * table doubles. */
static size_t bucket_of(const void *address)
{
    return (size_t)((uint64_t)(uintptr_t)address * 0x9e3779b97f4a7c15ULL >> (64 - bits));
}

/* Doubles the table, and keeps each chain's order. If memory runs out, the chains just get longer. */
static void grow(void)
{
    Handle **old = buckets, **grown = calloc((size_t)2 << bits, sizeof(Handle *));
    if (!grown)
        return;
    size_t old_count = (size_t)1 << bits++;
    for (size_t i = 0; i < old_count; i++) {
        Handle **ends[2] = {&grown[2 * i], &grown[2 * i + 1]};
        for (Handle *handle = old[i]; handle; handle = handle->next) {
            Handle ***end = &ends[bucket_of(handle->address) % 2];
            **end = handle;
            *end = &handle->next;
        }
        *ends[0] = *ends[1] = NULL;
    }
    buckets = grown;
    if (old != first_buckets)
        free(old);
}

void handle_add(Handle *handle, const void *address, HandleKind kind, void *object)
{
    if (!address)
        return;
    smsim_lock();
    if (++count >> bits)
        grow();
    Handle **bucket = &buckets[bucket_of(address)];
    *handle = (Handle){address, kind, object, *bucket};
    *bucket = handle;
    smsim_unlock();
}

void handle_remove(Handle *handle)
{
    if (!handle->address)
        return;
    smsim_lock();
    Handle **link = &buckets[bucket_of(handle->address)];
    while (*link != handle)
        link = &(*link)->next;
    *link = handle->next;
    handle->address = NULL;
    count--;
    smsim_unlock();
}

static Handle *match_from(Handle *handle, const void *address, HandleKind kind)
{
    while (handle && (handle->address != address || handle->kind != kind))
        handle = handle->next;
    return handle;
}

Handle *handle_first(const void *address, HandleKind kind)
{
    return match_from(buckets[bucket_of(address)], address, kind);
}

Handle *handle_next(const Handle *handle)
{
    return match_from(handle->next, handle->address, handle->kind);
}

void *handle_object(const void *address, HandleKind kind)
{
    smsim_lock();
    const Handle *handle = handle_first(address, kind);
    void *object = handle ? handle->object : NULL;
    smsim_unlock();
    return object;
}

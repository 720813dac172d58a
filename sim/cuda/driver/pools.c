/* A pool accounts for memory separately from addresses, as hardware can remap its pages. Each allocation gets
 * its own range of addresses, which keeps bounds checks exact. A freed range goes on the "shelf" of the
 * stream that freed it. That stream can reuse it at once, and any other stream can once the free has
 * finished. */
#include "sim/cuda/driver/pools.h"

#include "sim/cuda/driver/capture.h"
#include "sim/cuda/driver/handles.h"
#include "sim/cuda/driver/memory.h"
#include "sim/cuda/driver/streams.h"

/* CUmemPool_attribute. The first three are switches. */
enum {
    REUSES_OPPORTUNISTICALLY = 2,
    RELEASE_THRESHOLD = 4,
    RESERVED_NOW,
    RESERVED_MOST,
    USED_NOW,
    USED_MOST,
    POOL_ATTRIBUTES
};
/* A pool grows in steps of this size. The value is an assumption. */
enum { GROWTH_BYTES = 32 << 20 };
enum { SMALLEST_RANGE_LOG2 = 9, RANGE_SIZES = 64 };

typedef struct Spare {
    uint64_t address;
    struct Spare *next;
} Spare;

typedef struct Shelf {
    uint64_t stream;
    uint64_t last_free; /* the command of the stream's latest free */
    uint64_t bytes;     /* freed, but only this stream's until `last_free` finishes */
    Spare *ranges[RANGE_SIZES];
    struct Shelf *next;
} Shelf;

struct Pool {
    uint64_t values[POOL_ATTRIBUTES];
    PoolProperties properties;
    uint64_t shelved_bytes;
    Shelf idle; /* usable by any stream; the streams' shelves are linked after it */
    Pool *next;
    Handle handle; /* the default pool has none */
};

#define NEW_POOL                                                                                             \
    {                                                                                                        \
        .values = { 0, 1, 1, 1 }                                                                             \
    }
static Pool default_pool = NEW_POOL; /* also the head of the list of all pools */
static Pool *current_pool = &default_pool;
static _Atomic bool any_was_used;

static CudaStatus pool_check(const Pool *pool)
{
    return device_check(0)                                             ? device_check(0)
           : pool == &default_pool || handle_object(pool, HANDLE_POOL) ? CUDA_SUCCESS
                                                                       : CUDA_INVALID_VALUE;
}

/* The size class of a range: log2 of its size, rounded up. Addresses are plentiful, so the waste does not
 * matter. */
static unsigned size_of_range(uint64_t bytes)
{
    return 64 - (unsigned)__builtin_clzll((bytes - 1) | ((1U << SMALLEST_RANGE_LOG2) - 1));
}

static Shelf **shelf_of(Pool *pool, uint64_t stream)
{
    Shelf **link = &pool->idle.next;
    while (*link && (*link)->stream != stream)
        link = &(*link)->next;
    return link;
}

static void shelve(Shelf *shelf, unsigned size, Spare *range)
{
    range->next = shelf->ranges[size];
    shelf->ranges[size] = range;
}

/* Takes a range of this size class from the shelf, or returns NULL. */
static Spare *unshelve(Shelf *shelf, unsigned size)
{
    Spare *range = shelf ? shelf->ranges[size] : NULL;
    if (range)
        shelf->ranges[size] = range->next;
    return range;
}

static void open_to_all(Pool *pool, Shelf **link)
{
    Shelf *shelf = *link;
    for (unsigned size = 0; size < RANGE_SIZES; size++) {
        for (Spare *range; (range = unshelve(shelf, size));)
            shelve(&pool->idle, size, range);
    }
    pool->shelved_bytes -= shelf->bytes;
    *link = shelf->next;
    free(shelf);
}

/* Moves the ranges whose frees have finished to the idle shelf. */
static void settle(Pool *pool)
{
    size_t count = 0;
    smsim_lock();
    for (const Shelf *shelf = pool->idle.next; shelf; shelf = shelf->next)
        count++;
    uint64_t *commands = count ? calloc(count, sizeof *commands) : NULL;
    count = 0;
    for (const Shelf *shelf = pool->idle.next; shelf && commands; shelf = shelf->next)
        commands[count++] = shelf->last_free;
    void *answers = NULL;
    if (count)
        smsim_call_with((RuntimeRequest){.kind = REQUEST_FINISHED, .payload_bytes = count * sizeof *commands},
                        commands, NULL, &answers);
    /* A shelf that another thread has changed meanwhile stays. */
    Shelf **link = &pool->idle.next;
    for (size_t i = 0; answers && i < count && *link; i++) {
        if (((const bool *)answers)[i] && (*link)->last_free == commands[i])
            open_to_all(pool, link);
        else
            link = &(*link)->next;
    }
    smsim_unlock();
    free(answers);
    free(commands);
}

static uint64_t needed_bytes(const Pool *pool)
{
    return pool->values[USED_NOW] + pool->shelved_bytes;
}

/* Gives unused memory back to the device, down to `kept_bytes`. Returns whether there was any. */
static bool trim(Pool *pool, uint64_t kept_bytes)
{
    if (pool->values[RESERVED_NOW] <= kept_bytes)
        return false;
    settle(pool);
    smsim_lock();
    uint64_t held = pool->values[RESERVED_NOW];
    uint64_t kept = round_up(kept_bytes > needed_bytes(pool) ? kept_bytes : needed_bytes(pool), GROWTH_BYTES);
    if (kept < held) {
        pool->values[RESERVED_NOW] = kept;
        memory_charge(-(int64_t)(held - kept));
    }
    for (unsigned size = 0; kept < held && size < RANGE_SIZES; size++) {
        for (Spare *range; (range = unshelve(&pool->idle, size)); free(range))
            range_unreserve(range->address);
    }
    smsim_unlock();
    return kept < held;
}

void pools_after_wait(void)
{
    for (Pool *pool = any_was_used ? &default_pool : NULL; pool; pool = pool->next) {
        settle(pool);
        trim(pool, pool->values[RELEASE_THRESHOLD]);
    }
}

bool pools_give_way(void)
{
    uint64_t before = 0, after = 0;
    bool any_is_spare = false;
    for (const Pool *pool = &default_pool; pool; pool = pool->next) {
        before += pool->values[RESERVED_NOW];
        any_is_spare |= pool->values[RESERVED_NOW] > round_up(pool->values[USED_NOW], GROWTH_BYTES);
    }
    if (!any_is_spare || smsim_synchronize())
        return false;
    for (Pool *pool = &default_pool; pool; pool = pool->next) {
        trim(pool, 0);
        after += pool->values[RESERVED_NOW];
    }
    return after < before;
}

static void raise_mark(Pool *pool, int attribute)
{
    if (pool->values[attribute + 1] < pool->values[attribute])
        pool->values[attribute + 1] = pool->values[attribute];
}

/* What the pool must grow by for an allocation in this stream. */
static uint64_t shortfall(Pool *pool, uint64_t bytes, uint64_t stream)
{
    const Shelf *own = *shelf_of(pool, stream);
    uint64_t reused = !own ? 0 : own->bytes < bytes ? own->bytes : bytes;
    uint64_t needed = round_up(needed_bytes(pool) + bytes - reused, GROWTH_BYTES);
    return needed > pool->values[RESERVED_NOW] ? needed - pool->values[RESERVED_NOW] : 0;
}

/* Counts the bytes as used. The lock is held. */
static CudaStatus take_memory(Pool *pool, uint64_t bytes, uint64_t stream)
{
    uint64_t most = pool->properties.most_bytes;
    if (bytes > smsim_device()->total_bytes || (most && pool->values[USED_NOW] + bytes > most))
        return CUDA_OUT_OF_MEMORY;
    if (pool->values[REUSES_OPPORTUNISTICALLY] && shortfall(pool, bytes, stream))
        settle(pool);
    for (uint64_t more; (more = shortfall(pool, bytes, stream));) {
        RuntimeRequest request = {.kind = REQUEST_CHARGE, .value = more};
        CudaStatus status = smsim_call(request, NULL);
        pool->values[RESERVED_NOW] += status ? 0 : more;
        if (status && (status != CUDA_OUT_OF_MEMORY || !pools_give_way()))
            return status;
    }
    Shelf *own = *shelf_of(pool, stream);
    if (own) {
        uint64_t reused = own->bytes < bytes ? own->bytes : bytes;
        own->bytes -= reused;
        pool->shelved_bytes -= reused;
    }
    pool->values[USED_NOW] += bytes;
    raise_mark(pool, RESERVED_NOW);
    raise_mark(pool, USED_NOW);
    return CUDA_SUCCESS;
}

static CudaStatus take_range(Pool *pool, uint64_t bytes, uint64_t stream, uint64_t *address)
{
    unsigned size = size_of_range(bytes);
    Spare *range = unshelve(*shelf_of(pool, stream), size);
    range = range ? range : unshelve(&pool->idle, size);
    *address = range ? range->address : 0;
    free(range);
    CudaStatus status = *address ? CUDA_SUCCESS : range_reserve(address, 1ULL << size);
    status = status ? status : range_back(*address, bytes);
    return status ? status
                  : buffer_add((Buffer){{*address, bytes}, BUFFER_POOLED, KIND_DEVICE, .owner = pool});
}

WITH_PER_THREAD_VARIANT(cuMemAllocFromPoolAsync, _ptsz,
                        (uint64_t * address, size_t bytes, Pool *pool, Stream *stream), address, bytes, pool,
                        stream)
{
    Order order;
    CudaStatus status = address ? context_check() : CUDA_INVALID_VALUE;
    status = status ? status : pool_check(pool);
    if (status)
        return status;
    *address = 0;
    if (capture_allocation(stream, bytes, address, &status))
        return status;
    status = smsim_stream_order(stream, false, &order);
    if (status || !bytes)
        return status;
    any_was_used = true;
    smsim_lock();
    status = take_memory(pool, bytes, order.stream);
    if (!status && (status = take_range(pool, bytes, order.stream, address)))
        pool->values[USED_NOW] -= bytes;
    smsim_unlock();
    return status;
}

WITH_PER_THREAD_VARIANT(cuMemAllocAsync, _ptsz, (uint64_t * address, size_t bytes, Stream *stream), address,
                        bytes, stream)
{
    return cuMemAllocFromPoolAsync(address, bytes, current_pool, stream);
}

static CudaStatus free_in_order(uint64_t address, Order order)
{
    Buffer buffer;
    uint64_t command = 0;
    if (!buffer_take(address, BUFFER_POOLED, &buffer))
        return CUDA_INVALID_VALUE;
    CudaStatus status = range_release(address, order, &command);
    Pool *pool = buffer.owner;
    Spare *range = malloc(sizeof *range);
    smsim_lock();
    Shelf **link = shelf_of(pool, order.stream);
    *link = *link ? *link : calloc(1, sizeof **link);
    pool->values[USED_NOW] -= buffer.run.bytes;
    if (*link && range) {
        Shelf *shelf = *link;
        range->address = address;
        shelve(shelf, size_of_range(buffer.run.bytes), range);
        shelf->stream = order.stream;
        shelf->last_free = command > shelf->last_free ? command : shelf->last_free;
        shelf->bytes += buffer.run.bytes;
        pool->shelved_bytes += buffer.run.bytes;
    } else {
        free(range);
        range_unreserve(address);
    }
    smsim_unlock();
    return status;
}

/* Waits for the device first, so that a kernel that still uses the memory does not fault. */
CudaStatus pool_free_now(uint64_t address)
{
    CudaStatus status = smsim_synchronize();
    status = status ? status : free_in_order(address, (Order){.ordering = AFTER_NOTHING, .host_waits = true});
    pools_after_wait();
    return status;
}

WITH_PER_THREAD_VARIANT(cuMemFreeAsync, _ptsz, (uint64_t address, Stream *stream), address, stream)
{
    Order order;
    CudaStatus status = context_check();
    if (status || capture_free(stream, address, &status))
        return status;
    status = smsim_stream_order(stream, false, &order);
    if (status || !address)
        return status;
    return buffer_at(address).use == BUFFER_POOLED ? free_in_order(address, order) : cuMemFree_v2(address);
}

CudaStatus cuMemPoolCreate(Pool **pool, const PoolProperties *properties)
{
    CudaStatus status = pool && properties ? placement_check(&properties->placement) : CUDA_INVALID_VALUE;
    Pool *made = status ? NULL : malloc(sizeof *made);
    if (!made)
        return status ? status : CUDA_OUT_OF_MEMORY;
    *made = (Pool)NEW_POOL;
    made->properties = *properties;
    handle_add(&made->handle, made, HANDLE_POOL, made);
    smsim_lock();
    made->next = default_pool.next;
    default_pool.next = *pool = made;
    smsim_unlock();
    return CUDA_SUCCESS;
}

/* The pool stays in the list, as its allocations may outlive it. From now on it keeps no unused memory. */
CudaStatus cuMemPoolDestroy(Pool *pool)
{
    if (!handle_object(pool, HANDLE_POOL))
        return CUDA_INVALID_VALUE;
    handle_remove(&pool->handle);
    current_pool = current_pool == pool ? &default_pool : current_pool;
    pool->values[RELEASE_THRESHOLD] = 0;
    trim(pool, 0);
    return CUDA_SUCCESS;
}

CudaStatus cuMemPoolTrimTo(Pool *pool, size_t kept_bytes)
{
    CudaStatus status = pool_check(pool);
    if (!status)
        trim(pool, kept_bytes);
    return status;
}

static CudaStatus check_attribute(const Pool *pool, int attribute, const void *value)
{
    return attribute > 0 && attribute < POOL_ATTRIBUTES && value ? pool_check(pool) : CUDA_INVALID_VALUE;
}

CudaStatus cuMemPoolSetAttribute(Pool *pool, int attribute, const void *value)
{
    CudaStatus status = check_attribute(pool, attribute, value);
    if (status)
        return status;
    uint64_t given = attribute < RELEASE_THRESHOLD ? *(const int *)value != 0 : *(const uint64_t *)value;
    bool is_mark = attribute == RESERVED_MOST || attribute == USED_MOST;
    if (attribute > RELEASE_THRESHOLD && (!is_mark || given))
        return CUDA_INVALID_VALUE;
    pool->values[attribute] = is_mark ? pool->values[attribute - 1] : given;
    return CUDA_SUCCESS;
}

CudaStatus cuMemPoolGetAttribute(Pool *pool, int attribute, void *value)
{
    CudaStatus status = check_attribute(pool, attribute, value);
    if (!status && attribute < RELEASE_THRESHOLD)
        *(int *)value = (int)pool->values[attribute];
    else if (!status)
        *(uint64_t *)value = pool->values[attribute];
    return status;
}

/* A device can always use its own pools. */
CudaStatus cuMemPoolSetAccess(Pool *pool, const AccessRight *rights, size_t count)
{
    unsigned access = ACCESS_READ_WRITE;
    CudaStatus status = pool_check(pool);
    status = status ? status : rights_check(rights, count, &access);
    return status || access == ACCESS_READ_WRITE ? status : CUDA_INVALID_DEVICE;
}

CudaStatus cuMemPoolGetAccess(unsigned *access, Pool *pool, const MemoryPlace *place)
{
    CudaStatus status = pool_check(pool);
    status = status ? status : place_check(place);
    return status ? status : GIVE(access, ACCESS_READ_WRITE);
}

unsigned pool_handle_types(const Pool *pool)
{
    return pool->properties.placement.handle_types;
}

static CudaStatus check_place_and_type(const MemoryPlace *place, unsigned type)
{
    return place ? placement_check(&(Placement){.type = type, .place = *place}) : CUDA_INVALID_VALUE;
}

CudaStatus cuMemGetDefaultMemPool(Pool **pool, const MemoryPlace *place, unsigned type)
{
    CudaStatus status = check_place_and_type(place, type);
    return status ? status : GIVE(pool, &default_pool);
}

CudaStatus cuMemGetMemPool(Pool **pool, const MemoryPlace *place, unsigned type)
{
    CudaStatus status = check_place_and_type(place, type);
    return status ? status : GIVE(pool, current_pool);
}

CudaStatus cuMemSetMemPool(const MemoryPlace *place, unsigned type, Pool *pool)
{
    CudaStatus status = check_place_and_type(place, type);
    status = status ? status : pool_check(pool);
    current_pool = status ? current_pool : pool;
    return status;
}

CudaStatus cuDeviceGetDefaultMemPool(Pool **pool, int device)
{
    return cuMemGetDefaultMemPool(pool, &(MemoryPlace){PLACE_DEVICE, device}, ALLOCATION_PINNED);
}

CudaStatus cuDeviceGetMemPool(Pool **pool, int device)
{
    return cuMemGetMemPool(pool, &(MemoryPlace){PLACE_DEVICE, device}, ALLOCATION_PINNED);
}

CudaStatus cuDeviceSetMemPool(int device, Pool *pool)
{
    return cuMemSetMemPool(&(MemoryPlace){PLACE_DEVICE, device}, ALLOCATION_PINNED, pool);
}

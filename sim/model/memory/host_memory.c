#include "sim/model/memory/host_memory.h"

#include "base/alloc.h"

#include <string.h>

HostMemory *host_memory_new(const GpuConfig *config)
{
    HostMemory *host = alloc_uninitialised(1, sizeof *host);
    *host =
        (HostMemory){.config = config, .link = host_link_of(config), .pager = pager_of(config, &host->link)};
    return host;
}

void host_memory_free(HostMemory *host)
{
    for (size_t i = 0; i < host->count; i++)
        free(host->ranges[i].managed);
    free(host->ranges);
    free(host);
}

static bool is_freed(const HostRange *range)
{
    return range->span.start == range->span.end;
}

/* The first range that ends beyond the address. */
static size_t first_beyond(const HostMemory *host, uint64_t address)
{
    size_t low = 0;
    for (size_t high = host->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (host->ranges[middle].span.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const HostRange *host_memory_find(HostMemory *host, uint64_t address)
{
    if (address >= host->latest_gap.start && address < host->latest_gap.end)
        return NULL;
    size_t i = first_beyond(host, address);
    if (i < host->count && host->ranges[i].span.start <= address)
        return &host->ranges[i];
    host->latest_gap = (Span){i ? host->ranges[i - 1].span.end : 0,
                              i < host->count ? host->ranges[i].span.start : UINT64_MAX};
    return NULL;
}

/* Freed ranges keep their places until they are half of all, so that many frees take linear time. */
static void drop_freed(HostMemory *host)
{
    size_t kept = 0;
    for (size_t i = 0; i < host->count; i++) {
        if (!is_freed(&host->ranges[i]))
            host->ranges[kept++] = host->ranges[i];
    }
    host->count = kept;
    host->freed_count = 0;
}

/* Frees each range that the span reaches. They end up empty at its start. Returns the place after them. */
static size_t free_ranges(HostMemory *host, Span span)
{
    size_t i = first_beyond(host, span.start);
    for (; i < host->count && host->ranges[i].span.start < span.end; i++) {
        HostRange *range = &host->ranges[i];
        host->freed_count += !is_freed(range);
        host->managed_bytes -= range->managed ? range->span.end - range->span.start : 0;
        free(range->managed);
        *range = (HostRange){{span.start, span.start}, NULL};
    }
    return i;
}

/* No program can allocate as much as the limit, which bounds what a damaged file costs. */
static void add_range(HostMemory *host, Span span, bool is_managed)
{
    size_t i = free_ranges(host, span);
    uint64_t managed_bytes = host->managed_bytes + (is_managed ? span.end - span.start : 0);
    if (managed_bytes > TRANSFER_MOST_BYTES)
        return;
    if (i && is_freed(&host->ranges[i - 1])) {
        i--;
        host->freed_count--;
    } else {
        host->ranges = alloc_reserve(host->ranges, &host->capacity, host->count + 1, sizeof(HostRange));
        memmove(host->ranges + i + 1, host->ranges + i, (host->count++ - i) * sizeof(HostRange));
    }
    host->ranges[i] = (HostRange){span, is_managed ? managed_range_new(span) : NULL};
    host->managed_bytes = managed_bytes;
    host->latest_gap = (Span){0};
}

void host_memory_note(HostMemory *host, const Transfer *note)
{
    Span span = {note->to, note->to + note->width};
    if (host->config->host_integrated || !note->width)
        return;
    if (note->kind == TRANSFER_NOTE_PINNED || note->kind == TRANSFER_NOTE_MANAGED) {
        add_range(host, span, note->kind == TRANSFER_NOTE_MANAGED);
    } else if (note->kind == TRANSFER_NOTE_FREED) {
        free_ranges(host, span);
        if (host->freed_count > host->count / 2)
            drop_freed(host);
    } else {
        for (size_t i = first_beyond(host, span.start);
             i < host->count && host->ranges[i].span.start < span.end; i++) {
            if (host->ranges[i].managed)
                managed_note(host->ranges[i].managed, span, note);
        }
    }
}

Cycle host_memory_prefetch(HostMemory *host, PagePrefetch *prefetch, Cycle now)
{
    Span *span = &prefetch->left;
    size_t i = first_beyond(host, span->start);
    while (i < host->count && host->ranges[i].span.start < span->end && !host->ranges[i].managed)
        i++;
    if (i < host->count && host->ranges[i].span.start < span->end)
        return managed_prefetch(&host->pager, host->ranges[i].managed, prefetch, now);
    span->start = span->end;
    return now;
}

Cycle host_memory_move_for_launch(HostMemory *host, Cycle now, Counters *counters)
{
    Cycle done = now;
    for (size_t i = 0; host->managed_bytes && i < host->count; i++) {
        if (host->ranges[i].managed)
            done =
                max_u64(done, managed_move_for_launch(&host->pager, host->ranges[i].managed, now, counters));
    }
    return done;
}

void host_memory_settle(HostMemory *host, Cycle since)
{
    for (size_t i = 0; host->pager.batch_closes > since && i < host->count; i++) {
        if (host->ranges[i].managed)
            managed_settle(host->ranges[i].managed, since);
    }
}

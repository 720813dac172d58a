/* The link to the host, and which addresses lie beyond it: pinned memory always does, and managed memory at
 * times. On an integrated GPU none does. */
#ifndef SMSIM_MEMORY_HOST_MEMORY_H
#define SMSIM_MEMORY_HOST_MEMORY_H

#include "sim/model/memory/managed_pages.h"

typedef struct {
    Span span;             /* empty once it is freed */
    ManagedRange *managed; /* NULL for pinned memory */
} HostRange;

typedef struct HostMemory {
    const GpuConfig *config;
    HostLink link;
    Pager pager;
    HostRange *ranges; /* in order of address */
    size_t count;
    size_t capacity;
    size_t freed_count;
    uint64_t managed_bytes;
    Span latest_gap; /* between ranges; most requests fall in the same one */
} HostMemory;

HostMemory *host_memory_new(const GpuConfig *config);
void host_memory_free(HostMemory *host);

/* Takes the notes about ranges and their pages. */
void host_memory_note(HostMemory *host, const Transfer *note);
/* NULL for the device's own memory. */
const HostRange *host_memory_find(HostMemory *host, uint64_t address);

/* As managed_prefetch, for all the ranges in the span. */
Cycle host_memory_prefetch(HostMemory *host, PagePrefetch *prefetch, Cycle now);
/* These two act on every managed range. */
Cycle host_memory_move_for_launch(HostMemory *host, Cycle now, Counters *counters);
void host_memory_settle(HostMemory *host, Cycle since);

#endif

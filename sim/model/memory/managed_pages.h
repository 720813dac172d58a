/* Where the pages of a managed allocation lie, and the driver that moves them. It works as NVIDIA's open
 * kernel modules do: faults are served in batches, one batch at a time, and each may bring its neighbours
 * along. */
#ifndef SMSIM_MEMORY_MANAGED_PAGES_H
#define SMSIM_MEMORY_MANAGED_PAGES_H

#include "sim/model/memory/host_link.h"
#include "sim/model/stats/counters.h"
#include "traces/transfer.h"

enum { MANAGED_PAGE_BYTES = 64 << 10 };

typedef struct ManagedRange ManagedRange;

typedef struct {
    const GpuConfig *config;
    HostLink *link;
    Cycle fault_cycles;
    Cycle block_cycles;
    uint64_t batch; /* counted from 1 */
    uint32_t batch_faults;
    Cycle batch_closes; /* a later fault waits for the next batch */
    Ticks busy_until;
} Pager;

typedef struct {
    uint64_t start;
    uint64_t end;
} Span;

typedef struct {
    Span left;
    Direction direction;
    Cycle arrival; /* of all that has been sent */
} PagePrefetch;

/* How an access is served. */
typedef struct {
    bool is_remote; /* over the link */
    Cycle ready;    /* no sooner than this */
} Whereabouts;

Pager pager_of(const GpuConfig *config, HostLink *link);

/* Its pages lie nowhere until they are first touched. Release it with free. */
ManagedRange *managed_range_new(Span span);

/* A kernel's access, which may fault. */
Whereabouts managed_access(Pager *pager, ManagedRange *range, uint64_t address, bool writes, Cycle now,
                           Counters *counters);
/* The same without time. Returns whether it is remote. */
bool managed_warm(ManagedRange *range, uint64_t address, bool writes);
/* For a launch that was timed in part: if it faulted on the range, it is taken to have read all of it. */
void managed_settle(ManagedRange *range, Cycle since);

/* Moves the first block of what is left that has anything to move, and drops all up to its end. Returns when
 * the driver takes the next block, which it prepares while this one is on the link. */
Cycle managed_prefetch(Pager *pager, ManagedRange *range, PagePrefetch *prefetch, Cycle now);
/* Without demand paging. Returns when the pages that the host had are on the device. */
Cycle managed_move_for_launch(Pager *pager, ManagedRange *range, Cycle now, Counters *counters);

bool managed_is_only_on_host(const ManagedRange *range, uint64_t address);
/* These take no time. A span may reach beyond the range. */
void managed_overwrite_on_device(ManagedRange *range, Span span);
void managed_note(ManagedRange *range, Span span, const Transfer *note);

#endif

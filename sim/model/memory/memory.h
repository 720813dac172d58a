/* Everything beyond the SMs:
 *
 *     request --> crossbar --> TLBs --> L2 --> DRAM
 *     reply   <-- crossbar <----------- L2 <-- DRAM
 *
 * A request that hits is answered at once, with the cycle of its reply. One that must wait is queued, and its
 * reply comes through the sink as time advances. Either way a reply reaches its SM at least one trip
 * (config_l2_trip_cycles) after the cycle in which it was decided, which is what lets SMs run ahead. */
#ifndef SMSIM_MEMORY_MEMORY_H
#define SMSIM_MEMORY_MEMORY_H

#include "sim/model/memory/crossbar.h"
#include "sim/model/memory/dram_feed.h"
#include "sim/model/memory/host_memory.h"
#include "sim/model/memory/l2.h"
#include "sim/model/memory/tlb.h"

/* Takes the replies to queued requests. `now` is the cycle in which the reply was decided. */
typedef struct {
    void (*reply)(void *context, Ticket ticket, Cycle arrival, Cycle now);
    void *context;
} MemorySink;

enum { MAX_COPY_STREAMS = 64 };

/* The lines of one transfer of a copy engine. */
typedef struct {
    uint32_t queued;
    Cycle served; /* when the last line that is no longer queued was served */
} CopyStream;

typedef struct {
    Cycle next_cycle;
    Cycle prefetched_to; /* by the host; see host_prefetch_ahead_of */
    Calendar calendar;
    RecordPool parked; /* requests that wait for a translation, a page or the host */
    MemorySink sink;
    Tlb tlb;
    Crossbar crossbar;
    L2 l2;
    DramFeed dram;
    HostMemory *host;
    CopyStream copy_streams[MAX_COPY_STREAMS];
} Memory;

/* The memory system must not move afterwards. `host` may be NULL. */
void memory_init(Memory *memory, const GpuConfig *config, HostMemory *host, MemorySink sink);
void memory_free(Memory *memory);

/* Takes requests in order of cycle, each after the memory system has advanced through that cycle. Returns
 * when the reply reaches the SM, or QUEUED. */
Cycle memory_accept(Memory *memory, uint32_t sm, const Request *request, L2Location location);
/* The same for a request that cannot set out before `start`, as its page is on its way. It is always queued.
 */
void memory_accept_later(Memory *memory, uint32_t sm, const Request *request, L2Location location,
                         Cycle start);
/* The same for a request that goes past L2 to the host, whose answer is there at `served` plus the wait for
 * its translation. */
void memory_pass_on(Memory *memory, uint32_t sm, const Request *request, Cycle served);
/* A copy engine reads or writes whole sectors of a line, in L2 or straight in DRAM. It needs neither the
 * crossbar nor a translation. request->id is its stream. */
void memory_copy_line(Memory *memory, const Request *request, bool uses_l2);

/* Does all that is due before `end`. How time is cut into calls never changes a result. */
void memory_advance(Memory *memory, Cycle end);

/* Nothing is due before this cycle. NEVER while nothing is queued. */
static inline Cycle memory_next_cycle(const Memory *memory)
{
    return memory->next_cycle;
}

/* Gives a new memory system the lines and translations that another of the same configuration holds. */
void memory_copy_contents(Memory *to, const Memory *from);
/* Leaves L2 and the TLB as a profiler does before it times a kernel. */
void memory_flush_for_profiler(Memory *memory);

static inline L2 *memory_l2(Memory *memory)
{
    return &memory->l2;
}

static inline Tlb *memory_tlb(Memory *memory)
{
    return &memory->tlb;
}

#endif

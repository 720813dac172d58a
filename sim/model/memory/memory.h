/* Everything beyond the SMs: the crossbar, address translation, L2 and DRAM.
 *
 * A request that hits is answered at once, with the cycle of its reply. One that must wait is queued, and its
 * reply comes through the sink as time advances. Either way a reply reaches its SM at least one trip
 * (config_l2_trip_cycles) after the cycle in which it was decided, which is what lets SMs run ahead. */
#ifndef SMSIM_MEMORY_MEMORY_H
#define SMSIM_MEMORY_MEMORY_H

#include "sim/model/memory/interconnect.h"

/* Takes the replies to queued requests. `now` is the cycle in which the reply was decided. */
typedef struct {
    void (*reply)(void *context, Ticket ticket, Cycle arrival, Cycle now);
    void *context;
} MemorySink;

typedef struct {
    Interconnect interconnect;
    Interconnect whole; /* set aside while a share is in use */
    bool uses_share;
    MemorySink sink;
} Memory;

/* The memory system must not move afterwards. */
void memory_init(Memory *memory, const GpuConfig *config, MemorySink sink);
void memory_free(Memory *memory);

/* Takes requests in order of cycle, each after the memory system has advanced through that cycle. Returns
 * when the reply reaches the SM, or QUEUED. */
Cycle memory_accept(Memory *memory, uint32_t sm, const Request *request, L2Location location);
/* Does all that is due before `end`. How time is cut into calls never changes a result. */
void memory_advance(Memory *memory, Cycle end);
/* Answers all that is queued, as if no further request came. */
void memory_drain(Memory *memory);

/* Nothing is due before this cycle. NEVER while nothing is queued. */
static inline Cycle memory_next_cycle(const Memory *memory)
{
    (void)memory;
    return NEVER;
}

/* For sampling, where a few SMs stand for many: drains the memory system, and puts a smaller, empty one in
 * its place until memory_use_whole. `share` must last until then. See l2_limit_misses for
 * `misses_per_sector`; a negative one sets no limit. */
void memory_use_share(Memory *memory, const GpuConfig *share, double misses_per_sector);
void memory_use_whole(Memory *memory);

static inline L2 *memory_l2(Memory *memory)
{
    return &memory->interconnect.l2;
}

static inline Tlb *memory_tlb(Memory *memory)
{
    return &memory->interconnect.tlb;
}

#endif

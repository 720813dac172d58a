/* The SM's side of L1: how a warp's instruction is put to it, and how the data gets back to the warp. */
#ifndef SMSIM_SM_L1_RETURNS_H
#define SMSIM_SM_L1_RETURNS_H

#include "sim/model/sm/sm.h"

typedef enum { NOT_CACHED, IN_L1, IN_READ_ONLY_CACHE } Caching;

static inline AccessKind access_kind_of(SassClass class)
{
    switch (class) {
    case SASS_STORE: return ACCESS_STORE;
    case SASS_ATOMIC: return ACCESS_ATOMIC;
    case SASS_REDUCTION: return ACCESS_REDUCTION;
    default: return ACCESS_LOAD;
    }
}

/* For warp->instr, whose lines are looked up in `cycle`. It has no load yet. Each field is written once and
 * in place: the host stalls on copying a struct that it has just written in parts. */
static IN_LINE void l1_access_init(L1Access *access, Sm *sm, const Warp *warp, AccessKind kind,
                                   Caching caching, Cycle cycle)
{
    const SassMemory *memory = &warp->instr->sass->memory;
    const Launch *launch = warp->block->launch;
    bool is_load = kind == ACCESS_LOAD;
    access->request = (Request){.cycle = cycle,
                                .counters = launch->memory_counters,
                                .launch = launch->number,
                                .pc = warp->instr->pc,
                                .warp = (uint16_t)(warp->position * sm->subcore_count + warp->subcore->index),
                                .fetch_bytes = is_load ? memory->l2_prefetch_bytes : 0,
                                .kind = kind,
                                .has_gpu_scope = is_load & memory->strong & memory->bypasses_l1,
                                .is_float = memory->float_bytes != 0,
                                .is_fp64 = memory->float_bytes == sizeof(double)};
    access->tags = caching == IN_L1 ? &sm->l1.tags : caching == NOT_CACHED ? NULL : &sm->l1.read_only_tags;
    access->counters = sm_counters(sm, warp->block);
    access->load = NO_INDEX;
    access->warp_serial = warp->serial;
    access->eviction = memory->l1_eviction;
    access->no_allocate = memory->no_allocate;
}

/* Call this once the warp has sent requests that it will not wait for. It cannot exit until they have left.
 */
static inline void l1_note_sent(const L1 *l1, Warp *warp)
{
    warp->drained = max_u64(warp->drained, port_free_cycle(&l1->out_port) + 1);
}

/* Reads, writes or updates the lines, as the access's kind says. Returns how many sectors hit. */
static IN_LINE uint32_t l1_serve(L1 *l1, Warp *warp, const L1Access *access, const LineAccess *lines,
                                 uint32_t count)
{
    if (access->request.kind == ACCESS_LOAD)
        return l1_read(l1, access, lines, count);
    if (access->request.kind == ACCESS_ATOMIC) {
        l1_send_atomics(l1, access, lines, count);
        return 0;
    }
    uint32_t hits = l1_write(l1, access, lines, count);
    warp->stores_in_flight += count;
    l1_note_sent(l1, warp);
    return hits;
}

#endif

#include "sim/model/sm/barrier.h"

#include "sim/model/sm/cluster.h"
#include "sim/model/sm/warp.h"
#include "sim/model/sm/warpgroup.h"

static void release(Sm *sm, Block *block, uint32_t id, Cycle now)
{
    Barrier barrier = block->barriers[id];
    block->barriers[id] = (Barrier){0};
    block->barriers_in_use &= (uint32_t)~bit(id);
    Cycle until = max_u64(barrier.latest, now) + sm->config->latency_barrier_cycles;
    while (barrier.waiting)
        warp_unblock(sm, block->warps[take_lowest_bit(&barrier.waiting)], until, now);
}

static bool is_complete(const Block *block, const Barrier *barrier)
{
    if (barrier->expected && barrier->arrivals >= barrier->expected)
        return true;
    return (block->running & ~barrier->arrived) == 0;
}

static void release_complete(Sm *sm, Block *block, Cycle now)
{
    for (uint64_t ids = block->barriers_in_use; ids;) {
        uint32_t id = take_lowest_bit(&ids);
        if (block->barriers_in_use & bit(id) && is_complete(block, &block->barriers[id]))
            release(sm, block, id, now);
    }
}

/* Some traces do not say which named barrier a warp uses, so it is guessed. The kernel did finish on
 * hardware, so if all of a block's warps then wait, the guess was wrong and they are released. */
static void release_if_misjudged(Sm *sm, Block *block, Cycle now)
{
    uint64_t waiting = 0;
    bool uncertain = false;
    for (uint64_t ids = block->barriers_in_use; ids;) {
        const Barrier *barrier = &block->barriers[take_lowest_bit(&ids)];
        waiting |= barrier->waiting;
        uncertain |= barrier->uncertain;
    }
    if (!uncertain || waiting != block->running || !waiting)
        return;
    block->launch->guessed_barrier = true;
    for (uint64_t ids = block->barriers_in_use; ids;)
        release(sm, block, take_lowest_bit(&ids), now);
}

void barrier_arrive(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    Block *block = warp->block;
    SassBarrier named = warp->instr->sass->barrier;
    if (step->form == ADDRESSES_STRIDED)
        named = (SassBarrier){(uint8_t)(step->addresses[0] % SASS_BARRIERS), (uint16_t)step->addresses[1],
                              named.arrive_only, false};
    Barrier *barrier = &block->barriers[named.id];
    block->barriers_in_use |= (uint32_t)bit(named.id);
    barrier->arrived |= bit(warp->index);
    barrier->arrivals++;
    barrier->expected = divide_up(named.threads, WARP_LANES);
    barrier->uncertain |= named.uncertain;
    /* A barrier goes through the same queue as the warp's earlier accesses. */
    barrier->latest = max_u64(barrier->latest, warp->memory_started);
    if (!named.arrive_only) {
        barrier->waiting |= bit(warp->index);
        warp_block(warp, STALL_BARRIER);
    }
    release_complete(sm, block, now);
    release_if_misjudged(sm, block, now);
}

void barrier_leave(Sm *sm, Warp *warp, Cycle now)
{
    Block *block = warp->block;
    if (!(block->running & bit(warp->index)))
        return;
    block->running &= ~bit(warp->index);
    if (block->cluster)
        cluster_check_barrier(sm, block, now);
    if (block->waiting_for_warpgroup)
        warpgroup_wake_others(sm, warp, now);
    if (!block->barriers_in_use)
        return;
    release_complete(sm, block, now);
    release_if_misjudged(sm, block, now);
}

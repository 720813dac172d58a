#include "sim/model/sm/mbarrier.h"

#include "base/vectorised.h"
#include "sim/model/sm/cluster.h"
#include "sim/model/sm/lsu.h"
#include "sim/model/sm/warp.h"

OUT_OF_LINE bool mbarrier_holds_back(Sm *sm, Warp *warp, Cycle now)
{
    WarpStream *stream = warp->stream;
    if (!stream->would_wait || (warp->poll_deadline && warp->poll_deadline <= now) ||
        !stream->would_wait(stream)) {
        warp->block->polling &= ~bit(warp->index);
        return false;
    }
    if (!warp->poll_deadline)
        warp->poll_deadline = max_u64(now, warp->earliest) + sm->config->mbarrier_patience_cycles;
    warp->block->polling |= bit(warp->index);
    sm->first_poll_deadline = min_u64(sm->first_poll_deadline, warp->poll_deadline);
    sm_expect_arrival(sm, warp->poll_deadline);
    return true;
}

void mbarrier_end_long_waits(Sm *sm, Cycle now)
{
    sm->first_poll_deadline = NEVER;
    for (Block *block = sm->resident; block; block = block->next) {
        for (uint64_t polling = block->polling; polling;) {
            Warp *warp = block->warps[take_lowest_bit(&polling)];
            if (warp->poll_deadline <= now)
                warp_wake(sm, warp, PARKED_ON_MBARRIER, now, now);
            else
                sm->first_poll_deadline = min_u64(sm->first_poll_deadline, warp->poll_deadline);
        }
    }
}

static void wake_pollers(Sm *sm, const Block *block, Cycle until, Cycle now)
{
    for (uint64_t polling = block->polling; polling;) {
        Warp *warp = block->warps[take_lowest_bit(&polling)];
        if (!warp->stream->would_wait(warp->stream))
            warp_wake(sm, warp, PARKED_ON_MBARRIER, until, now);
    }
}

void mbarrier_receive(Sm *sm, Block *block, uint32_t offset, Cycle now)
{
    if (block->trace->deliver)
        block->trace->deliver(block->trace, offset);
    wake_pollers(sm, block, now, now);
}

void mbarrier_tell(Sm *sm, Block *from, uint32_t rank, uint32_t offset, Cycle arrival, Cycle now)
{
    if (rank == from->rank)
        sm_add_due(
            sm,
            (Due){.cycle = max_u64(arrival, now + 1), .kind = DUE_MBARRIER, .block = from, .offset = offset});
    else
        cluster_send(
            sm, from,
            (ClusterMessage){.kind = CLUSTER_MBARRIER, .arrival = arrival, .rank = rank, .offset = offset},
            now);
}

void mbarrier_tell_ranks(Sm *sm, Block *from, const WarpStep *step, Cycle arrival, Cycle now)
{
    for (uint64_t ranks = step->form == ADDRESSES_STRIDED ? step->addresses[1] : 0; ranks;)
        mbarrier_tell(sm, from, take_lowest_bit(&ranks), step->addresses[0] & SHARED_OFFSET_MASK, arrival,
                      now);
}

void mbarrier_update(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    uint32_t lanes =
        step->form == ADDRESSES_NONE || !warp->block->trace->deliver ? 0 : bit_count(step->lanes);
    Cycle delay =
        lanes && address_has_marks(step->addresses[0]) ? lsu_store_asynchronously(sm, warp, step, now) : 0;
    Cycle done = now + delay + sm->config->mbarrier_latency_cycles;
    for (uint32_t i = 0; i < lanes; i++) {
        uint32_t address = (uint32_t)step_address(step, i), rank = (address >> RANK_SHIFT) - 1;
        if (address >> RANK_SHIFT)
            mbarrier_tell(sm, warp->block, rank, address & SHARED_OFFSET_MASK,
                          rank == warp->block->rank
                              ? done
                              : cluster_carry(sm, warp->instr->sass->memory.lane_bytes, now) + delay,
                          now);
    }
    wake_pollers(sm, warp->block, now + 1, now);
}

void mbarrier_watch_copies(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    for (uint32_t i = 0; step->form != ADDRESSES_NONE && i < bit_count(step->lanes); i++) {
        uint32_t offset = step_address(step, i) & SHARED_OFFSET_MASK;
        if (!warp->copies_in_flight) {
            mbarrier_tell(sm, warp->block, warp->block->rank, offset,
                          max_u64(warp->copies_landed, now + sm->config->mbarrier_latency_cycles), now);
            continue;
        }
        sm->watches = alloc_reserve(sm->watches, &sm->watch_capacity, sm->watch_count + 1, sizeof(CopyWatch));
        sm->watches[sm->watch_count++] = (CopyWatch){warp, now, warp->copies_in_flight, offset};
    }
}

void mbarrier_copy_landed(Sm *sm, Warp *warp, Cycle issued, Cycle ready, Cycle now)
{
    warp->copies_in_flight--;
    warp->copies_landed = max_u64(warp->copies_landed, ready);
    size_t kept = 0;
    for (size_t i = 0; i < sm->watch_count; i++) {
        CopyWatch watch = sm->watches[i];
        if (watch.warp != warp || issued > watch.cycle || --watch.copies_left)
            sm->watches[kept++] = watch;
        else
            mbarrier_tell(sm, warp->block, warp->block->rank, watch.offset, warp->copies_landed, now);
    }
    sm->watch_count = kept;
}

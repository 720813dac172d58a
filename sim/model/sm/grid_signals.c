#include "sim/model/sm/grid_signals.h"

#include "base/vectorised.h"
#include "sim/model/sm/cluster.h"
#include "sim/model/sm/warp.h"

GridSignal grid_signal_of(const SassInstr *sass)
{
    static const struct {
        const char *opcode;
        GridSignal signal;
    } rows[] = {{"PREEXIT", SIGNAL_TRIGGER},
                {"ACQBULK", SIGNAL_AWAIT_GRIDS},
                {"CALL", SIGNAL_LAUNCH},
                {"JCAL", SIGNAL_LAUNCH}};
    bool may_signal = sass->class == SASS_NOP || sass->class == SASS_BRANCH;
    for (size_t i = 0; may_signal && i < COUNT_OF(rows); i++) {
        if (strcmp(sass->opcode->name, rows[i].opcode) == 0)
            return rows[i].signal;
    }
    return NO_SIGNAL;
}

OUT_OF_LINE void grid_signal_issue(Sm *sm, Warp *warp, const uint64_t *words, Cycle now)
{
    Block *block = warp->block;
    GridSignal signal = warp->instr->signal;
    WarpStep step = step_view(words);
    if (!step.lanes)
        return;
    if (signal == SIGNAL_AWAIT_GRIDS && block->is_early) {
        block->waiting_for_grids |= bit(warp->index);
        warp_block(warp, STALL_SLEEPING);
    } else if (signal == SIGNAL_TRIGGER && !block->has_triggered) {
        block->has_triggered = true;
        cluster_post(sm, (ClusterMessage){.cycle = now, .kind = GRID_TRIGGER, .sender = block});
    } else if (signal == SIGNAL_LAUNCH && step.form == ADDRESSES_STRIDED) {
        cluster_post(sm, (ClusterMessage){.cycle = now,
                                          .kind = GRID_LAUNCH,
                                          .sender = block,
                                          .first_child = (uint32_t)step.addresses[0],
                                          .children = (uint32_t)min_u64(step.addresses[1], WARP_LANES)});
    }
}

void grid_signal_release(Sm *sm, uint32_t launch, Cycle now)
{
    /* Tensor memory may have kept these from starting. */
    for (Block *block = sm->arriving; block && block->start <= now; block = block->next)
        block->is_early &= block->launch->number != launch;
    for (Block *block = sm->resident; block; block = block->next) {
        if (block->launch->number != launch)
            continue;
        block->is_early = false;
        /* The wait acquires what those kernels wrote. */
        if (block->waiting_for_grids)
            l1_invalidate(&sm->l1);
        while (block->waiting_for_grids)
            warp_unblock(sm, block->warps[take_lowest_bit(&block->waiting_for_grids)], now, now);
    }
}

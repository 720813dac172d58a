#include "sim/model/sm/async.h"

#include "base/vectorised.h"
#include "sim/model/sm/cluster.h"
#include "sim/model/sm/grid_signals.h"
#include "sim/model/sm/mbarrier.h"
#include "sim/model/sm/tensor_memory.h"
#include "sim/model/sm/tensor_queue.h"
#include "sim/model/sm/warpgroup.h"

static void fill_shared(Sm *sm, const Warp *warp, const WarpStep *step, Cycle now)
{
    uint32_t bytes = step->form == ADDRESSES_STRIDED ? step->addresses[0] & SHARED_OFFSET_MASK : 0;
    uint32_t passes = divide_up(bytes, sm->config->shared_banks * sm->config->shared_bank_bytes);
    port_reserve(sm_shared_stage(sm), now, passes * sm->shared_pass_time);
    sm_counters(sm, warp->block)->async_passes += passes;
}

void async_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    SassAsync kind = warp->instr->sass->async;
    switch (kind) {
    case ASYNC_TRY_WAIT: warp->poll_deadline = 0; break;
    case ASYNC_ARRIVE_AFTER_COPIES: mbarrier_watch_copies(sm, warp, step, now); break;
    case ASYNC_UPDATE:
    case ASYNC_REMOTE_STORE: mbarrier_update(sm, warp, step, now); break;
    case ASYNC_CLUSTER_ARRIVE: cluster_arrive(sm, warp, now); break;
    case ASYNC_CLUSTER_WAIT: cluster_wait(warp); break;
    case ASYNC_FREE_REGISTERS:
    case ASYNC_CLAIM_REGISTERS: warpgroup_set_registers(sm, warp, warp->instr->sass->immediate, now); break;
    case ASYNC_FILL: fill_shared(sm, warp, step, now); break;
    case ASYNC_CANCEL_CLUSTER:
        mbarrier_tell_ranks(sm, warp->block, step, now + sm->config->cluster_cancel_cycles, now);
        break;
    default:
        if (sass_async_is_queued(kind))
            tensor_queue_issue(sm, warp, step, now);
        else if (sass_async_is_tcgen05(kind))
            tensor_memory_issue(sm, warp, step, now);
        else if (sass_async_is_bulk(kind) && step->form == ADDRESSES_TRANSFER)
            tma_issue(sm, warp, step, now);
        else if (sass_async_is_bulk(kind))
            warp->block->launch->hid_transfers = true;
    }
}

OUT_OF_LINE void async_advance(Sm *sm, Cycle now)
{
    while (agenda_next(&sm->agenda) <= now) {
        Due due = sm->agenda.items[--sm->agenda.count];
        if (due.kind == DUE_MBARRIER)
            mbarrier_receive(sm, due.block, due.offset, now);
        else if (due.kind == DUE_CLUSTER_RELEASE)
            cluster_release(sm, due.block, now);
        else if (due.kind == DUE_GRID_RELEASE)
            grid_signal_release(sm, due.offset, now);
        else
            warpgroup_start_product(sm, &due, now);
    }
    if (sm->tma.next_cycle <= now)
        tma_step(sm, now);
    if (sm->first_poll_deadline <= now)
        mbarrier_end_long_waits(sm, now);
}

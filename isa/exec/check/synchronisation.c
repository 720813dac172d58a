/* Barriers, mbarriers and the masks of *_sync calls: the order that they give, and their misuse. */
#include "isa/exec/check/check_state.h"

static bool is_same_line(const Step *step, uint32_t index)
{
    const SassInstr *other = step->exec->launch->program->sass.instrs[index];
    return index == step->index || (other->source_line && other->source_line == step->sass->source_line);
}

/* Lanes that wait to converge are already past the barrier. Those that have exited do not count. */
static void check_lanes_at_barrier(Step *step)
{
    const ExecWarp *exec = step->exec;
    uint32_t absent = exec->active & ~step->lanes, index = step->index;
    for (const Split *split = exec->splits; !absent && split < exec->splits + exec->split_count; split++) {
        absent = split->state == SPLIT_AT_BSYNC ? split->lanes : 0;
        index = split->index - 1;
    }
    if (!absent)
        return;
    Touch other = touch_of(step, lowest_bit(absent), TOUCH_READ);
    other.index = index;
    report_finding(step, FINDING_DIVERGENT_BARRIER, 0,
                   (Party){touch_of(step, lowest_bit(step->lanes), TOUCH_READ), "waits at a barrier"},
                   (Party){other, "goes past it"});
}

void sync_check_barrier(Step *step)
{
    uint32_t id = source(step->exec, step->in, 0)->u[lowest_bit(step->lanes)] % SASS_BARRIERS;
    CheckedBarrier *barrier = &step->block->barriers[id];
    Touch own = touch_of(step, lowest_bit(step->lanes), TOUCH_READ);
    /* Warps with different roles meet at named or counted barriers from different lines on purpose. */
    bool is_syncthreads = id == 0 && !step->sass->barrier.threads && !step->sass->barrier.uncertain;
    if (is_syncthreads) {
        check_lanes_at_barrier(step);
        step->warp->syncthreads++;
        step->warp->latest_syncthreads = step->index;
    }
    if (!(step->block->open_barriers >> id & 1))
        barrier->first = own;
    else if (is_syncthreads && !is_same_line(step, barrier->first.index))
        report_finding(step, FINDING_DIVERGENT_BARRIER, 0, (Party){barrier->first, "waits at a barrier"},
                       (Party){own, "waits at another"});
    step->block->open_barriers |= 1U << id;
    barrier->waiting |= (uint32_t)!step->sass->barrier.arrive_only << step->exec->number;
    order_release(step, &barrier->released);
}

static void open_barrier(CheckedBlock *block, CheckedBarrier *barrier)
{
    EACH_OF (number, barrier->waiting) {
        Step waiter = {.warp = &block->warps[number]};
        order_acquire(&waiter, &barrier->released);
        order_acquire(&waiter, &block->exited);
    }
    *barrier = (CheckedBarrier){0};
}

void sync_open_barriers(Step *step)
{
    CheckedBlock *block = step->block;
    bool is_arriving_in_parts = step->in->is_barrier && !step->exec->outcome.lanes;
    uint32_t completed = is_arriving_in_parts ? 0 : block->open_barriers & ~step->exec->block->open_barriers;
    EACH_OF (id, completed)
        open_barrier(block, &block->barriers[id]);
    block->open_barriers &= ~completed;
}

/* To the hardware, a warp that has exited has arrived at every later barrier. */
void sync_note_exit(Step *step)
{
    order_release(step, &step->block->exited);
}

void sync_note_mbarrier_update(Step *step)
{
    Addresses addresses;
    compute_addresses(step->exec, &step->in->address, step->lanes, &addresses);
    uint64_t previous = UINT64_MAX;
    EACH_OF (lane, step->lanes) {
        uint64_t address = addresses.at[lane];
        if (address != previous && step->in->any_block && address >> RANK_SHIFT != step->exec->block->rank)
            order_publish(step, true);
        else if (address != previous)
            order_release(step, &checked_mbarrier(step->block, address & SHARED_OFFSET_MASK)->released);
        previous = address;
    }
}

void sync_note_mbarrier_test(Step *step, const Addresses *addresses)
{
    uint32_t passed = step->lanes & read_predicate(step->exec, step->in->predicate_results[0]);
    uint64_t previous = UINT64_MAX;
    EACH_OF (lane, passed) {
        if (addresses->at[lane] != previous)
            copies_end_at_mbarrier(step, addresses->at[lane] & SHARED_OFFSET_MASK);
        previous = addresses->at[lane];
    }
    if (passed && step->exec->block->cluster)
        step->warp->knows.horizon = step->launch->now;
}

void sync_check_mask(Step *step)
{
    const Lanes *masks = source(step->exec, step->in, 0);
    EACH_OF (lane, step->lanes) {
        if (!has_lane(masks->u[lane], lane))
            report_finding(
                step, FINDING_WRONG_LANES, UINT64_MAX,
                (Party){touch_of(step, lane, TOUCH_READ), "gives a mask that leaves out its own lane"},
                (Party){0});
    }
}

/* A thread that returns early may miss barriers. One that runs the same last lines as the others went round
 * one. */
void sync_check_finisher(Step *step)
{
    CheckedBlock *block = step->block;
    const CheckedWarp *warp = step->warp;
    Touch own = touch_of(step, lowest_bit(step->lanes), TOUCH_READ);
    if (block->finisher.bytes && block->finisher.index == step->index &&
        block->finishers_syncthreads != warp->syncthreads) {
        bool has_waited = warp->syncthreads > block->finishers_syncthreads;
        Touch waiter = has_waited ? own : block->finisher;
        waiter.index = has_waited ? warp->latest_syncthreads : block->finishers_latest_syncthreads;
        report_finding(step, FINDING_DIVERGENT_BARRIER, 0, (Party){waiter, "waits at a barrier"},
                       (Party){has_waited ? block->finisher : own, "gets here without it"});
    }
    if (block->finisher.bytes && block->finisher.index > step->index)
        return;
    block->finisher = own;
    block->finishers_syncthreads = warp->syncthreads;
    block->finishers_latest_syncthreads = warp->latest_syncthreads;
}

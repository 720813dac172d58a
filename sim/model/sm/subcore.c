#include "sim/model/sm/subcore.h"

#include "sim/model/sm/accounts.h"
#include "sim/model/sm/dispatch.h"
#include "sim/model/sm/saturation.h"
#include "sim/model/sm/scheduler.h"

static void await_retirement(Subcore *subcore, const Warp *warp)
{
    subcore->exiting |= bit(warp->position);
    subcore->first_exit = min_u64(subcore->first_exit, warp->charged_until);
    subcore->next_chore = min_u64(subcore->next_chore, subcore->first_exit);
}

static void retire_drained_warps(Sm *sm, Subcore *subcore, Cycle now)
{
    uint64_t exiting = subcore->exiting;
    subcore->exiting = 0;
    subcore->first_exit = NEVER;
    while (exiting) {
        Warp *warp = &subcore->warps[take_lowest_bit(&exiting)];
        if (warp->charged_until <= now)
            sm_retire_warp(sm, warp, now);
        else
            await_retirement(subcore, warp);
    }
}

/* Does what only a few cycles need. Returns whether a warp can issue. */
VECTORISED static bool do_chores(Sm *sm, Subcore *subcore, Cycle now)
{
    if (now >= subcore->lineup.epoch_end)
        lineup_move_epoch(&subcore->lineup, now);
    if (now >= subcore->first_exit)
        retire_drained_warps(sm, subcore, now);
    subcore->next_chore = min_u64(subcore->first_exit, subcore->lineup.epoch_end);
    return subcore->lineup.next_cycle == now;
}

/* A second dispatch unit takes the same warp's next instruction, if nothing at all holds it back. The LSU and
 * the constant cache each take only one instruction a cycle. */
static bool can_pair(const Sm *sm, const Subcore *subcore, const Warp *warp, const TimedInstr *first,
                     Cycle now)
{
    const TimedInstr *second = warp->instr;
    bool share_a_port =
        first->route == second->route && (first->route == ROUTE_LSU || first->route == ROUTE_CONSTANT);
    return warp->earliest <= now && !warp->exiting && !share_a_port &&
           lineup_dispatch_opens(&subcore->lineup) <= now + 1 &&
           lineup_gate_opens(&subcore->lineup, second->gate) < now + sm->shape.issue_cycles &&
           !saturation_bars(sm, second->gate);
}

static IN_LINE void issue(Sm *sm, Subcore *subcore, const SmShape *shape, Warp *warp, Cycle now)
{
    Lineup *lineup = &subcore->lineup;
    Delays delays = lineup_begin_issue(lineup, shape->lineup_planes, warp->position, now);
    accounts_charge_issue(sm, warp, delays, now, shape->is_observed);

    const TimedInstr *issued = NULL;
    bool is_awake = true;
    for (uint32_t units = shape->dispatch_units;;) {
        issued = warp->instr;
        dispatch(sm, subcore, shape, warp, now);
        is_awake = warp_advance(sm, warp, now, shape->is_observed);
        if (--units == 0 || !is_awake || !can_pair(sm, subcore, warp, issued, now))
            break;
    }
    if (shape->issue_cycles > 1)
        lineup_close_dispatch(lineup, shape->lineup_planes, now + shape->issue_cycles);

    Cycle ready = is_awake && !warp->exiting ? warp->charged_until : NEVER;
    if (RARELY(is_awake && warp->exiting))
        await_retirement(subcore, warp);
    lineup_end_issue(lineup, shape->lineup_planes, warp->position, warp->instr->gate, ready, issued->yield);
}

/* An observer is shown every cycle in which a warp is ready, not only those in which one issues. */
OUT_OF_LINE static Cycle next_observed_cycle(const Sm *sm, Subcore *subcore)
{
    subcore->next_chore = 0;
    return max_u64(lineup_first_ready(&subcore->lineup), max_u64(subcore->observed_until, sm->latest_cycle));
}

static IN_LINE Cycle next_busy_cycle(const Sm *sm, Subcore *subcore, bool is_observed)
{
    Cycle next = min_u64(subcore->lineup.next_cycle, subcore->first_exit);
    return RARELY(is_observed) ? min_u64(next, next_observed_cycle(sm, subcore)) : next;
}

OUT_OF_LINE static void observe_unselected(const Sm *sm, Subcore *subcore, const Warp *selected, Cycle now)
{
    uint64_t ready = lineup_ready(&subcore->lineup, now);
    accounts_observe_ready(sm, subcore, selected ? ready & ~bit(selected->position) : ready, now);
    subcore->observed_until = now + 1;
}

Cycle subcore_run_cycle(Sm *sm, Subcore *subcore, const SmShape *shape, Cycle now)
{
    bool can_issue = !RARELY(now >= subcore->next_chore) || do_chores(sm, subcore, now);
    Warp *selected = RARELY(!can_issue) ? NULL : scheduler_select(sm, subcore, shape, now);
    if (shape->is_observed)
        observe_unselected(sm, subcore, selected, now);

    if (can_issue && (shape->is_greedy || selected))
        issue(sm, subcore, shape, selected, now);
    else if (can_issue)
        lineup_pass_over_all(&subcore->lineup, now);
    return next_busy_cycle(sm, subcore, shape->is_observed);
}

void subcore_reschedule(Sm *sm, Subcore *subcore)
{
    subcore->next_moment = subcore_moment(subcore, next_busy_cycle(sm, subcore, sm->observer));
    sm->following = LOOK_AGAIN;
}

void subcore_add_ready(Sm *sm, const Warp *warp)
{
    Subcore *subcore = warp->subcore;
    if (warp->exiting)
        await_retirement(subcore, warp);
    else
        lineup_join(&subcore->lineup, warp->position, warp->instr->gate, warp->charged_until);
    subcore_reschedule(sm, subcore);
}

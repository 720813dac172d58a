/* A sub-core's waiting warps: when it must next look at them, and what their waits are charged to. */
#ifndef SMSIM_SM_WAITING_H
#define SMSIM_SM_WAITING_H

#include "sim/model/sm/sm.h"

/* For a cycle at or past the sub-core's horizon: retires warps, and moves the epoch. */
void waiting_pass_horizon(Sm *sm, Subcore *subcore, Cycle now);
/* Counts the delays in every cycle before `end`. */
void waiting_count_until(const Sm *sm, Subcore *subcore, Cycle end);
Cycle waiting_next_past_horizon(const Sm *sm, const Subcore *subcore, uint16_t offset);
void waiting_add_exit(Subcore *subcore, const Warp *warp);
/* The counters get these cycles in bulk, when each warp issues; an observer gets them one by one. */
void waiting_observe(const Sm *sm, const Subcore *subcore, uint64_t warps, Cycle now);

/* An observer is shown every cycle in which a warp is ready. */
static IN_LINE void waiting_find_next(const Sm *sm, Subcore *subcore, uint32_t planes, bool is_observed)
{
    uint16_t offset = lineup_next_offset(&subcore->lineup, planes, !is_observed);
    Cycle next = subcore->lineup.epoch + offset;
    subcore->next_choice = lineup_choose(&subcore->lineup, planes, offset);
    if (RARELY(next >= subcore->horizon))
        next = offset == NO_OFFSET ? subcore->first_exit : waiting_next_past_horizon(sm, subcore, offset);
    subcore->next_moment = subcore_moment(subcore, next);
}

/* Has the sub-core look at the warp again when its charged cycles end. */
static inline void waiting_add(Sm *sm, const Warp *warp)
{
    Subcore *subcore = warp->subcore;
    if (warp->exiting)
        waiting_add_exit(subcore, warp);
    else
        lineup_join(&subcore->lineup, subcore->lineup.plane_count, warp->position,
                    (uint16_t)warp->instr->gate, lineup_offset(&subcore->lineup, warp->charged_until));
    waiting_find_next(sm, subcore, subcore->lineup.plane_count, sm->observer);
    sm->following = LOOK_AGAIN;
}

/* Shares out the `cycles` that a warp has been ready among its gate, dispatch and not being selected. */
static inline void waiting_charge(const Sm *sm, TimedInstr *instr, Delays delays, Cycle cycles)
{
    uint64_t *stalls = sm_counts(sm, instr)->stalls;
    stalls[instr->throttle] += delays.throttled;
    stalls[STALL_DISPATCH_STALL] += delays.held;
    stalls[STALL_NOT_SELECTED] += cycles - delays.throttled - delays.held;
}

#endif

/* Every cycle of a warp's life is charged to one state, here and nowhere else. The charge goes to the
 * instruction that the warp is waiting to issue, and an observer is told the same. */
#ifndef SMSIM_SM_ACCOUNTS_H
#define SMSIM_SM_ACCOUNTS_H

#include "sim/model/sm/warp.h"

/* Tells the observer why each of these ready warps does not issue in this cycle. The counters get the same
 * cycles in one sum, from accounts_charge_ready. */
void accounts_observe_ready(const Sm *sm, const Subcore *subcore, uint64_t warps, Cycle now);
void accounts_observe(const Sm *sm, const Warp *warp, Cycle from, Cycle until, Stall stall);
/* For a run that is cut short at `end`. A wait of known length that had begun is charged whole. */
void accounts_close(const Sm *sm, Warp *warp, Cycle end);

/* One of the warp's own waits. It is charged ahead of time, and only for the cycles by which it outlasts the
 * waits before it. */
static IN_LINE void accounts_charge_wait(const Sm *sm, Warp *warp, Cycle until, Stall stall, bool is_observed)
{
    Cycle from = warp->charged_until, to = max_u64(from, until);
    if (RARELY(is_observed) && to > from)
        accounts_observe(sm, warp, from, to, stall);
    warp->earliest = max_u64(warp->earliest, until);
    warp->charged_until = to;
    sm_counts(sm, warp->instr)->stalls[stall] += to - from;
}

/* The cycles from the end of the warp's own waits to `until`. */
static IN_LINE void accounts_charge_ready(const Sm *sm, Warp *warp, Delays delays, Cycle until)
{
    uint64_t *stalls = sm_counts(sm, warp->instr)->stalls;
    Cycle throttled = until - warp->charged_until - delays.held - delays.passed_over;
    stalls[warp->instr->throttle] += throttled;
    stalls[STALL_DISPATCH_STALL] += delays.held;
    stalls[STALL_NOT_SELECTED] += delays.passed_over;
    warp->charged_until = until;
}

/* Those cycles, and the one in which it issues. */
static IN_LINE void accounts_charge_issue(const Sm *sm, Warp *warp, Delays delays, Cycle now,
                                          bool is_observed)
{
    accounts_charge_ready(sm, warp, delays, now);
    sm_counts(sm, warp->instr)->stalls[STALL_SELECTED]++;
    warp->charged_until = now + 1;
    if (is_observed)
        accounts_observe(sm, warp, now, now + 1, STALL_SELECTED);
}

#endif

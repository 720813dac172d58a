/* A warp's life between issues. It works out all that its next instruction waits for, charges those cycles
 * ahead of time, and sleeps until then. A wait of unknown length parks it until the reply or the barrier
 * wakes it. */
#ifndef SMSIM_SM_WARP_H
#define SMSIM_SM_WARP_H

#include "sim/model/sm/sm.h"

void warp_send_event(const Sm *sm, const Warp *warp, Event event);

static inline void warp_observe(const Sm *sm, const Warp *warp, Event event)
{
    if (sm->observer)
        warp_send_event(sm, warp, event);
}

void warp_observe_state(const Sm *sm, const Warp *warp, Cycle from, Cycle until, Stall stall);

static inline void warp_observe_result(const Sm *sm, const Warp *warp, const TimedInstr *instr, Cycle issued,
                                       Cycle ready)
{
    if (RARELY(sm->observer))
        warp_send_event(sm, warp,
                        (Event){.kind = EVENT_RESULT, .cycle = issued, .end_cycle = ready, .instr = instr});
}

static inline void warp_charge_until(const Sm *sm, Warp *warp, Cycle until, Stall stall)
{
    if (until <= warp->charged_until)
        return;
    sm_counts(sm, warp->instr)->stalls[stall] += until - warp->charged_until;
    if (RARELY(sm->observer))
        warp_observe_state(sm, warp, warp->charged_until, until, stall);
    warp->charged_until = until;
}

static inline void warp_stall_until(const Sm *sm, Warp *warp, Cycle until, Stall stall)
{
    if (until <= warp->earliest)
        return;
    warp->earliest = until;
    warp_charge_until(sm, warp, until, stall);
}

static inline void warp_complete_copy(const Warp *warp, Cycle issued, Cycle done)
{
    if (warp->stream->complete_copy)
        warp->stream->complete_copy(warp->stream, issued, done);
}

void warp_start(Sm *sm, Warp *warp, Block *block, uint32_t index, Cycle now);

/* Moves on from the instruction just issued. Returns false if the warp is parked; otherwise the caller must
 * issue it again or have it wait. */
bool warp_advance(Sm *sm, Warp *warp, Cycle now, bool is_observed);

/* If the warp is parked for this reason, ends that wait at `until` and looks at its instruction again. */
void warp_wake(Sm *sm, Warp *warp, Parked reason, Cycle until, Cycle now);

/* For the warp that is issuing: it goes on only after warp_unblock, which may come before it has parked. */
static inline void warp_block(Warp *warp, Stall stall)
{
    warp->is_blocked = true;
    warp->hold_stall = stall;
}

static inline void warp_unblock(Sm *sm, Warp *warp, Cycle until, Cycle now)
{
    warp->is_blocked = false;
    warp->hold_until = until;
    warp_wake(sm, warp, PARKED_ON_RELEASE, until, now);
}

#endif

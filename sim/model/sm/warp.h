/* A warp's life between issues. It works out all that its next instruction waits for (waits.c), charges those
 * cycles ahead of time, and sleeps until then. A wait of unknown length parks it until a reply or a barrier
 * wakes it. */
#ifndef SMSIM_SM_WARP_H
#define SMSIM_SM_WARP_H

#include "sim/model/sm/sm.h"

/* For an SM that has an observer. It fills in which warp the event is about. */
void warp_send_event(const Sm *sm, const Warp *warp, Event event);

static inline void warp_observe_result(const Sm *sm, const Warp *warp, const TimedInstr *instr, Cycle issued,
                                       Cycle ready)
{
    if (RARELY(sm->observer))
        warp_send_event(sm, warp,
                        (Event){.kind = EVENT_RESULT, .cycle = issued, .end_cycle = ready, .instr = instr});
}

static inline void warp_complete_copy(const Warp *warp, Cycle issued, Cycle done)
{
    if (warp->stream->complete_copy)
        warp->stream->complete_copy(warp->stream, issued, done);
}

void warp_start(Sm *sm, Warp *warp, Block *block, Cycle now);

/* Moves on from the instruction just issued. Returns false if the warp has parked. Otherwise it is ready, or
 * ready to retire, at warp->charged_until. */
bool warp_advance(Sm *sm, Warp *warp, Cycle now, bool is_observed);

static inline void warp_park(Warp *warp, Parked reason, Stall stall)
{
    warp->parked = reason;
    warp->parked_stall = (uint8_t)stall;
    warp->subcore->suspended |= bit(warp->position);
    if (RARELY(reason == PARKED_ON_CODE))
        warp->subcore->awaiting_code |= bit(warp->position);
}

/* Charges a parked warp's wait up to `until`, and asks that wait again. */
void warp_resume(Sm *sm, Warp *warp, Cycle until, Cycle now);

/* The same, if the warp is parked for this reason. */
static inline void warp_wake(Sm *sm, Warp *warp, Parked reason, Cycle until, Cycle now)
{
    if (warp->parked == reason)
        warp_resume(sm, warp, until, now);
}

/* These two are for the warp that is issuing. The first makes it wait until a known cycle. After the second
 * it goes on only once warp_unblock is called, which may happen before it has parked. */
static inline void warp_hold(Warp *warp, Cycle until, Stall stall)
{
    warp->hold_until = until;
    warp->hold_stall = (uint8_t)stall;
}

static inline void warp_block(Warp *warp, Stall stall)
{
    warp->is_blocked = true;
    warp->hold_stall = (uint8_t)stall;
}

static inline void warp_unblock(Sm *sm, Warp *warp, Cycle until, Cycle now)
{
    warp->is_blocked = false;
    warp->hold_until = until;
    warp_wake(sm, warp, PARKED_ON_RELEASE, until, now);
}

#endif

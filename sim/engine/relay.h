/* Runs windows on several threads. They are half as long as on one, so that two can be open at once:
 *
 *     one thread      [ its SMs, 1 ][ its SMs, 2 ][ its SMs, 3 ]  [ its SMs, 4 ]
 *     the caller's    [ SMs, 1 ][ SMs, 2 ][ exchange 1 ][ SMs, 3 ][ exchange 2 ]
 *
 * A window opens when the exchange of the last but one is done, and a thread waits for nothing else. It keeps
 * its SMs, whose state is in its core's cache, and takes over another's only after it has been idle for a
 * while.
 *
 * SMs whose streams share state form a group, which one thread at a time runs in order. A group is a GPC
 * while clusters share state, and the whole GPU while a grid does; then only the exchange runs beside it. */
#ifndef SMSIM_ENGINE_RELAY_H
#define SMSIM_ENGINE_RELAY_H

#include "sim/engine/host_load.h"
#include "sim/engine/timeline.h"
#include "sim/engine/turns.h"

typedef struct Relay Relay;

/* Whether threads are allowed now, and there is at least `share` times the work at which they pay off. */
bool relay_is_worthwhile(const Timeline *timeline, const Pace *pace, double share);

Relay *relay_new(Timeline *timeline, Pace *pace, HostLoad *load);
/* Goes on until the timeline's next stop, or until threads no longer pay. Returns the first cycle that was
 * not exchanged. */
Cycle relay_run(Relay *relay, Cycle start);
/* For a pause in the exchange: returns once no SM is running. Does nothing outside relay_run. */
void relay_finish_turns(Relay *relay);
void relay_free(Relay *relay);

#endif

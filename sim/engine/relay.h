/* Runs windows on several threads. They are half as long as on one, so that two can be open at once:
 *
 *     one thread      [ its SMs, 1 ][ its SMs, 2 ][ its SMs, 3 ]  [ its SMs, 4 ]
 *     the caller's    [ SMs, 1 ][ SMs, 2 ][ exchange 1 ][ SMs, 3 ][ exchange 2 ]
 *
 * A window opens when the exchange of the last but one is done, and a thread waits for nothing else. It keeps
 * its SMs, whose state is in its core's cache, and takes over another's only after it has been idle for a
 * while. */
#ifndef SMSIM_ENGINE_RELAY_H
#define SMSIM_ENGINE_RELAY_H

#include "sim/engine/turns.h"

/* With fewer steps a window, threads gain nothing. */
enum { STEPS_WORTH_SHARING = 100 };

typedef struct Relay Relay;

/* `delay_cycles` is that of the quickest effect from outside an SM, and at least 2. */
Relay *relay_new(Gpu *gpu, Pace *pace, Cycle delay_cycles);
/* Goes on until there is too little to share, or the run must stop. Returns the first cycle that was not run.
 */
Cycle relay_run(Relay *relay, Cycle start, Cycle limit);
void relay_free(Relay *relay);

#endif

/* The streams of a live block under the timing model. A warp executes a burst of instructions at once, as far
 * as isa/exec/pacing.h allows and its buffer has room, and the model then issues their steps. A burst starts
 * when the model has used up the last one, so its cycle depends on nothing but the simulation. */
#ifndef SMSIM_LIVE_RUN_AHEAD_H
#define SMSIM_LIVE_RUN_AHEAD_H

#include "traces/live/live_state.h"

void run_ahead_attach(LiveWarp *warp);

#endif

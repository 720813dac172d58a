/* The main loop. Nothing from outside an SM reaches it sooner than a known delay, so SMs run a window of
 * cycles each on its own, and then the exchange catches up. relay.h does the same on several threads. */
#ifndef SMSIM_ENGINE_WINDOWS_H
#define SMSIM_ENGINE_WINDOWS_H

#include "sim/model/gpu/gpu.h"

/* Returns the first cycle that was not run. `most_cycles` bounds the windows, unless it is 0. */
Cycle windows_run(Gpu *gpu, uint32_t most_cycles);
/* NEVER if nothing will ever happen. */
Cycle windows_next_event(const Gpu *gpu);

#endif

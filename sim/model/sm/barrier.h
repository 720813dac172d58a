/* A block's sixteen named barriers. */
#ifndef SMSIM_SM_BARRIER_H
#define SMSIM_SM_BARRIER_H

#include "sim/model/sm/sm.h"

/* warp->instr is the BAR. */
void barrier_arrive(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);
/* A warp that has exited is no longer waited for. */
void barrier_leave(Sm *sm, Warp *warp, Cycle now);

#endif

/* A sub-core: one warp scheduler, with its warps, its registers and its share of the pipes. */
#ifndef SMSIM_SM_SUBCORE_H
#define SMSIM_SM_SUBCORE_H

#include "sim/model/sm/sm.h"

/* Returns the next cycle in which the sub-core has anything to do, or NEVER. */
Cycle subcore_run_cycle(Sm *sm, Subcore *subcore, const SmShape *shape, Cycle now);

/* For a warp that has started or woken, and knows when its own waits end. */
void subcore_add_ready(Sm *sm, const Warp *warp);
/* After something outside the sub-core's own cycle has changed its lineup. */
void subcore_reschedule(Sm *sm, Subcore *subcore);

#endif

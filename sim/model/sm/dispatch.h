/* The dispatch unit: it takes an instruction from a warp's buffer and sends it to its execution unit. */
#ifndef SMSIM_SM_DISPATCH_H
#define SMSIM_SM_DISPATCH_H

#include "sim/model/sm/sm.h"

/* For warp->instr, which the scheduler has selected. */
void dispatch(Sm *sm, Subcore *subcore, const SmShape *shape, Warp *warp, Cycle now);

#endif

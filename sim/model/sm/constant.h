/* The first-level constant caches: one in each sub-core for c[][] operands, one in the SM for LDC. */
#ifndef SMSIM_SM_CONSTANT_H
#define SMSIM_SM_CONSTANT_H

#include "sim/model/sm/sm.h"

/* When warp->instr's constant operand is there, or NEVER if it has to come from L2. */
Cycle constant_operand_ready(Sm *sm, Warp *warp, Cycle now);
void constant_issue_load(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);

#endif

/* The texture unit. It filters a few texels a cycle, from the read-only cache or else from L1. Accesses to
 * surfaces take the same way. */
#ifndef SMSIM_SM_TEXTURE_H
#define SMSIM_SM_TEXTURE_H

#include "sim/model/sm/sm.h"

void texture_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);

#endif

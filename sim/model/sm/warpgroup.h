/* What a warpgroup has of its own on Hopper: wgmma, and registers that move between a block's warps. */
#ifndef SMSIM_SM_WARPGROUP_H
#define SMSIM_SM_WARPGROUP_H

#include "sim/model/sm/sm.h"

/* The warp goes on while its product queues for the tensor core. */
void warpgroup_issue_product(Sm *sm, Warp *warp, Cycle now);
void warpgroup_start_product(Sm *sm, const Due *product, Cycle now);

/* A warp that asks for more than its block has spare waits for others to give theirs up. */
void warpgroup_set_registers(Sm *sm, Warp *warp, uint32_t registers, Cycle now);

#endif

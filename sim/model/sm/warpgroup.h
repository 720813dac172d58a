/* What a warpgroup has of its own on Hopper: wgmma, and registers that move between a block's warps. */
#ifndef SMSIM_SM_WARPGROUP_H
#define SMSIM_SM_WARPGROUP_H

#include "sim/model/sm/sm.h"

/* The warp goes on while its product queues for the tensor core. */
void warpgroup_issue_product(Sm *sm, Warp *warp, Cycle now);
void warpgroup_start_product(Sm *sm, const Due *product, Cycle now);

/* A product is the whole warpgroup's, so programs let one warp tell the producer that its operands are free.
 * A wait for products therefore lasts until all four warps have issued them. This says whether warp->instr is
 * such a wait. If so, the warp is woken from PARKED_ON_WARPGROUP. */
bool warpgroup_holds_back(Warp *warp);
/* For a warp that has closed a group of products, or has exited. */
void warpgroup_wake_others(Sm *sm, const Warp *warp, Cycle now);

/* A warp that asks for more than its block has spare waits for others to give theirs up. */
void warpgroup_set_registers(Sm *sm, Warp *warp, uint32_t registers, Cycle now);

#endif

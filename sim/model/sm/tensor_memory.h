/* Who holds an SM's tensor memory. A claim waits until there are enough free columns. A block that may still
 * claim some keeps the next such block from starting. The even SM of a pair keeps the account for both. */
#ifndef SMSIM_SM_TENSOR_MEMORY_H
#define SMSIM_SM_TENSOR_MEMORY_H

#include "sim/model/sm/sm.h"

/* For a claim, a release, or giving up the right to claim. */
void tensor_memory_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);
/* For a block that has left the list of residents. */
void tensor_memory_leave(Sm *sm, Block *block, Cycle now);

bool tensor_memory_lets_start(const Sm *sm, const Block *block);

#endif

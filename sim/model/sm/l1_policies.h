/* Where a plug-in decides on L1's insertion, prefetching and replacement. */
#ifndef SMSIM_SM_L1_POLICIES_H
#define SMSIM_SM_L1_POLICIES_H

#include "sim/model/sm/l1.h"

/* Looks a line up, and allocates it unless the instruction or a plug-in says otherwise. The position is then
 * NO_POSITION. */
TagLookup l1_policies_look_up(L1 *l1, const L1Access *access, uint64_t line, uint32_t sectors);
/* For after a load has read a line. `missed` are the sectors that were neither there nor on their way. */
void l1_policies_prefetch(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t index,
                          uint32_t missed, L1Line *line);

#endif

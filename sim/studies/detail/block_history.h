/* Which SM had a block when. In a large grid, several blocks share a record. */
#ifndef SMSIM_DETAIL_BLOCK_HISTORY_H
#define SMSIM_DETAIL_BLOCK_HISTORY_H

#include "sim/studies/detail/detail.h"

void block_history_init(BlockHistory *history, uint64_t grid_blocks);
/* An SM's blocks come in order of their ends. */
void block_history_add(BlockHistory *history, uint32_t sm, Cycle start, Cycle end);
void block_history_free(BlockHistory *history);

#endif

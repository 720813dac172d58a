/* tcgen05's products and copies. One thread queues them, and the SM's four tensor cores take them together
 * and in order, while the next one's operands are read.
 *
 * The two SMs of a pair keep in step, so the one that issues stands for both, in time and in the counters. */
#ifndef SMSIM_SM_TENSOR_QUEUE_H
#define SMSIM_SM_TENSOR_QUEUE_H

#include "sim/model/sm/sm.h"

/* For the kinds of sass_async_is_queued. */
void tensor_queue_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);

#endif

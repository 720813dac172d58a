/* Takes the workload's commands in their order, starts them and ends them. */
#ifndef SMSIM_GPU_FRONT_END_H
#define SMSIM_GPU_FRONT_END_H

#include "sim/model/gpu/block_dispatch.h"

/* Fails if a kernel cannot fit on an SM. Free the front end whatever this returns. */
bool front_end_init(Gpu *gpu);
/* Closes, at `end`, the kernels that are still running, and hands all to the result. Call it after the SMs
 * are freed. */
void front_end_free(Gpu *gpu, Cycle end);

/* Does all that is due before `end`. A failure sets gpu->error and stops the front end. */
void front_end_advance(Gpu *gpu, Cycle end);
/* A block's trigger, or its launch of other kernels. */
void front_end_take_signal(Gpu *gpu, const ClusterMessage *message);
/* Those before `now` in which a kernel ran. */
Cycle front_end_kernel_cycles(const Gpu *gpu, Cycle now);

static inline bool front_end_is_done(const Gpu *gpu)
{
    return !gpu->front_end.feed && command_order_is_done(&gpu->front_end.order);
}

#endif

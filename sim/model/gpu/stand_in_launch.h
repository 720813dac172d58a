/* A launch that stands in for a closed library's. Its kernel was simulated apart, alone on the GPU. Here its
 * blocks only take their room on the SMs, each for its wave's share of that time. So it shares the GPU as any
 * other launch does. */
#ifndef SMSIM_GPU_STAND_IN_LAUNCH_H
#define SMSIM_GPU_STAND_IN_LAUNCH_H

#include "sim/model/gpu/gpu.h"

/* Gives the run its sizes and its counters. A failure sets gpu->error. */
void stand_in_launch_begin(Gpu *gpu, KernelRun *run);
/* Places as many blocks as fit. */
void stand_in_launch_dispatch(Gpu *gpu, KernelRun *run, Cycle now);
/* Ends the blocks whose time is up. */
void stand_in_launch_retire(Gpu *gpu, KernelRun *run, Cycle now);
void stand_in_launch_close(KernelRun *run);

#endif

/* A launch that stands in for a closed library's. Its kernel was simulated apart, alone on the GPU. Here its
 * blocks are placeholders. */
#ifndef SMSIM_GPU_STAND_IN_LAUNCH_H
#define SMSIM_GPU_STAND_IN_LAUNCH_H

#include "sim/model/gpu/gpu.h"

/* Gives the run its sizes and its counters. A failure sets gpu->error. */
void stand_in_launch_begin(Gpu *gpu, KernelRun *run);
void stand_in_launch_close(KernelRun *run);

#endif

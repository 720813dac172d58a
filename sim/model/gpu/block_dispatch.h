/* Feeds the running kernels' blocks to the SMs, and hears from those blocks. */
#ifndef SMSIM_GPU_BLOCK_DISPATCH_H
#define SMSIM_GPU_BLOCK_DISPATCH_H

#include "sim/model/gpu/gpu.h"

/* The most urgent kernel goes first, and among equals the oldest. A later one gets only what is left once all
 * of those blocks are placed. No block is preempted. Returns when to go on. */
Cycle block_dispatch(Gpu *gpu, Cycle now);
/* Tells the commands that wait for running kernels how far those have got, and lets a kernel that started
 * early go on once those before it have finished. */
void block_dispatch_signal(Gpu *gpu, Cycle now);

void front_end_observe_block(const Gpu *gpu, const Block *block);
void front_end_block_done(Gpu *gpu, Block *block);
/* The last of the kernel's queued stores has been answered. */
void front_end_stores_done(Gpu *gpu, KernelRun *run, Cycle now);

#endif

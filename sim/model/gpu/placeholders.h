/* Blocks that run nothing, and only take their room on an SM for a time. They let a launch whose time was
 * found elsewhere share the GPU as any other does: a stand-in for a library's kernel, or an estimate of
 * --sample. */
#ifndef SMSIM_GPU_PLACEHOLDERS_H
#define SMSIM_GPU_PLACEHOLDERS_H

#include "sim/model/gpu/gpu.h"

/* How many of the kernel's blocks the GPU holds at once. */
uint64_t wave_blocks(const Occupancy *occupancy, const GpuConfig *config);

/* Makes all of the launch's blocks placeholders. With the GPU to itself, it then ends `cycles` after its
 * first is placed. It is played as at most `most_waves` waves, which share that time. With one wave it takes
 * the room that it finds, and waits for no more. */
void placeholders_begin(const Gpu *gpu, KernelRun *run, Cycle cycles, uint64_t most_waves);
/* Places as many as fit. */
void placeholders_dispatch(Gpu *gpu, KernelRun *run, Cycle now);
/* Keeps the room of a simulated block that has ended. */
void placeholders_hold(KernelRun *run, uint32_t sm, Cycle until);
/* Frees the room whose time is up. */
void placeholders_retire(Gpu *gpu, KernelRun *run, Cycle now);

static inline Cycle placeholders_next_cycle(const KernelRun *run)
{
    return heap_first(&run->placeholders.held).key;
}

#endif

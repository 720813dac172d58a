/* Passing over blocks that are not simulated. A program's still execute, unless only the timing is wanted. */
#ifndef SMSIM_ENGINE_SKIPPING_H
#define SMSIM_ENGINE_SKIPPING_H

#include "sim/model/gpu/gpu.h"

/* For a block that may have begun. The caller still releases it. */
void skip_rest_of_block(Gpu *gpu, const KernelRun *run, TraceBlock *block, Cycle now);
/* The source's next ones. */
void skip_blocks(Gpu *gpu, KernelRun *run, uint64_t count, Cycle now);
/* Counts its instructions, or gives 0 where that would mean executing them for nothing. Returns false, having
 * done nothing, if its blocks wait for each other. */
bool skip_launch(Gpu *gpu, const KernelRun *run, Cycle now, uint64_t *instructions);

#endif

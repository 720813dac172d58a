/* Block placement and throttling by a user's plug-in. */
#ifndef SMSIM_GPU_BLOCK_POLICY_H
#define SMSIM_GPU_BLOCK_POLICY_H

#include "sim/model/gpu/gpu.h"
#include "sim/model/policies/hooks.h"

static inline bool block_policy_is_set(const GpuConfig *config)
{
    return policy_is_set(config, HOOK_BLOCK_THROTTLER) || policy_is_set(config, HOOK_BLOCK_PLACEMENT);
}

/* As block_scheduler_place, for run->next_block. It sets gpu->error if the block would never be placed. */
uint32_t block_policy_place(Gpu *gpu, KernelRun *run, Cycle now);
void block_policy_block_done(Gpu *gpu, KernelRun *run, const Block *block);

#endif

/* For blocks so long that even one wave takes too long to simulate. The whole GPU runs for a while, which
 * shows how much of the SMs' data comes from DRAM when they share L2. Then two SMs go on alone, with the
 * blocks that the busiest would get, their share of the memory system, and no more misses than that. */
#ifndef SMSIM_ENGINE_FEW_SMS_H
#define SMSIM_ENGINE_FEW_SMS_H

#include "sim/engine/sampling/grid_sample.h"
#include "sim/model/gpu/gpu.h"

bool few_sms_keep(const Gpu *gpu, uint32_t sm);
/* Drops the other SMs when it is time to. */
void few_sms_check(Gpu *gpu, KernelRun *run, Cycle now);
/* The blocks to pass over before the kept SMs' next, when `skipped` of their own are left out too. */
uint64_t few_sms_blocks_between(const KernelRun *run, uint64_t skipped);
/* By how far an SM's speed changed when the others were dropped. */
double few_sms_uncertainty(const KernelRun *run);
void few_sms_end(Gpu *gpu, KernelRun *run);

#endif

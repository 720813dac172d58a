/* Launches that are left out take no time, but leave L2 and the TLB much as a full run would. */
#ifndef SMSIM_GPU_WARMING_H
#define SMSIM_GPU_WARMING_H

#include "sim/model/gpu/gpu.h"

/* Sets the sink of the workload's footprint. */
void warming_init(Gpu *gpu);

#endif

/* How many blocks of a kernel fit on an SM, and what stops more. */
#ifndef SMSIM_GPU_OCCUPANCY_H
#define SMSIM_GPU_OCCUPANCY_H

#include "sim/model/config/gpu_config.h"
#include "sim/model/stats/block_fit.h"
#include "traces/stream.h"

Occupancy occupancy_of(const Kernel *kernel, const GpuConfig *config);
/* Also holds one block to what the driver lets it have. A replay does not, so that a trace can be tried on
 * any GPU that has the room. */
Occupancy occupancy_of_launch(const Kernel *kernel, const GpuConfig *config);
enum { MAX_LAUNCH_THREADS = 1024 };
/* How many clusters the whole GPU holds at once. */
uint32_t occupancy_clusters(const Occupancy *occupancy, const GpuConfig *config);
/* Fails if not even one block, or one cluster, fits. */
bool occupancy_check(const Occupancy *occupancy, const Kernel *kernel, const GpuConfig *config,
                     SmsimError *error);

const char *limit_name(Limit limit);

static inline double occupancy_percent(const Occupancy *occupancy, const GpuConfig *config)
{
    return 100.0 * occupancy->blocks_per_sm * occupancy->block_needs[LIMIT_WARPS] / config_max_warps(config);
}

/* From Hopper on, an SM's blocks share this many named barriers, as cuda_occupancy.h has it. */
static inline uint32_t occupancy_barriers(const GpuConfig *config)
{
    enum { FIRST_WITH_ONE_A_BLOCK = 120 };
    return max_u32((config_sm_version(config) < FIRST_WITH_ONE_A_BLOCK ? 2 : 1) * config->sm_max_blocks,
                   SASS_BARRIERS);
}

#endif

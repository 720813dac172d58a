#ifndef SMSIM_ENGINE_GPU_SHARE_H
#define SMSIM_ENGINE_GPU_SHARE_H

#include "sim/model/config/gpu_config.h"

/* The memory system that `kept` of `busy` SMs have to themselves. It has fewer slices and channels, not
 * slower ones, which would make a request wait longer at the same load. */
static inline GpuConfig gpu_share(const GpuConfig *whole, uint32_t kept, uint32_t busy)
{
    GpuConfig part = *whole;
    double share = (double)kept / busy;
    part.l2_slices =
        whole->l2_partitions * max_u32(1, (uint32_t)(share * whole->l2_slices / whole->l2_partitions + 0.5));
    part.l2_size_kib = max_u32((uint32_t)(share * whole->l2_size_kib), part.l2_slices * whole->l2_ways);
    part.l2_bytes_per_cycle *= share;
    part.dram_channels = max_u32(1, (uint32_t)(share * whole->dram_channels + 0.5));
    part.dram_bandwidth_gbs *= share;
    part.interconnect_partition_bytes_per_cycle *= share;
    /* The kept SMs are in different TPCs, and in different GPCs where there are several. */
    part.interconnect_tpc_bytes_per_cycle /= divide_up(busy, config_tpcs(whole));
    part.interconnect_gpc_bytes_per_cycle *= share * config_gpcs(whole) / min_u32(kept, config_gpcs(whole));
    return part;
}

#endif

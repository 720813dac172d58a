/* Address mapping in L2: which partition, slice and set hold a line. A tag is the whole line's number. */
#ifndef SMSIM_MEMORY_L2_LAYOUT_H
#define SMSIM_MEMORY_L2_LAYOUT_H

#include "sim/model/config/gpu_config.h"

/* A line has the same slice and set in every partition. */
typedef struct {
    uint32_t set;
    uint16_t slice; /* within a partition */
    uint16_t home;  /* the partition that reads and writes it in DRAM */
} L2Location;

typedef struct {
    Divisor partition_slices;
    Divisor partitions;
    Divisor sets;          /* of a slice */
    uint32_t stripe_shift; /* these two from lines */
    uint32_t partition_shift;
    const GpuConfig *mapped_by; /* NULL unless a plug-in of this configuration maps addresses */
} L2Layout;

/* The partition that serves the SM's GPC. */
static inline uint32_t l2_partition_of_sm(const GpuConfig *config, uint32_t sm)
{
    return config->l2_partitions > 1 ? config_gpc_of_sm(config, sm) % config->l2_partitions : 0;
}

static inline uint32_t l2_die_of_partition(const GpuConfig *config, uint32_t partition)
{
    return partition % config->gpu_dies;
}

uint32_t l2_slice_lines(const GpuConfig *config);
L2Layout l2_layout_of(const GpuConfig *config);
/* Any thread may call it. */
L2Location l2_locate(const L2Layout *layout, uint64_t line);

#endif

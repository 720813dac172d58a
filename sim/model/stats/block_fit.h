/* How many blocks of a kernel fit on an SM, as a result holds it. sim/model/gpu/occupancy.h works it out. */
#ifndef SMSIM_STATS_BLOCK_FIT_H
#define SMSIM_STATS_BLOCK_FIT_H

#include <stdint.h>

typedef enum { LIMIT_WARPS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_BLOCKS, LIMIT_BARRIERS, LIMIT_COUNT } Limit;
#define NO_LIMIT UINT32_MAX

typedef struct {
    uint32_t block_needs[LIMIT_COUNT]; /* warps, registers, bytes, block slots and barriers, as allocated */
    uint32_t limits[LIMIT_COUNT];      /* the blocks that each resource alone allows */
    Limit limiter;
    uint32_t blocks_per_sm;
    uint32_t carveout_bytes;
    uint32_t cluster_blocks; /* 0 without clusters */
} Occupancy;

#endif

/* Which open kernels a problem gets on a GPU, and with what grids. */
#ifndef SMSIM_CUDA_STAND_INS_PLANS_H
#define SMSIM_CUDA_STAND_INS_PLANS_H

#include "sim/cuda/stand_ins/problem.h"
#include "sim/model/config/gpu_config.h"

enum { MOST_PLANS = 2, MACRO_BYTES = 200 };

typedef struct {
    const char *source;       /* a file of kernels/stand_ins */
    char macros[MACRO_BYTES]; /* "NAME=VALUE,..." */
    uint32_t threads;
    uint32_t dynamic_shared_bytes;
    uint32_t cluster_blocks; /* 1 without clusters */
    uint32_t a_step_bytes;   /* what a block reads in a step */
    uint32_t b_step_bytes;
    uint32_t d_bytes;           /* and what it writes at its end */
    uint32_t box_row_bytes;     /* of its tensor maps; 0 if it has none */
    uint32_t steps_to_settle;   /* until its pipeline is in a steady state */
    uint32_t step_instructions; /* roughly; only the size of a sample depends on it */
    bool only_multiplies;       /* no result of a multiply-add reaches an address or a branch */
} OpenKernel;

/* One launch. It has a block for each tile of each matrix of the batch. */
typedef struct {
    OpenKernel kernel;
    uint64_t tiles_m, tiles_n, batch, steps;
    bool reads_d;
} Plan;

/* Returns how many launches, which run in turn. A second adds up the parts of a product that is split in k.
 */
size_t plans_for(const Problem *problem, const GpuConfig *gpu, Plan plans[MOST_PLANS]);

/* With no simulation: a launch, and then the longer of its arithmetic at the peak rate and its bytes at
 * DRAM's. */
Cycle problem_least_cycles(const Problem *problem, const GpuConfig *gpu);

static inline uint64_t plan_blocks(const Plan *plan)
{
    return plan->tiles_m * plan->tiles_n * plan->batch;
}

/* Of A, B and D. */
void plan_operand_bytes(const Plan *plan, double bytes[3]);

#endif

/* What a block or a launch does, as untimed execution shows it. Sampling groups like with like by this alone.
 * It never looks at a measured time to choose, so runs that differ in a latency or a rate share one sample.
 */
#ifndef SMSIM_SAMPLING_WORK_H
#define SMSIM_SAMPLING_WORK_H

#include "traces/untimed_blocks.h"

typedef enum {
    /* Warp instructions. Each is of one of these kinds. */
    WORK_PLAIN,
    WORK_FP64,
    WORK_SFU,
    WORK_TENSOR,
    WORK_MEMORY,
    WORK_CONTROL, /* branches and waits, whose count can depend on timing */
    WORK_INSTRUCTION_KINDS,

    WORK_SECTORS = WORK_INSTRUCTION_KINDS,
    WORK_SHARED_PASSES,
    WORK_ATOMIC_REPEATS,
    WORK_CHAIN, /* the longest warp's latency, shared among the blocks that an SM holds */
    /* These two are of a whole launch. */
    WORK_OVERHANG, /* by which its heaviest blocks outlast the rest */
    WORK_MISSES,   /* sectors that it reads and L2 does not hold at its start */
    WORK_KINDS
} WorkKind;

typedef struct {
    double of[WORK_KINDS];
} Work;

WorkKind work_kind_of(SassClass class);
Work work_of_block(const BlockWork *block, uint32_t blocks_per_sm);
void work_add(Work *sum, const Work *more, double times);

double work_instructions(const Work *work);
/* The instructions that are not WORK_CONTROL. */
double work_progress(const Work *work);
bool work_has_much_traffic(const Work *work);
/* What simulating it costs the host, in instructions. */
double work_effort(const Work *work);
/* Roughly the cycles for which it occupies an SM. Only the ratio between like works is ever used. */
double work_cost(const Work *work);
/* The share of their cost in which they differ, from 0 to 1. */
double work_distance(const Work *a, const Work *b);

#endif

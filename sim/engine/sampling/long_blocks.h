/* For blocks so long that a few waves are too costly to simulate, as those of a large GEMM or of a persistent
 * kernel are. With clusters, an "SM" here is as many SMs as a cluster has blocks.
 *
 * 1. The pilot: the whole GPU runs the start of the launch, with the real L2 and DRAM.
 * 2. A miniature GPU, of one SM with its share of the memory system, runs the same start. How much slower the
 *    whole GPU was corrects what the share gets wrong.
 * 3. The miniature runs the blocks of the SM that would end last, with their ends and the GPU's emptying. It
 *    leaves out whole waves, and stops in the steady state of a very long loop. */
#ifndef SMSIM_SAMPLING_LONG_BLOCKS_H
#define SMSIM_SAMPLING_LONG_BLOCKS_H

#include "sim/engine/sampling/counts.h"
#include "sim/engine/sampling/interval.h"
#include "sim/engine/sampling/survey.h"

typedef struct {
    Interval time; /* from the first dispatch */
    uint64_t simulated_instructions;
    LaunchCounts counts; /* of the miniature; the caller frees them */
    double by_work;
    double by_time;
} LongBlocks;

/* About what the estimate would take; infinite if the blocks are not long. */
double long_blocks_effort(Site site, const Survey *survey);
/* Returns false if the launch cannot be estimated so. It has no effects, and reads no block of the run's. */
bool long_blocks_estimate(Site site, const Survey *survey, LongBlocks *estimate);

#endif

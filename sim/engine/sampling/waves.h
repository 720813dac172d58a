/* Follows a plan of waves (wave_plan.h) as a launch's blocks are sent. The SMs go from one stretch straight
 * into the next, and the launch spends the time of what lay between once its last block is sent. */
#ifndef SMSIM_SAMPLING_WAVES_H
#define SMSIM_SAMPLING_WAVES_H

#include "sim/engine/sampling/survey.h"
#include "sim/engine/sampling/wave_plan.h"

typedef struct {
    Wave *waves;
    size_t count;
    uint64_t blocks_in_wave; /* several of the GPU's waves are one here if there are very many */
    uint32_t unit_blocks;
    double effort; /* of the plan */
    double unseen_share;

    size_t previous; /* the simulated wave before the present one */
    double previous_mean_cycle;
    double sum_of_cycles;       /* at which the present one's blocks were sent */
    DramBytes dram;             /* of the launch, when the present one began */
    uint64_t outlasting_blocks; /* that are on the SMs */
    Work skipped;
} WaveSample;

/* Returns false if the plan leaves nothing out. */
bool waves_plan(WaveSample *sample, const Survey *survey);
void waves_free(WaveSample *sample);

void waves_block_sent(WaveSample *sample, Site site);
void waves_block_done(WaveSample *sample, const Block *block);
/* Makes the launch's counts those of its whole grid. */
void waves_scale_counts(const WaveSample *sample, KernelRun *run, const GpuConfig *config);

/* How many of these blocks, whose work is given, it takes to replace what L2 holds. */
uint64_t blocks_to_warm_l2(Site site, const Work *work, uint64_t blocks);

#endif

/* How far the sampling of one launch has come. */
#ifndef SMSIM_ENGINE_GRID_SAMPLE_H
#define SMSIM_ENGINE_GRID_SAMPLE_H

#include "sim/engine/sampling/wave_plan.h"
#include "sim/model/stats/counters.h"

typedef struct FewSms FewSms;

typedef struct {
    Cycle cycle;
    uint64_t instructions;
    uint64_t l2_sectors; /* read */
    uint64_t dram_sectors;
} Progress;

/* Once only a few SMs are left, the counts of blocks are of theirs. */
typedef struct LaunchSample {
    uint64_t blocks;
    uint64_t wave_blocks;
    uint64_t dispatched;
    uint64_t skipped;
    Cycle latest_wave_cycle;
    uint64_t warm_blocks; /* 0 during the warm-up */
    Counters traffic_when_warm;
    WavePlan plan;

    uint64_t dispatched_to_few;
    Progress halfway; /* to dropping the other SMs */
    double dropped_instructions;
    FewSms *few_sms;
} GridSample;

#endif

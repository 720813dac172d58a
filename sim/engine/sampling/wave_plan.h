/* Which waves of a large grid to simulate, and what the others would have taken. A wave is as many blocks as
 * the GPU holds at once. The grid is cut into strata, and a stretch of waves somewhere in each stands for it:
 *
 *     [ warm-up ][ ..skipped.. ##### .. ][ . ##### ..skipped... ] ... [ tail ]
 *
 * A stretch is timed after its first half has refilled the caches. The more the stretches differ, the shorter
 * the strata become. */
#ifndef SMSIM_ENGINE_WAVE_PLAN_H
#define SMSIM_ENGINE_WAVE_PLAN_H

#include "base/cycles.h"

/* What the warm-up found of one wave. */
typedef struct {
    double cycles;
    double instructions;
    double waves_to_fill_l2; /* 0 where L2's contents hardly matter */
} WaveCost;

typedef struct {
    uint64_t waves;
    uint64_t waves_left; /* after the present stratum */
    uint64_t stretch_waves;
    uint64_t least_stretches;

    uint64_t gap_waves; /* of the present stratum */
    uint64_t gap_waves_after;
    uint64_t waves_into_stretch;
    Cycle timed_from;

    uint64_t stretches;
    double latest_wave_cycles;
    double sum_of_wave_cycles;
    double sum_of_squared_steps; /* from each stretch's wave cycles to the next's */
    double sum_of_squared_gaps;
    double skipped_cycles;
} WavePlan;

/* `waves` lie between the warm-up and the tail. These two return how many to skip now. */
uint64_t wave_plan_begin(WavePlan *plan, uint64_t waves, WaveCost cost, Cycle now);
/* Call it as each further wave's last block is dispatched. */
uint64_t wave_plan_next(WavePlan *plan, Cycle now);
/* Half of a 95% interval around skipped_cycles. */
double wave_plan_uncertainty(const WavePlan *plan);

#endif

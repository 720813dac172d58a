/* Carrying counts from what was simulated to what was not. Counts of events grow with the work, and counts of
 * cycles with the time. */
#ifndef SMSIM_SAMPLING_COUNTS_H
#define SMSIM_SAMPLING_COUNTS_H

#include "sim/model/gpu/kernel_run.h"

void counts_scale(Counters *counters, double by_work, double by_time);
void counts_scale_instruction(InstrCounts *counts, double by_work, double by_time);

typedef struct CountedInstruction CountedInstruction;

/* Of one simulated launch. Zero-initialise it. */
typedef struct {
    Counters counters;
    CountedInstruction *instructions; /* those that ran */
    size_t instruction_count;
} LaunchCounts;

/* The launch must have merged its threads' counts. The counters are ready only once it is closed. */
void launch_counts_take_instructions(LaunchCounts *counts, const KernelRun *run);
/* To a launch of the same code that was not simulated. Returns its counters, to be set once it is closed. */
Counters launch_counts_give(const LaunchCounts *counts, KernelRun *run, double by_work, double by_time);
void launch_counts_free(LaunchCounts *counts);

#endif

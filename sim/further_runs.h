/* The runs that go with a run: those that find the clock for a power limit, and those of --seeds. A program
 * runs in them without its output. */
#ifndef SMSIM_FURTHER_RUNS_H
#define SMSIM_FURTHER_RUNS_H

#include "sim/run.h"

enum { MOST_SEEDS = 1000 };

typedef struct {
    /* Returns the input's result on that GPU, or NULL. */
    SmsimResult *(*run)(void *context, const Config *config, SmsimError *error);
    void *context;
} Runner;

/* Lowers config->values.gpu_clock_mhz as far as gpu.power_limit_w asks. */
bool further_runs_limit_power(Runner runner, Config *config, Warnings *warnings, SmsimError *error);
/* Fills in the spread of the result and of its kernels. */
bool further_runs_find_spread(Runner runner, SmsimResult *result, uint64_t seeds, SmsimError *error);

/* The GPU of the nth run of --seeds, from 1. */
static inline void config_disturb(Config *config, uint64_t nth)
{
    config->values.gpu_seed += (uint32_t)nth;
}

#endif

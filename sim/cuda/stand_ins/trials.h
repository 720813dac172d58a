/* A trial is simulated once for a configuration, and then comes from memory or from the cache. */
#ifndef SMSIM_CUDA_STAND_INS_TRIALS_H
#define SMSIM_CUDA_STAND_INS_TRIALS_H

#include "base/bytes.h"
#include "base/map.h"
#include "sim/cuda/stand_ins/bench.h"

/* Set the bench, and zero the rest. */
typedef struct {
    Bench bench;
    Bytes setting; /* all but the trial that a measurement depends on */
    uint32_t tools;
    Map places; /* by a trial's checksum, from 1 */
    Measurement *measurements;
    size_t count;
    size_t capacity;
} Trials;

/* Of the plan's first blocks, with fewer steps. */
bool trials_measure(Trials *trials, const Plan *plan, uint32_t blocks, uint64_t steps,
                    Measurement *measurement, SmsimError *error);
void trials_free(Trials *trials);

#endif

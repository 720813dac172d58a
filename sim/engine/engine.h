/* Runs a workload on the model. windows.h says how its parts take turns. */
#ifndef SMSIM_ENGINE_ENGINE_H
#define SMSIM_ENGINE_ENGINE_H

#include "sim/model/gpu/gpu.h"

/* Ways to look at a run. The first two never change its cycles. */
typedef struct {
    const Observer *observer;
    uint32_t window_cycles; /* 0: the longest that is safe */
    Sampler *sampler;       /* NULL for a full run */
} Probe;

/* Runs the workload on result->config and fills in result->kernels. Returns false if there is no result to
 * keep. A deadlock or a run cut short returns true and sets `error`. */
bool gpu_run(Workload *workload, const SmsimOptions *options, Probe probe, SmsimResult *result,
             SmsimError *error);

#endif

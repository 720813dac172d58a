/* Nsight Compute's metrics, as formulas over the counters. */
#ifndef SMSIM_STATS_METRICS_H
#define SMSIM_STATS_METRICS_H

#include "sim/model/config/gpu_config.h"
#include "sim/model/stats/counters.h"

#include <stddef.h>

/* One kernel, or a whole run. */
typedef struct {
    const GpuConfig *config;
    const Counters *counters;
    Cycle cycles;
} Sample;

typedef struct {
    const char *name;
    double (*formula)(const Sample *sample, size_t argument);
    size_t argument;
    const char *meaning;
} Metric;

#define STALL_METRIC_PREFIX "smsp__average_warps_issue_stalled_"

extern const Metric metrics[];
extern const size_t metric_count;

/* metric_count if there is none of that name. */
size_t metric_index(const char *name);
/* The name must be in the table. */
double metric_value(const Sample *sample, const char *name);
double pipe_busy_percent(const Sample *sample, size_t pipe);

#endif

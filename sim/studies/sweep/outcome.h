/* A sweep's outcome is a JSON document, which docs/what-if.md describes. Every report is made from it. */
#ifndef SMSIM_SWEEP_OUTCOME_H
#define SMSIM_SWEEP_OUTCOME_H

#include "sim/studies/sweep/sweep.h"

/* What is kept of each kernel, beside its names and its largest stall. */
typedef struct {
    const char *name;
    const char *metric; /* NULL for a field of the result that has the same name */
} SweepMeasure;

extern const SweepMeasure sweep_measures[];
extern const size_t sweep_measure_count;

/* Reads the points from the store. `absence` says why one may be missing. */
json_t *sweep_collect(const Sweep *sweep, const char *absence);
/* Joins the shards of one sweep. Returns NULL if they are not that, or not all of it. `baseline` may be NULL
 * for the shards' own. */
json_t *sweep_merge(const char *const *paths, size_t count, const char *baseline, SmsimError *error);
json_t *sweep_axes_json(const SweepPlan *plan);
size_t sweep_failures(const json_t *outcome);

#endif

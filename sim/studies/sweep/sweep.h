/* Runs a plan's points. In turn: sweep_check, sweep_record, sweep_run, and then sweep_collect. */
#ifndef SMSIM_SWEEP_SWEEP_H
#define SMSIM_SWEEP_SWEEP_H

#include "sim/replay.h"
#include "sim/studies/sweep/plan.h"
#include "sim/studies/sweep/store.h"

/* An input as the GPUs of one compute capability run it. A trace is the same for all. */
typedef struct {
    size_t input;
    uint32_t sm_version;
    size_t first_point; /* that has it, in the plan */
    SmsimTrace *trace;
    char *failure; /* why there is no trace */
    Digest digest;
    Digest program; /* of the file and its arguments, for points at which it runs again */
} Target;

typedef struct {
    size_t number; /* in the plan */
    size_t target;
    Digest digest;
    bool is_done;
    char *failure; /* one that the store does not hold */
} Point;

typedef struct {
    /* The caller sets these, and zeroes the rest. */
    SweepPlan *plan;
    const char *results;
    const char *recordings; /* a folder that keeps them for other processes; may be NULL */
    uint32_t shard;         /* from 0 */
    uint32_t shards;
    uint32_t workers;
    bool (*progress)(void *context, size_t done, size_t count);
    void *progress_context;
    bool (*was_signalled)(void); /* asked in a point's process; may be NULL */
    ResultWriter write_result;

    Digest build;
    Target *targets;
    size_t target_count;
    Point *points; /* of this shard */
    size_t point_count;
    size_t reused; /* found in the store */
} Sweep;

/* Resolves every point's configuration. */
bool sweep_check(Sweep *sweep, SmsimError *error);
/* Also finds the points that the store has. Fails if no target could be recorded. */
bool sweep_record(Sweep *sweep, SmsimError *error);
/* Fails if it was cut short. */
bool sweep_run(Sweep *sweep, SmsimError *error);
size_t sweep_points_left(const Sweep *sweep);
void sweep_free(Sweep *sweep);

#endif

/* Independent jobs on several cores. Each runs in a process of its own, so it may change its folder or crash
 * without harm to the others. */
#ifndef SMSIM_BASE_WORKERS_H
#define SMSIM_BASE_WORKERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t count;
    uint32_t workers; /* 0: one for each core */
    void *context;
    /* Runs in the job's process. */
    char *(*work)(void *context, size_t job);
    /* Runs in the caller's, as jobs end. `answer` is what `work` returned, or NULL if its process died.
     * Returning false ends the other jobs. */
    bool (*take)(void *context, size_t job, const char *answer);
} Jobs;

void workers_run(const Jobs *jobs);
/* The same, but it also asks `wants_more` several times a second, and ends the jobs if not. */
void workers_run_while(const Jobs *jobs, bool (*wants_more)(void *context));
uint32_t workers_available(void);

#endif

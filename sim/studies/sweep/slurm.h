/* A sweep's points as a Slurm job array. The tasks share the results' folder, and recordings made here. */
#ifndef SMSIM_SWEEP_SLURM_H
#define SMSIM_SWEEP_SLURM_H

#include "sim/studies/sweep/sweep.h"

typedef struct {
    char *const *words; /* the command line after "sweep"; ends with NULL */
    const char *const *sbatch_options;
    size_t sbatch_option_count;
    uint32_t tasks;
    bool (*must_stop)(void); /* if so, the array is cancelled */
} SlurmJob;

/* Makes the job's folder, which is also for sweep->recordings. Returns NULL on failure. */
char *slurm_prepare(const char *results, SmsimError *error);
/* Waits for the job. A task that fails is no error here: its points are missing from the store. */
bool slurm_run(const SlurmJob *job, const char *folder, SmsimError *error);

#endif

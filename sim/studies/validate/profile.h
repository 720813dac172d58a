/* A report or an export of Nsight Compute, or an export of nvprof, with its figures under the names and units
 * of smsim's metrics. */
#ifndef SMSIM_VALIDATE_PROFILE_H
#define SMSIM_VALIDATE_PROFILE_H

#include "sim/model/stats/metrics.h"

#include "base/error.h"

/* What a profile may say beside smsim's metrics. */
typedef enum {
    FACT_GRID_X,
    FACT_GRID_Y,
    FACT_GRID_Z,
    FACT_BLOCKS,
    FACT_BLOCK_X,
    FACT_BLOCK_Y,
    FACT_BLOCK_Z,
    FACT_THREADS,
    FACT_MAJOR, /* of the GPU's compute capability */
    FACT_MINOR,
    FACT_SMS,
    FACT_SUMMED_SM_CYCLES, /* nvprof's */
    FACT_COUNT
} LaunchFact;

typedef struct {
    char *name;
    bool is_mean;             /* of all the kernel's launches of this size, as in a summary */
    uint64_t order;           /* among the launches, if the file numbers them */
    double *values;           /* by metric; NAN for those that it lacks */
    double facts[FACT_COUNT]; /* likewise */
} ProfiledLaunch;

typedef struct {
    bool is_nvprof;
    ProfiledLaunch *launches; /* in the order in which they ran */
    size_t count;
    size_t capacity;
} Profile;

/* Free the profile whatever this returns. */
bool profile_read(Profile *profile, const char *path, SmsimError *error);
void profile_free(Profile *profile);
void profiled_launch_free(ProfiledLaunch *launch);

/* The SM clock, from launches that have both cycles and a duration; 0 if none has. */
double profile_clock_mhz(const Profile *profile);
/* NAN if it has neither cycles nor a duration. */
double profiled_cycles(const ProfiledLaunch *launch, const GpuConfig *config);

#endif

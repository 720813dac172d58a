/* A run beside a profile of the same program, launch by launch. */
#ifndef SMSIM_VALIDATE_COMPARISON_H
#define SMSIM_VALIDATE_COMPARISON_H

#include "sim/model/stats/result.h"
#include "sim/studies/validate/accuracy.h"
#include "sim/studies/validate/profile_names.h"

/* Means over the launches that both sides have. */
typedef struct {
    const char *name; /* the result's */
    size_t launches;
    Pair cycles;
    Pair *counters;        /* by metric; NAN where the profile lacks one */
    size_t timed_launches; /* those that the means are of */
    size_t *counted_launches;
} ComparedKernel;

typedef struct {
    SmsimResult *result;
    bool is_nvprof;
    bool clock_is_the_profiles;
    ComparedKernel *kernels;
    size_t kernel_count;
    Pair *launches; /* their cycles; the group is the kernel's number */
    size_t launch_count;
    Accuracy accuracy[ACCURACY_KINDS];
} Comparison;

/* Runs the input under the profiler's conditions, on the GPU that the options name. With `keeps_cache`,
 * options->cold_cache stands. A run that is cut short gives its finished launches, and also sets `error`.
 * Free the comparison whatever this returns. */
bool comparison_make(Comparison *comparison, const char *input, const SmsimOptions *options, bool keeps_cache,
                     const char *profile_path, SmsimError *error);
void comparison_free(Comparison *comparison);

/* Whether a short table shows it, beside the cycles. */
bool is_main_counter(const ComparedKernel *kernel, size_t metric);

/* The caller frees these. */
char *comparison_text(const Comparison *comparison);
char *comparison_json(const Comparison *comparison);
char *comparison_html(const Comparison *comparison);
/* The counter that departs most, in words. NULL if they all agree. */
char *comparison_departure(const ComparedKernel *kernel);
/* "h100 at 1980 MHz, ..." */
char *comparison_conditions(const Comparison *comparison);

#endif

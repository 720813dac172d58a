#include "sim/further_runs.h"

#include "base/alloc.h"

#include <math.h>

/* NVIDIA's GPUs change their clocks in such steps. */
enum { CLOCK_STEP_MHZ = 15, LOWEST_CLOCK_MHZ = 210 };

typedef struct {
    double mhz; /* 0 if there is none yet */
    double watts;
} Reading;

static double step_below(double mhz)
{
    return floor(mhz / CLOCK_STEP_MHZ) * CLOCK_STEP_MHZ;
}

/* The highest clock at which the same counts in the same cycles would fit. A run that waits for DRAM takes
 * fewer cycles at a lower clock, so for it this is too high. */
static double clock_by_counts(SmsimResult *trial, double limit_w)
{
    double *mhz = &trial->config.values.gpu_clock_mhz;
    while (*mhz > LOWEST_CLOCK_MHZ && result_watts(trial, NULL) > limit_w)
        *mhz = step_below(*mhz - 1);
    return *mhz;
}

/* Where the line through two readings meets the limit. */
static double clock_between(Reading a, Reading b, double limit_w)
{
    return step_below(a.mhz + (b.mhz - a.mhz) * ratio(limit_w - a.watts, b.watts - a.watts));
}

/* The answer lies from `fits` up to just below `over`. */
typedef struct {
    Reading fits;
    Reading over;
} ClockSearch;

/* Returns the next clock to try, or 0 at the end. */
static double take_trial(ClockSearch *search, SmsimResult *trial, double limit_w)
{
    Reading latest = {trial->config.values.gpu_clock_mhz, result_watts(trial, NULL)}, earlier = search->over;
    *(latest.watts <= limit_w ? &search->fits : &search->over) = latest;
    double lowest = search->fits.mhz > 0 ? search->fits.mhz + CLOCK_STEP_MHZ : LOWEST_CLOCK_MHZ;
    double highest = step_below(search->over.mhz - 1);
    if (highest < lowest)
        return 0;
    double guess = search->fits.mhz > 0 ? clock_between(search->fits, search->over, limit_w)
                                        : clock_by_counts(trial, limit_w);
    if (search->fits.mhz == 0 && earlier.watts > latest.watts)
        guess = fmin(guess, clock_between(latest, earlier, limit_w));
    return fmax(lowest, fmin(guess, highest));
}

bool further_runs_limit_power(Runner runner, Config *config, Warnings *warnings, SmsimError *error)
{
    double limit_w = config->values.gpu_power_limit_w;
    ClockSearch search = {0};
    for (double mhz = config->values.gpu_clock_mhz; mhz > 0;) {
        config->values.gpu_clock_mhz = mhz;
        SmsimResult *trial = runner.run(runner.context, config, error);
        if (!trial)
            return false;
        mhz = take_trial(&search, trial, limit_w);
        smsim_result_free(trial);
    }
    /* A deadlock or --max-cycles is for the run itself to report. */
    error->status = SMSIM_OK;
    config->values.gpu_clock_mhz = search.fits.mhz > 0 ? search.fits.mhz : search.over.mhz;
    if (search.fits.mhz == 0)
        warnings_add(warnings, place_of("gpu.power_limit_w"),
                     "%g W cannot be kept: the run draws %.1f W at the lowest clock, %g MHz", limit_w,
                     search.over.watts, search.over.mhz);
    return true;
}

static void widen(Spread *spread, Cycle cycles, double joules)
{
    Spread so_far = spread->runs ? *spread : (Spread){0, cycles, cycles, joules, joules};
    *spread =
        (Spread){so_far.runs + 1, min_u64(so_far.least_cycles, cycles), max_u64(so_far.most_cycles, cycles),
                 fmin(so_far.least_joules, joules), fmax(so_far.most_joules, joules)};
}

/* A program whose launches depend on timing may make other ones each time. */
static void add_run(SmsimResult *result, const SmsimResult *run)
{
    widen(&result->spread, smsim_result_cycles(run), result_joules(run, NULL));
    for (size_t i = 0; i < min_u64(result->kernel_count, run->kernel_count); i++) {
        const KernelResult *kernel = &run->kernels[i];
        if (strcmp(kernel->kernel.name, result->kernels[i].kernel.name) == 0)
            widen(&result->kernels[i].spread, kernel_cycles(kernel), result_joules(run, kernel));
    }
}

bool further_runs_find_spread(Runner runner, SmsimResult *result, uint64_t seeds, SmsimError *error)
{
    Config *config = alloc_uninitialised(1, sizeof *config);
    add_run(result, result);
    for (uint64_t nth = 1; nth <= seeds && error->status == SMSIM_OK; nth++) {
        *config = result->config;
        config_disturb(config, nth);
        SmsimResult *run = runner.run(runner.context, config, error);
        if (error->status == SMSIM_OK)
            add_run(result, run);
        smsim_result_free(run);
    }
    free(config);
    return error->status == SMSIM_OK;
}

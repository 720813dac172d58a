#include "sim/studies/validate/comparison.h"

#include "base/alloc.h"
#include "base/text.h"
#include "sim/studies/validate/kernel_names.h"
#include "sim/studies/validate/profile_fit.h"

#include <math.h>

typedef struct {
    Comparison *comparison;
    KernelName *names; /* of the result's launches */
    bool *is_done;     /* it is matched, or it did not finish */
    size_t first_free;
    const char *path;
    char *other_size; /* describes the first launch that fits in all but its size */
} Matcher;

static ComparedKernel *kernel_named(Comparison *comparison, const char *name)
{
    ComparedKernel *kernel = comparison->kernels;
    while (kernel < comparison->kernels + comparison->kernel_count && strcmp(kernel->name, name) != 0)
        kernel++;
    if (kernel == comparison->kernels + comparison->kernel_count)
        *kernel = (ComparedKernel){name, .cycles.group = comparison->kernel_count++,
                                   .counters = alloc_zeroed(metric_count, sizeof(Pair)),
                                   .counted_launches = alloc_zeroed(metric_count, sizeof(size_t))};
    return kernel;
}

static void add_to_mean(Pair *mean, size_t count, double simulated, double hardware)
{
    mean->simulated += (simulated - mean->simulated) / (double)count;
    mean->hardware += (hardware - mean->hardware) / (double)count;
}

/* The two sides' means are over the launches for which the profile has the figure. */
static void add_figure(Pair *mean, size_t *count, double simulated, double hardware)
{
    if (isnan(hardware) && *count)
        return;
    *count += isnan(hardware) ? 0 : 1;
    if (*count <= 1)
        *mean = (Pair){mean->group, simulated, hardware};
    else
        add_to_mean(mean, *count, simulated, hardware);
}

static Pair add_launch(Comparison *comparison, const KernelResult *simulated, const ProfiledLaunch *profiled)
{
    Sample sample = {&comparison->result->config.values, &simulated->counters,
                     simulated->end_cycle - simulated->start_cycle};
    ComparedKernel *kernel = kernel_named(comparison, simulated->demangled_name);
    Pair cycles = {kernel->cycles.group, (double)sample.cycles, profiled_cycles(profiled, sample.config)};
    kernel->launches++;
    add_figure(&kernel->cycles, &kernel->timed_launches, cycles.simulated, cycles.hardware);
    for (size_t i = 0; i < metric_count; i++)
        add_figure(&kernel->counters[i], &kernel->counted_launches[i],
                   metrics[i].formula(&sample, metrics[i].argument), profiled->values[i]);
    return cycles;
}

/* The first free launch of that kernel and size, or NULL. A summary lists its kernels in any order, so for a
 * mean the types in the name count first. *resized is one that differs only in its size. */
static const KernelResult *first_fit(const Matcher *matcher, const ProfiledLaunch *profiled,
                                     const KernelResult **resized)
{
    const SmsimResult *result = matcher->comparison->result;
    KernelName name = kernel_name_of(profiled->name);
    const KernelResult *first = NULL;
    for (size_t i = matcher->first_free; i < result->kernel_count; i++) {
        const KernelResult *own = &result->kernels[i];
        if (matcher->is_done[i] || !kernel_name_fits(name, matcher->names[i]))
            continue;
        if (!profiled_size_fits(profiled, &own->kernel))
            *resized = *resized ? *resized : own;
        else if (!profiled->is_mean || name.types == matcher->names[i].types)
            return own;
        else
            first = first ? first : own;
    }
    return first;
}

/* A mean stands for all the launches like the first. One that names no types stands for every instance. */
static bool shares_mean(const Matcher *matcher, const ProfiledLaunch *profiled, size_t first, size_t other)
{
    const KernelResult *kernels = matcher->comparison->result->kernels;
    return !matcher->is_done[other] && matcher->names[other].bare == matcher->names[first].bare &&
           profiled_size_fits(profiled, &kernels[other].kernel) &&
           (strcmp(kernels[other].kernel.name, kernels[first].kernel.name) == 0 ||
            (!strpbrk(profiled->name, "<(") && !starts_with(profiled->name, "_Z")));
}

static void warn_of_no_match(Matcher *matcher, const ProfiledLaunch *profiled, const KernelResult *resized)
{
    Warnings *warnings = &matcher->comparison->result->warnings;
    if (!resized) {
        warnings_add(warnings, place_of(matcher->path),
                     "it has more launches of %.100s than the run; they are left out", profiled->name);
        return;
    }
    char *contrast = profiled_size_contrast(profiled, &resized->kernel);
    warnings_add(warnings, place_of(matcher->path), "%s, so that launch is left out", contrast);
    if (matcher->other_size)
        free(contrast);
    else
        matcher->other_size = contrast;
}

static void match(Matcher *matcher, const ProfiledLaunch *profiled)
{
    Comparison *comparison = matcher->comparison;
    const SmsimResult *result = comparison->result;
    const KernelResult *resized = NULL, *fit = first_fit(matcher, profiled, &resized);
    if (!fit) {
        warn_of_no_match(matcher, profiled, resized);
        return;
    }
    Pair mean = {0};
    size_t first = (size_t)(fit - result->kernels),
           end = profiled->is_mean ? result->kernel_count : first + 1;
    for (size_t i = first, found = 0; i < end; i++) {
        if (!shares_mean(matcher, profiled, first, i))
            continue;
        Pair cycles = add_launch(comparison, &result->kernels[i], profiled);
        mean.group = cycles.group;
        add_to_mean(&mean, ++found, cycles.simulated, cycles.hardware);
        matcher->is_done[i] = true;
    }
    if (mean.hardware > 0)
        comparison->launches[comparison->launch_count++] = mean;
    while (matcher->is_done[matcher->first_free])
        matcher->first_free++;
}

static void warn_of_other_code(const Comparison *comparison, const char *path)
{
    for (const ComparedKernel *kernel = comparison->kernels;
         kernel < comparison->kernels + comparison->kernel_count; kernel++) {
        Pair count = kernel->counters[metric_index("smsp__inst_executed.sum")];
        if (fabs(percent_error(count.simulated, count.hardware)) > 5)
            warnings_add(&comparison->result->warnings, place_of(path),
                         "%.100s executes %+.0f%% warp instructions here, so its code or its input is not "
                         "the profiled one",
                         kernel->name, percent_error(count.simulated, count.hardware));
    }
}

static bool match_all(Comparison *comparison, const Profile *profile, const char *path, SmsimError *error)
{
    SmsimResult *result = comparison->result;
    Matcher matcher = {.comparison = comparison,
                       .names = alloc_zeroed(result->kernel_count + 1, sizeof(KernelName)),
                       .is_done = alloc_zeroed(result->kernel_count + 1, sizeof(bool)),
                       .path = path};
    comparison->kernels = alloc_zeroed(result->kernel_count + 1, sizeof(ComparedKernel));
    comparison->launches = alloc_zeroed(profile->count, sizeof(Pair));
    for (size_t i = 0; i < result->kernel_count; i++) {
        matcher.names[i] = kernel_name_of(result->kernels[i].demangled_name);
        matcher.is_done[i] = !result->kernels[i].finished;
    }
    for (size_t i = 0; i < profile->count; i++)
        match(&matcher, &profile->launches[i]);
    for (size_t i = 0; i < result->kernel_count; i++) {
        if (!matcher.is_done[i])
            warnings_add(&result->warnings, place_of(path),
                         "it has fewer launches of %.100s than the run, and is taken to have the first ones",
                         result->kernels[i].demangled_name);
    }
    warn_of_other_code(comparison, path);
    if (!comparison->kernel_count && matcher.other_size)
        error_set(error, SMSIM_BAD_INPUT, place_of(path),
                  "Run the program with the arguments that it was profiled with.",
                  "the profile is of another run: %s", matcher.other_size);
    else if (!comparison->kernel_count)
        error_set(error, SMSIM_BAD_INPUT, place_of(path), "Give the profile of this program.",
                  "none of its kernels, such as %.100s, is in the run, which %s%.100s",
                  profile->launches->name, result->kernel_count ? "has " : "launches none",
                  result->kernel_count ? result->kernels->demangled_name : "");
    free(matcher.names);
    free(matcher.is_done);
    free(matcher.other_size);
    return comparison->kernel_count > 0;
}

static bool sets_clock(const SmsimOptions *options)
{
    bool found = false;
    for (size_t i = 0; i < options->setting_count; i++)
        found |= starts_with_any_case(skip_blanks(options->settings[i]), "gpu.clock_mhz");
    return found;
}

/* Profilers run one kernel at a time. Nsight Compute also flushes the caches and lowers the clock. */
static void run_as_profiled(Comparison *comparison, const char *input, SmsimOptions options, bool keeps_cache,
                            const Profile *profile, SmsimError *error)
{
    double clock_mhz = round(profile_clock_mhz(profile));
    char *clock = text_format("gpu.clock_mhz=%.0f", clock_mhz);
    const char **settings = alloc_zeroed(options.setting_count + 1, sizeof(char *));
    for (size_t i = 0; i < options.setting_count; i++)
        settings[i] = options.settings[i];
    comparison->clock_is_the_profiles = clock_mhz > 0 && !sets_clock(&options);
    if (comparison->clock_is_the_profiles)
        settings[options.setting_count++] = clock;
    options.settings = settings;
    options.serial = true;
    options.cold_cache = keeps_cache ? options.cold_cache : !profile->is_nvprof;
    comparison->result = smsim_run(input, &options, error);
    free(settings);
    free(clock);
}

/* A run that is stopped keeps its error, and is compared as far as it got. */
static bool has_finished_some(const SmsimResult *result)
{
    bool found = false;
    for (size_t i = 0; i < result->kernel_count; i++)
        found |= result->kernels[i].finished;
    return found && result->end == RUN_CUT_SHORT;
}

bool comparison_make(Comparison *comparison, const char *input, const SmsimOptions *options, bool keeps_cache,
                     const char *profile_path, SmsimError *error)
{
    Profile profile;
    *comparison = (Comparison){0};
    Config config;
    Warnings warnings = {0};
    if (profile_read(&profile, profile_path, error) &&
        config_of_options(&config, options, options->gpu, error) &&
        profile_keep_gpu(&profile, &config, profile_path, &warnings, error))
        run_as_profiled(comparison, input, *options, keeps_cache, &profile, error);
    for (size_t i = 0; comparison->result && i < warnings.count; i++)
        warnings_add(&comparison->result->warnings, place_of(NULL), "%s", warnings.messages[i]);
    warnings_free(&warnings);
    comparison->is_nvprof = profile.is_nvprof;
    bool made = comparison->result && (error->status == SMSIM_OK || has_finished_some(comparison->result)) &&
                match_all(comparison, &profile, profile_path, error);
    const double bounds[ACCURACY_KINDS][2] = {
        {0, INFINITY}, {0, SHORT_KERNEL_CYCLES}, {SHORT_KERNEL_CYCLES, INFINITY}};
    for (size_t kind = 0; made && kind < ACCURACY_KINDS; kind++)
        comparison->accuracy[kind] =
            accuracy_of(comparison->launches, comparison->launch_count, bounds[kind][0], bounds[kind][1]);
    profile_free(&profile);
    return made;
}

void comparison_free(Comparison *comparison)
{
    for (size_t i = 0; i < comparison->kernel_count; i++) {
        free(comparison->kernels[i].counters);
        free(comparison->kernels[i].counted_launches);
    }
    free(comparison->kernels);
    free(comparison->launches);
    if (comparison->result)
        smsim_result_free(comparison->result);
}

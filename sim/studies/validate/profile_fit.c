#include "sim/studies/validate/profile_fit.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>

static bool agrees(double profiled, double own)
{
    return isnan(profiled) || profiled == own;
}

static bool ran_on(const ProfiledLaunch *launch, const GpuConfig *config)
{
    const double *facts = launch->facts;
    return agrees(10 * facts[FACT_MAJOR] + facts[FACT_MINOR], config_sm_version(config)) &&
           agrees(facts[FACT_SMS], config->gpu_sms);
}

static char *gpu_contrast(const ProfiledLaunch *launch, const Config *config)
{
    const double *facts = launch->facts;
    Text text = {0};
    text_append(&text, "another GPU, with ");
    if (!isnan(facts[FACT_MAJOR] + facts[FACT_MINOR]))
        text_append(&text, "compute capability %.0f.%.0f%s", facts[FACT_MAJOR], facts[FACT_MINOR],
                    isnan(facts[FACT_SMS]) ? "" : " and ");
    if (!isnan(facts[FACT_SMS]))
        text_append(&text, "%.0f SMs", facts[FACT_SMS]);
    text_append(&text, "; %s has %.1f and %u SMs", config->name, config->values.gpu_compute_capability,
                config->values.gpu_sms);
    return text_take(&text);
}

bool profile_keep_gpu(Profile *profile, const Config *config, const char *path, Warnings *warnings,
                      SmsimError *error)
{
    size_t kept = 0;
    char *other = NULL;
    for (ProfiledLaunch *launch = profile->launches; launch < profile->launches + profile->count; launch++) {
        if (ran_on(launch, &config->values)) {
            profile->launches[kept++] = *launch;
            continue;
        }
        other = other ? other : gpu_contrast(launch, config);
        profiled_launch_free(launch);
    }
    profile->count = kept;
    if (other && kept)
        warnings_add(warnings, place_of(path), "the launches are left out that ran on %s", other);
    else if (other)
        error_set(error, SMSIM_BAD_INPUT, place_of(path),
                  "Name the profiled GPU with --gpu. If it is not built in, take the nearest, with --set "
                  "gpu.sms=N.",
                  "the profile is of %s", other);
    free(other);
    return kept > 0;
}

/* `facts` are three dimensions and their product. */
static bool dimensions_fit(const double *facts, const uint32_t *own)
{
    double total = (double)own[0] * own[1] * own[2];
    return agrees(facts[3], total) && agrees(facts[0] * facts[1] * facts[2], total) &&
           agrees(facts[0], own[0]) && agrees(facts[1], own[1]);
}

bool profiled_size_fits(const ProfiledLaunch *launch, const Kernel *kernel)
{
    return dimensions_fit(&launch->facts[FACT_GRID_X], kernel->grid) &&
           dimensions_fit(&launch->facts[FACT_BLOCK_X], kernel->block);
}

static void append_dimensions(Text *text, const double *facts, const char *what)
{
    if (!isnan(facts[0] * facts[1] * facts[2]))
        text_append(text, "%.0f x %.0f x %.0f ", facts[0], facts[1], facts[2]);
    else if (!isnan(facts[3]))
        text_append(text, "%.0f ", facts[3]);
    else
        text_append(text, "some ");
    text_append(text, "%s", what);
}

char *profiled_size_contrast(const ProfiledLaunch *launch, const Kernel *kernel)
{
    const uint32_t *grid = kernel->grid, *block = kernel->block;
    Text text = {0};
    text_append(&text, "%.100s has a grid of ", launch->name);
    append_dimensions(&text, &launch->facts[FACT_GRID_X], "blocks of ");
    append_dimensions(&text, &launch->facts[FACT_BLOCK_X], "threads");
    text_append(&text, " in the profile, and %u x %u x %u of %u x %u x %u in the run", grid[0], grid[1],
                grid[2], block[0], block[1], block[2]);
    return text_take(&text);
}

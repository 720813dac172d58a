#include "sim/studies/validate/profile.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/numeric.h"
#include "base/text.h"
#include "sim/studies/validate/profile_layouts.h"
#include "sim/studies/validate/profile_report.h"

#include <math.h>

static bool read_lines(ProfileBuilder *builder, LineReader *lines)
{
    ProfileTable *table = profile_table_new(builder);
    size_t page_launch = NO_PROFILED_LAUNCH;
    while (profile_builder_check_size(builder, lines) && line_reader_next(lines)) {
        builder->line = lines->place.line;
        if (!profile_page_read_line(builder, lines->line, &page_launch))
            profile_table_read_line(table, lines);
    }
    profile_table_free(table);
    return !lines->failed;
}

static bool read_export(Profile *profile, const char *path, SmsimError *error)
{
    ProfileBuilder builder = {.profile = profile};
    LineReader lines;
    bool ok = line_reader_open(&lines, path, error) && read_lines(&builder, &lines) &&
              profile_builder_finish(&builder, path, error);
    line_reader_close(&lines);
    profile_builder_free(&builder);
    return ok;
}

bool profile_read(Profile *profile, const char *path, SmsimError *error)
{
    *profile = (Profile){0};
    if (!is_ncu_report(path))
        return read_export(profile, path, error);
    char *folder = temporary_folder_make(error), *csv = folder ? text_format("%s/raw.csv", folder) : NULL;
    bool is_exported = folder && ncu_report_export(path, csv, error);
    bool is_read = is_exported && read_export(profile, csv, error);
    if (is_exported && !is_read)
        snprintf(error->place, sizeof error->place, "%s", path);
    free(csv);
    temporary_folder_remove(folder);
    return is_read;
}

void profiled_launch_free(ProfiledLaunch *launch)
{
    free(launch->name);
    free(launch->values);
}

void profile_free(Profile *profile)
{
    for (size_t i = 0; i < profile->count; i++)
        profiled_launch_free(&profile->launches[i]);
    free(profile->launches);
}

static double counted_cycles(const ProfiledLaunch *launch)
{
    double most = launch->values[metric_index(PROFILE_CYCLES)];
    return isnan(most) ? launch->values[metric_index(PROFILE_MEAN_CYCLES)] : most;
}

double profile_clock_mhz(const Profile *profile)
{
    double cycles = 0, ns = 0;
    for (const ProfiledLaunch *launch = profile->launches; launch < profile->launches + profile->count;
         launch++) {
        if (counted_cycles(launch) > 0 && launch->values[metric_index(PROFILE_DURATION)] > 0) {
            cycles += counted_cycles(launch);
            ns += launch->values[metric_index(PROFILE_DURATION)];
        }
    }
    return 1000 * ratio(cycles, ns);
}

double profiled_cycles(const ProfiledLaunch *launch, const GpuConfig *config)
{
    if (!isnan(counted_cycles(launch)))
        return counted_cycles(launch);
    return isnan(launch->facts[FACT_SUMMED_SM_CYCLES])
               ? config_cycles_of_ns(config, launch->values[metric_index(PROFILE_DURATION)])
               : launch->facts[FACT_SUMMED_SM_CYCLES] / config->gpu_sms;
}

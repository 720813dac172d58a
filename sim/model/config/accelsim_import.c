#include "sim/model/config/accelsim_import.h"

#include "base/alloc.h"
#include "base/files.h"
#include "sim/model/config/accelsim_keys.h"

#include <math.h>
#include <stdio.h>

enum { ONE_TYPING_ERROR = 8 /* as NearestName counts */, LIST_COLUMNS = 110 };

static bool is_modelled(double sm_version)
{
    static const double versions[] = {20, 21, 30, 32, 35, 37, 50, 52, 53, 60,  61,
                                      62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 120};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (sm_version == versions[i])
            return true;
    }
    return false;
}

/* 0 if the options do not say, or if they name a generation for which `gpu` has to stand in. */
static uint32_t read_sm_version(Import *import, const char *gpu, Warnings *warnings)
{
    double major = 0, minor = 0;
    if (import_takes(import, "-gpgpu_compute_capability_major")) {
        major = import_number(import);
        minor = import_number_or(import, "-gpgpu_compute_capability_minor", 0);
    } else if (import_takes(import, "-gpgpu_ptx_force_max_capability")) {
        minor = fmod(import_number(import), 10);
        major = (import_number(import) - minor) / 10;
    }
    if (import->failed || major + minor == 0)
        return 0;
    if (minor < 10 && is_modelled(10 * major + minor))
        return (uint32_t)(10 * major + minor);
    import->failed = !gpu;
    if (gpu)
        warnings_add(warnings, import->source->place,
                     "compute capability %g.%g is not modelled, so this stays a GPU of the generation of %s",
                     major, minor, gpu);
    else
        error_set(import->error, SMSIM_BAD_INPUT, import->source->place,
                  "smsim models Fermi (2.0) to Hopper (9.0). To apply the other options to one of those, add "
                  "--gpu NAME.",
                  "compute capability %g.%g is not modelled", major, minor);
    return 0;
}

static void import_run_control(Import *import, SmsimOptions *run)
{
    if (import_takes(import, "-gpgpu_max_cycle") && !run->max_cycles)
        run->max_cycles = (uint64_t)import_number(import);
    run->cold_cache |= import_flag_or(import, "-gpgpu_flush_l2_cache", false);
}

/* Names such as -gpgpu_num_sp_units and -gpgpu_num_dp_units differ in one letter by design. */
static bool is_one_of_a_family(const char *name)
{
    return ends_with(name, "p_units") || strcmp(name, "-gpgpu_flush_l1_cache") == 0 ||
           is_digit(name[strlen(name) - 1]);
}

/* An option of a file can hide in the long list of those without a counterpart; these should not. */
static void warn_of_unused(const Import *import, const AccelsimOption *option, Warnings *warnings)
{
    NearestName nearest = {.typed = option->name};
    for (size_t i = 0; i < import->asked.count; i++)
        nearest_name_offer(&nearest, import->asked.strings[i]);
    bool is_limit = starts_with(option->name, "-gpgpu_max_") && strcmp(option->value, "0") != 0;
    if (nearest.distance && nearest.distance <= ONE_TYPING_ERROR && !is_one_of_a_family(option->name))
        warnings_add(warnings, option->place, "%.60s has no effect; did you mean %s?", option->name,
                     nearest.best);
    else if (!option->place.name || is_limit || strcmp(option->name, "-gpgpu_scheduler") == 0)
        warnings_add(warnings, option->place, "%.60s %.60s has no counterpart in smsim, so it has no effect",
                     option->name, option->value);
}

static void name_import(Config *config, const AccelsimOptions *options)
{
    if (!options->paths.count)
        return;
    snprintf(config->name, sizeof config->name, "%s", path_base_name(options->paths.strings[0]));
    text_make_printable(config->name);
    snprintf(config->values.gpu_description, MAX_TEXT_BYTES, "From Accel-Sim's options, on top of %.80s",
             config->base);
    snprintf(config->values.gpu_validation, MAX_TEXT_BYTES, "Not compared with hardware");
}

bool accelsim_import(Config *config, AccelsimOptions *options, SmsimOptions *run, const char *fallback,
                     Warnings *warnings, SmsimError *error)
{
    Import import = {.options = options, .config = config, .error = error};
    uint32_t sm_version = read_sm_version(&import, run->gpu, warnings);
    const char *base = run->gpu ? run->gpu : sm_version ? config_gpu_for_sm(sm_version) : fallback;
    import.failed = import.failed || !config_load(config, base, NULL, 0, error);
    if (!import.failed) {
        if (sm_version)
            import_set(&import, "gpu.compute_capability", sm_version / 10.0);
        import_core_keys(&import);
        import_memory_keys(&import);
        import_run_control(&import, run);
        name_import(config, options);
    }
    for (size_t i = 0; i < options->count && !import.failed; i++) {
        if (!options->items[i].used)
            warn_of_unused(&import, &options->items[i], warnings);
    }
    string_set_free(&import.asked);
    return !import.failed && config_finish(config, run->settings, run->setting_count, config->name, error);
}

char *accelsim_unused_options(const AccelsimOptions *options)
{
    Text text = {0};
    size_t column = LIST_COLUMNS;
    for (const AccelsimOption *option = options->items; option && option < options->items + options->count;
         option++) {
        if (option->used)
            continue;
        if (!text.length)
            text_append(&text, "# No counterpart in smsim, or none without an option that is missing:");
        size_t length = min_u64(strlen(option->name), LIST_COLUMNS);
        bool wraps = column + length >= LIST_COLUMNS;
        text_append(&text, "%s %.*s", wraps ? "\n#  " : "", (int)length, option->name);
        column = (wraps ? 3 : column) + 1 + length;
    }
    text_append(&text, "%s", text.length ? "\n" : "");
    text_make_printable(text.data);
    return text_take(&text);
}

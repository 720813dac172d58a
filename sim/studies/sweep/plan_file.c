/* A sweep as an INI file; docs/what-if.md describes it. */
#include "base/files.h"
#include "sim/model/config/keys.h"
#include "sim/studies/sweep/plan.h"

#include <glob.h>
#include <strings.h>

typedef struct {
    SweepPlan *plan;
    const char *path;
    size_t earlier_axes; /* these have the last word */
    bool has_earlier_inputs;
    size_t settings;
    Place place;
    SmsimError *error;
} PlanFile;

/* A GPU is a file beside the sweep's if there is one, and otherwise a built-in name. */
static char *gpu_beside(const PlanFile *file, const char *name)
{
    char *path = path_beside(file->path, name);
    if (path_exists(path) && !path_is_folder(path))
        return path;
    free(path);
    return copy_string(name);
}

static bool read_axis(const PlanFile *file, const char *name, const char *values)
{
    SweepPlan *plan = file->plan;
    const Axis *earlier = plan_axis(plan, name);
    if (earlier && earlier < plan->axes + file->earlier_axes)
        return true;
    if (!plan_add_axis(plan, name, values, file->place, file->error))
        return false;
    Axis *axis = &plan->axes[plan->axis_count - 1];
    for (size_t i = 0; strcmp(axis->key, GPU_AXIS) == 0 && i < axis->count; i++) {
        char *gpu = gpu_beside(file, axis->values[i]);
        free(axis->values[i]);
        axis->values[i] = gpu;
    }
    return true;
}

static bool read_parameter(PlanFile *file, const char *name, const char *value)
{
    PluginKey key;
    double number = 0;
    if (!plugin_key_find(&key, file->plan->options.plugins, name, file->place, file->error) ||
        !plugin_key_parse(&key, value, &number, file->place, file->error))
        return false;
    plan_insert_setting(file->plan, file->settings++,
                        plan_keep(file->plan, text_format("%s=%s", key.name, value)));
    return true;
}

static bool read_setting(PlanFile *file, const char *name, const char *value)
{
    if (plugins_own_key(file->plan->options.plugins, name))
        return read_parameter(file, name, value);
    GpuConfig scratch;
    const ConfigKey *key = config_key_find(name, file->place, file->error);
    if (!key || !config_key_parse(key, value, &scratch, file->place, file->error))
        return false;
    char *plain = config_key_format(key, &scratch);
    plan_insert_setting(file->plan, file->settings++,
                        plan_keep(file->plan, text_format("%s=%s", key->name, plain)));
    free(plain);
    return true;
}

static void read_arguments(SweepPlan *plan, char *words)
{
    if (plan->options.arguments)
        return;
    size_t count = 0;
    plan->options.arguments = plan->arguments = alloc_zeroed(strlen(words) + 1, sizeof(char *));
    for (char *word; (word = strsep(&words, " \t"));) {
        if (word[0])
            plan->arguments[count++] = plan_keep(plan, copy_string(word));
    }
}

static bool read_switch(const PlanFile *file, const char *value, const char *on, const char *off, bool *flag)
{
    *flag = *flag || strcasecmp(value, on) == 0;
    return strcasecmp(value, on) == 0 || strcasecmp(value, off) == 0 ||
           bad_input(file->error, file->place, "Choose one of the two.", "'%.40s' is neither %s nor %s",
                     value, on, off);
}

static bool read_count(const PlanFile *file, const char *value, uint32_t *count)
{
    uint64_t number = 0;
    if (!text_to_u64(value, &number) || number < 1 || number > INT32_MAX)
        return bad_input(file->error, file->place, "Write it in plain digits.",
                         "'%.40s' is not a whole number from 1 to %d", value, INT32_MAX);
    *count = *count ? *count : (uint32_t)number;
    return true;
}

/* Only the line's own text is a pattern, whatever the folder of the sweep's file is called. */
static char *pattern_beside(const char *file, const char *pattern)
{
    Text escaped = {0};
    for (; *file; file++)
        text_append(&escaped, strchr("*?[\\", *file) ? "\\%c" : "%c", *file);
    char *beside = path_beside(escaped.data, pattern);
    free(escaped.data);
    return beside;
}

/* A name that is no file may be a pattern. One that matches nothing is reported as a missing file. */
static void read_inputs(const PlanFile *file, const char *value)
{
    if (file->has_earlier_inputs)
        return;
    char *path = path_beside(file->path, value), *pattern = pattern_beside(file->path, value);
    glob_t found = {0};
    if (path_exists(path) || glob(pattern, 0, NULL, &found) != 0)
        plan_add_input(file->plan, path);
    for (size_t i = 0; i < found.gl_pathc; i++)
        plan_add_input(file->plan, found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
    free(path);
}

static bool read_seeds(const PlanFile *file, const char *value)
{
    uint32_t seeds = (uint32_t)file->plan->options.seeds;
    bool valid = read_count(file, value, &seeds);
    file->plan->options.seeds = seeds;
    return valid;
}

static bool read_option(const PlanFile *file, const char *name, char *value)
{
    SweepPlan *plan = file->plan;
    SmsimOptions *options = &plan->options;
    if (strcasecmp(name, "cache") == 0)
        return read_switch(file, value, "cold", "warm", &options->cold_cache);
    if (strcasecmp(name, "serial") == 0)
        return read_switch(file, value, "true", "false", &options->serial);
    if (strcasecmp(name, "sample") == 0)
        return read_switch(file, value, "true", "false", &options->sample);
    if (strcasecmp(name, "timing_only") == 0 || strcasecmp(name, "timing-only") == 0)
        return read_switch(file, value, "true", "false", &options->timing_only);
    if (strcasecmp(name, "first") == 0)
        return read_count(file, value, &options->first);
    if (strcasecmp(name, "stop_after") == 0 || strcasecmp(name, "stop-after") == 0)
        return read_count(file, value, &options->stop_after);
    if (strcasecmp(name, "seeds") == 0)
        return read_seeds(file, value);
    if (strcasecmp(name, "input") == 0)
        read_inputs(file, value);
    else if (strcasecmp(name, "baseline") == 0)
        plan->baseline = plan->baseline ? plan->baseline : plan_keep(plan, copy_string(value));
    else if (strcasecmp(name, "gpu") == 0)
        options->gpu = options->gpu ? options->gpu : plan_keep(plan, gpu_beside(file, value));
    else if (strcasecmp(name, "kernel") == 0)
        options->kernel_regex =
            options->kernel_regex ? options->kernel_regex : plan_keep(plan, copy_string(value));
    else if (strcasecmp(name, "launch") == 0)
        options->launches = options->launches ? options->launches : plan_keep(plan, copy_string(value));
    else if (strcasecmp(name, "arguments") == 0)
        read_arguments(plan, value);
    else if (strcasecmp(name, "plugin") != 0)
        return bad_input(
            file->error, file->place,
            "The options are input, arguments, baseline, seeds, gpu, plugin, kernel, launch, first, "
            "stop_after, "
            "sample, timing_only, cache and serial. Configuration keys go under [set] or [vary].",
            "unknown option '%.80s'", name);
    return true;
}

static const char *name_in_section(const IniEntry *entry)
{
    size_t length = strlen(entry->section);
    return length && starts_with(entry->key, entry->section) && entry->key[length] == '.'
               ? entry->key + length + 1
               : entry->key;
}

static bool is_option(const IniEntry *entry)
{
    return !entry->section[0] || strcasecmp(entry->section, "sweep") == 0;
}

static bool read_entry(PlanFile *file, IniEntry *entry)
{
    const char *section = entry->section, *name = name_in_section(entry);
    if (strcasecmp(section, "vary") == 0)
        return read_axis(file, name, entry->value);
    if (strcasecmp(section, "set") == 0)
        return read_setting(file, name, entry->value);
    if (is_option(entry))
        return read_option(file, name, text_unquote(entry->value));
    return bad_input(file->error, file->place, "The sections are [sweep], [set] and [vary].",
                     "this line is in the unknown section [%.40s]", section);
}

bool plan_read_plugins(SweepPlan *plan, const char *path, SmsimError *error)
{
    IniFile ini;
    bool valid = ini_file_read(&ini, path, NULL, error);
    const char **paths = alloc_zeroed(ini.count + 1, sizeof *paths);
    size_t count = 0;
    for (size_t i = 0; valid && i < ini.count; i++) {
        IniEntry *entry = &ini.entries[i];
        if (is_option(entry) && strcasecmp(name_in_section(entry), "plugin") == 0)
            paths[count++] = plan_keep(plan, path_beside(path, text_unquote(entry->value)));
    }
    valid = valid && plan_add_plugins(plan, paths, count, error);
    free(paths);
    ini_file_free(&ini);
    return valid;
}

bool plan_read_file(SweepPlan *plan, const char *path, SmsimError *error)
{
    IniFile ini;
    PlanFile file = {.plan = plan,
                     .path = path,
                     .earlier_axes = plan->axis_count,
                     .has_earlier_inputs = plan->input_count > 0,
                     .error = error};
    bool valid = ini_file_read(&ini, path, NULL, error);
    for (size_t i = 0; valid && i < ini.count; i++) {
        file.place = (Place){path, ini.entries[i].line};
        valid = read_entry(&file, &ini.entries[i]);
    }
    plan->options.sample |= plan->options.timing_only;
    ini_file_free(&ini);
    return valid;
}

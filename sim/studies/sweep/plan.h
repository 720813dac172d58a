/* What a sweep is asked to do: one input or a suite, fixed options, and axes whose every combination is a
 * point. */
#ifndef SMSIM_SWEEP_PLAN_H
#define SMSIM_SWEEP_PLAN_H

#include "base/text.h"
#include "sim/model/config/ini_file.h"
#include "sim/plugin_files.h"

enum { MAX_AXES = 16, MAX_POINTS = 1000000 };
#define GPU_AXIS "gpu"
/* The first axis of a suite. */
#define INPUT_AXIS "input"

typedef struct {
    const char *key; /* a key of the GPU or of a plug-in, GPU_AXIS or INPUT_AXIS */
    char **values;
    size_t count;
    size_t capacity;
} Axis;

/* Zero-initialise it. */
typedef struct {
    const char **inputs;
    size_t input_count;
    const char *baseline; /* as for --baseline; may be NULL */
    SmsimOptions options;
    Axis axes[MAX_AXES];
    size_t axis_count;
    const char **settings; /* behind options.settings, once some have been added */
    const char **arguments;
    PluginFiles plugins; /* behind options.plugins */
    StringSet strings;
} SweepPlan;

/* Plug-ins come first, as they bring keys. Later ones take the place of earlier ones of the same name. */
bool plan_add_plugins(SweepPlan *plan, const char *const *paths, size_t count, SmsimError *error);
bool plan_read_plugins(SweepPlan *plan, const char *path, SmsimError *error);

void plan_add_input(SweepPlan *plan, const char *path);
/* Call it once all is added. Several inputs become the first axis. */
bool plan_finish(SweepPlan *plan, SmsimError *error);
/* `text` is "KEY=VALUES". */
bool plan_vary(SweepPlan *plan, const char *text, SmsimError *error);
/* `values` are separated by commas; each may be a range FIRST..LAST, FIRST..LAST:STEP or FIRST..LAST:xFACTOR.
 */
bool plan_add_axis(SweepPlan *plan, const char *key, const char *values, Place place, SmsimError *error);
/* Adds the rest of what the file says, except where the plan has its own answer. */
bool plan_read_file(SweepPlan *plan, const char *path, SmsimError *error);
/* Earlier settings give way to later ones. */
void plan_insert_setting(SweepPlan *plan, size_t position, const char *setting);
void plan_free(SweepPlan *plan);

/* Returns NULL if the key is not varied. */
const Axis *plan_axis(const SweepPlan *plan, const char *key);
size_t plan_points(const SweepPlan *plan);
/* Points are counted from 0, with the last axis changing fastest. */
const char *plan_value(const SweepPlan *plan, size_t point, const Axis *axis);
/* "key=value key=value". The caller frees it. */
char *plan_describe(const SweepPlan *plan, size_t point);

/* Returns a copy that lives as long as the plan, and frees `text`. */
const char *plan_keep(SweepPlan *plan, char *text);

#endif

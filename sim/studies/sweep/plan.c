#include "sim/studies/sweep/plan.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/range.h"
#include "sim/model/config/keys.h"

#include <math.h>
#include <strings.h>

#define RANGE_FORMS "Write FIRST..LAST, FIRST..LAST:STEP or FIRST..LAST:xFACTOR, such as 1024..8192:x2."

const char *plan_keep(SweepPlan *plan, char *text)
{
    size_t index = string_set_add(&plan->strings, text, strlen(text));
    free(text);
    return plan->strings.strings[index];
}

static void add_value(Axis *axis, char *value)
{
    axis->values = alloc_reserve(axis->values, &axis->capacity, axis->count + 1, sizeof(char *));
    text_make_printable(value);
    axis->values[axis->count++] = value;
}

static bool add_range(Axis *axis, const ConfigKey *key, const char *item, Place place, SmsimError *error)
{
    SteppedRange range;
    if (!range_read_stepped(item, &range))
        return bad_input(error, place, RANGE_FORMS, "'%.80s' is not a rising range", item);
    double previous = NAN;
    for (size_t i = 0; i <= MAX_POINTS && axis->count <= MAX_POINTS; i++) {
        double value = range.multiplies ? range.first * pow(range.step, (double)i)
                                        : range.first + range.step * (double)i;
        if (value > range.last + fabs(range.last) * 1e-12)
            break;
        value = key->type == KEY_WHOLE && range.multiplies ? round(value) : value;
        if (value != previous)
            add_value(axis, text_format("%.12g", value));
        previous = value;
    }
    return true;
}

/* `key` is NULL for the GPU. */
static bool add_item(Axis *axis, const ConfigKey *key, const char *item, Place place, SmsimError *error)
{
    bool is_numeric = key && (key->type == KEY_WHOLE || key->type == KEY_REAL);
    if (is_numeric && (strstr(item, "..") || strchr(item, ':')))
        return add_range(axis, key, item, place, error);
    if (is_numeric && axis->count && item[0] == '0' && is_digit(item[1]))
        return bad_input(error, place,
                         "Write numbers without thousands separators: a comma starts the next value.",
                         "%s has the value '%.20s'", axis->key, item);
    if (item[0])
        add_value(axis, copy_string(item));
    return true;
}

/* `own` is set if the key is a plug-in's. */
static bool add_items(Axis *axis, const ConfigKey *key, const PluginKey *own, const char *values, Place place,
                      SmsimError *error)
{
    char *copy = copy_string(values);
    bool valid = true;
    for (char *rest = copy, *item; valid && (item = strsep(&rest, ","));) {
        item = text_trim(item + strspn(item, " \t\"'"));
        item[strcspn(item, "\"'")] = '\0';
        valid = add_item(axis, key, item, place, error);
    }
    free(copy);
    GpuConfig scratch;
    double number = 0;
    for (size_t i = 0; valid && key && i < axis->count; i++)
        valid = own ? plugin_key_parse(own, axis->values[i], &number, place, error)
                    : config_key_parse(key, axis->values[i], &scratch, place, error);
    return valid && (axis->count || bad_input(error, place, "List them with commas between.",
                                              "%s has no values", axis->key));
}

bool plan_add_axis(SweepPlan *plan, const char *name, const char *values, Place place, SmsimError *error)
{
    bool is_gpu = strcasecmp(name, GPU_AXIS) == 0;
    bool is_plugins = plugins_own_key(plan->options.plugins, name);
    PluginKey own;
    if (is_plugins && !plugin_key_find(&own, plan->options.plugins, name, place, error))
        return false;
    const ConfigKey *key = is_gpu ? NULL : is_plugins ? &own.key : config_key_find(name, place, error);
    if (!is_gpu && !key)
        return false;
    name = key ? plan_keep(plan, copy_string(key->name)) : GPU_AXIS;
    if (plan_axis(plan, name))
        return bad_input(error, place, "Put all its values in one list.", "%s is varied twice", name);
    if (plan->axis_count == MAX_AXES)
        return bad_input(error, place, "Split the sweep.", "more than %d keys are varied", MAX_AXES);
    size_t points = plan_points(plan);
    Axis *axis = &plan->axes[plan->axis_count++];
    axis->key = name;
    return add_items(axis, key, is_plugins ? &own : NULL, values, place, error) &&
           (points * axis->count <= MAX_POINTS ||
            bad_input(error, place, "Use larger steps, or split the sweep.",
                      "with %s the sweep has more than %s points", name, grouped(MAX_POINTS).text));
}

bool plan_add_plugins(SweepPlan *plan, const char *const *paths, size_t count, SmsimError *error)
{
    if (count)
        plan->options.plugins = &plan->plugins.set;
    return plugin_files_add(&plan->plugins, paths, count, error);
}

bool plan_vary(SweepPlan *plan, const char *text, SmsimError *error)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return bad_input(error, place_of("--vary"), "Write it as KEY=A,B,C, such as gpu.sms=4,8,16.",
                         "'%.80s' has no values", text);
    char *name = copy_span(text, (size_t)(equals - text));
    bool added = plan_add_axis(plan, text_trim(name), equals + 1, place_of("--vary"), error);
    free(name);
    return added;
}

void plan_add_input(SweepPlan *plan, const char *path)
{
    plan->inputs = alloc_resize(plan->inputs, plan->input_count + 1, sizeof *plan->inputs);
    plan->inputs[plan->input_count++] = plan_keep(plan, copy_string(path));
}

/* Returns the first input whose name, as `name_of` gives it, is empty or an earlier one's. NULL if there is
 * none. */
static const char *first_namesake(const SweepPlan *plan, const char *(*name_of)(const char *path))
{
    StringSet names = {0};
    const char *found = NULL;
    for (size_t i = 0; !found && i < plan->input_count; i++) {
        const char *name = name_of(plan->inputs[i]);
        found = !name[0] || string_set_add(&names, name, strlen(name)) < i ? plan->inputs[i] : NULL;
    }
    string_set_free(&names);
    return found;
}

bool plan_finish(SweepPlan *plan, SmsimError *error)
{
    if (plan->input_count < 2)
        return true;
    if (plan->axis_count == MAX_AXES || plan_points(plan) * plan->input_count > MAX_POINTS)
        return bad_input(error, place_of("sweep"), "Split the sweep.",
                         "with its %zu inputs it has more than %d axes or %s points", plan->input_count,
                         MAX_AXES, grouped(MAX_POINTS).text);
    const char *twice = first_namesake(plan, skip_blanks);
    if (twice)
        return bad_input(error, place_of(twice), "Name it once.",
                         "this input stands twice, and would count twice in the mean");
    bool needs_folders = first_namesake(plan, path_base_name) != NULL;
    memmove(plan->axes + 1, plan->axes, plan->axis_count++ * sizeof(Axis));
    plan->axes[0] = (Axis){.key = INPUT_AXIS};
    for (size_t i = 0; i < plan->input_count; i++)
        add_value(plan->axes, copy_string(needs_folders ? plan->inputs[i] : path_base_name(plan->inputs[i])));
    return true;
}

void plan_insert_setting(SweepPlan *plan, size_t position, const char *setting)
{
    size_t count = plan->options.setting_count++;
    const char **settings = alloc_zeroed(count + 1, sizeof *settings);
    for (size_t i = 0; i < count; i++)
        settings[i + (i >= position)] = plan->options.settings[i];
    settings[position] = setting;
    free(plan->settings);
    plan->options.settings = plan->settings = settings;
}

const Axis *plan_axis(const SweepPlan *plan, const char *key)
{
    for (const Axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        if (strcasecmp(axis->key, key) == 0)
            return axis;
    }
    return NULL;
}

size_t plan_points(const SweepPlan *plan)
{
    size_t points = 1;
    for (size_t i = 0; i < plan->axis_count; i++)
        points *= plan->axes[i].count;
    return points;
}

const char *plan_value(const SweepPlan *plan, size_t point, const Axis *axis)
{
    for (const Axis *later = axis + 1; later < plan->axes + plan->axis_count; later++)
        point /= later->count;
    return axis->values[point % axis->count];
}

char *plan_describe(const SweepPlan *plan, size_t point)
{
    Text text = {0};
    for (size_t i = 0; i < plan->axis_count; i++)
        text_append(&text, "%s%s=%s", i ? " " : "", plan->axes[i].key,
                    plan_value(plan, point, &plan->axes[i]));
    return text_take(&text);
}

void plan_free(SweepPlan *plan)
{
    for (Axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        for (size_t i = 0; i < axis->count; i++)
            free(axis->values[i]);
        free(axis->values);
    }
    free(plan->settings);
    free(plan->arguments);
    free(plan->inputs);
    plugin_files_free(&plan->plugins);
    string_set_free(&plan->strings);
}

#include "sim/studies/sweep/baseline.h"

#include "base/alloc.h"
#include "base/files.h"
#include "sim/studies/sweep/plan.h"

#include <math.h>
#include <strings.h>

#define REMEDY                                                                                               \
    "Write --baseline KEY=VALUE, with a key that is varied and one of its values; commas join several."
#define NOT_FOUND SIZE_MAX

bool axes_are_of_suite(const json_t *axes)
{
    return strcmp(text_at(json_array_get(axes, 0), "key"), INPUT_AXIS) == 0;
}

static size_t designs_from(const json_t *axes, size_t first_axis)
{
    size_t designs = 1;
    for (size_t axis = first_axis; axis < json_array_size(axes); axis++)
        designs *= length_at(json_array_get(axes, axis), "values");
    return designs;
}

/* 1e3 is 1000, and a GPU's file goes by its name too. */
static bool is_same_value(const char *typed, const char *value)
{
    char *typed_end = NULL, *value_end = NULL;
    bool is_same_number = strtod(typed, &typed_end) == strtod(value, &value_end);
    return strcasecmp(typed, value) == 0 || strcmp(typed, path_base_name(value)) == 0 ||
           (is_same_number && typed[0] && !*typed_end && !*value_end);
}

static size_t find_value(const json_t *axis, const char *typed)
{
    for (size_t i = 0; i < length_at(axis, "values"); i++) {
        if (is_same_value(typed, text_of(item_at(axis, "values", i))))
            return i;
    }
    return NOT_FOUND;
}

/* Sets one of `chosen`, which has a value's index for each axis. */
static bool choose(const json_t *axes, char *item, size_t *chosen, SmsimError *error)
{
    char *value = item, *key = strchr(item, '=') ? text_trim(strsep(&value, "=")) : NULL;
    value = text_unquote(value);
    size_t matches = 0;
    for (size_t i = axes_are_of_suite(axes); i < json_array_size(axes); i++) {
        const json_t *axis = json_array_get(axes, i);
        size_t found =
            !key || strcasecmp(key, text_at(axis, "key")) == 0 ? find_value(axis, value) : NOT_FOUND;
        chosen[i] = found == NOT_FOUND ? chosen[i] : found;
        matches += found != NOT_FOUND;
    }
    return matches == 1 ||
           bad_input(error, place_of("--baseline"), REMEDY,
                     matches ? "several keys have the value %s%s'%.80s'" : "no point has %.80s%s'%.80s'",
                     key ? key : "", key ? " at " : "", value);
}

bool baseline_find(const json_t *axes, const char *text, size_t *design, SmsimError *error)
{
    size_t chosen[MAX_AXES] = {0};
    char *copy = copy_string(text);
    bool valid = true;
    for (char *rest = copy, *item; valid && (item = strsep(&rest, ","));)
        valid = !text_trim(item)[0] || choose(axes, item, chosen, error);
    free(copy);
    *design = 0;
    for (size_t axis = axes_are_of_suite(axes); axis < json_array_size(axes); axis++)
        *design += chosen[axis] * designs_from(axes, axis + 1);
    return valid;
}

/* A figure, and how low and how high chance and sampling could make it. */
typedef struct {
    double value, least, most;
} Figure;

enum { SPEEDUP, ENERGY, MEASURES };
static const char *const measure_names[MEASURES] = {"speedup", "energy"};

static Figure figure_of(const json_t *total, const char *field, const char *least, const char *most,
                        double unit)
{
    double value = number_at(total, field),
           give = number_at(total, "uncertainty_cycles") / number_at(total, "cycles");
    bool has_spread = json_object_get(total, least) != NULL;
    return (Figure){value * unit, (has_spread ? number_at(total, least) : value) * unit / (1 + give),
                    (has_spread ? number_at(total, most) : value) * unit * (1 + give)};
}

static Figure time_of(const json_t *total)
{
    return figure_of(total, "cycles", "least_cycles", "most_cycles",
                     number_at(total, "time_us") / number_at(total, "cycles"));
}

static Figure joules_of(const json_t *total)
{
    return figure_of(total, "energy_j", "least_energy_j", "most_energy_j", 1);
}

static Figure quotient(Figure a, Figure b)
{
    return (Figure){a.value / b.value, a.least / b.most, a.most / b.least};
}

static bool is_known(Figure figure)
{
    return isfinite(figure.value + figure.least + figure.most) && figure.least > 0;
}

static void set_figure(json_t *relative, int measure, Figure figure)
{
    if (is_known(figure))
        json_object_set_new(
            relative, measure_names[measure],
            json_pack("{sf sf sf}", "value", figure.value, "least", figure.least, "most", figure.most));
}

/* Of the figures' logarithms. */
typedef struct {
    Figure sums[MEASURES];
    size_t counts[MEASURES];
} Mean;

/* The baseline is 1 by definition. Its spread is in the other points' figures. */
static void normalise_point(json_t *point, const json_t *baseline, Mean *mean)
{
    const json_t *own = json_object_get(point, "total"), *base = json_object_get(baseline, "total");
    Figure figures[MEASURES] = {quotient(time_of(base), time_of(own)),
                                quotient(joules_of(own), joules_of(base))};
    json_t *relative = json_object();
    for (int measure = 0; measure < MEASURES; measure++) {
        if (!is_known(figures[measure]))
            continue;
        Figure figure = point == baseline ? (Figure){1, 1, 1} : figures[measure], *sum = &mean->sums[measure];
        set_figure(relative, measure, figure);
        *sum = (Figure){sum->value + log(figure.value), sum->least + log(figure.least),
                        sum->most + log(figure.most)};
        mean->counts[measure]++;
    }
    json_object_set_new(point, "relative", relative);
}

static json_t *design_json(const json_t *axes, size_t design, const Mean *mean)
{
    json_t *values = json_object(), *relative = json_object();
    for (size_t i = axes_are_of_suite(axes); i < json_array_size(axes); i++) {
        const json_t *axis = json_array_get(axes, i);
        size_t index = design / designs_from(axes, i + 1) % length_at(axis, "values");
        json_object_set(values, text_at(axis, "key"), item_at(axis, "values", index));
    }
    for (int measure = 0; measure < MEASURES; measure++) {
        Figure sum = mean->sums[measure];
        double count = (double)mean->counts[measure];
        set_figure(relative, measure,
                   (Figure){exp(sum.value / count), exp(sum.least / count), exp(sum.most / count)});
    }
    return json_pack("{so sI so}", "values", values, "inputs", (json_int_t)mean->counts[SPEEDUP], "relative",
                     relative);
}

static size_t index_of(const json_t *point)
{
    return (size_t)number_at(point, "point") - 1;
}

/* That of the first point that has a result. */
static size_t usual_baseline(const json_t *outcome, size_t designs)
{
    size_t design = NOT_FOUND;
    for (size_t i = 0; i < length_at(outcome, "points"); i++) {
        const json_t *point = item_at(outcome, "points", i);
        if (json_object_get(point, "total") && index_of(point) % designs < design)
            design = index_of(point) % designs;
    }
    return design == NOT_FOUND ? 0 : design;
}

bool baseline_normalise(json_t *outcome, SmsimError *error)
{
    const json_t *plan = json_object_get(outcome, "sweep"), *axes = json_object_get(plan, "axes");
    size_t designs = designs_from(axes, axes_are_of_suite(axes)), baseline = usual_baseline(outcome, designs);
    if (text_at(plan, "baseline")[0] && !baseline_find(axes, text_at(plan, "baseline"), &baseline, error))
        return false;
    /* A shard has only some points. */
    const json_t **baselines = alloc_zeroed(designs_from(axes, 0) / designs, sizeof(json_t *));
    Mean *means = alloc_zeroed(designs, sizeof *means);
    json_t *points = json_object_get(outcome, "points"), *point, *list = json_array();
    size_t i;
    json_array_foreach(points, i, point)
    {
        if (index_of(point) % designs == baseline)
            baselines[index_of(point) / designs] = point;
    }
    json_array_foreach(points, i, point)
        normalise_point(point, baselines[index_of(point) / designs], &means[index_of(point) % designs]);
    for (size_t design = 0; axes_are_of_suite(axes) && design < designs; design++)
        json_array_append_new(list, design_json(axes, design, &means[design]));
    json_object_set_new(outcome, "baseline_design", json_integer((json_int_t)baseline + 1));
    json_object_set_new(outcome, "designs", list);
    free(means);
    free(baselines);
    return true;
}

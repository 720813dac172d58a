/* A sweep's two tables: a row for each point and kernel, and the points relative to the baseline. */
#include "sim/report/sweep_report.h"
#include "sim/studies/sweep/outcome.h"

#include <ctype.h>

/* Scripts may count columns, so the measures after these go after the texts. */
enum { FIRST_RELEASE_MEASURES = 12 };

/* A spreadsheet would run a name like =SUM(A1) as a formula, and turn 1e5 into a number. */
static void append_cell(Text *csv, const char *text, bool must_stay_text)
{
    bool guarded = must_stay_text && text[0] && !isalpha((unsigned char)text[0]) && !strchr("_(/.", text[0]);
    const char *quote = strpbrk(text, ",;\"\r\n") ? "\"" : "";
    text_append(csv, ",%s%s", quote, guarded ? "'" : "");
    for (; *text; text++)
        text_append(csv, *text == '"' ? "\"%c" : "%c", *text);
    text_append(csv, "%s", quote);
}

static bool is_negative_number(const char *text)
{
    return text[0] == '-' && is_digit(text[1]) && !text[1 + strspn(text + 1, "0123456789.")];
}

static const char *fixed_gpu(const json_t *outcome)
{
    return text_at(json_object_get(outcome, "sweep"), "gpu");
}

static void append_measure_names(Text *csv, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        text_append(csv, ",%s", sweep_measures[i].name);
}

static void append_measures(Text *csv, const json_t *kernel, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const json_t *value = json_object_get(kernel, sweep_measures[i].name);
        text_append(csv, !value ? "," : json_is_integer(value) ? ",%.0f" : ",%.7g", json_number_value(value));
    }
}

static void append_keys(Text *csv, const json_t *outcome)
{
    for (size_t i = 0; i < json_array_size(sweep_axes(outcome)); i++)
        append_cell(csv, text_at(json_array_get(sweep_axes(outcome), i), "key"), true);
}

static void append_header(Text *csv, const json_t *outcome, json_t *counters)
{
    text_append(csv, "point%s", fixed_gpu(outcome)[0] ? ",gpu" : "");
    append_keys(csv, outcome);
    text_append(csv, ",launch,kernel,demangled_name");
    append_measure_names(csv, 0, FIRST_RELEASE_MEASURES);
    text_append(csv, ",top_stall,dependences,status,error,range,stand_in");
    append_measure_names(csv, FIRST_RELEASE_MEASURES, sweep_measure_count);
    if (sweep_is_sampled(outcome))
        text_append(csv, ",uncertainty_cycles");
    if (sweep_has_seeds(outcome))
        text_append(csv, ",least_cycles,most_cycles");
    for (void *counter = json_object_iter(counters); counter;
         counter = json_object_iter_next(counters, counter))
        append_cell(csv, json_object_iter_key(counter), true);
    text_append(csv, "\n");
}

/* The columns that only some sweeps have come last, so that the others keep their places. */
static void append_extras(Text *csv, const json_t *outcome, json_t *counters, const json_t *kernel)
{
    if (sweep_is_sampled(outcome))
        text_append(csv, kernel ? ",%.0f" : ",", number_at(kernel, "uncertainty_cycles"));
    if (sweep_has_seeds(outcome))
        text_append(csv, kernel ? ",%.0f,%.0f" : ",,", number_at(kernel, "least_cycles"),
                    number_at(kernel, "most_cycles"));
    for (void *counter = json_object_iter(counters); counter;
         counter = json_object_iter_next(counters, counter))
        text_append(csv, kernel ? ",%.0f" : ",",
                    number_at(json_object_get(kernel, "counters"), json_object_iter_key(counter)));
}

/* An input's name is never a number. */
static void append_values(Text *csv, const json_t *outcome, const json_t *values)
{
    for (size_t i = 0; i < json_array_size(sweep_axes(outcome)); i++) {
        const char *value = text_at(values, text_at(json_array_get(sweep_axes(outcome), i), "key"));
        append_cell(csv, value,
                    (!i && sweep_is_suite(outcome)) || (!is_digit(value[0]) && !is_negative_number(value)));
    }
}

static void append_row(Text *csv, const json_t *outcome, json_t *counters, const json_t *point, size_t launch)
{
    const json_t *kernel = item_at(point, "kernels", launch);
    text_append(csv, "%.0f", number_at(point, "point"));
    if (fixed_gpu(outcome)[0])
        append_cell(csv, fixed_gpu(outcome), true);
    append_values(csv, outcome, json_object_get(point, "values"));
    text_append(csv, kernel ? ",%zu" : ",", launch + 1);
    append_cell(csv, text_at(kernel, "name"), true);
    append_cell(csv, text_at(kernel, "demangled_name"), true);
    append_measures(csv, kernel, 0, FIRST_RELEASE_MEASURES);
    append_cell(csv, text_at(kernel, "top_stall"), true);
    append_cell(csv, text_at(kernel, "dependences"), true);
    append_cell(csv, text_at(point, "status"), true);
    append_cell(csv, text_at(point, "error"), true);
    append_cell(csv, text_at(kernel, "range"), true);
    append_cell(csv,
                !kernel                                             ? ""
                : json_is_true(json_object_get(kernel, "stand_in")) ? "true"
                                                                    : "false",
                true);
    append_measures(csv, kernel, FIRST_RELEASE_MEASURES, sweep_measure_count);
    append_extras(csv, outcome, counters, kernel);
    text_append(csv, "\n");
}

char *sweep_csv(const json_t *outcome)
{
    Text csv = {0};
    json_t *counters = sweep_counters(outcome);
    append_header(&csv, outcome, counters);
    for (size_t i = 0; i < length_at(outcome, "points"); i++) {
        const json_t *point = item_at(outcome, "points", i);
        for (size_t launch = 0; launch == 0 || launch < length_at(point, "kernels"); launch++)
            append_row(&csv, outcome, counters, point, launch);
    }
    json_decref(counters);
    return text_take(&csv);
}

static void append_number(Text *csv, const json_t *object, const char *field)
{
    text_append(csv, json_object_get(object, field) ? ",%.7g" : ",", number_at(object, field));
}

/* `of` is a point or a design. */
static void append_normalised(Text *csv, const json_t *outcome, const json_t *of)
{
    static const char *const measures[] = {"speedup", "energy"}, *const ends[] = {"value", "least", "most"};
    append_values(csv, outcome, json_object_get(of, "values"));
    append_number(csv, json_object_get(of, "total"), "time_us");
    append_number(csv, json_object_get(of, "total"), "energy_j");
    for (size_t measure = 0; measure < COUNT_OF(measures); measure++) {
        for (size_t end = 0; end < COUNT_OF(ends); end++)
            append_number(csv, sweep_relative(of, measures[measure]), ends[end]);
    }
    append_number(csv, of, "inputs");
    text_append(csv, "\n");
}

char *sweep_normalised_csv(const json_t *outcome)
{
    Text csv = {0};
    text_append(&csv, "point");
    append_keys(&csv, outcome);
    text_append(&csv,
                ",time_us,energy_j,speedup,least_speedup,most_speedup,relative_energy,least_relative_energy,"
                "most_relative_energy,inputs\n");
    for (size_t i = 0; i < length_at(outcome, "points"); i++) {
        text_append(&csv, "%.0f", number_at(item_at(outcome, "points", i), "point"));
        append_normalised(&csv, outcome, item_at(outcome, "points", i));
    }
    for (size_t i = 0; i < length_at(outcome, "designs"); i++) {
        text_append(&csv, "geomean");
        append_normalised(&csv, outcome, item_at(outcome, "designs", i));
    }
    return text_take(&csv);
}

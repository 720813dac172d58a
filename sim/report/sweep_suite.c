#include "sim/report/sweep_suite.h"

#include "base/alloc.h"
#include "sim/report/number_text.h"

enum { MOST_DESIGNS_ACROSS = 5, MOST_DESIGNS_CHARTED = 10 };
#define MEAN_ROW "geometric mean"

Grouped relative_text(const json_t *figure)
{
    Grouped out = {"-"};
    double least = number_at(figure, "least"), most = number_at(figure, "most");
    if (figure)
        snprintf(out.text, sizeof out.text, least < most ? "%.2f (%.2f-%.2f)" : "%.2f",
                 number_at(figure, "value"), least, most);
    return out;
}

static size_t baseline_of(const json_t *outcome)
{
    return (size_t)number_at(outcome, "baseline_design") - 1;
}

static json_t *inputs_of(const json_t *outcome)
{
    return json_object_get(json_array_get(sweep_axes(outcome), 0), "values");
}

/* "key=value key=value". The caller frees it. */
static char *design_name(const json_t *outcome, size_t design)
{
    Text name = {0};
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(item_at(outcome, "designs", design), "values"), key, value)
        text_append(&name, "%s%s=%.*s", name.length ? " " : "", key, (int)strcspn(text_of(value), "\t"),
                    text_of(value));
    return text_take(&name);
}

/* By number, with NULL for those of other shards. The caller frees the array. */
static const json_t **points_of(const json_t *outcome)
{
    const json_t **points =
        alloc_zeroed((size_t)number_at(json_object_get(outcome, "sweep"), "points"), sizeof(json_t *));
    for (size_t i = 0; i < length_at(outcome, "points"); i++)
        points[(size_t)number_at(item_at(outcome, "points", i), "point") - 1] = item_at(outcome, "points", i);
    return points;
}

static bool is_across(const json_t *outcome)
{
    return length_at(outcome, "designs") <= MOST_DESIGNS_ACROSS;
}

char *suite_legend(const json_t *outcome)
{
    Text text = {0};
    size_t designs = length_at(outcome, "designs"), inputs = json_array_size(inputs_of(outcome));
    char *baseline = design_name(outcome, baseline_of(outcome));
    text_append(&text, "Speed-up and energy are relative to %s.", baseline);
    free(baseline);
    if (sweep_has_seeds(outcome) || sweep_is_sampled(outcome))
        text_append(&text, " A range that includes 1 is no finding.");
    for (size_t design = 0, letter = 'A'; is_across(outcome) && design < designs; design++) {
        if (design == baseline_of(outcome))
            continue;
        char *name = design_name(outcome, design);
        double counted = number_at(item_at(outcome, "designs", design), "inputs");
        text_append(&text, "\n%c is %s", (char)letter++, name);
        text_append(&text,
                    counted < (double)inputs ? "; its mean is over the %.0f inputs that have both results."
                                             : ".",
                    counted);
        free(name);
    }
    return text_take(&text);
}

static void add_figures(Table *table, const json_t *of)
{
    table_add(table, "%s\t%s", relative_text(sweep_relative(of, "speedup")).text,
              relative_text(sweep_relative(of, "energy")).text);
}

static Table table_of_means(const json_t *outcome, size_t most_rows)
{
    Table table = {.columns = 4, .text_columns = 1};
    table_add(&table, MEAN_ROW " of\tinputs\tspeed-up\tenergy");
    for (size_t design = 0; design < length_at(outcome, "designs") && design < most_rows; design++) {
        char *name = design_name(outcome, design);
        table_add(&table, "%s\t%.0f", name, number_at(item_at(outcome, "designs", design), "inputs"));
        add_figures(&table, item_at(outcome, "designs", design));
        free(name);
    }
    return table;
}

Table suite_table(const json_t *outcome, size_t most_rows)
{
    if (!is_across(outcome))
        return table_of_means(outcome, most_rows);
    size_t designs = length_at(outcome, "designs"), baseline = baseline_of(outcome);
    Table table = {.columns = 2 * designs, .text_columns = 1};
    table_add(&table, "input\tbaseline (us)");
    for (size_t other = 0; other + 1 < designs; other++)
        table_add(&table, "%c speed-up\t%c energy", (char)('A' + other), (char)('A' + other));
    const json_t **points = points_of(outcome);
    for (size_t input = 0; input < json_array_size(inputs_of(outcome)); input++) {
        const json_t **own = points + input * designs, *total = json_object_get(own[baseline], "total");
        const char *name = text_of(json_array_get(inputs_of(outcome), input));
        table_add(&table, total ? "%.*s\t%.2f" : "%.*s\t-", (int)strcspn(name, "\t"), name,
                  number_at(total, "time_us"));
        for (size_t design = 0; design < designs; design++) {
            if (design != baseline)
                add_figures(&table, own[design]);
        }
    }
    free(points);
    table_add(&table, MEAN_ROW "\t");
    for (size_t design = 0; design < designs; design++) {
        if (design != baseline)
            add_figures(&table, item_at(outcome, "designs", design));
    }
    return table;
}

static json_t *series_of(const json_t *outcome, const json_t *const *points, size_t design)
{
    json_t *figures = json_array();
    for (size_t input = 0; input < json_array_size(inputs_of(outcome)); input++) {
        json_t *relative =
            json_object_get(points[input * length_at(outcome, "designs") + design], "relative");
        json_array_append_new(figures, relative ? json_incref(relative) : json_object());
    }
    json_array_append(figures, json_object_get(item_at(outcome, "designs", design), "relative"));
    char *name = design_name(outcome, design);
    json_t *series = json_pack("{ss so}", "name", name, "figures", figures);
    free(name);
    return series;
}

json_t *suite_chart(const json_t *outcome)
{
    json_t *series = json_array(), *groups = json_copy(inputs_of(outcome));
    json_array_append_new(groups, json_string(MEAN_ROW));
    const json_t **points = points_of(outcome);
    for (size_t design = 0; design < length_at(outcome, "designs") && design < MOST_DESIGNS_CHARTED;
         design++) {
        if (design != baseline_of(outcome))
            json_array_append_new(series, series_of(outcome, points, design));
    }
    free(points);
    char *baseline = design_name(outcome, baseline_of(outcome));
    json_t *chart =
        json_pack("{ss ss sI so so}", "kind", "suite", "baseline", baseline, "designs",
                  (json_int_t)length_at(outcome, "designs") - 1, "groups", groups, "series", series);
    free(baseline);
    return chart;
}

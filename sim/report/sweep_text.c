#include "sim/model/stats/result.h"
#include "sim/report/energy_report.h"
#include "sim/report/number_text.h"
#include "sim/report/sweep_suite.h"

#include <stdlib.h>

enum { TEXT_ROWS = 40, FAILURES_SHOWN = 3, MOST_COUNTERS = 6 };

static const json_t *plugins_of(const json_t *outcome)
{
    return json_object_get(json_object_get(outcome, "sweep"), "plugins");
}

json_t *sweep_counters(const json_t *outcome)
{
    json_t *counters = json_object();
    for (size_t i = 0; i < json_array_size(plugins_of(outcome)); i++)
        json_object_update(counters, json_object_get(json_array_get(plugins_of(outcome), i), "counters"));
    return counters;
}

static bool is_ever_counted(const json_t *outcome, const char *counter)
{
    for (size_t i = 0; i < length_at(outcome, "points"); i++) {
        const json_t *total = json_object_get(item_at(outcome, "points", i), "total");
        if (number_at(json_object_get(total, "counters"), counter) != 0)
            return true;
    }
    return false;
}

/* The columns that only some sweeps have. */
typedef struct {
    bool has_uncertainty;
    bool has_l1_hits;
    const char *counters[MOST_COUNTERS];
    size_t counter_count;
} Extras;

static Extras choose_extras(const json_t *outcome, json_t *counters)
{
    Extras extras = {.has_uncertainty = sweep_is_sampled(outcome),
                     .has_l1_hits = json_array_size(plugins_of(outcome)) > 0};
    for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at)) {
        if (extras.counter_count < MOST_COUNTERS && is_ever_counted(outcome, json_object_iter_key(at)))
            extras.counters[extras.counter_count++] = json_object_iter_key(at);
    }
    return extras;
}

static void add_heading(Table *table, const json_t *outcome, const Extras *extras)
{
    for (size_t i = 0; i < json_array_size(sweep_axes(outcome)); i++)
        table_add(table, "%s", text_at(json_array_get(sweep_axes(outcome), i), "key"));
    table_add(table, "cycles%s\ttime (us)\tspeed-up\tenergy\tIPC%s\tL2 hits\tDRAM\tmostly",
              extras->has_uncertainty ? "\tgive or take" : "", extras->has_l1_hits ? "\tL1 hits" : "");
    for (size_t i = 0; i < extras->counter_count; i++) {
        const char *name = extras->counters[i], *dot = strchr(name, '.');
        name = dot && json_array_size(plugins_of(outcome)) == 1 ? dot + 1 : name;
        table_add(table, "%.*s", (int)strcspn(name, "\t"), name);
    }
}

static void add_measures(Table *table, const json_t *point, const Extras *extras)
{
    const json_t *total = json_object_get(point, "total");
    double cycles = number_at(total, "cycles"), us = number_at(total, "time_us");
    table_add(table, "%s", figure_text(cycles).text);
    Estimate estimate = {.uncertainty_cycles = number_at(total, "uncertainty_cycles")};
    if (extras->has_uncertainty)
        table_add(table, "%.1f%%",
                  estimate.uncertainty_cycles > 0 ? estimate_percent(estimate, (Cycle)cycles) : 0);
    table_add(table, "%.2f\t%s\t%s\t%.2f", us, relative_text(sweep_relative(point, "speedup")).text,
              json_object_get(total, "energy_j") ? joules_text(number_at(total, "energy_j")).text : "-",
              number_at(total, "ipc"));
    if (extras->has_l1_hits)
        table_add(table, "%.0f%%", number_at(total, "l1_hit_percent"));
    table_add(table, "%.0f%%\t%.0f%%\t%s", number_at(total, "l2_hit_percent"),
              number_at(total, "dram_percent"), text_at(total, "top_stall"));
    for (size_t i = 0; i < extras->counter_count; i++)
        table_add(table, "%s",
                  figure_text(number_at(json_object_get(total, "counters"), extras->counters[i])).text);
}

Table sweep_table(const json_t *outcome, size_t most_rows)
{
    const json_t *axes = sweep_axes(outcome);
    json_t *counters = sweep_counters(outcome);
    Extras extras = choose_extras(outcome, counters);
    Table table = {.text_columns = json_array_size(axes)};
    add_heading(&table, outcome, &extras);
    table.columns = table.count;
    for (size_t row = 0; row < length_at(outcome, "points") && row < most_rows; row++) {
        const json_t *point = item_at(outcome, "points", row), *total = json_object_get(point, "total");
        for (size_t i = 0; i < json_array_size(axes); i++)
            table_add(&table, "%s",
                      text_at(json_object_get(point, "values"), text_at(json_array_get(axes, i), "key")));
        if (total)
            add_measures(&table, point, &extras);
        else
            table_add(&table, "failed");
        while (table.count % table.columns)
            table_add(&table, "-");
    }
    json_decref(counters);
    return table;
}

static bool is_varied_or_set(const json_t *plan, const char *key)
{
    bool found = false;
    for (size_t i = 0; i < length_at(plan, "axes"); i++)
        found |= strcmp(text_at(item_at(plan, "axes", i), "key"), key) == 0;
    for (size_t i = 0; i < length_at(plan, "settings"); i++) {
        const char *setting = skip_blanks(text_of(item_at(plan, "settings", i)));
        found |= starts_with_any_case(setting, key) && *skip_blanks(setting + strlen(key)) == '=';
    }
    return found;
}

/* With the parameters that stay at their defaults, as nothing else shows those. */
static void append_plugin(Text *text, const json_t *plan, const json_t *plugin)
{
    text_append(text, ", plug-in %s", text_at(plugin, "file"));
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(plugin, "parameters"), name, value)
    {
        char *key = text_format("%s.%s", text_at(plugin, "name"), name);
        if (!is_varied_or_set(plan, key))
            text_append(text, ", %s=%.15g", key, json_number_value(value));
        free(key);
    }
}

char *sweep_conditions(const json_t *outcome)
{
    const json_t *plan = json_object_get(outcome, "sweep");
    Text text = {0};
    text_append(&text, "%s", text_at(plan, "input"));
    for (size_t i = 0; i < length_at(plan, "arguments"); i++)
        text_append(&text, " %s", text_of(item_at(plan, "arguments", i)));
    if (text_at(plan, "gpu")[0])
        text_append(&text, " on %s", text_at(plan, "gpu"));
    for (size_t i = 0; i < length_at(plan, "plugins"); i++)
        append_plugin(&text, plan, item_at(plan, "plugins", i));
    for (size_t i = 0; i < length_at(plan, "settings"); i++)
        text_append(&text, ", %s", text_of(item_at(plan, "settings", i)));
    if (text_at(plan, "kernel")[0])
        text_append(&text, ", kernels that match '%s'", text_at(plan, "kernel"));
    if (sweep_is_sampled(outcome))
        text_append(&text, ", ESTIMATED from a sample");
    if (sweep_has_seeds(outcome))
        text_append(&text, ", %.0f seed%s", number_at(plan, "seeds"),
                    plural((uint64_t)number_at(plan, "seeds")));
    text_append(&text, ", %s caches: %zu", text_at(plan, "cache"), length_at(outcome, "points"));
    if ((double)length_at(outcome, "points") != number_at(plan, "points"))
        text_append(&text, " of %.0f", number_at(plan, "points"));
    text_append(&text, " point%s", number_at(plan, "points") == 1 ? "" : "s");
    return text_take(&text);
}

static void append_table(Text *text, const json_t *outcome)
{
    bool compares = length_at(outcome, "designs") > 1;
    Table table = (compares ? suite_table : sweep_table)(outcome, TEXT_ROWS);
    size_t rows = length_at(outcome, compares ? "designs" : "points");
    table_write_text(&table, text);
    if (rows > TEXT_ROWS)
        text_append(text, "and %zu more; %s lists them all\n", rows - TEXT_ROWS,
                    compares ? "--normalised" : "--csv");
    char *legend = compares ? suite_legend(outcome) : NULL;
    if (legend)
        text_append(text, "\n%s\n", legend);
    free(legend);
}

char *sweep_text(const json_t *outcome)
{
    Text text = {0};
    char *conditions = sweep_conditions(outcome);
    text_append(&text, "%s\n\n", conditions);
    free(conditions);
    append_table(&text, outcome);
    StringSet causes = {0};
    for (size_t i = 0; i < length_at(outcome, "points") && causes.count < FAILURES_SHOWN; i++) {
        const json_t *point = item_at(outcome, "points", i);
        const char *cause = text_at(point, "error");
        size_t known = causes.count;
        if (cause[0] && string_set_add(&causes, cause, strlen(cause)) == known)
            text_append(&text, "%sPoint %.0f failed: %s\n", known ? "" : "\n", number_at(point, "point"),
                        cause);
    }
    string_set_free(&causes);
    char *whole = text_take(&text);
    text_make_printable(whole);
    return whole;
}

Warnings sweep_warnings(const json_t *outcome)
{
    Warnings warnings = {0};
    for (size_t i = 0; i < length_at(outcome, "points"); i++) {
        const json_t *point = item_at(outcome, "points", i);
        for (size_t j = 0; j < length_at(point, "warnings"); j++)
            warnings_add(&warnings, place_of(NULL), "%s", text_of(item_at(point, "warnings", j)));
    }
    return warnings;
}

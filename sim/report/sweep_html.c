/* A chart for each axis and a heat map for each pair, with the other axes at their first values. */
#include "base/alloc.h"
#include "sim/model/config/keys.h"
#include "sim/report/grid_plot.h"
#include "sim/report/html_page.h"
#include "sim/report/sweep_report.h"
#include "sim/studies/sweep/plan.h"

#include <math.h>

enum { MOST_KERNELS = 8, MOST_ROWS = 2000, MOST_CELLS = 20000 };
#define NO_AXIS SIZE_MAX

typedef struct {
    const json_t *axes;
    const char *field;
    double *values; /* by point */
} Surface;

static size_t size_of(const Surface *surface, size_t axis)
{
    return axis == NO_AXIS ? 1 : length_at(json_array_get(surface->axes, axis), "values");
}

static size_t stride_of(const Surface *surface, size_t axis)
{
    size_t stride = 1;
    for (size_t later = axis + 1; axis != NO_AXIS && later < json_array_size(surface->axes); later++)
        stride *= size_of(surface, later);
    return stride;
}

/* Cycles of different clocks cannot be compared. */
static const char *field_for(const json_t *axes)
{
    for (size_t i = 0; i < json_array_size(axes); i++) {
        const char *key = text_at(json_array_get(axes, i), "key");
        if (strcmp(key, GPU_AXIS) == 0 || strcmp(key, "gpu.clock_mhz") == 0)
            return "time_us";
    }
    return "cycles";
}

/* `kernel` is NULL for the whole run. */
static Surface surface_of(const json_t *outcome, const char *kernel)
{
    size_t count = (size_t)number_at(json_object_get(outcome, "sweep"), "points");
    Surface surface = {sweep_axes(outcome), field_for(sweep_axes(outcome)),
                       alloc_zeroed(count, sizeof(double))};
    for (size_t i = 0; i < count; i++)
        surface.values[i] = NAN;
    for (size_t i = 0; i < length_at(outcome, "points"); i++) {
        const json_t *point = item_at(outcome, "points", i), *total = json_object_get(point, "total");
        double value = kernel ? 0 : number_at(total, surface.field);
        for (size_t j = 0; kernel && j < length_at(point, "kernels"); j++) {
            const json_t *launch = item_at(point, "kernels", j);
            value +=
                strcmp(text_at(launch, "demangled_name"), kernel) == 0 ? number_at(launch, surface.field) : 0;
        }
        surface.values[(size_t)number_at(point, "point") - 1] = total ? value : NAN;
    }
    return surface;
}

static void append_plot(Text *page, const Surface *surface, size_t across, size_t down,
                        void (*draw)(Text *, const Grid *))
{
    size_t columns = size_of(surface, across), cells = columns * size_of(surface, down);
    if (cells > MOST_CELLS) {
        text_append(page, "<p>A plot of %zu points is left out; the CSV has them.</p>", cells);
        return;
    }
    double *values = alloc_zeroed(cells, sizeof *values);
    for (size_t i = 0; i < cells; i++)
        values[i] =
            surface
                ->values[i % columns * stride_of(surface, across) + i / columns * stride_of(surface, down)];
    text_append(page, "<figure>");
    draw(page, &(Grid){strcmp(surface->field, "cycles") == 0 ? "Cycles" : "Microseconds",
                       json_array_get(surface->axes, across), json_array_get(surface->axes, down), values});
    text_append(page, "<figcaption>");
    for (size_t i = 0, held = 0; i < json_array_size(surface->axes); i++) {
        const json_t *axis = json_array_get(surface->axes, i);
        if (i == across || i == down)
            continue;
        text_append(page, "%s", held++ ? ", " : "At ");
        html_append_escaped(page, text_at(axis, "key"));
        text_append(page, "=");
        html_append_escaped(page, text_of(item_at(axis, "values", 0)));
    }
    text_append(page, "</figcaption></figure>");
    free(values);
}

static bool is_numeric(const json_t *axis)
{
    SmsimError ignored;
    const ConfigKey *key = config_key_find(text_at(axis, "key"), place_of(NULL), &ignored);
    return key && (key->type == KEY_WHOLE || key->type == KEY_REAL);
}

static void append_plots(Text *page, const json_t *outcome, const char *kernel)
{
    Surface surface = surface_of(outcome, kernel);
    size_t axes = json_array_size(surface.axes);
    text_append(page, "<h2>");
    html_append_escaped(page, kernel ? kernel : "The whole run");
    text_append(page, "</h2>");
    for (size_t i = 0; i < axes; i++) {
        if (is_numeric(json_array_get(surface.axes, i)))
            append_plot(page, &surface, i, axes > 1 ? i == 0 : NO_AXIS, line_chart_append);
        else
            append_plot(page, &surface, i, NO_AXIS, bar_chart_append);
    }
    for (size_t down = 0; down < axes; down++) {
        for (size_t across = down + 1; across < axes; across++)
            append_plot(page, &surface, across, down, heat_map_append);
    }
    free(surface.values);
}

static void append_kernels(Text *page, const json_t *outcome)
{
    StringSet names = {0};
    for (size_t i = 0; i < length_at(outcome, "points") && !names.count; i++) {
        const json_t *point = item_at(outcome, "points", i);
        for (size_t j = 0; j < length_at(point, "kernels") && names.count < MOST_KERNELS; j++) {
            const char *name = text_at(item_at(point, "kernels", j), "demangled_name");
            string_set_add(&names, name, strlen(name));
        }
    }
    for (size_t i = 0; names.count > 1 && i < names.count; i++)
        append_plots(page, outcome, names.strings[i]);
    string_set_free(&names);
}

static void append_failures(Text *page, const json_t *outcome)
{
    Table table = {.columns = 2, .text_columns = 2};
    table_add(&table, "Point\tWhy it failed");
    for (size_t i = 0; i < length_at(outcome, "points") && table.count < MOST_ROWS; i++) {
        const json_t *point = item_at(outcome, "points", i);
        if (text_at(point, "error")[0])
            table_add(&table, "%.0f\t%s", number_at(point, "point"), text_at(point, "error"));
    }
    if (table_has_rows(&table))
        table_write_html(&table, page);
    else
        table_free(&table);
}

char *sweep_html(const json_t *outcome)
{
    Text page = {0};
    char *conditions = sweep_conditions(outcome);
    html_begin(&page, "smsim sweep");
    text_append(&page, "<p>");
    html_append_escaped(&page, conditions);
    text_append(&page, ". All figures are simulated.</p>");
    free(conditions);
    append_plots(&page, outcome, NULL);
    append_kernels(&page, outcome);
    text_append(&page,
                length_at(outcome, "points") > MOST_ROWS ? "<h2>The first %d points</h2>"
                                                         : "<h2>Every point</h2>",
                MOST_ROWS);
    Table table = sweep_table(outcome, MOST_ROWS);
    table_write_html(&table, &page);
    append_failures(&page, outcome);
    return text_take(&page);
}

/* A chart varies one or two axes and holds the others at their first values, so the page needs few of a large
 * sweep's points. */
#include "sim/report/sweep_chart.h"

#include "base/json_text.h"
#include "sim/report/sweep_report.h"

enum { MOST_KERNELS = 8, MOST_CELLS = 20000 };

/* Points count from 0 here, and the last axis changes fastest. */
static bool is_in_a_chart(const json_t *axes, size_t point)
{
    size_t varied = 0, cells = 1;
    for (size_t axis = json_array_size(axes); axis--;) {
        size_t size = length_at(json_array_get(axes, axis), "values");
        if (point % size) {
            varied++;
            cells *= size;
        }
        point /= size;
    }
    return varied <= 2 && cells <= MOST_CELLS;
}

/* Adds up every number of `measures`, also those in its objects, such as a plug-in's counters. */
static void add_measures(json_t *sums, json_t *measures)
{
    const char *name;
    json_t *value;
    json_object_foreach(measures, name, value)
    {
        if (json_is_object(value))
            add_measures(sums, value);
        else if (json_is_number(value))
            json_object_set_new(sums, name,
                                json_number_or_null(number_at(sums, name) + json_number_value(value)));
    }
}

static bool is_ratio(const char *measure)
{
    return strcmp(measure, "ipc") == 0 || strcmp(measure, "power_w") == 0 || strcmp(measure, "runs") == 0 ||
           ends_with(measure, "_percent");
}

/* `kernel` is NULL for the whole run. The ratios of several launches have no sum, and are left out. */
static json_t *measures_of(const json_t *point, const char *kernel)
{
    json_t *sums = json_object(), *value;
    size_t launches = 0;
    if (!kernel)
        add_measures(sums, json_object_get(point, "total"));
    if (!kernel && json_object_get(point, "clock_mhz"))
        json_object_set(sums, "clock_mhz", json_object_get(point, "clock_mhz"));
    for (size_t i = 0; kernel && i < length_at(point, "kernels"); i++) {
        if (strcmp(text_at(item_at(point, "kernels", i), "demangled_name"), kernel) == 0) {
            add_measures(sums, item_at(point, "kernels", i));
            launches++;
        }
    }
    const char *name;
    void *next;
    json_object_foreach_safe(sums, next, name, value)
    {
        if (launches > 1 && is_ratio(name))
            json_object_del(sums, name);
    }
    return sums;
}

/* A list for each measure, with an item for each of the points. It is null, or ends early, where a point
 * lacks the measure. */
static json_t *section_of(const json_t *points, const char *kernel)
{
    json_t *columns = json_object(), *value;
    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *measures = measures_of(json_array_get(points, i), kernel);
        const char *name;
        json_object_foreach(measures, name, value)
        {
            if (!json_object_get(columns, name))
                json_object_set_new(columns, name, json_array());
            json_t *column = json_object_get(columns, name);
            while (json_array_size(column) < i)
                json_array_append_new(column, json_null());
            json_array_append(column, value);
        }
        json_decref(measures);
    }
    return json_pack("{ss so}", "title", kernel ? kernel : "The whole run", "measures", columns);
}

/* The first kernels of the first point that has any. */
static StringSet kernel_names(const json_t *outcome)
{
    StringSet names = {0};
    for (size_t i = 0; i < length_at(outcome, "points") && !names.count; i++) {
        const json_t *point = item_at(outcome, "points", i);
        for (size_t j = 0; j < length_at(point, "kernels") && names.count < MOST_KERNELS; j++) {
            const char *name = text_at(item_at(point, "kernels", j), "demangled_name");
            string_set_add(&names, name, strlen(name));
        }
    }
    return names;
}

json_t *sweep_chart(const json_t *outcome)
{
    json_t *points = json_array(), *numbers = json_array(), *sections = json_array();
    for (size_t i = 0; i < length_at(outcome, "points"); i++) {
        json_t *point = item_at(outcome, "points", i);
        size_t number = (size_t)number_at(point, "point") - 1;
        if (is_in_a_chart(sweep_axes(outcome), number)) {
            json_array_append(points, point);
            json_array_append_new(numbers, json_integer((json_int_t)number));
        }
    }
    StringSet kernels = kernel_names(outcome);
    json_array_append_new(sections, section_of(points, NULL));
    for (size_t i = 0; kernels.count > 1 && !sweep_is_suite(outcome) && i < kernels.count; i++)
        json_array_append_new(sections, section_of(points, kernels.strings[i]));
    string_set_free(&kernels);
    json_decref(points);
    return json_pack("{ss sO si so so}", "kind", "sweep", "axes", sweep_axes(outcome), "most_cells",
                     MOST_CELLS, "points", numbers, "sections", sections);
}

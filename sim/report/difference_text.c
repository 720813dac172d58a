#include "sim/report/difference_text.h"

#include "base/alloc.h"
#include "sim/model/stats/metrics.h"
#include "sim/report/number_text.h"
#include "sim/report/table.h"

enum { KERNELS_SHOWN = 5, LINES_SHOWN = 10, ENERGY_PARTS_SHOWN = 5 };
/* A difference of this ratio or less may be chance. */
#define SMALL_RATIO 1.05

typedef struct {
    const char *name;
    const json_t *row;
    double change;
    size_t order;
} Change;

static bool differs(const json_t *row)
{
    const json_t *before = json_object_get(row, "before"), *after = json_object_get(row, "after");
    /* A tool that saves the file again may write 2 as 2.0. */
    if (json_is_number(before) && json_is_number(after))
        return json_number_value(before) != json_number_value(after);
    return !json_equal(before, after) && json_object_size(row);
}

static Grouped side_text(const json_t *row, const char *side)
{
    return figure_text(json_is_number(json_object_get(row, side)) ? number_at(row, side) : NAN);
}

static Change change_of(const char *name, const json_t *row, size_t order)
{
    return (Change){name, row, fabs(number_at(row, "after") - number_at(row, "before")), order};
}

static int by_change(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    return a->change != b->change ? (a->change < b->change) - (a->change > b->change)
                                  : (a->order > b->order) - (a->order < b->order);
}

static void add_row(Table *table, const char *name, const json_t *row)
{
    bool has_both =
        json_is_number(json_object_get(row, "before")) && json_is_number(json_object_get(row, "after"));
    const char *was = text_at(row, "was");
    char *label = was[0] ? text_format("%.80s (was %.*s)", name, (int)strcspn(was, " "), was)
                         : text_format("%.80s", name);
    table_add(
        table, "  %s\t%s\t%s\t%s", label, side_text(row, "before").text, side_text(row, "after").text,
        error_text(has_both ? 100 * (number_at(row, "after") / number_at(row, "before") - 1) : NAN).text);
    free(label);
}

/* A `limit` other than 0 keeps only that many rows, with the largest changes first. */
static void add_section(Table *table, const char *title, json_t *rows, size_t limit)
{
    Change *changes = alloc_zeroed(json_object_size(rows) + 1, sizeof *changes);
    size_t count = 0;
    const char *name;
    json_t *row;
    json_object_foreach(rows, name, row)
    {
        changes[count] = change_of(name, row, count);
        /* Stall states have their own section. */
        count += differs(row) && !starts_with(name, STALL_METRIC_PREFIX);
    }
    if (limit)
        qsort(changes, count, sizeof *changes, by_change);
    if (count)
        table_add(table, "%s\tbefore\tafter\tchange", title);
    for (size_t i = 0; i < count && (!limit || i < limit); i++)
        add_row(table, changes[i].name, changes[i].row);
    free(changes);
}

static bool is_chance(const json_t *comparison)
{
    return json_is_true(json_object_get(comparison, "is_within_spread"));
}

static void append_comparison(Text *text, const json_t *comparison, bool with_metrics)
{
    Table table = {.columns = 4, .text_columns = 1};
    add_section(&table, "Time and work", json_object_get(comparison, "measures"), 0);
    add_section(&table, "Plug-ins' counters", json_object_get(comparison, "counters"), 0);
    if (!is_chance(comparison))
        add_section(&table, "Warp-cycles by line", json_object_get(comparison, "lines"), LINES_SHOWN);
    if (with_metrics && !is_chance(comparison))
        add_section(&table, "Warp-cycles by state", json_object_get(comparison, "stalls"), SIZE_MAX);
    if (with_metrics) {
        add_section(&table, "Joules by part", json_object_get(comparison, "energy_parts_j"),
                    ENERGY_PARTS_SHOWN);
        add_section(&table, "Metrics", json_object_get(comparison, "metrics"), 0);
    }
    bool is_same = !table.count;
    table_write_text(&table, text);
    if (is_same)
        text_append(text, "Nothing differs.\n");
    else if (is_chance(comparison))
        text_append(text, "The change in time is inside the spread, so no line or state is blamed for it.\n");
    else if (json_is_false(json_object_get(comparison, "has_all_lines")))
        text_append(text, "These are only the most stalled instructions; --per-instruction records all.\n");
}

static const char *condition_text(const json_t *value, const char *absent)
{
    return json_is_boolean(value)  ? (json_is_true(value) ? "true" : "false")
           : json_is_string(value) ? text_of(value)
                                   : absent;
}

static void append_condition(Text *text, const char *name, const json_t *row, const char *absent)
{
    if (differs(row))
        text_append(text, "%s: %.100s -> %.100s\n", name,
                    condition_text(json_object_get(row, "before"), absent),
                    condition_text(json_object_get(row, "after"), absent));
}

static void append_kernel(Text *text, const json_t *kernel, size_t number, bool with_metrics)
{
    const json_t *names = json_object_get(kernel, "demangled_name");
    text_append(text, differs(names) ? "\n" : "\nLaunch %zu: %.100s\n", number, text_at(names, "before"));
    append_condition(text, "Kernel", names, "none");
    append_condition(text, "dependences", json_object_get(kernel, "dependences"), "none");
    append_comparison(text, kernel, with_metrics);
}

static bool append_changed_launches(Text *text, const Difference *difference, SmsimError *error)
{
    size_t count = difference->pair_count, changed = 0;
    Change *changes = alloc_zeroed(count + 1, sizeof *changes);
    for (size_t i = 0; i < count; i++) {
        changes[changed] = (Change){.change = difference_in_cycles(difference, i), .order = i};
        changed += count == 1 || changes[changed].change > 0;
    }
    qsort(changes, changed, sizeof *changes, by_change);
    bool fetched = true;
    for (size_t i = 0; fetched && i < changed && i < KERNELS_SHOWN; i++) {
        json_t *kernel = difference_of_pair(difference, changes[i].order, error);
        fetched = kernel != NULL;
        if (fetched)
            append_kernel(text, kernel, changes[i].order + 1, count == 1);
        json_decref(kernel);
    }
    if (changed > KERNELS_SHOWN)
        text_append(text, "\nOf %zu launches that changed, these changed most; --json has all.\n", changed);
    free(changes);
    return fetched;
}

static void append_verdict(Text *text, const json_t *total, double before, double after)
{
    if (before <= 0 || after <= 0 || before == after || is_chance(total)) {
        text_append(text, "The runs take %.2f and %.2f us%s.\n", before, after,
                    before != after && is_chance(total)
                        ? ", which is inside the spread that small disturbances give"
                        : "");
        return;
    }
    double times = fmax(before / after, after / before);
    text_append(text, "The second run is %.2f times as %s.\n", times, after < before ? "fast" : "slow");
    if (times <= SMALL_RATIO && json_is_null(json_object_get(total, "is_within_spread")))
        text_append(text, "So small a difference may be chance; run either with --seeds 8 to find out.\n");
}

char *difference_text(const Difference *difference, SmsimError *error)
{
    Text text = {0};
    const json_t *total = json_object_get(difference->runs, "total"),
                 *time = json_object_get(json_object_get(total, "measures"), "time_us");
    double before = number_at(time, "before"), after = number_at(time, "after");
    append_verdict(&text, total, before, after);
    const char *name;
    json_t *row;
    json_object_foreach(json_object_get(difference->runs, "conditions"), name, row)
        append_condition(&text, name, row, "as built in");
    if (difference->pair_count != 1) {
        text_append(&text, "\nThe whole run\n");
        append_comparison(&text, total, true);
    }
    if (!append_changed_launches(&text, difference, error)) {
        free(text.data);
        return NULL;
    }
    char *whole = text_take(&text);
    text_make_printable(whole);
    return whole;
}

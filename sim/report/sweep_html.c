#include "sim/report/html_page.h"
#include "sim/report/sweep_chart.h"
#include "sim/report/sweep_suite.h"

enum { MOST_ROWS = 2000 };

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

static void append_warnings(Text *page, const json_t *outcome)
{
    Warnings warnings = sweep_warnings(outcome);
    for (size_t i = 0; i < warnings.count; i++) {
        text_append(page, "<p class=\"warning\">Warning: ");
        html_append_escaped(page, warnings.messages[i]);
        text_append(page, ".</p>");
    }
    warnings_free(&warnings);
}

static void append_suite(Text *page, const json_t *outcome)
{
    text_append(page, "<h2>The suite</h2>");
    html_append_chart(page, suite_chart(outcome));
    Table table = suite_table(outcome, MOST_ROWS);
    table_write_html(&table, page);
    char *legend = suite_legend(outcome);
    text_append(page, "<p>");
    html_append_escaped(page, legend);
    text_append(page, "</p>");
    free(legend);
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
    append_warnings(&page, outcome);
    if (length_at(outcome, "designs") > 1)
        append_suite(&page, outcome);
    html_append_chart(&page, sweep_chart(outcome));
    text_append(&page,
                length_at(outcome, "points") > MOST_ROWS ? "<h2>The first %d points</h2>"
                                                         : "<h2>Every point</h2>",
                MOST_ROWS);
    Table table = sweep_table(outcome, MOST_ROWS);
    table_write_html(&table, &page);
    append_failures(&page, outcome);
    return html_end(&page);
}

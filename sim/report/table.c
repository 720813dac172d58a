#include "sim/report/table.h"

#include "base/alloc.h"
#include "base/numeric.h"
#include "sim/report/html_page.h"

#include <stdarg.h>
#include <stdio.h>

void table_add(Table *table, const char *format, ...)
{
    va_list values;
    char *all = NULL;
    va_start(values, format);
    if (vasprintf(&all, format, values) < 0)
        abort(); /* only for lack of memory */
    va_end(values);
    for (char *rest = all, *cell; (cell = strsep(&rest, "\t"));) {
        table->cells = alloc_reserve(table->cells, &table->capacity, table->count + 1, sizeof(char *));
        table->cells[table->count++] = copy_string(cell);
    }
    free(all);
}

void table_free(Table *table)
{
    for (size_t i = 0; i < table->count; i++)
        free(table->cells[i]);
    free(table->cells);
}

void table_write_text(Table *table, Text *text)
{
    uint64_t *widths = alloc_zeroed(table->columns, sizeof *widths);
    for (size_t i = 0; i < table->count; i++)
        widths[i % table->columns] = max_u64(widths[i % table->columns], strlen(table->cells[i]));
    for (size_t i = 0; i < table->count; i++) {
        size_t column = i % table->columns;
        bool is_last = column + 1 == table->columns;
        int width = column >= table->text_columns ? (int)widths[column] : is_last ? 0 : -(int)widths[column];
        text_append(text, "%*s%s", width, table->cells[i], is_last ? "\n" : "  ");
    }
    free(widths);
    table_free(table);
}

void table_write_html(Table *table, Text *page)
{
    text_append(page, "<table>");
    for (size_t i = 0; i < table->count; i++) {
        size_t column = i % table->columns;
        text_append(page, "%s<t%c%s>", column ? "" : "\n<tr>", i < table->columns ? 'h' : 'd',
                    column < table->text_columns ? " class=text" : "");
        html_append_escaped(page, table->cells[i]);
    }
    text_append(page, "</table>\n");
    table_free(table);
}

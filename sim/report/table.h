/* A table that is built once and written as text, as HTML or as CSV. */
#ifndef SMSIM_REPORT_TABLE_H
#define SMSIM_REPORT_TABLE_H

#include "base/text.h"

/* Set the two numbers of columns, and zero the rest. The first row is the header. */
typedef struct {
    size_t columns;
    size_t text_columns; /* how many of the first columns are left-aligned */
    char **cells;
    size_t count;
    size_t capacity;
} Table;

/* Adds one or more cells, separated by tabs. */
void table_add(Table *table, const char *format, ...) PRINTF_LIKE(2);

static inline bool table_has_rows(const Table *table)
{
    return table->count > table->columns;
}

/* These free the table. */
void table_write_text(Table *table, Text *text);
void table_write_html(Table *table, Text *page);
void table_free(Table *table);

#endif

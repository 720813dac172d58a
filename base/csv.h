/* Tables as programs write them and as spreadsheets save them again: separated by commas, semicolons or tabs,
 * quoted or not, with columns in any order and lines of other text above the header. */
#ifndef SMSIM_BASE_CSV_H
#define SMSIM_BASE_CSV_H

#include "base/line_reader.h"

enum { MAX_CSV_WANTED = 12, MAX_CSV_FIELDS = 256 };

typedef struct {
    const char *cells[MAX_CSV_WANTED]; /* of the current row, in the order asked for; valid until the next */
    LineReader lines;
    const char *const *names;
    size_t columns[MAX_CSV_WANTED];
    size_t field_count;
    char separator;
} CsvReader;

/* The header is the first line with all of `names`, which ends with NULL. Errors are placed in `shown_name`.
 * Close the reader whatever this returns. */
bool csv_open(CsvReader *csv, const char *path, const char *shown_name, const char *const *names,
              SmsimError *error);
/* Skips empty rows. csv->lines.failed tells an error from the end. */
bool csv_next(CsvReader *csv);
/* A comma is a decimal point only where it does not separate the fields. */
bool csv_number(CsvReader *csv, size_t cell, double *value);
void csv_close(CsvReader *csv);

/* The current line, with the tabs that stand for empty fields at its start. */
static inline char *csv_line(const LineReader *lines, char separator)
{
    return lines->line - (separator == '\t' ? lines->indent : 0);
}

/* In place. Fields past the last that fits are dropped. */
size_t csv_split(char *line, char separator, char **fields, size_t most);

#endif

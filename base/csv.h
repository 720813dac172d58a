/* Tables as programs write them and as spreadsheets save them again: separated by commas, semicolons or tabs,
 * quoted or not, with columns in any order and lines of other text above the header. */
#ifndef SMSIM_BASE_CSV_H
#define SMSIM_BASE_CSV_H

#include "base/line_reader.h"

enum { MAX_CSV_WANTED = 12, MAX_CSV_FIELDS = 256 };

typedef struct {
    /* The current row's cells, in the order of csv_open's `names`. They are valid until the next row is
     * read. */
    const char *cells[MAX_CSV_WANTED];
    LineReader lines;
    const char *const *names;
    size_t columns[MAX_CSV_WANTED];
    size_t field_count;
    char separator;
} CsvReader;

/* Opens the file and finds its header, which is the first line that has all of `names`. That list ends with
 * NULL. Errors call the file `shown_name`. Close the reader even if this fails. */
bool csv_open(CsvReader *csv, const char *path, const char *shown_name, const char *const *names,
              SmsimError *error);
/* Reads the next row that is not empty. False at the end of the file and on an error; csv->lines.failed says
 * which. */
bool csv_next(CsvReader *csv);
/* Reads a cell as a number. A decimal comma is accepted, unless commas separate the file's fields. */
bool csv_number(CsvReader *csv, size_t cell, double *value);
void csv_close(CsvReader *csv);

/* The current line, with the tabs that stand for empty fields at its start. */
static inline char *csv_line(const LineReader *lines, char separator)
{
    return lines->line - (separator == '\t' ? lines->indent : 0);
}

/* Splits the line in place, and returns the number of fields. Those beyond `most` are dropped. */
size_t csv_split(char *line, char separator, char **fields, size_t most);

#endif

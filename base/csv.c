#include "base/csv.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
#include <strings.h>

size_t csv_split(char *line, char separator, char **fields, size_t most)
{
    size_t count = 0;
    for (bool more = true; more && count < most; line++) {
        char *start = line, *out = line;
        for (bool quoted = false; *line && (quoted || *line != separator); line++) {
            if (*line != '"' || (quoted && line[1] == '"' && line++))
                *out++ = *line;
            else
                quoted = !quoted;
        }
        more = *line;
        *out = '\0';
        fields[count++] = text_trim(start);
    }
    return count;
}

static bool is_header(CsvReader *csv, char separator)
{
    char *line = copy_string(csv_line(&csv->lines, separator)), *fields[MAX_CSV_FIELDS];
    size_t count = csv_split(line, separator, fields, MAX_CSV_FIELDS);
    bool has_all = true;
    csv->separator = separator;
    csv->field_count = 0;
    for (size_t i = 0; has_all && csv->names[i]; i++) {
        size_t column = 0;
        while (column < count && strcasecmp(fields[column], csv->names[i]) != 0)
            column++;
        csv->columns[i] = column;
        csv->field_count = column < csv->field_count ? csv->field_count : column + 1;
        has_all = column < count;
    }
    free(line);
    return has_all;
}

static bool next_line(LineReader *lines)
{
    return line_reader_next(lines) && line_reader_check_limit(lines, MOST_TABLE_BYTES, lines->bytes_read) &&
           line_reader_check_limit(lines, MOST_TABLE_LINES, lines->place.line);
}

bool csv_open(CsvReader *csv, const char *path, const char *shown_name, const char *const *names,
              SmsimError *error)
{
    csv->names = names;
    if (!line_reader_open(&csv->lines, path, error))
        return false;
    csv->lines.place.name = shown_name;
    while (next_line(&csv->lines)) {
        if (is_header(csv, ',') || is_header(csv, ';') || is_header(csv, '\t'))
            return true;
    }
    Text wanted = {0};
    for (size_t i = 0; names[i]; i++)
        text_append(&wanted, "%s%s", i ? ", " : "", names[i]);
    if (!csv->lines.failed)
        error_set(error, SMSIM_BAD_INPUT, place_of(shown_name), "Put its header back.",
                  "no line names the columns %s", wanted.data);
    free(wanted.data);
    return false;
}

bool csv_next(CsvReader *csv)
{
    while (next_line(&csv->lines)) {
        char *fields[MAX_CSV_FIELDS];
        line_reader_plain_punctuation(&csv->lines);
        size_t count =
            csv_split(csv_line(&csv->lines, csv->separator), csv->separator, fields, MAX_CSV_FIELDS);
        bool is_empty = true;
        for (size_t i = 0; i < count; i++)
            is_empty &= !fields[i][0];
        if (is_empty)
            continue;
        /* The line reader trims each line, so a tab-separated row may have lost its empty last fields. */
        if (count < csv->field_count && csv->separator != '\t') {
            csv->lines.failed = true;
            return bad_input(csv->lines.error, csv->lines.place, "Complete the row, or remove it.",
                             "the row has only %zu of the header's %zu fields", count, csv->field_count);
        }
        for (size_t i = 0; csv->names[i]; i++)
            csv->cells[i] = csv->columns[i] < count ? fields[csv->columns[i]] : "";
        return true;
    }
    return false;
}

bool csv_number(CsvReader *csv, size_t cell, double *value)
{
    char *text = copy_string(csv->cells[cell]), *comma = strchr(text, ','), *end = NULL;
    if (comma && csv->separator != ',')
        *comma = '.';
    *value = strtod(text, &end);
    bool valid = end != text && !*end && isfinite(*value);
    free(text);
    csv->lines.failed |= !valid;
    return valid || bad_input(csv->lines.error, csv->lines.place,
                              "Write it in plain digits, with no thousands separator.",
                              "the %s, '%.40s', is not a number", csv->names[cell], csv->cells[cell]);
}

void csv_close(CsvReader *csv)
{
    line_reader_close(&csv->lines);
}

#include "traces/accelsim/fields.h"

#include "base/numeric.h"

#define REMEDY "Correct the line, or record the trace again. docs/accel-sim.md lists the fields."

const uint8_t hex_digit_plus_one[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

void report_bad_field(const LineReader *lines, const char *cursor, const char *name, const char *expected)
{
    size_t number = 1;
    for (const char *field = lines->line; *field && field < cursor; field = skip_field(field))
        number++;
    if (*cursor == '\0')
        error_set(lines->error, SMSIM_BAD_INPUT, lines->place, REMEDY,
                  "the line ends before field %zu, the %s", number, name);
    else
        error_set(lines->error, SMSIM_BAD_INPUT, lines->place, REMEDY,
                  "field %zu, the %s, is '%.*s'; expected %s", number, name,
                  (int)min_u64(field_length(cursor), 40), cursor, expected);
}

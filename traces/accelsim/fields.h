/* The blank-separated fields of an instruction line. Each reader moves past its field and the blanks after
 * it, or returns false and stays put. These run for every line, so they are inline and avoid strtoull. */
#ifndef SMSIM_ACCELSIM_FIELDS_H
#define SMSIM_ACCELSIM_FIELDS_H

#include "base/line_reader.h"
#include "base/text.h"

/* A digit's value plus one; 0 for any other byte. */
extern const uint8_t hex_digit_plus_one[256];

static inline bool finish_field(const char **cursor, const char *end)
{
    if (*end == ' ' && end[1] > ' ')
        *cursor = end + 1;
    else if (*end == '\0' || is_blank(*end))
        *cursor = skip_blanks(end);
    else
        return false;
    return true;
}

static inline bool read_hex(const char **cursor, ptrdiff_t most_digits, uint64_t *value)
{
    const char *digits = *cursor;
    if (digits[0] == '0' && (digits[1] | 0x20) == 'x')
        digits += 2;
    const char *end = digits;
    uint64_t sum = 0;
    for (uint64_t digit; (digit = hex_digit_plus_one[(uint8_t)*end]) != 0; end++)
        sum = sum * 16 + digit - 1;
    *value = sum;
    return end > digits && end - digits <= most_digits && finish_field(cursor, end);
}

/* Negative numbers wrap, which is what address arithmetic wants. */
static inline bool read_decimal(const char **cursor, uint64_t *value)
{
    bool negative = **cursor == '-';
    const char *digits = *cursor + negative;
    const char *end = digits;
    uint64_t sum = 0;
    for (; is_digit(*end); end++)
        sum = sum * 10 + (uint64_t)(*end - '0');
    *value = negative ? 0 - sum : sum;
    return end > digits && end - digits <= 20 && finish_field(cursor, end);
}

static inline bool read_count(const char **cursor, uint64_t most, uint64_t *value)
{
    const char *field = *cursor;
    if (read_decimal(cursor, value) && *value <= most)
        return true;
    *cursor = field;
    return false;
}

static inline size_t field_length(const char *field)
{
    return strcspn(field, " \t");
}

static inline const char *skip_field(const char *field)
{
    return skip_blanks(field + field_length(field));
}

/* Reports the field at `cursor`, or its absence, and evaluates to false. */
#define bad_field(lines, cursor, name, expected) (report_bad_field(lines, cursor, name, expected), false)
void report_bad_field(const LineReader *lines, const char *cursor, const char *name, const char *expected);

#endif

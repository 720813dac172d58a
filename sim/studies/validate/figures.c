#include "sim/studies/validate/figures.h"

#include "base/alloc.h"
#include "base/text.h"

#include <math.h>
#include <strings.h>

#define DIGITS "0123456789"
/* Nsight Compute's raw page has a point and this many decimals in every language. */
enum { PLAIN_DECIMALS = 6 };
/* U+066B, of which Nsight Compute writes only the first byte. U+066C, which groups, begins with the same. */
#define ARABIC_POINT '\xd9'
#define ARABIC_GROUPING "\u066c"

/* The marks between a number's digits. */
typedef struct {
    const char *end;
    const char *last; /* NULL if there is none */
    size_t count;
    bool last_repeats;
    size_t digits_before; /* the first mark */
    size_t digits_after;  /* the last */
} Marks;

static size_t mark_length(const char *text)
{
    size_t length = 0;
    while ((unsigned char)text[length] > 127)
        length++;
    length += !length && *text && strchr(".,' ", *text);
    return is_digit(text[length]) ? length : 0;
}

static Marks marks_of(const char *digits)
{
    Marks marks = {.digits_before = strspn(digits, DIGITS)};
    for (marks.end = digits + marks.digits_before; mark_length(marks.end); marks.count++) {
        marks.last_repeats = marks.last && *marks.last == *marks.end;
        marks.last = marks.end;
        marks.end += mark_length(marks.end);
        marks.digits_after = strspn(marks.end, DIGITS);
        marks.end += marks.digits_after;
    }
    return marks;
}

typedef enum { MARK_GROUPS, MARK_IS_DECIMAL, MARK_IS_EITHER } MarkRole;

static MarkRole role_of_last(const char *digits, Marks marks)
{
    if (marks.last && *marks.last == ARABIC_POINT && !starts_with(marks.last, ARABIC_GROUPING))
        return MARK_IS_DECIMAL;
    if (!marks.last || !strchr(".,", *marks.last) || marks.last_repeats)
        return MARK_GROUPS;
    /* Some Chinese locales put a comma before each four digits. */
    bool fits_a_group = marks.digits_after == 3 || (marks.digits_after == 4 && *marks.last == ',');
    return marks.count == 1 && fits_a_group && marks.digits_before &&
                   marks.digits_before <= marks.digits_after && digits[0] != '0' && *marks.end != 'e' &&
                   *marks.end != 'E'
               ? MARK_IS_EITHER
               : MARK_IS_DECIMAL;
}

static const char *after_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

void figure_note_style(NumberStyle *style, const char *text)
{
    Marks marks = marks_of(after_sign(text));
    MarkRole role = role_of_last(after_sign(text), marks);
    if (!marks.last || !strchr(".,", *marks.last) || role == MARK_IS_EITHER ||
        (*marks.last == '.' && marks.digits_after == PLAIN_DECIMALS))
        return;
    *((*marks.last == ',') == (role == MARK_IS_DECIMAL) ? &style->has_decimal_comma
                                                        : &style->has_decimal_point) = true;
}

static bool is_absent(const char *text)
{
    static const char *const words[] = {"n/a",     "(!) n/a", "#n/a", "nan",        "-nan",
                                        "(!) nan", "inf",     "-",    "<OVERFLOW>", "no data"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0)
            return true;
    }
    return false;
}

bool figure_read(const char *text, NumberStyle style, bool is_count, double *value, const char **unit)
{
    *value = NAN;
    *unit = "";
    if (is_absent(text))
        return true;
    const char *digits = after_sign(text);
    Marks marks = marks_of(digits);
    MarkRole role = role_of_last(digits, marks);
    if (role == MARK_IS_EITHER && style.has_decimal_comma != style.has_decimal_point)
        role = (*marks.last == ',') == style.has_decimal_comma ? MARK_IS_DECIMAL : MARK_GROUPS;
    bool has_fraction = role == MARK_IS_DECIMAL || (role == MARK_IS_EITHER && !is_count);
    char *plain = copy_string(text), *out = plain + (digits - text), *end = NULL;
    bool is_valid = marks.end > digits;
    for (const char *c = digits; c < marks.end; c += is_digit(*c) ? 1 : mark_length(c)) {
        size_t group = is_digit(*c) ? 0 : strspn(c + mark_length(c), DIGITS);
        if (is_digit(*c) || (has_fraction && c == marks.last))
            *out++ = (char)(is_digit(*c) ? *c : '.');
        else /* India groups all but the last three digits in twos */
            is_valid &= group == 3 || group == 4 || (group == 2 && c != marks.last);
    }
    memmove(out, marks.end, strlen(marks.end) + 1);
    *value = strtod(plain, &end);
    is_valid &= end >= out && isfinite(*value);
    *unit = is_valid ? skip_blanks(marks.end + (end - out)) : "";
    free(plain);
    return is_valid;
}

double figure_time_factor(const char *unit)
{
    static const struct {
        const char *prefix;
        double factor;
    } prefixes[] = {{"", 1e9}, {"m", 1e6}, {"milli", 1e6}, {"u", 1e3}, {"micro", 1e3}, {"n", 1}, {"nano", 1}};
    static const char *const seconds[] = {"s", "sec", "second", "seconds"};
    /* The sign for micro has two code points, and other bytes again in a file that is not UTF-8. */
    size_t sign = 0;
    while ((unsigned char)unit[sign] > 127)
        sign++;
    for (size_t i = 0; i < COUNT_OF(prefixes) * COUNT_OF(seconds); i++) {
        const char *prefix = prefixes[i / COUNT_OF(seconds)].prefix, *second = seconds[i % COUNT_OF(seconds)];
        if (sign && strcasecmp(unit + sign, second) == 0)
            return 1e3;
        if (starts_with_any_case(unit, prefix) && strcasecmp(unit + strlen(prefix), second) == 0)
            return prefixes[i / COUNT_OF(seconds)].factor;
    }
    return 0;
}

double figure_prefix_factor(const char *unit)
{
    static const char prefixes[] = "kmgtKMGT";
    static const char *const bases[] = {"b", "cycle", "inst", "sector", "request", "wavefront"};
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    double power = prefix ? (double)((prefix - prefixes) % 4 + 1) : 0;
    if (prefix && starts_with(unit + 1, "iB"))
        return pow(1024, power);
    for (size_t i = 0; prefix && i < COUNT_OF(bases); i++) {
        if (starts_with_any_case(unit + 1, bases[i]))
            return pow(1000, power);
    }
    return 1;
}

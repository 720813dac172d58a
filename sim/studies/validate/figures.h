/* Numbers and units as profilers write them, in the language of the machine that they ran on. */
#ifndef SMSIM_VALIDATE_FIGURES_H
#define SMSIM_VALIDATE_FIGURES_H

#include <stdbool.h>

/* What a file's numbers have shown. Zero-initialise it. */
typedef struct {
    bool has_decimal_comma;
    bool has_decimal_point;
} NumberStyle;

/* Most numbers show what their marks mean. One such as "1,234" follows the style of the others or, failing
 * that, is read as whole if it `is_count`. */
void figure_note_style(NumberStyle *style, const char *text);
/* "n/a" gives NAN. *unit is what follows the number in `text`. */
bool figure_read(const char *text, NumberStyle style, bool is_count, double *value, const char **unit);

/* To nanoseconds; 0 if it is no unit of time. */
double figure_time_factor(const char *unit);
/* Of the prefix in a unit such as "Mbyte" or "KB"; 1 if it has none. */
double figure_prefix_factor(const char *unit);

#endif

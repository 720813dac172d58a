/* Figures for a table, with a dash for one that does not exist. */
#ifndef SMSIM_REPORT_NUMBER_TEXT_H
#define SMSIM_REPORT_NUMBER_TEXT_H

#include "base/text.h"

#include <math.h>
#include <stdio.h>

static inline Grouped figure_text(double value)
{
    Grouped out = {"-"};
    if (value >= 1000 && value < 1e18)
        return grouped((uint64_t)round(value));
    if (isfinite(value))
        snprintf(out.text, sizeof out.text, "%.4g", value);
    return out;
}

static inline Grouped error_text(double percent)
{
    Grouped out = {"-"};
    if (fabs(percent) < 1e15)
        snprintf(out.text, sizeof out.text, fabs(percent) < 1000 ? "%+.1f%%" : "%+.0f%%", percent);
    return out;
}

static inline Grouped correlation_text(double value)
{
    Grouped out = {"-"};
    if (fabs(value) < 2)
        snprintf(out.text, sizeof out.text, "%.3f", value);
    return out;
}

#endif

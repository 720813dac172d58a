/* An estimate of cycles, with half of its 95% interval. */
#ifndef SMSIM_SAMPLING_INTERVAL_H
#define SMSIM_SAMPLING_INTERVAL_H

#include "base/alloc.h"

#include <math.h>

typedef struct {
    double cycles;
    double uncertainty;
} Interval;

/* Time that is not simulated is never known better than this share of it, however well the samples agree:
 * they all start from caches that were filled without timing. */
#define LEAST_UNCERTAINTY 0.01

/* Student's t for 95%, on both sides. */
static inline double student_t(double degrees_of_freedom)
{
    static const double table[] = {12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36,
                                   2.31,  2.26, 2.23, 2.2,  2.18, 2.1};
    size_t count = COUNT_OF(table);
    return table[(size_t)fmin(fmax(round(degrees_of_freedom), 1), (double)count) - 1];
}

#endif

/* Which counter of a kernel differs most from the profile's, as a hint to where an error in cycles comes
 * from. */
#ifndef SMSIM_VALIDATE_DEPARTURE_H
#define SMSIM_VALIDATE_DEPARTURE_H

#include "sim/studies/validate/comparison.h"

/* An index into the metrics, or metric_count if none departs by a twentieth. */
size_t largest_departure(const ComparedKernel *kernel);

#endif

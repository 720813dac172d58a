/* Most accesses repeat a few shapes, so a window keeps each shape once. */
#ifndef SMSIM_DETAIL_PATTERNS_H
#define SMSIM_DETAIL_PATTERNS_H

#include "sim/studies/detail/detail.h"

/* Sets the issue's pattern and lowest address, if it accesses memory. */
void patterns_note(LaunchDetail *launch, IssueRecord *issue, const WarpStep *step, const GpuConfig *config);

#endif

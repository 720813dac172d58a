/* Normalising a sweep's outcome. A design is one combination of the varied values, whatever the input;
 * designs count from 0, as points do. The baseline is one of them. */
#ifndef SMSIM_SWEEP_BASELINE_H
#define SMSIM_SWEEP_BASELINE_H

#include "base/json_file.h"

/* `text` is "KEY=VALUE,KEY=VALUE". A value that only one axis has needs no key. The other axes are at their
 * first values. */
bool baseline_find(const json_t *axes, const char *text, size_t *design, SmsimError *error);
/* Gives each point its `relative` figures, and the outcome its `designs` with their geometric means. */
bool baseline_normalise(json_t *outcome, SmsimError *error);
bool axes_are_of_suite(const json_t *axes);

#endif

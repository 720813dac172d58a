#ifndef SMSIM_REPORT_DIFFERENCE_TEXT_H
#define SMSIM_REPORT_DIFFERENCE_TEXT_H

#include "sim/model/stats/difference.h"

/* What changed, or NULL on failure. The caller frees the text. */
char *difference_text(const Difference *difference, SmsimError *error);

#endif

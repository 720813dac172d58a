#ifndef SMSIM_REPORT_TIMELINE_TEXT_H
#define SMSIM_REPORT_TIMELINE_TEXT_H

#include "sim/model/stats/result.h"
#include "sim/studies/detail/detail.h"

/* The first instructions of each window against cycles, for a terminal. The caller frees the text. */
char *timeline_text(const SmsimResult *result, const Detail *detail);

#endif

#ifndef SMSIM_REPORT_PERFETTO_H
#define SMSIM_REPORT_PERFETTO_H

#include "sim/model/stats/result.h"
#include "sim/studies/detail/detail.h"

/* The windows in the JSON trace format that Perfetto opens. A cycle is shown as a nanosecond, which is the
 * finest that it keeps. The caller frees the text. */
char *perfetto_trace(const SmsimResult *result, const Detail *detail);

#endif

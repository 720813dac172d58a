/* A result under the names that Accel-Sim prints and its scripts collect. */
#ifndef SMSIM_REPORT_ACCELSIM_STATISTICS_H
#define SMSIM_REPORT_ACCELSIM_STATISTICS_H

#include "sim/model/stats/result.h"

#include <stdio.h>

void accelsim_statistics_print(const SmsimResult *result, FILE *out);

#endif

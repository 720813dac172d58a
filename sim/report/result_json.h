/* The JSON result, and its two parts. */
#ifndef SMSIM_REPORT_RESULT_JSON_H
#define SMSIM_REPORT_RESULT_JSON_H

#include "base/files.h"
#include "sim/model/stats/result.h"

#include <jansson.h>

/* All but "kernels". */
json_t *result_json_of_run(const SmsimResult *result);
json_t *result_json_of_kernel(const SmsimResult *result, const KernelResult *kernel);
/* The whole result, a launch at a time. */
bool result_json_write(const SmsimResult *result, DraftFile *file, SmsimError *error);

#endif

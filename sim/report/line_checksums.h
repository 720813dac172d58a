/* Checksums of source lines, by which `diff` recognises a line after the file has been edited. Results get
 * passed on, so they hold checksums and not the source itself. */
#ifndef SMSIM_REPORT_LINE_CHECKSUMS_H
#define SMSIM_REPORT_LINE_CHECKSUMS_H

#include "sim/model/stats/result.h"

#include <jansson.h>

json_t *checksum_json(uint64_t checksum);
/* {FILE: {NUMBER: CHECKSUM}} for the lines that have instructions. It leaves out a file that is not found, or
 * that has changed since the code was made from it. */
json_t *line_checksums_json(const SmsimResult *result);

#endif

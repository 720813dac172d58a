/* A launch's window for the report page; sim/report/web/types.js lists the fields. */
#ifndef SMSIM_REPORT_WINDOW_JSON_H
#define SMSIM_REPORT_WINDOW_JSON_H

#include "sim/studies/detail/detail.h"

/* Appends the fields "end", "warps", "patterns" and "code" for the cycles before `end`. "code" has a row for
 * each instruction. Of the rows that the window does not use, about `spare_rows` of the costliest are kept,
 * and the rest are null. */
void window_json_append(Text *out, const LaunchDetail *launch, Cycle end, size_t spare_rows);

#endif

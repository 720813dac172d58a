/* All that the report page shows of one run; sim/report/web/types.js lists the fields. */
#ifndef SMSIM_REPORT_RUN_JSON_H
#define SMSIM_REPORT_RUN_JSON_H

#include "sim/model/stats/result.h"
#include "sim/studies/detail/source_text.h"

/* Two runs and the page itself stay under 10 MB. */
enum { RUN_JSON_SCHEMA = 1, RUN_JSON_MOST_BYTES = 4500000 };

/* Shortens windows, and then drops launches, to stay within the size. The caller frees the text. */
char *run_json(const SmsimResult *result, const Detail *detail, const SourcePlaces *places);

#endif

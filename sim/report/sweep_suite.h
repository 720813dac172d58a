/* A sweep over several inputs, relative to its baseline. */
#ifndef SMSIM_REPORT_SWEEP_SUITE_H
#define SMSIM_REPORT_SWEEP_SUITE_H

#include "sim/report/sweep_report.h"

/* Such as "1.23", or "1.23 (1.21-1.24)" where there is a spread. */
Grouped relative_text(const json_t *figure);
/* Says what the baseline is, and what the figures mean. The caller frees it. */
char *suite_legend(const json_t *outcome);
/* A row for each input and one for the mean. With many designs, a row for each design's mean instead. */
Table suite_table(const json_t *outcome, size_t most_rows);
/* The SuiteChart of web/suite_charts.js. */
json_t *suite_chart(const json_t *outcome);

#endif

#ifndef SMSIM_REPORT_SWEEP_CHART_H
#define SMSIM_REPORT_SWEEP_CHART_H

#include <jansson.h>

/* What a sweep's charts need of its outcome: the SweepChart of web/sweep_charts.js. */
json_t *sweep_chart(const json_t *outcome);

#endif

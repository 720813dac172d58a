/* A result's energy and power, for the summary and the JSON. */
#ifndef SMSIM_REPORT_ENERGY_REPORT_H
#define SMSIM_REPORT_ENERGY_REPORT_H

#include "sim/model/stats/result.h"

#include <jansson.h>

/* Such as "4.21 mJ". */
Grouped joules_text(double joules);
/* Lines that each begin with a label of this width. */
void energy_append_summary(Text *text, const SmsimResult *result, int label_width);
/* Adds energy_j, power_w and their parts: of one kernel, or of the whole run if that is NULL. */
void energy_add_json(json_t *object, const SmsimResult *result, const KernelResult *kernel);
/* The clock, the voltage, the limits, and how far the figures can be trusted. */
json_t *energy_conditions_json(const SmsimResult *result);

#endif

/* The occupancy calculator. */
#ifndef SMSIM_REPORT_OCCUPANCY_REPORT_H
#define SMSIM_REPORT_OCCUPANCY_REPORT_H

#include "sim/model/config/config.h"
#include "traces/stream.h"

#include <jansson.h>

/* The kernel's name may be NULL. */
void occupancy_append_text(Text *text, const Kernel *kernel, const Config *config);
json_t *occupancy_json(const Kernel *kernel, const Config *config);

#endif

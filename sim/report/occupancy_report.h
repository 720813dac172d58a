/* The occupancy calculator. */
#ifndef SMSIM_REPORT_OCCUPANCY_REPORT_H
#define SMSIM_REPORT_OCCUPANCY_REPORT_H

#include "sim/model/config/config.h"
#include "traces/stream.h"

#include <jansson.h>

/* The largest block that it can be asked about. */
enum { MOST_ASKED_THREADS = UINT16_MAX, MOST_ASKED_REGISTERS = 4096, MOST_ASKED_SHARED_BYTES = 1 << 30 };

/* The kernel's name may be NULL. */
void occupancy_append_text(Text *text, const Kernel *kernel, const Config *config);
json_t *occupancy_json(const Kernel *kernel, const Config *config);

#endif

/* Configurations as text. The caller frees what these return. */
#ifndef SMSIM_REPORT_CONFIG_REPORT_H
#define SMSIM_REPORT_CONFIG_REPORT_H

#include "sim/model/config/config.h"

#include <jansson.h>

/* Every value with its origin, as a file that --gpu reads back. */
char *config_report_ini(const Config *config);
char *config_report_json(const Config *config);
/* The reference of all keys, in Markdown. */
char *config_report_keys(void);
/* The built-in products. NULL, with `error` set, if one does not load. */
char *config_report_gpus(bool as_json, SmsimError *error);

/* One SM of each generation side by side, in Markdown. */
char *config_report_generations(SmsimError *error);

/* By key. */
json_t *config_report_values(const GpuConfig *config);

#endif

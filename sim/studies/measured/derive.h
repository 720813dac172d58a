/* A configuration for a measured GPU: the nearest built-in one, with every key that the measurements settle.
 */
#ifndef SMSIM_MEASURED_DERIVE_H
#define SMSIM_MEASURED_DERIVE_H

#include "sim/model/config/config.h"

/* options->gpu, if set, is the GPU to start from, and options->settings have the last word. */
bool config_from_measurements(Config *config, const char *path, const SmsimOptions *options,
                              Warnings *warnings, SmsimError *error);

#endif

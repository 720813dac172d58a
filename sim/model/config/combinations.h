/* Values that are each in range, but make no GPU together. */
#ifndef SMSIM_CONFIG_COMBINATIONS_H
#define SMSIM_CONFIG_COMBINATIONS_H

#include "base/error.h"
#include "sim/model/config/gpu_config.h"

bool config_check_combinations(const GpuConfig *values, Place place, SmsimError *error);

#endif

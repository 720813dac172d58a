/* Designs that the model runs, but that no chip could be. */
#ifndef SMSIM_CONFIG_CAUTIONS_H
#define SMSIM_CONFIG_CAUTIONS_H

#include "sim/model/config/config.h"

void config_add_cautions(const Config *config, Warnings *warnings);

#endif

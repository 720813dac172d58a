/* A configuration from Accel-Sim's options. docs/accel-sim.md has the table. */
#ifndef SMSIM_CONFIG_ACCELSIM_IMPORT_H
#define SMSIM_CONFIG_ACCELSIM_IMPORT_H

#include "sim/model/config/accelsim_options.h"
#include "sim/model/config/config.h"

/* What the options do not give comes from run->gpu, or the built-in GPU of their compute capability, or
 * `fallback`. Marks the options that it uses. Those that control a run go into `run`, whose settings apply
 * last. */
bool accelsim_import(Config *config, AccelsimOptions *options, SmsimOptions *run, const char *fallback,
                     Warnings *warnings, SmsimError *error);

/* The options that had no effect, as comment lines. The caller frees the text. */
char *accelsim_unused_options(const AccelsimOptions *options);

#endif

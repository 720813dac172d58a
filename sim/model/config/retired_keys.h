/* Keys that an earlier release had. A file or a setting may still name one: its value is carried over to the
 * key that took its place, and a warning says so. */
#ifndef SMSIM_CONFIG_RETIRED_KEYS_H
#define SMSIM_CONFIG_RETIRED_KEYS_H

#include "sim/model/config/config.h"

/* NULL if it is none. The key has the flag RETIRED, and is not in config_keys. */
const ConfigKey *retired_key_find(const char *name);
void retired_key_note(Config *config, const ConfigKey *key);

/* Converts those that were set since the last call. Call it once all other keys have their values. */
void retired_keys_carry_over(Config *config);
void retired_keys_warn(const Config *config, Warnings *warnings);

/* For the reference: a Markdown row for each. The caller frees it. */
char *retired_keys_rows(void);

#endif

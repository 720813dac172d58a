/* Reading Accel-Sim's values and setting keys from them. After the first error these do nothing. */
#ifndef SMSIM_CONFIG_ACCELSIM_VALUES_H
#define SMSIM_CONFIG_ACCELSIM_VALUES_H

#include "sim/model/config/accelsim_options.h"
#include "sim/model/config/config.h"

typedef struct {
    AccelsimOptions *options;
    Config *config;
    SmsimError *error;
    bool failed;
    StringSet asked;              /* every name that has been looked for */
    const AccelsimOption *source; /* of the keys that are set next */
} Import;

/* Returns whether the option is given. If so, it counts as used and becomes the source. */
bool import_takes(Import *import, const char *name);
bool import_is_given(Import *import, const char *name);

/* These read the source. In `form`, each N is a number, a * passes over text up to the next character of the
 * form, and all else must be there as it is. */
void import_read(Import *import, const char *form, const char *example, double *numbers);
double import_number(Import *import);
bool import_flag(Import *import);
void import_refuse(Import *import, const char *expected);

/* For an option that goes with the source, which stays what it is. */
double import_number_or(Import *import, const char *name, double otherwise);
bool import_flag_or(Import *import, const char *name, bool otherwise);

/* A number is rounded if the key wants a whole one. */
void import_set(Import *import, const char *name, double value);
void import_set_text(Import *import, const char *name, const char *value);

#endif

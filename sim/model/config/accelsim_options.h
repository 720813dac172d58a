/* Options as Accel-Sim takes them: "-name value" on the command line and in the files that -config names,
 * where # starts a comment. A later value replaces an earlier one. */
#ifndef SMSIM_CONFIG_ACCELSIM_OPTIONS_H
#define SMSIM_CONFIG_ACCELSIM_OPTIONS_H

#include "base/text.h"

typedef struct {
    char *name; /* in lower case, with its dash */
    char *value;
    Place place; /* it has no name if the option is on the command line */
    bool used;
} AccelsimOption;

/* Zero-initialise it. */
typedef struct {
    AccelsimOption *items;
    size_t count;
    size_t capacity;
    StringSet paths; /* in the order of reading */
    size_t files_read;
} AccelsimOptions;

/* A dash and a letter. */
bool accelsim_is_option_name(const char *word);

/* `value` is empty if none was given, which switches a flag on. */
bool accelsim_options_add(AccelsimOptions *options, const char *name, const char *value, SmsimError *error);
/* NULL if absent. "gpgpu_" may be left out on either side, as older releases did for some names. */
AccelsimOption *accelsim_options_find(const AccelsimOptions *options, const char *name);
void accelsim_options_free(AccelsimOptions *options);

#endif

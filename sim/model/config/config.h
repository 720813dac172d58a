/* A configuration as the user names it: resolved through its parents, overridden, checked, and traceable. */
#ifndef SMSIM_CONFIG_CONFIG_H
#define SMSIM_CONFIG_CONFIG_H

#include "sim/model/config/keys.h"

enum { MAX_ORIGIN_BYTES = 200 };
typedef enum { RETIRED_UNUSED, RETIRED_GIVEN, RETIRED_CARRIED } RetiredUse;

typedef struct SmsimConfig {
    char name[MAX_TEXT_BYTES];
    char base[MAX_TEXT_BYTES]; /* the built-in that it is or inherits from; may be empty */
    GpuConfig values;
    GpuConfig compiled_for; /* the GPU that stall counts assume: the built-in, as a rule */
    /* "documented: ...", "measured: ...", "fitted: ...", "assumed: ..." or "set: ..."; empty while unset. */
    char origins[CONFIG_KEY_COUNT][MAX_ORIGIN_BYTES];
    RetiredUse retired[RETIRED_KEY_COUNT];
} Config;

/* `gpu` is a built-in name or a file; each setting is "key=value". */
bool config_load(Config *config, const char *gpu, const char *const *settings, size_t setting_count,
                 SmsimError *error);

/* For building on a loaded configuration: set some keys, then apply the user's settings and check the whole.
 */
bool config_set(Config *config, const ConfigKey *key, const char *value, const char *origin,
                SmsimError *error);
/* The same by name, which may be that of a plug-in's parameter. */
bool config_set_named(Config *config, const char *name, const char *value, const char *origin, Place place,
                      SmsimError *error);
bool config_finish(Config *config, const char *const *settings, size_t setting_count, const char *source,
                   SmsimError *error);

/* What the options ask for, or `fallback` with their settings if they name no GPU. */
bool config_of_options(Config *config, const SmsimOptions *options, const char *fallback, SmsimError *error);

bool config_differs_in_compiled_key(const GpuConfig *a, const GpuConfig *b);

/* The built-in GPU that best runs code for this SM version. */
const char *config_gpu_for_sm(uint32_t sm_version);

#endif

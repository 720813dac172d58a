/* The library's handle on a configuration. */
#include "base/alloc.h"
#include "sim/model/config/config.h"

#include <stdio.h>

SmsimConfig *smsim_config_load(const char *gpu, SmsimError *error)
{
    Config *config = alloc_uninitialised(1, sizeof *config);
    error->status = SMSIM_OK;
    if (config_load(config, gpu, NULL, 0, error))
        return config;
    free(config);
    return NULL;
}

bool smsim_config_set(SmsimConfig *config, const char *key, const char *value, SmsimError *error)
{
    const ConfigKey *found = config_key_find(key, place_of(config->name), error);
    return found && config_set(config, found, value, "set: by a program", error);
}

char *smsim_config_get(const SmsimConfig *config, const char *key)
{
    SmsimError ignored;
    const ConfigKey *found = config_key_find(key, place_of(NULL), &ignored);
    return found ? config_key_format(found, &config->values) : NULL;
}

static void name_policy(Config *config, size_t slot, bool is_used, const char *name)
{
    snprintf(config->policies[slot], MAX_TEXT_BYTES, "%s", !is_used ? "" : name ? name : "unnamed");
    text_make_printable(config->policies[slot]);
}

void smsim_config_use_scheduler(SmsimConfig *config, const char *name, SmsimScheduler pick, void *context)
{
    config->values.scheduler = pick;
    config->values.scheduler_context = context;
    name_policy(config, SCHEDULER_SLOT, pick != NULL, name);
}

void smsim_config_use_replacement(SmsimConfig *config, SmsimCache cache, SmsimReplacement policy)
{
    config->values.replacements[cache] = policy;
    name_policy(config, cache, policy.evict != NULL, policy.name);
}

void smsim_config_free(SmsimConfig *config)
{
    free(config);
}

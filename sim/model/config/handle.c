/* The library's handle on a configuration. */
#include "base/alloc.h"
#include "sim/model/config/config.h"
#include "sim/model/config/plugins.h"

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
    return config_set_named(config, key, value, "set: by a program", place_of(config->name), error);
}

char *smsim_config_get(const SmsimConfig *config, const char *key)
{
    SmsimError ignored;
    const PluginSet *plugins = &config->values.plugins;
    if (plugins_own_key(plugins, key)) {
        PluginKey own;
        return plugin_key_find(&own, plugins, key, place_of(NULL), &ignored)
                   ? plugin_key_format(&own, plugins)
                   : NULL;
    }
    const ConfigKey *found = config_key_find(key, place_of(NULL), &ignored);
    return found ? config_key_format(found, &config->values) : NULL;
}

bool smsim_config_use_plugin(SmsimConfig *config, const SmsimPlugin *plugin, SmsimError *error)
{
    return plugins_add(&config->values.plugins, plugin, error);
}

static void use_callback(Config *config, Hook hook, const char *name, Plugin plugin)
{
    snprintf(plugin.name, sizeof plugin.name, "%s", name ? name : "unnamed");
    text_make_printable(plugin.name);
    plugin.hooks = (uint32_t)bit(hook);
    plugin.is_enabled = true;
    plugins_put_callback(&config->values.plugins, hook, plugin_is_callback(&plugin) ? &plugin : NULL);
}

void smsim_config_use_scheduler(SmsimConfig *config, const char *name, SmsimScheduler pick, void *context)
{
    use_callback(config, HOOK_WARP_SCHEDULER, name, (Plugin){.declared.context = context, .scheduler = pick});
}

void smsim_config_use_replacement(SmsimConfig *config, SmsimCache cache, SmsimReplacement policy)
{
    use_callback(config, hook_of_cache(HOOK_L1_REPLACEMENT, cache), policy.name,
                 (Plugin){.replacement = policy});
}

void smsim_config_free(SmsimConfig *config)
{
    free(config);
}

/* A plug-in's parameters as configuration keys. */
#include "sim/model/config/plugins.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

void plugin_key_init(PluginKey *key, const PluginSet *set, uint32_t plugin, uint32_t number)
{
    const Plugin *owner = &set->plugins[plugin];
    const SmsimParameter *parameter = number ? &owner->declared.parameters[number - 1] : NULL;
    *key = (PluginKey){.plugin = plugin, .number = number};
    snprintf(key->name, sizeof key->name, "%s.%s", owner->name, parameter ? parameter->name : "enabled");
    key->key = parameter ? (ConfigKey){.name = key->name,
                                       .type = parameter->is_real ? KEY_REAL : KEY_WHOLE,
                                       .least = parameter->min,
                                       .most = parameter->max,
                                       .help = parameter->meaning ? parameter->meaning : ""}
                         : (ConfigKey){.name = key->name,
                                       .type = KEY_FLAG,
                                       .choices = "false|true",
                                       .help = "Whether its hooks are called"};
}

bool plugins_own_key(const PluginSet *set, const char *name)
{
    return set && plugins_find(set, name, strcspn(name, "."));
}

bool plugin_key_find(PluginKey *key, const PluginSet *set, const char *name, Place place, SmsimError *error)
{
    const Plugin *plugin = plugins_find(set, name, strcspn(name, "."));
    Text remedy = {0};
    bool found = false;
    for (uint32_t number = 0; !found && number <= plugin->parameter_count; number++) {
        plugin_key_init(key, set, (uint32_t)(plugin - set->plugins), number);
        found = strcasecmp(key->name, name) == 0;
        text_append(&remedy, "%s%s%s", number ? ", " : "The plug-in has ", key->name,
                    number == plugin->parameter_count ? "." : "");
    }
    if (!found)
        error_set(error, SMSIM_BAD_INPUT, place, remedy.data, "unknown key '%.80s'", name);
    free(remedy.data);
    return found;
}

/* A parameter is kept as a double, and may be negative, so a whole one is read as a real one first. */
bool plugin_key_parse(const PluginKey *key, const char *text, double *value, Place place, SmsimError *error)
{
    GpuConfig scratch;
    ConfigKey reader = key->key;
    reader.type = key->number ? KEY_REAL : KEY_FLAG;
    reader.offset = key->number ? offsetof(GpuConfig, gpu_clock_mhz) : offsetof(GpuConfig, l1_unified);
    if (config_key_parse(&reader, text, &scratch, place, error)) {
        *value = key->number ? scratch.gpu_clock_mhz : scratch.l1_unified;
        if (key->key.type != KEY_WHOLE || *value == floor(*value))
            return true;
    }
    char *allowed = config_key_allowed_values(&key->key), *remedy = text_format("Allowed: %s.", allowed);
    error_set(error, SMSIM_BAD_INPUT, place, remedy, "%s cannot be '%.80s'", key->name, text);
    free(remedy);
    free(allowed);
    return false;
}

char *plugin_key_format(const PluginKey *key, const PluginSet *set)
{
    const Plugin *plugin = &set->plugins[key->plugin];
    return key->number ? text_format("%.15g", plugin->values[key->number - 1])
                       : text_format("%s", plugin->is_enabled ? "true" : "false");
}

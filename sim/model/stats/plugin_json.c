#include "sim/model/stats/plugin_json.h"

#include "base/json_text.h"

#include <inttypes.h>

static json_t *plugin_json(const Plugin *plugin)
{
    json_t *hooks = json_array(), *parameters = json_object(), *counters = json_object();
    for (uint64_t left = plugin->hooks; left;)
        json_array_append_new(hooks, json_string(hook_name((Hook)take_lowest_bit(&left))));
    for (uint32_t i = 0; i < plugin->parameter_count; i++)
        json_object_set_new(parameters, plugin->declared.parameters[i].name,
                            json_number_or_null(plugin->values[i]));
    PluginCount counts[MAX_PLUGIN_COUNTS];
    for (size_t i = 0, count = plugin_counts(plugin, NULL, counts); i < count; i++)
        json_object_set_new(counters, counts[i].name, json_printable(counts[i].meaning));
    bool has_file = plugin->file[0];
    return json_pack("{ss ss* so* sb so so so}", "name", plugin->name, "file", has_file ? plugin->file : NULL,
                     "checksum", has_file ? json_sprintf("%016" PRIx64, plugin->checksum) : NULL, "enabled",
                     plugin->is_enabled, "hooks", hooks, "parameters", parameters, "counters", counters);
}

json_t *plugins_json(const PluginSet *set)
{
    json_t *array = json_array();
    for (uint32_t i = 0; i < set->count; i++)
        json_array_append_new(array, plugin_json(&set->plugins[i]));
    return array;
}

json_t *plugin_counts_json(const PluginSet *set, const Counters *counters)
{
    json_t *object = json_object();
    PluginCount counts[MAX_PLUGIN_COUNTS];
    for (const Plugin *plugin = set->plugins; plugin < set->plugins + set->count; plugin++) {
        for (size_t i = 0, count = plugin_counts(plugin, counters, counts); i < count; i++)
            json_set_count(object, counts[i].name, counts[i].value);
    }
    return object;
}

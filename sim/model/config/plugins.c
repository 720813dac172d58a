/* Which plug-in has which hook. */
#include "sim/model/config/plugins.h"

#include <stdlib.h>
#include <strings.h>

const char *hook_name(Hook hook)
{
    static const char *const names[HOOK_COUNT] = {[HOOK_WARP_SCHEDULER] = "sm.scheduler_policy",
                                                  [HOOK_REGISTER_CACHE] = "sm.register_cache",
                                                  [HOOK_L1_INSERTION] = "l1.insertion",
                                                  [HOOK_L2_INSERTION] = "l2.insertion",
                                                  [HOOK_L1_PREFETCHER] = "l1.prefetcher",
                                                  [HOOK_L2_PREFETCHER] = "l2.prefetcher",
                                                  [HOOK_L1_REPLACEMENT] = "l1.replacement",
                                                  [HOOK_L2_REPLACEMENT] = "l2.replacement",
                                                  [HOOK_L2_MAPPING] = "l2.mapping",
                                                  [HOOK_DRAM_MAPPING] = "dram.mapping",
                                                  [HOOK_DRAM_SCHEDULER] = "dram.scheduler",
                                                  [HOOK_BLOCK_THROTTLER] = "block.throttler",
                                                  [HOOK_BLOCK_PLACEMENT] = "block.placement",
                                                  [HOOK_BLOCK_END] = "block.end"};
    return names[hook];
}

/* Returns how many counters the plug-ins have. */
static uint32_t assign_hooks_and_counters(PluginSet *set)
{
    uint32_t counters = 0;
    set->hooks = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        Plugin *plugin = &set->plugins[i];
        plugin->first_counter = counters;
        counters += plugin->counter_count;
        for (uint64_t hooks = plugin->is_enabled ? plugin->hooks : 0; hooks;)
            set->owners[take_lowest_bit(&hooks)] = (uint8_t)i;
        set->hooks |= plugin->is_enabled ? plugin->hooks : 0;
    }
    return counters;
}

const Plugin *plugins_find(const PluginSet *set, const char *name, size_t length)
{
    for (const Plugin *plugin = set->plugins; plugin < set->plugins + set->count; plugin++) {
        if (!plugin_is_callback(plugin) && strlen(plugin->name) == length &&
            strncasecmp(plugin->name, name, length) == 0)
            return plugin;
    }
    return NULL;
}

static bool refuse_count(Place place, SmsimError *error)
{
    return bad_input(error, place, "Join some of them in one plug-in.", "there are more than %d plug-ins",
                     MAX_PLUGINS);
}

bool plugins_put(PluginSet *set, const Plugin *plugin, SmsimError *error)
{
    const Plugin *earlier = plugins_find(set, plugin->name, strlen(plugin->name));
    Place place = place_of(plugin->file[0] ? plugin->file : plugin->name);
    if (!earlier && set->count == MAX_PLUGINS)
        return refuse_count(place, error);
    if (assign_hooks_and_counters(set) - (earlier ? earlier->counter_count : 0) + plugin->counter_count >
        MAX_PLUGIN_COUNTERS)
        return bad_input(error, place, "Leave some counters out.",
                         "the plug-ins have more than %d counters in all", MAX_PLUGIN_COUNTERS);
    set->plugins[earlier ? (size_t)(earlier - set->plugins) : set->count++] = *plugin;
    assign_hooks_and_counters(set);
    return true;
}

bool plugins_add(PluginSet *set, const SmsimPlugin *declared, SmsimError *error)
{
    Plugin plugin;
    return plugin_init(&plugin, declared, place_of("plug-in"), error) && plugins_put(set, &plugin, error);
}

bool plugins_merge(PluginSet *set, const PluginSet *more, SmsimError *error)
{
    for (uint32_t i = 0; more && i < more->count; i++) {
        const Plugin *plugin = &more->plugins[i],
                     *earlier = plugins_find(set, plugin->name, strlen(plugin->name));
        if (!(earlier && earlier->checksum == plugin->checksum) && !plugins_put(set, plugin, error))
            return false;
    }
    return true;
}

void plugins_put_callback(PluginSet *set, Hook hook, const Plugin *plugin)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        if (!plugin_is_callback(&set->plugins[i]) || set->plugins[i].hooks != bit(hook))
            set->plugins[kept++] = set->plugins[i];
    }
    set->count = kept;
    set->is_overfull |= plugin && kept == MAX_PLUGINS;
    if (plugin && kept < MAX_PLUGINS)
        set->plugins[set->count++] = *plugin;
    assign_hooks_and_counters(set);
}

bool plugins_set(PluginSet *set, const char *name, const char *text, Place place, SmsimError *error)
{
    PluginKey key;
    double value = 0;
    if (!plugin_key_find(&key, set, name, place, error) ||
        !plugin_key_parse(&key, text, &value, place, error))
        return false;
    Plugin *plugin = &set->plugins[key.plugin];
    if (key.number)
        plugin->values[key.number - 1] = value;
    else
        plugin->is_enabled = value != 0;
    assign_hooks_and_counters(set);
    return true;
}

bool plugins_check(const PluginSet *set, Place place, SmsimError *error)
{
    for (const Plugin *plugin = set->plugins; plugin < set->plugins + set->count; plugin++) {
        for (uint64_t hooks = plugin->is_enabled ? plugin->hooks : 0; hooks;) {
            Hook hook = (Hook)take_lowest_bit(&hooks);
            const Plugin *owner = &set->plugins[set->owners[hook]];
            if (owner == plugin)
                continue;
            char *remedy = text_format("Leave one out, or set %s.enabled=false.",
                                       (plugin_is_callback(owner) ? plugin : owner)->name);
            error_set(error, SMSIM_BAD_INPUT, place, remedy, "the plug-ins %s and %s both take over %s",
                      plugin->name, owner->name, hook_name(hook));
            free(remedy);
            return false;
        }
    }
    return !set->is_overfull || refuse_count(place, error);
}

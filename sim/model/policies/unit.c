#include "sim/model/policies/unit.h"

#include "base/alloc.h"
#include "sim/model/config/keys.h"

#include <math.h>

static const uint32_t hooks_by_unit[] = {
    [SMSIM_GPU] = 1 << HOOK_BLOCK_THROTTLER | 1 << HOOK_BLOCK_PLACEMENT | 1 << HOOK_BLOCK_END,
    [SMSIM_SM] = 1 << HOOK_WARP_SCHEDULER | 1 << HOOK_REGISTER_CACHE | 1 << HOOK_L1_INSERTION |
                 1 << HOOK_L1_PREFETCHER | 1 << HOOK_L1_REPLACEMENT | 1 << HOOK_BLOCK_END,
    [SMSIM_L2_SLICE] = 1 << HOOK_L2_INSERTION | 1 << HOOK_L2_PREFETCHER | 1 << HOOK_L2_REPLACEMENT,
    [SMSIM_DRAM_CHANNEL] = 1 << HOOK_DRAM_SCHEDULER,
};

static double key_value(const SmsimUnit *unit, const char *name)
{
    SmsimError unused;
    const ConfigKey *key = config_key_find(name, place_of(NULL), &unused);
    if (!key)
        return NAN;
    const void *value = (const char *)((const Instance *)unit)->config + key->offset;
    switch (key->type) {
    case KEY_WHOLE: return *(const uint32_t *)value;
    case KEY_REAL: return *(const double *)value;
    case KEY_FLAG: return *(const bool *)value;
    default: return NAN;
    }
}

void instance_init(Instance *instance, const GpuConfig *config, const Plugin *plugin, SmsimUnitKind kind,
                   uint32_t index)
{
    *instance = (Instance){.unit = {.parameters = plugin->values,
                                    .counters = instance->counts,
                                    .kind = kind,
                                    .index = index,
                                    .context = plugin->declared.context,
                                    .key = key_value},
                           .config = config,
                           .plugin = plugin};
}

PolicyUnit *policy_unit_new(const GpuConfig *config, SmsimUnitKind kind, uint32_t index)
{
    const PluginSet *set = &config->plugins;
    if (!(set->hooks & hooks_by_unit[kind]))
        return NULL;
    PolicyUnit *unit = alloc_in_own_lines(1, sizeof *unit);
    unit->config = config;
    unit->cache = kind == SMSIM_SM ? SMSIM_L1 : SMSIM_L2;
    unit->idle_cycles = alloc_in_own_lines(config->sm_schedulers, sizeof *unit->idle_cycles);
    policy_end_access(unit, NULL);
    for (uint32_t i = 0; i < set->count; i++) {
        const Plugin *plugin = &set->plugins[i];
        if (!plugin->is_enabled || !(plugin->hooks & hooks_by_unit[kind]))
            continue;
        Instance *instance = &unit->instances[i];
        instance_init(instance, config, plugin, kind, index);
        instance->unit.state = alloc_in_own_lines(1, max_u64(plugin->declared.state_bytes, 1));
        if (plugin->declared.start)
            plugin->declared.start(&instance->unit);
    }
    return unit;
}

void policy_unit_free(PolicyUnit *unit)
{
    if (!unit)
        return;
    for (Instance *instance = unit->instances; instance < unit->instances + MAX_PLUGINS; instance++) {
        if (instance->plugin && instance->plugin->declared.finish)
            instance->plugin->declared.finish(&instance->unit);
        free(instance->unit.state);
    }
    free(unit->idle_cycles);
    free(unit);
}

void policy_charge(PolicyUnit *unit, Counters *counters)
{
    for (uint32_t i = 0; i < unit->config->plugins.count; i++) {
        Instance *instance = &unit->instances[i];
        for (uint32_t j = 0; instance->plugin && j < instance->plugin->counter_count; j++) {
            if (counters)
                counters->policy.own[instance->plugin->first_counter + j] += instance->counts[j];
            instance->counts[j] = 0;
        }
    }
}

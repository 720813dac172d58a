#include "sim/model/stats/plugin_counts.h"

#include <math.h>
#include <stdio.h>

static void set_count(PluginCount *count, const Plugin *plugin, SmsimCounter counter, uint64_t value)
{
    *count = (PluginCount){.short_name = counter.name,
                           .meaning = counter.meaning ? counter.meaning : "",
                           .value = plugin->is_enabled ? value : 0};
    snprintf(count->name, sizeof count->name, "%s.%s", plugin->name, counter.name);
}

size_t plugin_counts(const Plugin *plugin, const Counters *counters, PluginCount counts[MAX_PLUGIN_COUNTS])
{
    static const PolicyCounters none;
    const PolicyCounters *counted = counters ? &counters->policy : &none;
    size_t count = 0;
#define X(name, hook, member, meaning)                                                                       \
    if (plugin->hooks & bit(hook))                                                                           \
        set_count(&counts[count++], plugin, (SmsimCounter){name, meaning}, counted->member);
    HOOK_COUNTERS(X)
#undef X
    for (uint32_t i = 0; i < plugin->counter_count; i++)
        set_count(&counts[count++], plugin, plugin->declared.counters[i],
                  counted->own[plugin->first_counter + i]);
    return count;
}

double plugin_count_named(const PluginSet *set, const Counters *counters, const char *name)
{
    const Plugin *plugin = plugins_find(set, name, strcspn(name, "."));
    PluginCount counts[MAX_PLUGIN_COUNTS];
    for (size_t i = plugin ? plugin_counts(plugin, counters, counts) : 0; i-- > 0;) {
        if (strcmp(counts[i].name, name) == 0)
            return (double)counts[i].value;
    }
    return NAN;
}

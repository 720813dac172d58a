/* The counters that plug-ins add to a result. */
#ifndef SMSIM_STATS_PLUGIN_COUNTS_H
#define SMSIM_STATS_PLUGIN_COUNTS_H

#include "sim/model/config/plugins.h"
#include "sim/model/stats/counters.h"

typedef struct {
    char name[2 * MAX_PLUGIN_NAME_BYTES]; /* PLUGIN.COUNTER */
    const char *short_name;
    const char *meaning;
    uint64_t value;
} PluginCount;

enum { MAX_PLUGIN_COUNTS = SMSIM_MAX_COUNTERS + offsetof(PolicyCounters, own) / sizeof(uint64_t) };

/* Lists what the model counts for the plug-in's hooks, and then its own counters. Returns how many there are.
 * A plug-in that is not enabled has the same list, with zeros. `counters` may be NULL. */
size_t plugin_counts(const Plugin *plugin, const Counters *counters, PluginCount counts[MAX_PLUGIN_COUNTS]);
/* NAN if no plug-in has a counter of that name. */
double plugin_count_named(const PluginSet *set, const Counters *counters, const char *name);

#endif

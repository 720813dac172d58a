/* Plug-ins in the JSON of a run and of a sweep. */
#ifndef SMSIM_STATS_PLUGIN_JSON_H
#define SMSIM_STATS_PLUGIN_JSON_H

#include "sim/model/stats/plugin_counts.h"

#include <jansson.h>

/* An array, with each plug-in's name, file, hooks, parameters and the meanings of its counters. */
json_t *plugins_json(const PluginSet *set);
/* An object, by PLUGIN.COUNTER. */
json_t *plugin_counts_json(const PluginSet *set, const Counters *counters);

#endif

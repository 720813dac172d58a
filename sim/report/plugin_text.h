/* Plug-ins in text for people. */
#ifndef SMSIM_REPORT_PLUGIN_TEXT_H
#define SMSIM_REPORT_PLUGIN_TEXT_H

#include "sim/model/stats/plugin_counts.h"

/* For a run's summary: each plug-in with its parameters and what it counted. `counters` may be NULL. */
void plugins_append_summary(Text *text, const PluginSet *set, const Counters *counters);
/* Each plug-in's hooks, keys and counters, with their meanings. The caller frees it. */
char *plugins_reference(const PluginSet *set);

#endif

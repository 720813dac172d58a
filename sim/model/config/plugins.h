/* Adding plug-ins to a set, and reaching their parameters as keys. */
#ifndef SMSIM_CONFIG_PLUGINS_H
#define SMSIM_CONFIG_PLUGINS_H

#include "sim/model/config/keys.h"

/* Checks a declaration and fills in `plugin`, with its parameters at their defaults. */
bool plugin_init(Plugin *plugin, const SmsimPlugin *declared, Place place, SmsimError *error);

/* These take the place of a plug-in of the same name. A refused one changes nothing. */
bool plugins_put(PluginSet *set, const Plugin *plugin, SmsimError *error);
bool plugins_add(PluginSet *set, const SmsimPlugin *declared, SmsimError *error);
/* Adds those of `more` that the set lacks, so parameters that were set stay. `more` may be NULL. */
bool plugins_merge(PluginSet *set, const PluginSet *more, SmsimError *error);
/* For smsim_config_use_scheduler and smsim_config_use_replacement. NULL only removes the earlier one. */
void plugins_put_callback(PluginSet *set, Hook hook, const Plugin *plugin);

/* Fails if two plug-ins that are enabled want one hook. */
bool plugins_check(const PluginSet *set, Place place, SmsimError *error);

/* NULL if there is none of that name, in any letter case. */
const Plugin *plugins_find(const PluginSet *set, const char *name, size_t length);

static inline bool plugin_is_callback(const Plugin *plugin)
{
    return plugin->scheduler || plugin->replacement.evict;
}

/* What the model counts for the plug-in that has a hook: name, hook, member of PolicyCounters, meaning. */
#define HOOK_COUNTERS(X)                                                                                     \
    X("l1_bypassed_lines", HOOK_L1_INSERTION, caches[SMSIM_L1].bypassed_lines,                               \
      "Lines that L1 did not allocate")                                                                      \
    X("l2_bypassed_lines", HOOK_L2_INSERTION, caches[SMSIM_L2].bypassed_lines,                               \
      "Lines that L2 did not allocate")                                                                      \
    X("l1_prefetches", HOOK_L1_PREFETCHER, caches[SMSIM_L1].prefetches, "Lines prefetched into L1")          \
    X("l1_useful_prefetches", HOOK_L1_PREFETCHER, caches[SMSIM_L1].useful_prefetches,                        \
      "Those that a load then used")                                                                         \
    X("l1_dropped_prefetches", HOOK_L1_PREFETCHER, caches[SMSIM_L1].dropped_prefetches,                      \
      "Prefetches that L1 could not send")                                                                   \
    X("l2_prefetches", HOOK_L2_PREFETCHER, caches[SMSIM_L2].prefetches, "Lines prefetched into L2")          \
    X("l2_useful_prefetches", HOOK_L2_PREFETCHER, caches[SMSIM_L2].useful_prefetches,                        \
      "Those that a load then used")                                                                         \
    X("l2_dropped_prefetches", HOOK_L2_PREFETCHER, caches[SMSIM_L2].dropped_prefetches,                      \
      "Prefetches that L2 could not send")                                                                   \
    X("register_reads", HOOK_REGISTER_CACHE, register_reads,                                                 \
      "Source registers of the instructions that issued")                                                    \
    X("register_cache_hits", HOOK_REGISTER_CACHE, register_cache_hits, "Those that needed no read of a bank")

/* As in "l1.prefetcher". */
const char *hook_name(Hook hook);

/* A plug-in's keys are NAME.enabled, numbered 0, and then its parameters. */
typedef struct {
    ConfigKey key; /* its name points to the next member, and it has no offset */
    char name[2 * MAX_PLUGIN_NAME_BYTES];
    uint32_t plugin;
    uint32_t number;
} PluginKey;

void plugin_key_init(PluginKey *key, const PluginSet *set, uint32_t plugin, uint32_t number);
/* Whether the name starts with a plug-in's. `set` may be NULL. */
bool plugins_own_key(const PluginSet *set, const char *name);
/* For such a name. An unknown one is an error that lists the plug-in's keys. */
bool plugin_key_find(PluginKey *key, const PluginSet *set, const char *name, Place place, SmsimError *error);
bool plugin_key_parse(const PluginKey *key, const char *text, double *value, Place place, SmsimError *error);
/* The caller frees it. */
char *plugin_key_format(const PluginKey *key, const PluginSet *set);
/* Finds, parses and sets. */
bool plugins_set(PluginSet *set, const char *name, const char *text, Place place, SmsimError *error);

#endif

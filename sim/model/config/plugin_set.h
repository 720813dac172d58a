/* The plug-ins of a configuration, with their parameters' values. */
#ifndef SMSIM_CONFIG_PLUGIN_SET_H
#define SMSIM_CONFIG_PLUGIN_SET_H

#include "sim/include/smsim_policy.h"

/* The decisions that a plug-in can take over; each belongs to at most one. Each of L2's follows
 * L1's. */
typedef enum {
    HOOK_WARP_SCHEDULER,
    HOOK_REGISTER_CACHE,
    HOOK_L1_INSERTION,
    HOOK_L2_INSERTION,
    HOOK_L1_PREFETCHER,
    HOOK_L2_PREFETCHER,
    HOOK_L1_REPLACEMENT,
    HOOK_L2_REPLACEMENT,
    HOOK_L2_MAPPING,
    HOOK_DRAM_MAPPING,
    HOOK_DRAM_SCHEDULER,
    HOOK_BLOCK_THROTTLER,
    HOOK_BLOCK_PLACEMENT,
    HOOK_BLOCK_END,
    HOOK_COUNT
} Hook;

enum { MAX_PLUGINS = 8, MAX_PLUGIN_COUNTERS = 32, MAX_PLUGIN_NAME_BYTES = 128 };

typedef struct {
    SmsimPlugin declared;
    char name[MAX_PLUGIN_NAME_BYTES];
    char file[MAX_PLUGIN_NAME_BYTES]; /* without its folder; empty for a program's own */
    uint64_t checksum;                /* of the code that was loaded */
    double values[SMSIM_MAX_PARAMETERS];
    uint32_t parameter_count;
    uint32_t first_counter; /* in PolicyCounters.own */
    uint32_t counter_count;
    uint32_t hooks; /* a bit for each */
    bool is_enabled;
    /* smsim_config_use_scheduler and smsim_config_use_replacement make a plug-in that calls these. */
    SmsimScheduler scheduler;
    SmsimReplacement replacement;
} Plugin;

typedef struct SmsimPlugins {
    uint32_t hooks; /* of those that are enabled */
    uint32_t count;
    uint8_t owners[HOOK_COUNT];
    bool is_overfull; /* a call that cannot fail found no room */
    Plugin plugins[MAX_PLUGINS];
} PluginSet;

static inline Hook hook_of_cache(Hook l1_hook, SmsimCache cache)
{
    return (Hook)((int)l1_hook + (cache == SMSIM_L2));
}

static inline bool plugins_have(const PluginSet *set, Hook hook)
{
    return set->hooks >> hook & 1;
}

/* Whether the SMs may be shared among threads. */
static inline bool plugins_allow_threads(const PluginSet *set)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->plugins[i].is_enabled && !set->plugins[i].declared.is_thread_safe)
            return false;
    }
    return true;
}

#endif

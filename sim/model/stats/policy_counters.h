/* What plug-ins count, and what the model counts about their decisions. */
#ifndef SMSIM_STATS_POLICY_COUNTERS_H
#define SMSIM_STATS_POLICY_COUNTERS_H

#include "sim/model/config/plugin_set.h"

typedef struct {
    uint64_t bypassed_lines;
    uint64_t prefetches; /* lines for which a request was sent */
    uint64_t useful_prefetches;
    uint64_t dropped_prefetches;
} CachePolicyCounters;

typedef struct {
    CachePolicyCounters caches[SMSIM_L2 + 1];
    uint64_t register_reads;
    uint64_t register_cache_hits;
    uint64_t own[MAX_PLUGIN_COUNTERS];
} PolicyCounters;

#endif

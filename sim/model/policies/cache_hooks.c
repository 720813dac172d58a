/* The hooks of L1 and L2: insertion, prefetching and replacement. */
#include "sim/model/policies/unit.h"

/* A GPU's virtual addresses have 49 bits. The model keeps local memory, constants and code above them. */
enum { GLOBAL_ADDRESS_BITS = 49 };

static Instance *cache_instance(PolicyUnit *cache, Hook l1_hook)
{
    return instance_for(cache, hook_of_cache(l1_hook, cache->cache));
}

#define CACHE_HOOK(unit, instance, name)                                                                     \
    ((unit)->cache == SMSIM_L1 ? (instance)->plugin->declared.l1_##name                                      \
                               : (instance)->plugin->declared.l2_##name)

SmsimInsertion policy_insert(PolicyUnit *cache, const SmsimAccess *access, Counters *counters)
{
    Instance *instance = cache_instance(cache, HOOK_L1_INSERTION);
    SmsimInsertion answer = CACHE_HOOK(cache, instance, insert)(&instance->unit, access);
    policy_charge(cache, counters);
    if (answer != SMSIM_BYPASS)
        return (unsigned)answer < SMSIM_BYPASS ? answer : SMSIM_INSERT;
    if (access->kind != SMSIM_LOAD)
        return SMSIM_INSERT_AS_LRU;
    if (counters)
        counters->policy.caches[cache->cache].bypassed_lines++;
    return SMSIM_BYPASS;
}

uint32_t policy_prefetch(PolicyUnit *cache, const SmsimAccess *access,
                         WantedLine wanted[SMSIM_MAX_PREFETCHES], Counters *counters)
{
    Instance *instance = cache_instance(cache, HOOK_L1_PREFETCHER);
    SmsimPrefetches asked = {0};
    CACHE_HOOK(cache, instance, prefetch)(&instance->unit, access, &asked);
    policy_charge(cache, counters);
    uint32_t count = 0, dropped = 0;
    for (uint32_t i = 0; i < min_u32(asked.count, SMSIM_MAX_PREFETCHES); i++) {
        uint32_t sectors = asked.sectors[i] & SMSIM_ALL_SECTORS;
        if (asked.addresses[i] >> GLOBAL_ADDRESS_BITS)
            dropped++;
        else if (sectors)
            wanted[count++] = (WantedLine){asked.addresses[i] / SMSIM_LINE_BYTES, sectors};
    }
    if (counters) {
        counters->policy.caches[cache->cache].dropped_prefetches += dropped;
        counters->policy.caches[cache->cache].useful_prefetches += access->was_prefetched;
    }
    return count;
}

static size_t evict(void *context, SmsimLine *lines, size_t count)
{
    PolicyUnit *cache = context;
    Instance *instance = cache_instance(cache, HOOK_L1_REPLACEMENT);
    SmsimEvictHook hook = CACHE_HOOK(cache, instance, evict);
    return hook ? hook(&instance->unit, &cache->access, lines, count) : 0;
}

static void touch(void *context, SmsimLine *line, bool is_hit)
{
    PolicyUnit *cache = context;
    Instance *instance = cache_instance(cache, HOOK_L1_REPLACEMENT);
    SmsimTouchHook hook = CACHE_HOOK(cache, instance, touch);
    if (hook)
        hook(&instance->unit, &cache->access, line, is_hit);
}

const SmsimReplacement *policy_replacement(PolicyUnit *cache)
{
    static const SmsimReplacement none;
    if (!cache || !policy_is_set(cache->config, hook_of_cache(HOOK_L1_REPLACEMENT, cache->cache)))
        return &none;
    const Plugin *plugin = cache_instance(cache, HOOK_L1_REPLACEMENT)->plugin;
    if (plugin->replacement.evict)
        return &plugin->replacement;
    cache->replacement = (SmsimReplacement){plugin->name, evict, touch, cache};
    return &cache->replacement;
}

void policy_begin_access(PolicyUnit *cache, const SmsimAccess *access)
{
    cache->access = *access;
}

void policy_end_access(PolicyUnit *cache, Counters *counters)
{
    policy_charge(cache, counters);
    cache->access = (SmsimAccess){
        .cycle = cache->access.cycle, .pc = SMSIM_NONE, .sm = SMSIM_NONE, .warp_slot = SMSIM_NONE};
}

#include "sim/model/sm/timed_cache.h"

#include "base/vectorised.h"
#include "sim/model/memory/tags.h"

static TimedLine *append_line(TimedCache *cache)
{
    cache->lines =
        alloc_reserve(cache->lines, &cache->line_capacity, cache->line_count + 1, sizeof(TimedLine));
    return &cache->lines[cache->line_count++];
}

void timed_cache_init(TimedCache *cache, uint32_t lines, uint32_t ways)
{
    ways = max_u32(1, min_u32(ways, lines));
    *cache = (TimedCache){.ways = ways, .sets = divisor_of(tags_sets(lines, ways))};
    cache->first_in_set = alloc_zeroed(cache->sets.value, sizeof *cache->first_in_set);
    *append_line(cache) = (TimedLine){.line = UINT64_MAX, .last_use = UINT64_MAX};
}

void timed_cache_free(TimedCache *cache)
{
    free(cache->lines);
    free(cache->first_in_set);
}

static Cycle use(TimedCache *cache, TimedLine *used)
{
    /* An index above 255 is truncated. That is harmless, as a hint is checked before use. */
    cache->hints[used->line % TIMED_CACHE_HINTS] = (uint8_t)(used - cache->lines);
    used->last_use = ++cache->uses;
    return used->ready;
}

OUT_OF_LINE Cycle timed_cache_search(TimedCache *cache, uint64_t line)
{
    for (uint32_t i = cache->first_in_set[interleave(line, cache->sets).bucket]; i;
         i = cache->lines[i].next_in_set) {
        if (cache->lines[i].line == line)
            return use(cache, &cache->lines[i]);
    }
    return NEVER;
}

OUT_OF_LINE Cycle timed_cache_add(TimedCache *cache, uint64_t line, Cycle ready)
{
    uint32_t *first = &cache->first_in_set[interleave(line, cache->sets).bucket], held = 0;
    TimedLine *victim = cache->lines;
    for (uint32_t i = *first; i; i = cache->lines[i].next_in_set, held++) {
        if (cache->lines[i].line == line)
            return use(cache, &cache->lines[i]);
        victim = cache->lines[i].last_use < victim->last_use ? &cache->lines[i] : victim;
    }
    if (held < cache->ways) {
        victim = append_line(cache);
        victim->next_in_set = *first;
        *first = cache->line_count - 1;
    }
    victim->line = line;
    victim->ready = ready;
    return use(cache, victim);
}

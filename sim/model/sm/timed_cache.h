/* A read-only, set-associative cache with LRU replacement, whose data is the cycle in which a line is ready.
 * It is for instructions and constants, where nearly every use is a hit on one of a few lines. */
#ifndef SMSIM_SM_TIMED_CACHE_H
#define SMSIM_SM_TIMED_CACHE_H

#include "base/alloc.h"
#include "base/cycles.h"

enum { TIMED_CACHE_HINTS = 64 };

typedef struct {
    uint64_t line;
    Cycle ready;
    uint64_t last_use;
    uint32_t next_in_set; /* 0 ends the list */
} TimedLine;

typedef struct {
    TimedLine *lines; /* in order of first use; the first is no line */
    uint64_t uses;
    uint32_t line_count;
    uint32_t ways;
    Divisor sets;
    size_t line_capacity;
    uint32_t *first_in_set;
    uint8_t hints[TIMED_CACHE_HINTS]; /* by a line's low bits: where it may be */
} TimedCache;

/* Holds `lines` rounded down to whole sets, and at least one line. */
void timed_cache_init(TimedCache *cache, uint32_t lines, uint32_t ways);
void timed_cache_free(TimedCache *cache);

/* Every lookup counts as a use for LRU. These two return when the line is ready, or NEVER if it is absent. */
Cycle timed_cache_search(TimedCache *cache, uint64_t line);

static inline Cycle timed_cache_find(TimedCache *cache, uint64_t line)
{
    TimedLine *hinted = &cache->lines[cache->hints[line % TIMED_CACHE_HINTS]];
    if (hinted->line != line)
        return timed_cache_search(cache, line);
    hinted->last_use = ++cache->uses;
    return hinted->ready;
}

/* Returns when the line is ready, which is earlier if it was there already. */
Cycle timed_cache_add(TimedCache *cache, uint64_t line, Cycle ready);

#endif

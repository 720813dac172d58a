/* The tags of a set-associative cache with LRU replacement. A line's position finds its owner's data, which
 * lies beside the tag. Sets get their storage in order of first use, so the untouched part of a large cache
 * costs nothing. */
#ifndef SMSIM_MEMORY_TAGS_H
#define SMSIM_MEMORY_TAGS_H

#include "base/alloc.h"
#include "base/numeric.h"
#include "base/vectorised.h"
#include "isa/sass/cache_hints.h"
#include "sim/include/smsim.h"

#define NO_POSITION UINT32_MAX

typedef struct {
    uint64_t *words;    /* the sets; see tags.c */
    uint32_t *set_ends; /* where each is stored; 0 while unused */
    Divisor sets;
    uint32_t set_words;
    uint32_t entry_words;
    uint32_t ways;
    uint32_t rows; /* of 16 ways */
    uint32_t max_sets;
    uint32_t used_words;
    bool is_plain;                  /* pure LRU, with at most 16 ways */
    const SmsimReplacement *policy; /* NULL for LRU */
    uint64_t *notes;                /* the policy's, by entry */
    uint8_t *ranks;                 /* of eviction, by entry; NULL until a line has a priority */
} TagArray;

typedef struct {
    uint32_t position;
    bool hit;
    bool evicted; /* the position held another line */
    uint64_t evicted_line;
} TagLookup;

/* An array holds `lines` rounded down to whole sets, and at least one line. */
static inline uint32_t tags_sets(uint32_t lines, uint32_t ways)
{
    return max_u32(1, lines / ways);
}

void tags_init(TagArray *array, uint32_t lines, uint32_t ways, size_t data_bytes);
/* Does nothing for a policy without `evict`. */
void tags_use_policy(TagArray *array, const SmsimReplacement *policy);
void tags_free(TagArray *array);

/* An upper bound: every position is below it. */
static inline uint32_t tags_positions(const TagArray *array)
{
    return array->max_sets * array->set_words;
}

/* Numbers the entries more closely than positions do, for data that is kept apart. */
static inline uint32_t tags_entry_number(const TagArray *array, uint32_t position)
{
    return position / array->entry_words;
}

/* The data of a line that was just added is not initialised. */
static inline void *tags_data(const TagArray *array, uint32_t position)
{
    return array->words + position + 1;
}

static inline uint64_t tags_line(const TagArray *array, uint32_t position)
{
    return array->words[position];
}

static inline uint32_t tags_position_of(const TagArray *array, const void *data)
{
    return (uint32_t)((const uint64_t *)data - array->words - 1);
}

static inline uint32_t tags_set_of(const TagArray *array, uint64_t line)
{
    return interleave(line, array->sets).bucket;
}

/* Asks the host to fetch a set early, as it is seldom in the host's caches. */
static IN_LINE void tags_prefetch_set(const TagArray *array, uint32_t set)
{
    uint32_t end = array->set_ends[set];
    if (end)
        prefetch_bytes(array->words + end - array->set_words, array->set_words * sizeof(uint64_t));
}

void tags_clear(TagArray *array);
/* Clears, and uses only this much of the initial capacity. */
void tags_resize(TagArray *array, uint32_t lines);

/* Both count as a use. `set_number` is the line's. */
uint32_t tags_find(TagArray *array, uint32_t set_number, uint64_t line);
TagLookup tags_find_or_add(TagArray *array, uint32_t set_number, uint64_t line);

/* As tags_find, but it does not count as a use. */
uint32_t tags_peek(const TagArray *array, uint32_t set_number, uint64_t line);
/* Makes a line the least recently used of its set. Empty ways are still filled first. */
void tags_make_oldest(TagArray *array, uint32_t set_number, uint32_t position);

/* Of the lines whose data's first word has one of these bits, the least recently used, if the set has more
 * than `most` of them. Otherwise NO_POSITION. */
uint32_t tags_oldest_beyond(const TagArray *array, uint32_t set_number, uint64_t bits, uint32_t most);

/* Visits every line, and within a set the least recently used first. The array may be all zeros. */
void tags_for_each(const TagArray *array,
                   void (*visit)(void *context, uint32_t set, uint64_t line, const void *data),
                   void *context);

void tags_set_rank(TagArray *array, uint32_t position, Eviction eviction);

/* A persisting line outlasts all others. If its set then has more than `most` of them, the least recently
 * used become the first to evict. */
void tags_persist(TagArray *array, uint32_t set, uint32_t position, uint32_t most);
/* Leaves each set only its `most` latest. The others become normal. */
void tags_limit_persisting(TagArray *array, uint32_t most);

/* A set gives up its lines to evict first, then its normal ones, then those to evict last; within each kind,
 * the least recently used. A new line is normal. A user's policy takes the place of all this. */
static inline void tags_set_priority(TagArray *array, uint32_t position, Eviction eviction)
{
    if (eviction != EVICT_UNCHANGED && RARELY(eviction != EVICT_NORMAL || array->ranks))
        tags_set_rank(array, position, eviction);
}

#endif

#include "sim/model/memory/tags.h"

#include "base/alloc.h"
#include "base/vectorised.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { MAX_WAYS = 64, DATA_LINE_BYTES = 128 };
enum { RANK_FIRST, RANK_NORMAL, RANK_LAST, RANK_PERSISTING };

/* One byte for each of 16 ways, which the host compares at once. */
enum { ROW_WAYS = 16, ROW_WORDS = ROW_WAYS / sizeof(uint64_t), PADDING_AGE = INT8_MAX };
typedef int8_t Row __attribute__((vector_size(ROW_WAYS), aligned(1), may_alias));

/* A set is stored as
 *     [rows of hashes; 0 for an empty way][rows of ages; 0 for the most recently used][entries]
 * An entry is a line's number and its owner's data. A position is the index of an entry's first word. */
typedef struct {
    Row *hashes;
    Row *ages;
    uint32_t rows;
    uint32_t first_position;
} Set;

OUT_OF_LINE void tags_init(TagArray *array, uint32_t lines, uint32_t ways, size_t data_bytes)
{
    uint32_t sets = tags_sets(lines, ways);
    ways = max_u32(1, min_u32(ways, lines));
    uint32_t rows = divide_up(ways, ROW_WAYS);
    uint32_t entry_words = 1 + divide_up((uint32_t)data_bytes, sizeof(uint64_t));
    *array = (TagArray){
        .sets = divisor_of(sets),
        .set_words = 2 * rows * ROW_WORDS + ways * entry_words,
        .entry_words = entry_words,
        .ways = ways,
        .rows = rows,
        .is_plain = rows == 1,
        .max_sets = sets,
    };
    array->words = alloc_aligned(tags_positions(array), sizeof(uint64_t));
    array->set_ends = alloc_zeroed(sets, sizeof *array->set_ends);
}

void tags_use_policy(TagArray *array, const SmsimReplacement *policy)
{
    if (!policy->evict)
        return;
    array->policy = policy;
    array->is_plain = false;
    array->notes = alloc_uninitialised(tags_entry_number(array, tags_positions(array)), sizeof *array->notes);
}

void tags_free(TagArray *array)
{
    free(array->ranks);
    free(array->notes);
    free(array->set_ends);
    free(array->words);
}

void tags_clear(TagArray *array)
{
    if (array->used_words)
        memset(array->set_ends, 0, array->sets.value * sizeof *array->set_ends);
    array->used_words = 0;
}

void tags_resize(TagArray *array, uint32_t lines)
{
    tags_clear(array);
    array->sets = divisor_of(min_u32(tags_sets(lines, array->ways), array->max_sets));
}

/* Never 0. */
static inline int8_t hash_of(uint64_t line)
{
    return (int8_t)((line * 0x9e3779b97f4a7c15ULL) >> 56 | 0x80);
}

static inline Set set_with_rows(const TagArray *array, uint32_t set_number, uint32_t rows)
{
    uint32_t start = array->set_ends[set_number] - array->set_words;
    Row *hashes = (Row *)(array->words + start);
    return (Set){hashes, hashes + rows, rows, start + 2 * rows * ROW_WORDS};
}

static inline Set set_at(const TagArray *array, uint32_t set_number)
{
    return set_with_rows(array, set_number, array->rows);
}

static inline uint32_t position_of(const TagArray *array, Set set, uint32_t way)
{
    return set.first_position + way * array->entry_words;
}

static inline int8_t *byte_of(Row *rows, uint32_t way)
{
    return (int8_t *)rows + way;
}

static inline uint64_t mask_of(Row matches)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
    uint64_t mask = 0;
    for (uint32_t way = 0; way < ROW_WAYS; way++)
        mask |= matches[way] & bit(way);
    return mask;
#endif
}

static inline uint64_t ways_with(const Row *rows, uint32_t count, int8_t value)
{
    uint64_t ways = 0;
    for (uint32_t row = 0; row < count; row++)
        ways |= mask_of(rows[row] == value) << row * ROW_WAYS;
    return ways;
}

static inline uint32_t way_of_age(Set set, uint32_t age)
{
    return lowest_bit(ways_with(set.ages, set.rows, (int8_t)age));
}

/* Of the way that has this age. A true comparison is -1 in each byte. */
static inline void make_newest(Set set, int8_t age)
{
    for (uint32_t row = 0; row < set.rows; row++) {
        Row ages = set.ages[row];
        set.ages[row] = (ages - (ages < age)) & (ages != age);
    }
}

/* Empty ways are the oldest, so they are filled first. */
OUT_OF_LINE static void open_set(TagArray *array, uint32_t set_number)
{
    static const Row ascending = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    array->set_ends[set_number] = array->used_words += array->set_words;
    Set set = set_at(array, set_number);
    for (uint32_t row = 0; row < set.rows; row++) {
        Row ages = (int8_t)(array->ways - 1 - row * ROW_WAYS) - ascending;
        set.hashes[row] = (Row){0};
        set.ages[row] = (ages | (ages < 0)) & PADDING_AGE;
    }
}

static uint64_t *note_at(const TagArray *array, uint32_t position)
{
    return &array->notes[tags_entry_number(array, position)];
}

static SmsimLine line_for_policy(const TagArray *array, uint32_t position)
{
    return (SmsimLine){array->words[position] * DATA_LINE_BYTES, *note_at(array, position)};
}

OUT_OF_LINE static void tell_policy(const TagArray *array, uint32_t position, bool is_hit)
{
    if (!is_hit)
        *note_at(array, position) = 0;
    SmsimLine line = line_for_policy(array, position);
    if (array->policy->touch)
        array->policy->touch(array->policy->context, &line, is_hit);
    *note_at(array, position) = line.note;
}

/* Returns the age of the way to evict. */
OUT_OF_LINE static uint32_t ask_policy(const TagArray *array, uint32_t set_number)
{
    Set set = set_at(array, set_number);
    SmsimLine lines[MAX_WAYS];
    uint32_t positions[MAX_WAYS], last = array->ways - 1;
    for (uint32_t i = 0; i <= last; i++) {
        positions[i] = position_of(array, set, way_of_age(set, last - i));
        lines[i] = line_for_policy(array, positions[i]);
    }
    size_t victim = array->policy->evict(array->policy->context, lines, array->ways);
    for (uint32_t i = 0; i <= last; i++)
        *note_at(array, positions[i]) = lines[i].note;
    return last - (uint32_t)min_u64(victim, last);
}

OUT_OF_LINE void tags_set_rank(TagArray *array, uint32_t position, Eviction eviction)
{
    if (!array->ranks) {
        size_t entries = tags_entry_number(array, tags_positions(array));
        array->ranks = memset(alloc_uninitialised(entries, 1), RANK_NORMAL, entries);
        array->is_plain = false;
    }
    array->ranks[tags_entry_number(array, position)] = eviction == EVICT_FIRST  ? RANK_FIRST
                                                       : eviction == EVICT_LAST ? RANK_LAST
                                                                                : RANK_NORMAL;
}

static void limit_persisting(TagArray *array, uint32_t set_number, uint32_t most, uint8_t new_rank)
{
    Set set = set_at(array, set_number);
    for (uint32_t age = 0, count = 0; age < array->ways; age++) {
        uint32_t way = way_of_age(set, age);
        uint8_t *rank = &array->ranks[tags_entry_number(array, position_of(array, set, way))];
        if (*byte_of(set.hashes, way) && *rank == RANK_PERSISTING && ++count > most)
            *rank = new_rank;
    }
}

void tags_persist(TagArray *array, uint32_t set, uint32_t position, uint32_t most)
{
    if (array->ranks && array->ranks[tags_entry_number(array, position)] == RANK_PERSISTING)
        return;
    tags_set_rank(array, position, EVICT_NORMAL);
    array->ranks[tags_entry_number(array, position)] = RANK_PERSISTING;
    limit_persisting(array, set, most, RANK_FIRST);
}

void tags_limit_persisting(TagArray *array, uint32_t most)
{
    for (uint32_t set = 0; array->ranks && set < array->sets.value; set++) {
        if (array->set_ends[set])
            limit_persisting(array, set, most, RANK_NORMAL);
    }
}

/* Returns the age of the way to evict. */
OUT_OF_LINE static uint32_t oldest_of_lowest_rank(const TagArray *array, uint32_t set_number)
{
    Set set = set_at(array, set_number);
    uint32_t victim_age = 0, victim_rank = RANK_PERSISTING;
    for (uint32_t way = 0; way < array->ways; way++) {
        uint32_t rank = array->ranks[tags_entry_number(array, position_of(array, set, way))],
                 age = (uint8_t)*byte_of(set.ages, way);
        if (rank < victim_rank || (rank == victim_rank && age > victim_age)) {
            victim_rank = rank;
            victim_age = age;
        }
    }
    return victim_age;
}

enum { NO_WAY = MAX_WAYS };

static IN_LINE uint32_t way_of_line(const TagArray *array, Set set, uint64_t line)
{
    for (uint64_t candidates = ways_with(set.hashes, set.rows, hash_of(line)); candidates;) {
        uint32_t way = take_lowest_bit(&candidates);
        if (!RARELY(array->words[position_of(array, set, way)] != line))
            return way;
    }
    return NO_WAY;
}

uint32_t tags_peek(const TagArray *array, uint32_t set_number, uint64_t line)
{
    if (!array->set_ends[set_number])
        return NO_POSITION;
    Set set = set_at(array, set_number);
    uint32_t way = way_of_line(array, set, line);
    return way == NO_WAY ? NO_POSITION : position_of(array, set, way);
}

static IN_LINE uint32_t use_way(TagArray *array, Set set, uint32_t way, bool is_plain)
{
    make_newest(set, *byte_of(set.ages, way));
    if (!is_plain && array->policy)
        tell_policy(array, position_of(array, set, way), true);
    return position_of(array, set, way);
}

uint32_t tags_find(TagArray *array, uint32_t set_number, uint64_t line)
{
    if (!array->set_ends[set_number])
        return NO_POSITION;
    Set set = set_at(array, set_number);
    uint32_t way = way_of_line(array, set, line);
    return way == NO_WAY ? NO_POSITION : use_way(array, set, way, false);
}

static uint32_t age_to_evict(const TagArray *array, uint32_t set_number, Set set)
{
    uint32_t oldest = array->ways - 1;
    if (!*byte_of(set.hashes, way_of_age(set, oldest)))
        return oldest;
    return array->policy  ? ask_policy(array, set_number)
           : array->ranks ? oldest_of_lowest_rank(array, set_number)
                          : oldest;
}

static IN_LINE TagLookup find_or_add(TagArray *array, uint32_t set_number, uint64_t line, bool is_plain)
{
    if (RARELY(!array->set_ends[set_number]))
        open_set(array, set_number);
    Set set = set_with_rows(array, set_number, is_plain ? 1 : array->rows);
    uint32_t way = way_of_line(array, set, line);
    if (way != NO_WAY)
        return (TagLookup){.position = use_way(array, set, way, is_plain), .hit = true};
    uint32_t age = is_plain ? array->ways - 1 : age_to_evict(array, set_number, set);
    way = way_of_age(set, age);
    uint32_t position = position_of(array, set, way);
    bool evicts = *byte_of(set.hashes, way) != 0;
    TagLookup lookup = {position, false, evicts, evicts ? array->words[position] : 0};
    make_newest(set, (int8_t)age);
    *byte_of(set.hashes, way) = hash_of(line);
    array->words[position] = line;
    if (!is_plain) {
        tags_set_priority(array, position, EVICT_NORMAL);
        if (array->policy)
            tell_policy(array, position, false);
    }
    return lookup;
}

OUT_OF_LINE static TagLookup find_or_add_in_any_array(TagArray *array, uint32_t set, uint64_t line)
{
    return find_or_add(array, set, line, false);
}

TagLookup tags_find_or_add(TagArray *array, uint32_t set_number, uint64_t line)
{
    return RARELY(!array->is_plain) ? find_or_add_in_any_array(array, set_number, line)
                                    : find_or_add(array, set_number, line, true);
}

void tags_make_oldest(TagArray *array, uint32_t set_number, uint32_t position)
{
    Set set = set_at(array, set_number);
    int8_t *moved = byte_of(set.ages, (position - set.first_position) / array->entry_words), oldest = *moved;
    for (uint32_t way = 0; way < array->ways; way++) {
        if (*byte_of(set.hashes, way) && *byte_of(set.ages, way) > *moved) {
            --*byte_of(set.ages, way);
            oldest++;
        }
    }
    *moved = oldest;
}

uint32_t tags_oldest_beyond(const TagArray *array, uint32_t set_number, uint64_t bits, uint32_t most)
{
    Set set = set_at(array, set_number);
    uint64_t used = ~ways_with(set.hashes, set.rows, 0) & UINT64_MAX >> (MAX_WAYS - array->ways);
    if (__builtin_popcountll(used) <= (int)most)
        return NO_POSITION;
    uint32_t count = 0, oldest = 0; /* its age, then its way */
    while (used) {
        uint32_t way = take_lowest_bit(&used);
        uint64_t data = 0;
        memcpy(&data, tags_data(array, position_of(array, set, way)), sizeof data);
        uint32_t matches = (data & bits) != 0;
        count += matches;
        oldest = max_u32(oldest, matches * ((uint8_t)*byte_of(set.ages, way) * MAX_WAYS + way));
    }
    return count > most ? position_of(array, set, oldest % MAX_WAYS) : NO_POSITION;
}

void tags_for_each(const TagArray *array,
                   void (*visit)(void *context, uint32_t set, uint64_t line, const void *data), void *context)
{
    for (uint32_t set_number = 0; array->used_words && set_number < array->sets.value; set_number++) {
        for (uint32_t age = array->ways; array->set_ends[set_number] && age-- > 0;) {
            Set set = set_at(array, set_number);
            uint32_t way = way_of_age(set, age), position = position_of(array, set, way);
            if (*byte_of(set.hashes, way))
                visit(context, set_number, array->words[position], tags_data(array, position));
        }
    }
}

#include "sim/model/memory/tags.h"

#include "base/alloc.h"
#include "base/vectorised.h"

#include <string.h>

enum { MAX_WAYS = 64, DATA_LINE_BYTES = 128 };

#define EACH_BYTE 0x0101010101010101ULL
#define TOP_BITS (0x80 * EACH_BYTE)
enum { PADDING_AGE = 0x7f };
enum { RANK_FIRST, RANK_NORMAL, RANK_LAST, RANK_PERSISTING };

/* A set begins with two bytes for each way, eight ways to a word, so that a word is searched at once:
 *     [hashes of the lines, with the top bit set; 0 for an empty way][ages, 0 for the most recently used]
 * Then come its entries: a line, and its data. A position is an entry's first word. */
typedef struct {
    uint64_t *hashes;
    uint64_t *ages;
    uint32_t first_position;
} Set;

OUT_OF_LINE void tags_init(TagArray *array, uint32_t lines, uint32_t ways, size_t data_bytes)
{
    uint32_t sets = tags_sets(lines, ways);
    ways = max_u32(1, min_u32(ways, lines));
    uint32_t way_words = divide_up(ways, 8);
    uint32_t entry_words = 1 + divide_up((uint32_t)data_bytes, sizeof(uint64_t));
    *array = (TagArray){
        .sets = divisor_of(sets),
        .set_words = 2 * way_words + ways * entry_words,
        .entry_words = entry_words,
        .ways = ways,
        .way_words = way_words,
        .max_sets = sets,
    };
    array->words = alloc_aligned(tags_positions(array), sizeof(uint64_t));
    array->set_ends = alloc_zeroed(sets, sizeof *array->set_ends);
}

void tags_use_policy(TagArray *array, const SmsimReplacement *policy, LineOfTag line_of_tag)
{
    if (!policy->evict)
        return;
    array->policy = policy;
    array->line_of_tag = line_of_tag;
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

static inline uint64_t hash_of(uint64_t line)
{
    return (line * 0x9e3779b97f4a7c15ULL) >> 56 | 0x80;
}

static inline Set set_at(const TagArray *array, uint32_t number, uint32_t words)
{
    uint32_t start = array->set_ends[number] - array->set_words;
    return (Set){array->words + start, array->words + start + words, start + 2 * words};
}

static inline uint32_t position_of(const TagArray *array, Set set, uint32_t way)
{
    return set.first_position + way * array->entry_words;
}

/* Marks the bytes that equal `value` by their top bits. Those above the first can be false. */
static inline uint64_t bytes_equal_to(uint64_t word, uint64_t value)
{
    uint64_t difference = word ^ value * EACH_BYTE;
    return (difference - EACH_BYTE) & ~difference & TOP_BITS;
}

static inline uint32_t way_of_age(Set set, uint32_t words, uint32_t age)
{
    uint64_t matches = bytes_equal_to(set.ages[0], age);
    uint32_t found = 0;
    /* Only one word has it, and the host would mispredict which. */
    for (uint32_t word = 1; word < words; word++) {
        uint64_t here = bytes_equal_to(set.ages[word], age);
        matches |= here;
        found += here ? word : 0;
    }
    return 8 * found + lowest_bit(matches) / 8;
}

static inline uint64_t byte_of_way(const uint64_t *words, uint32_t way)
{
    return words[way / 8] >> way % 8 * 8 & 0xff;
}

static inline void make_newest(Set set, uint32_t words, uint32_t way, uint64_t age)
{
    for (uint32_t word = 0; word < words; word++)
        set.ages[word] += (~((set.ages[word] | TOP_BITS) - age * EACH_BYTE) & TOP_BITS) >> 7;
    set.ages[way / 8] -= age << way % 8 * 8;
}

/* Empty ways are the oldest, so they are filled first. */
static inline void open_set(TagArray *array, uint32_t number, uint32_t words)
{
    array->set_ends[number] = array->used_words += array->set_words;
    Set set = set_at(array, number, words);
    for (uint32_t word = 0; word < words; word++) {
        uint32_t left = array->ways - 8 * word;
        uint64_t real = low_bits(8 * left), ages = (left - 1) * EACH_BYTE - (0x0706050403020100 & real);
        set.hashes[word] = 0;
        set.ages[word] = (ages & real) | (PADDING_AGE * EACH_BYTE & ~real);
    }
}

static uint64_t *note_at(const TagArray *array, uint32_t position)
{
    return &array->notes[tags_entry_number(array, position)];
}

static SmsimLine line_for_policy(const TagArray *array, uint32_t position)
{
    const LineOfTag *convert = &array->line_of_tag;
    uint64_t tag = array->words[position];
    return (SmsimLine){(convert->line ? convert->line(convert->owner, tag) : tag) * DATA_LINE_BYTES,
                       *note_at(array, position)};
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
OUT_OF_LINE static uint32_t ask_policy(const TagArray *array, uint32_t number)
{
    Set set = set_at(array, number, array->way_words);
    SmsimLine lines[MAX_WAYS];
    uint32_t positions[MAX_WAYS], last = array->ways - 1;
    for (uint32_t i = 0; i <= last; i++) {
        positions[i] = position_of(array, set, way_of_age(set, array->way_words, last - i));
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
    }
    array->ranks[tags_entry_number(array, position)] = eviction == EVICT_FIRST  ? RANK_FIRST
                                                       : eviction == EVICT_LAST ? RANK_LAST
                                                                                : RANK_NORMAL;
}

static void limit_persisting(TagArray *array, uint32_t number, uint32_t most, uint8_t new_rank)
{
    Set set = set_at(array, number, array->way_words);
    for (uint32_t age = 0, count = 0; age < array->ways; age++) {
        uint32_t way = way_of_age(set, array->way_words, age);
        uint8_t *rank = &array->ranks[tags_entry_number(array, position_of(array, set, way))];
        if (byte_of_way(set.hashes, way) && *rank == RANK_PERSISTING && ++count > most)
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
OUT_OF_LINE static uint32_t oldest_of_lowest_rank(const TagArray *array, uint32_t number)
{
    Set set = set_at(array, number, array->way_words);
    uint32_t victim_age = 0, victim_rank = RANK_PERSISTING;
    for (uint32_t way = 0; way < array->ways; way++) {
        uint32_t rank = array->ranks[tags_entry_number(array, position_of(array, set, way))],
                 age = (uint32_t)byte_of_way(set.ages, way);
        if (rank < victim_rank || (rank == victim_rank && age > victim_age)) {
            victim_rank = rank;
            victim_age = age;
        }
    }
    return victim_age;
}

static IN_LINE uint32_t find_in_set(TagArray *array, Set set, uint32_t words, uint64_t line)
{
    for (uint32_t word = 0; word < words; word++) {
        for (uint64_t matches = bytes_equal_to(set.hashes[word], hash_of(line)); matches;) {
            uint32_t way = 8 * word + take_lowest_bit(&matches) / 8, position = position_of(array, set, way);
            if (RARELY(array->words[position] != line))
                continue;
            make_newest(set, words, way, byte_of_way(set.ages, way));
            if (RARELY(array->policy))
                tell_policy(array, position, true);
            return position;
        }
    }
    return NO_POSITION;
}

uint32_t tags_find(TagArray *array, uint32_t set, uint64_t line)
{
    return array->set_ends[set]
               ? find_in_set(array, set_at(array, set, array->way_words), array->way_words, line)
               : NO_POSITION;
}

static IN_LINE TagLookup find_or_add_in_set(TagArray *array, uint32_t number, uint32_t words, uint64_t line)
{
    if (RARELY(!array->set_ends[number]))
        open_set(array, number, words);
    Set set = set_at(array, number, words);
    uint32_t position = find_in_set(array, set, words, line);
    if (position != NO_POSITION)
        return (TagLookup){.position = position, .hit = true};
    uint32_t age = array->ways - 1, way = way_of_age(set, words, age);
    bool full = byte_of_way(set.hashes, way) != 0;
    if (RARELY(array->policy) && full)
        way = way_of_age(set, words, age = ask_policy(array, number));
    else if (RARELY(array->ranks) && full)
        way = way_of_age(set, words, age = oldest_of_lowest_rank(array, number));
    set.hashes[way / 8] ^= (byte_of_way(set.hashes, way) ^ hash_of(line)) << way % 8 * 8;
    make_newest(set, words, way, age);
    position = position_of(array, set, way);
    TagLookup lookup = {position, false, full, full ? array->words[position] : 0};
    array->words[position] = line;
    tags_set_priority(array, position, EVICT_NORMAL);
    if (RARELY(array->policy))
        tell_policy(array, position, false);
    return lookup;
}

OUT_OF_LINE static TagLookup find_or_add_in_wide_set(TagArray *array, uint32_t set, uint64_t line)
{
    return find_or_add_in_set(array, set, array->way_words, line);
}

TagLookup tags_find_or_add(TagArray *array, uint32_t set, uint64_t line)
{
    /* With a constant count, the loops over the words disappear. */
    switch (array->way_words) {
    case 1: return find_or_add_in_set(array, set, 1, line);
    case 2: return find_or_add_in_set(array, set, 2, line);
    default: return find_or_add_in_wide_set(array, set, line);
    }
}

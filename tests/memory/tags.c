#include "sim/model/memory/tags.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

Test(tags, one_set_behaves_as_a_list_in_order_of_use)
{
    Random random = {9};
    for (uint32_t ways = 1; ways <= 64; ways += 7) {
        TagArray tags;
        tags_init(&tags, ways, ways, 0);
        uint64_t by_use[65] = {0};
        uint32_t held = 0;
        for (int round = 0; round < 3000; round++) {
            uint64_t line = random_below(&random, 2ULL * ways) * 0x10001ULL;
            uint32_t age = 0;
            while (age < held && by_use[age] != line)
                age++;
            TagLookup lookup = tags_find_or_add(&tags, tags_set_of(&tags, line), line);
            cr_assert(lookup.hit == (age < held) && lookup.evicted == (age == ways), "%u ways", ways);
            memmove(by_use + 1, by_use, age * sizeof line);
            by_use[0] = line;
            held = min_u32(ways, held + (age == held));
            uint64_t other = by_use[random_below(&random, held)];
            assert_equal(tags_peek(&tags, 0, line), lookup.position);
            cr_assert(tags_peek(&tags, 0, other) != NO_POSITION && tags_peek(&tags, 0, 7) == NO_POSITION);
            if (random_below(&random, 4) == 0) {
                tags_make_oldest(&tags, 0, lookup.position);
                memmove(by_use, by_use + 1, (held - 1) * sizeof line);
                by_use[held - 1] = line;
            }
        }
        tags_free(&tags);
    }
}

Test(tags, a_contiguous_range_as_large_as_the_cache_stays_until_cleared)
{
    TagArray tags;
    tags_init(&tags, 37 * 8, 8, 0);
    for (int pass = 0; pass < 2; pass++) {
        for (uint64_t line = 0; line < 37ULL * 8; line++)
            assert_equal(tags_find_or_add(&tags, tags_set_of(&tags, line), line).hit, pass);
    }
    tags_clear(&tags);
    assert_equal(tags_find(&tags, tags_set_of(&tags, 0), 0), NO_POSITION);
    tags_free(&tags);
}

static void use_lines(TagArray *tags, uint64_t first, uint64_t end, uint32_t most_persisting)
{
    for (uint64_t line = first; line < end; line++) {
        TagLookup lookup = tags_find_or_add(tags, 0, line);
        if (most_persisting)
            tags_persist(tags, 0, lookup.position, most_persisting);
    }
}

static uint64_t held_of_first_eight(TagArray *tags)
{
    uint64_t held = 0;
    for (uint32_t line = 0; line < 8; line++)
        held |= tags_find(tags, 0, line) == NO_POSITION ? 0 : bit(line);
    return held;
}

Test(tags, the_latest_persisting_lines_outlast_a_stream_until_they_are_reset)
{
    TagArray tags;
    tags_init(&tags, 8, 8, 0);
    use_lines(&tags, 0, 6, 4);
    use_lines(&tags, 100, 200, 0);
    assert_equal(held_of_first_eight(&tags), 0x3c);
    tags_limit_persisting(&tags, 1);
    use_lines(&tags, 200, 300, 0);
    assert_equal(held_of_first_eight(&tags), 0x20);
    tags_limit_persisting(&tags, 0);
    use_lines(&tags, 300, 400, 0);
    assert_equal(held_of_first_eight(&tags), 0);
    tags_free(&tags);
}

#include "sim/memory/tags.h"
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

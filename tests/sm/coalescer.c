#include "sim/model/sm/coalescer.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

enum { SPAN_BYTES = 8192 };

Test(coalescer, lines_hold_exactly_the_bytes_that_the_lanes_touch)
{
    Random random = {5};
    for (int round = 0; round < 1000; round++) {
        uint64_t lane_bytes = 1U << random_below(&random, 5);
        uint64_t listed[WARP_LANES];
        uint64_t strided[2] = {random_below(&random, 200) * lane_bytes,
                               random_below(&random, 4) * lane_bytes};
        bool is_listed = round % 2;
        WarpStep step = {round % 3 ? (uint32_t)random_bits(&random) | 1 : UINT32_MAX,
                         is_listed ? ADDRESSES_LISTED : ADDRESSES_STRIDED, SPACE_GLOBAL,
                         is_listed ? listed : strided};
        bool expected[SPAN_BYTES] = {0};
        for (uint32_t i = 0; i < bit_count(step.lanes); i++) {
            listed[i] = is_listed ? random_below(&random, 500) * lane_bytes : strided[0] + i * strided[1];
            memset(expected + listed[i], true, lane_bytes);
        }

        Coalesced lines;
        coalesce_global(&lines, &step, (uint32_t)lane_bytes);
        bool covered[SPAN_BYTES] = {0};
        uint64_t seen = 0;
        for (const LineAccess *line = lines.lines; line < lines.lines + lines.count; line++) {
            cr_assert(line->line < SPAN_BYTES / LINE_BYTES && !(seen & bit((uint32_t)line->line)));
            seen |= bit((uint32_t)line->line);
            unsigned sectors = 0;
            for (uint32_t byte = 0; byte < LINE_BYTES; byte++) {
                bool touched = line->bytes[byte / SECTOR_BYTES] >> byte % SECTOR_BYTES & 1;
                covered[line->line * LINE_BYTES + byte] = touched;
                sectors |= (unsigned)touched << byte / SECTOR_BYTES;
            }
            assert_equal(line->sectors, sectors);
        }
        cr_assert(memcmp(covered, expected, sizeof expected) == 0, "round %d", round);
    }
}

Test(coalescer, the_same_local_word_of_every_lane_is_one_line)
{
    Coalesced lines;
    coalesce_local(&lines, &(WarpStep){UINT32_MAX, ADDRESSES_STRIDED, SPACE_LOCAL, (uint64_t[]){0x40, 0}}, 4,
                   0);
    assert_equal(lines.count, 1);
    coalesce_local(&lines, &(WarpStep){UINT32_MAX, ADDRESSES_STRIDED, SPACE_LOCAL, (uint64_t[]){0x40, 4}}, 4,
                   0);
    assert_equal(lines.count, 32);
}

Test(coalescer, the_deepest_column_is_the_most_words_in_one_bank)
{
    Random random = {6};
    for (int round = 0; round < 1000; round++) {
        uint64_t lane_bytes = 1U << round % 3, addresses[WARP_LANES];
        bool is_wanted[SPAN_BYTES / 4] = {0};
        uint32_t words_in_bank[32] = {0}, most = 0;
        WarpStep step = {(uint32_t)random_bits(&random) | 1, ADDRESSES_LISTED, SPACE_GLOBAL, addresses};
        for (uint32_t i = 0; i < bit_count(step.lanes); i++) {
            addresses[i] = random_below(&random, 64) * (lane_bytes << round % 6);
            words_in_bank[addresses[i] / 4 % 32] += !is_wanted[addresses[i] / 4];
            is_wanted[addresses[i] / 4] = true;
            most = max_u32(most, words_in_bank[addresses[i] / 4 % 32]);
        }
        Coalesced lines;
        coalesce_global(&lines, &step, (uint32_t)lane_bytes);
        assert_equal(coalesced_deepest_column(&lines), most);
        Coalesced words;
        assert_equal(coalesce_words(&words, &step), most);
        assert_equal(words.count, lines.count);
        for (uint32_t i = 0; i < lines.count; i++)
            cr_assert(words.lines[i].line == lines.lines[i].line &&
                      words.lines[i].sectors == lines.lines[i].sectors);
    }
}

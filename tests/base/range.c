#include "base/range.h"

#include "tests/support/files.h"

Test(range, an_end_that_is_left_out_is_the_limit)
{
    static const struct {
        const char *text;
        uint64_t first, last;
    } cases[] = {{"3..7", 3, 7}, {" 3 .. 0x10 ", 3, 16}, {"3..", 3, 99}, {"..7", 2, 7}, {"5", 5, 5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        WholeRange range;
        cr_assert(range_read_whole(cases[i].text, 2, 99, &range), "%s", cases[i].text);
        cr_assert(range.first == cases[i].first && range.last == cases[i].last, "%s", cases[i].text);
    }
    static const char *const wrong[] = {"", "1..5", "7..3", "3..100", "3...7", "3..4..5", "3-7", "1.5..7"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_assert_not(range_read_whole(wrong[i], 2, 99, &(WholeRange){0}), "%s", wrong[i]);
}

Test(range, steps_add_or_multiply_and_must_rise)
{
    SteppedRange range;
    cr_assert(range_read_stepped("0.5..2.5 : 0.25", &range));
    cr_assert(range.first == 0.5 && range.last == 2.5 && range.step == 0.25 && !range.multiplies);
    cr_assert(range_read_stepped("1:64:X2", &range) && range.last == 64 && range.step == 2 &&
              range.multiplies);
    cr_assert(range_read_stepped("1..4", &range) && range.step == 1);
    static const char *const wrong[] = {"4",       "4..",     "4..1",  "1..4:0",
                                        "1..4:x1", "0..4:x2", "1..4:", "1..inf"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_assert_not(range_read_stepped(wrong[i], &range), "%s", wrong[i]);
}

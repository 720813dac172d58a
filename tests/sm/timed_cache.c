#include "sim/model/sm/timed_cache.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

/* It has more lines than its hints can name. */
Test(timed_cache, each_set_behaves_as_a_list_in_order_of_use)
{
    enum { SETS = 70, WAYS = 5, LINES = SETS * WAYS };
    struct {
        uint64_t line;
        Cycle ready;
    } by_use[SETS][WAYS + 1] = {0};
    uint32_t held[SETS] = {0};
    TimedCache cache;
    timed_cache_init(&cache, LINES, WAYS);
    Random random = {3};
    for (Cycle now = 0; now < 30000; now++) {
        uint64_t line = random_below(&random, now % 2 ? 2 * LINES : 40);
        uint32_t set = interleave(line, divisor_of(SETS)).bucket, age = 0;
        while (age < held[set] && by_use[set][age].line != line)
            age++;
        bool hits = age < held[set], adds = random_below(&random, 2);
        Cycle expected = hits ? by_use[set][age].ready : adds ? now : NEVER;
        if ((adds ? timed_cache_add(&cache, line, now) : timed_cache_find(&cache, line)) != expected)
            cr_assert_fail("line %u in cycle %u", (unsigned)line, (unsigned)now);
        if (!hits && !adds)
            continue;
        memmove(by_use[set] + 1, by_use[set], age * sizeof by_use[0][0]);
        by_use[set][0].line = line;
        by_use[set][0].ready = expected;
        held[set] = min_u32(WAYS, held[set] + !hits);
    }
    timed_cache_free(&cache);
}

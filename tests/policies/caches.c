/* Insertion, prefetching and mapping, on loops whose hits can be counted on paper. */
#include "tests/policies/plugged.h"

/* With cold caches the kernel's one line of code comes from DRAM too. */
enum { ROUNDS = 10, LATER = ROUNDS - 1 };

/* Each makes the cache one set of 8 lines. */
static const struct {
    const char *settings;
    const char *hit_rate;
} caches[] = {[SMSIM_L1] = {"l1.unified=false l1.size_kib=1 l1.ways=8", "l1tex__t_sector_hit_rate.pct"},
              [SMSIM_L2] = {"l1.caches_global=false l2.slices=1 l2.size_kib=1 l2.ways=8",
                            "lts__t_sector_hit_rate.pct"}};

static char *loop_over(uint64_t lines, uint64_t rounds)
{
    Text text = {0};
    for (uint64_t i = 0; i < lines * rounds; i++)
        text_append(&text, "%s", chained_load(0x10, DATA + i % lines * 128));
    return warp_with_pcs(keep(text_take(&text)));
}

static SmsimInsertion answer_for_late_lines(SmsimUnit *cache, const SmsimAccess *access)
{
    const SmsimInsertion *answers = cache->context;
    return answers[access->address >= DATA + 4 * 128];
}

/* A loop over 16 lines never hits with LRU. If the first four are kept, they hit in every later round; but L1
 * protects a line only until it is hit, so there protected lines hit in every second round. Inserted as LRU,
 * the other twelve take turns in one way, and three ways keep the lines that filled them first. */
Test(cache_policies, insertion_decides_what_survives_a_loop_that_is_too_long)
{
    static const struct {
        SmsimInsertion first_four_and_rest[2];
        uint32_t hits[2]; /* in L1 and in L2 */
    } cases[] = {{{SMSIM_INSERT, SMSIM_INSERT}, {0, 0}},
                 {{SMSIM_INSERT, SMSIM_BYPASS}, {4 * LATER, 4 * LATER}},
                 {{SMSIM_INSERT_PROTECTED, SMSIM_INSERT}, {4 * ROUNDS / 2, 4 * LATER}},
                 {{SMSIM_INSERT, SMSIM_INSERT_AS_LRU}, {7 * LATER, 7 * LATER}},
                 {{SMSIM_BYPASS, SMSIM_BYPASS}, {0, 0}}};
    for (int cache = SMSIM_L1; cache <= SMSIM_L2; cache++) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            SmsimPlugin plugin = {.context = (void *)cases[i].first_four_and_rest};
            *(cache == SMSIM_L1 ? &plugin.l1_insert : &plugin.l2_insert) = answer_for_late_lines;
            SmsimResult *result =
                simulate_text(loop_over(16, ROUNDS),
                              (Run){"rtx3070", caches[cache].settings, .options.plugins = plugged(plugin)});
            double hits = round(value_of(result, caches[cache].hit_rate) / 100 * 16 * ROUNDS);
            cr_expect_eq(hits, cases[i].hits[cache], "L%d, case %zu: %g", cache + 1, i, hits);
        }
    }
}

static void next_line(SmsimUnit *cache, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    (void)cache;
    if (access->address >= SMSIM_PRIVATE_ADDRESSES)
        return;
    smsim_prefetch(prefetches, access->address + SMSIM_LINE_BYTES, SMSIM_ALL_SECTORS);
    smsim_prefetch(prefetches, UINT64_MAX, SMSIM_ALL_SECTORS);
}

/* The last prefetch is of no use. The second round finds every line there, and fetches nothing. */
Test(cache_policies, prefetches_are_counted_as_sent_useful_and_dropped)
{
    enum { LINES = 50 };
    for (int cache = SMSIM_L1; cache <= SMSIM_L2; cache++) {
        SmsimPlugin plugin = {0};
        *(cache == SMSIM_L1 ? &plugin.l1_prefetch : &plugin.l2_prefetch) = next_line;
        Run run = {"rtx3070", cache == SMSIM_L2 ? "l1.caches_global=false" : "", .options.cold_cache = true};
        uint64_t plain_cycles = cycles_of_text(loop_over(LINES, 2), run);
        run.options.plugins = plugged(plugin);
        SmsimResult *result = simulate_text(loop_over(LINES, 2), run);
        assert_equal(value_of(result, formatted("test.l%d_prefetches", cache + 1)), LINES);
        assert_equal(value_of(result, formatted("test.l%d_useful_prefetches", cache + 1)), LINES - 1);
        assert_equal(value_of(result, formatted("test.l%d_dropped_prefetches", cache + 1)), 2 * LINES);
        assert_equal(value_of(result, "dram__bytes_read.sum"), (LINES + 1) * 128);
        cr_assert_lt(smsim_result_cycles(result), plain_cycles);
    }
}

static void to_one_set(const SmsimUnit *unit, uint64_t address, SmsimL2Place *place)
{
    (void)unit, (void)address;
    place->slice = place->set = 0;
}

Test(cache_policies, lines_that_are_mapped_to_one_set_stay_distinct_and_evict_each_other)
{
    Run run = {"rtx3070", "l1.caches_global=false l2.ways=16", .options.cold_cache = true,
               WITH(.l2_map = to_one_set)};
    assert_equal(value_of(simulate_text(loop_over(16, ROUNDS), run), "dram__bytes_read.sum"), 16 * 128);
    assert_equal(value_of(simulate_text(loop_over(17, ROUNDS), run), "dram__bytes_read.sum"),
                 17 * 128 * ROUNDS);
}

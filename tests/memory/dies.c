/* GPUs of several dies, and where their pages lie. */
#include "tests/support/command.h"
#include "tests/support/random_runs.h"
#include "tests/support/trace_text.h"

#define TWO_DIES                                                                                             \
    "gpu.sms=8 gpu.launch_cycles=0 l2.partitions=2 gpu.dies=2 l2.partition_interleave_bytes=4096 "
/* Each block has pages of its own. */
#define STREAM "LDG.E.128 R8, [R0.64] // stream\n"

static double crossing_share(const char *listing, Run run)
{
    const Counters *counters = &simulate_text(listing, run)->kernels[0].counters;
    return ratio((double)counters->die_sectors, (double)counters->l2_sectors[ACCESS_LOAD]);
}

Test(dies, half_of_interleaved_pages_are_on_the_other_die_and_no_page_that_was_touched_first)
{
    Run run = {"a100", TWO_DIES, .warps = 8, .blocks = 8, .repeat = 32};
    assert_between(crossing_share(STREAM, run), 0.4, 0.6, "interleaved");
    run.set = TWO_DIES "l2.page_placement=first-touch";
    assert_between(crossing_share(STREAM, run), 0, 0.02, "first touch, apart from the code");
    run.set = "gpu.sms=8 l2.partitions=2";
    cr_assert_eq(crossing_share(STREAM, run), 0);
    run.set = TWO_DIES "l2.partitions=4";
    assert_between(crossing_share(STREAM, run), 0.4, 0.6, "two of the three other partitions");
}

Test(dies, a_load_from_the_other_die_takes_the_links_latency_more)
{
    /* With fetches of one sector, each sector that crosses is one load. */
    const char *chain = "LDG.E R0, [R0.64] // stream lanes=0x1\n";
    Run run = {"a100",
               TWO_DIES "l2.fetch_bytes=32 l2.partition_interleave_bytes=128 dram.refresh=none "
                        "interconnect.die_latency_cycles=0",
               .repeat = 200};
    double without = (double)cycles_of_text(chain, run);
    run.set = replaced(run.set, "die_latency_cycles=0", "die_latency_cycles=1000");
    const SmsimResult *result = simulate_text(chain, run);
    double crossings = (double)result->kernels[0].counters.die_sectors;
    cr_assert_gt(crossings, 50);
    assert_between(((double)smsim_result_cycles(result) - without) / crossings, 900, 1050, "a crossing");
}

Test(dies, the_link_carries_its_bytes_a_cycle_into_each)
{
    Run run = {"a100", TWO_DIES "interconnect.die_bytes_per_cycle=4", .warps = 8, .blocks = 8, .repeat = 32};
    const SmsimResult *result = simulate_text(STREAM, run);
    double bytes = 32.0 * (double)result->kernels[0].counters.die_sectors;
    assert_between(bytes / (double)smsim_result_cycles(result), 0.85 * 2 * 4, 2 * 4, "both directions");
}

/* Sixteen blocks, of which each two in a row read the same sixteen pages. */
static char *neighbours_share_pages(void)
{
    Text text = {0};
    char *whole = TRACE(((TraceLaunch){.blocks = 16}), repeated("1 R8 LDG.E 1 R0 4 1 0x4BBBPP000 4 0\n", 16));
    size_t load = 0;
    for (char *mark; (mark = strstr(whole, "BBBPP")); whole = mark + strlen("BBBPP"), load++)
        text_append(&text, "%.*s%03zx%02zx", (int)(mark - whole), whole, load / 32, load % 16);
    text_append(&text, "%s", whole);
    return write_file("pairs.traceg", keep(text_take(&text)));
}

Test(dies, batches_of_blocks_keep_their_pages_on_one_die)
{
    Run run = {"a100", TWO_DIES "l2.page_placement=first-touch block.die_batch=1"};
    uint64_t apart = simulate(neighbours_share_pages(), run)->kernels[0].counters.die_sectors;
    run.set = TWO_DIES "l2.page_placement=first-touch block.die_batch=2";
    uint64_t together = simulate(neighbours_share_pages(), run)->kernels[0].counters.die_sectors;
    cr_assert_geq(apart, 8 * 16 * 4);
    assert_equal(apart - together, 8 * 16 * 4);
}

Test(dies, give_one_result_on_any_threads)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        const char *input = random_workload(seed);
        Run run = {"h100",
                   formatted(TWO_DIES "block.die_batch=%d l2.page_placement=%s gpu.seed=%d", (int)seed % 3,
                             seed < 4 ? "first-touch" : "interleaved", (int)seed),
                   .options.threads = 1};
        const char *expected = outcome_text(simulate(input, run));
        run.options.threads = 3;
        cr_assert_str_eq(outcome_text(simulate(input, run)), expected);
    }
}

Test(dies, must_divide_the_partitions)
{
    assert_contains(exits_with(2, SMSIM("config", "v100", "--set=gpu.dies=2")).err,
                    "Make l2.partitions a multiple of gpu.dies");
}

Test(large_caches, at_the_same_latency_are_called_an_upper_bound)
{
    assert_contains(warnings_text(simulate_text("NOP\n", (Run){"v100", "l2.size_kib=24576"})), "upper bound");
    cr_assert_str_empty(warnings_text(simulate_text("NOP\n", (Run){"v100", "l2.size_kib=12288"})));
    cr_assert_str_empty(
        warnings_text(simulate_text("NOP\n", (Run){"v100", "l2.size_kib=24576 l2.latency_cycles=300"})));
}

/* Each plug-in in examples/ moves the counter that it should. */
#include "tests/policies/plugged.h"

#include <glob.h>

#define L1_HITS "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum"

Test(examples, each_is_under_80_lines)
{
    glob_t found;
    cr_assert_eq(glob(EXAMPLE("*"), 0, NULL, &found), 0);
    cr_assert_geq(found.gl_pathc, 6);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t lines = 0;
        for (const char *c = read_file(found.gl_pathv[i], NULL); *c; c++)
            lines += *c == '\n';
        cr_expect_lt(lines, 80, "%s", found.gl_pathv[i]);
    }
    globfree(&found);
}

Test(examples, the_manual_shows_the_whole_of_the_first)
{
    assert_contains(read_file(SOURCE_DIR "/docs/policies.md", NULL),
                    replaced(read_file(EXAMPLE("next_line"), NULL), "// clang-format off\n", ""));
}

/* The third load shows the stride a second time. It and every later one fetch one new line, or two the first
 * time, and all loads after it find theirs. */
Test(examples, the_stride_prefetcher_turns_misses_into_hits)
{
    enum { LOADS = 40 };
    Text lines = {0};
    for (uint64_t i = 0; i < LOADS; i++)
        text_append(&lines, "%s", chained_load(0x10, DATA + i * 5 * 128));
    char *kernel = warp_with_pcs(keep(text_take(&lines)));
    Run run = {.gpu = "rtx3070", .options.plugins = loaded(EXAMPLE("stride"))};
    SmsimResult *with = simulate_text(kernel, run);
    assert_equal(value_of(with, "stride.steady_loads"), LOADS - 2);
    assert_equal(value_of(with, "stride.l1_prefetches"), LOADS - 2 + 1);
    assert_equal(value_of(with, "stride.l1_useful_prefetches"), LOADS - 3);
    run.set = "stride.enabled=false";
    SmsimResult *without = simulate_text(kernel, run);
    assert_equal(value_of(without, "stride.l1_prefetches"), 0);
    assert_equal(value_of(without, L1_HITS), 0);
    cr_assert_lt(value_of(with, "long_scoreboard"), 0.6 * value_of(without, "long_scoreboard"));
}

/* Each load covers two lines, and each line has its own entry. */
Test(examples, the_stride_prefetcher_follows_a_load_of_several_lines)
{
    enum { LOADS = 20 };
    Text lines = {0};
    for (uint64_t i = 0; i < LOADS; i++)
        text_append(&lines, "%s", replaced(chained_load(0x10, DATA + i * 5 * 128), " 4 0\n", " 8 0\n"));
    SmsimResult *result = simulate_text(warp_with_pcs(keep(text_take(&lines))),
                                        (Run){.options.plugins = loaded(EXAMPLE("stride"))});
    assert_equal(value_of(result, "stride.l1_useful_prefetches"), 2 * (LOADS - 3));
}

/* One load goes round 6 lines while another streams. They share one set of 8, so LRU keeps none of the 6. */
Test(examples, bypassing_a_stream_keeps_the_other_loads_lines)
{
    enum { HOT_LINES = 6, ROUNDS = 60, LOADS = HOT_LINES * ROUNDS };
    Text lines = {0};
    for (uint64_t i = 0; i < LOADS; i++)
        text_append(&lines, "%s%s", chained_load(0x10, DATA + i % HOT_LINES * 128),
                    chained_load(0x20, DATA + (HOT_LINES + i) * 128));
    char *kernel = warp_with_pcs(keep(text_take(&lines)));
    const char *small = "l1.unified=false l1.size_kib=1 l1.ways=8";
    Run run = {.gpu = "rtx3070",
               .set = formatted("%s bypass.enabled=false", small),
               .options.plugins = loaded(EXAMPLE("bypass"))};
    assert_equal(value_of(simulate_text(kernel, run), L1_HITS), 0);
    run.set = formatted("%s bypass.pc=0x20", small);
    SmsimResult *named = simulate_text(kernel, run);
    assert_equal(value_of(named, "bypass.l1_bypassed_lines"), LOADS);
    assert_equal(value_of(named, L1_HITS), 4 * (LOADS - HOT_LINES));
    /* With room for both, it learns from the stream's first 64 lines, and then lets one in 32 in. */
    run.set = "";
    SmsimResult *learnt = simulate_text(kernel, run);
    assert_equal(value_of(learnt, "bypass.l1_bypassed_lines"), LOADS - 64 - (LOADS - 64) / 32);
    assert_equal(value_of(learnt, L1_HITS), 4 * (LOADS - HOT_LINES));
}

Test(examples, the_throttler_sets_the_warps_on_an_sm)
{
    const PluginSet *throttle = loaded(EXAMPLE("throttle"));
    for (uint32_t blocks = 1; blocks <= 3; blocks++) {
        SmsimResult *result = simulate_text("FADD R0, R0, R1\n",
                                            (Run){"a100", formatted("gpu.sms=2 throttle.blocks=%u", blocks),
                                                  4, 24, 2000, .options.plugins = throttle});
        assert_between(value_of(result, "sm__warps_active.avg.pct_of_peak_sustained_active") / 100 * 64,
                       0.85 * 4 * blocks, 4 * blocks, "warps");
        assert_equal(value_of(result, "throttle.blocks_done"), 24);
    }
}

/* Warps that read separate streams, so that a channel's queue mixes the rows of one bank. */
static char *streams(void)
{
    enum { WARPS = 32, LOADS = 48 };
    const char *bodies[WARPS];
    for (uint64_t warp = 0; warp < WARPS; warp++) {
        Text body = {0};
        for (uint64_t i = 0; i < LOADS; i++)
            text_append(&body, "1 R%u LDG.E 1 R0 4 1 0x%llx 4 0\n", 1 + (unsigned)i % 24,
                        DATA + warp * 0x31000 + i * 128);
        bodies[warp] = keep(text_take(&body));
    }
    return write_file("in.traceg", trace_text((TraceLaunch){.warps = WARPS}, bodies));
}

Test(examples, an_age_cap_trades_row_hits_and_spans_the_built_in_dram_schedulers)
{
    const char *input = streams(), *hits = "smsim__dram_row_hits.sum";
    const PluginSet *age_cap = loaded(EXAMPLE("age_cap"));
    const char *const pairs[][2] = {{"age_cap.cycles=1e9", "dram.scheduler=frfcfs"},
                                    {"age_cap.cycles=0", "dram.scheduler=fcfs"}};
    SmsimResult *capped[2];
    for (int i = 0; i < 2; i++) {
        Run run = {"t4", formatted("dram.channels=1 %s", pairs[i][1]), .options.cold_cache = true};
        SmsimResult *built_in = simulate(input, run);
        run.set = formatted("dram.channels=1 %s", pairs[i][0]);
        run.options.plugins = age_cap;
        capped[i] = simulate(input, run);
        assert_equal(value_of(capped[i], hits), value_of(built_in, hits));
        assert_equal(smsim_result_cycles(capped[i]), smsim_result_cycles(built_in));
    }
    assert_equal(value_of(capped[0], "age_cap.overruled"), 0);
    cr_assert_gt(value_of(capped[1], "age_cap.overruled"), 0);
    cr_assert_lt(value_of(capped[1], hits), value_of(capped[0], hits));
}

/* Each FFMA reads three registers of one bank. With the four results they are seven registers, so seven
 * entries miss only in the first instruction. */
Test(examples, the_register_cache_removes_bank_conflicts)
{
    enum { REPEATS = 200, READS = 3 * 4 * REPEATS };
    Run run = {"a100", "register_cache.entries=0", .warps = 8, .repeat = REPEATS,
               .options.plugins = loaded(EXAMPLE("register_cache"))};
    SmsimResult *none = simulate_text(FOUR("FFMA", "R2, R4, R6"), run);
    run.set = "register_cache.entries=7";
    SmsimResult *seven = simulate_text(FOUR("FFMA", "R2, R4, R6"), run);
    assert_equal(value_of(none, "register_cache.register_reads"), run.warps * READS);
    assert_equal(value_of(none, "register_cache.register_cache_hits"), 0);
    assert_equal(value_of(seven, "register_cache.register_cache_hits"), run.warps * (READS - 3));
    assert_equal(value_of(seven, "register_cache.evictions"), 0);
    cr_assert_lt(value_of(seven, "dispatch_stall"), 0.05 * value_of(none, "dispatch_stall"));
    cr_assert_lt(smsim_result_cycles(seven), smsim_result_cycles(none));
}

/* Schedulers, dependences and barriers. */
#include "tests/support/control_bits.h"
#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"

enum { NONE = SASS_NO_COUNTER };

Test(dependences, control_bits_decide_even_against_the_registers)
{
    char *code =
        formatted("%s%s%s%s", controlled("FADD R0, R1, R2", 9, NONE, 0), controlled("LDS R4, [R3]", 2, 3, 0),
                  controlled("FADD R5, R4, R4", 2, NONE, 0), controlled("FADD R6, R1, R2", 1, NONE, 1 << 3));
    Run run = {.gpu = "a100"};
    assert_equal(issue_distance(code, run, 0, 1), 9);
    assert_equal(issue_distance(code, run, 1, 2), 2);
    assert_equal(issue_distance(code, run, 1, 3), 23);
    cr_assert(simulate_text(code, run)->kernels[0].used_control_bits);
}

Test(dependences, a_wait_leaves_the_latest_copy_groups_in_flight)
{
    const char *copies = "LDGSTS.E [R0], [R2]\nLDGDEPBAR\nDEPBAR.LE SB0, %d\nNOP\n";
    Run run = {.gpu = "a100"};
    cr_assert_gt(issue_distance(replaced(copies, "%d", "0"), run, 0, 3), 200);
    cr_assert_lt(issue_distance(replaced(copies, "%d", "1"), run, 0, 3), 10);
}

Test(dependences, a_gpu_fence_waits_for_the_store_to_reach_l2)
{
    const char *code = "STG.E [R2], R0\nMEMBAR.SC.GPU\nNOP\n";
    cr_assert_geq(issue_distance(code, (Run){.gpu = "v100"}, 0, 2), 190);
    cr_assert_lt(issue_distance(replaced(code, "GPU", "CTA"), (Run){.gpu = "v100"}, 0, 2), 50);
}

/* The order in which three warps of one scheduler issue three instructions each. */
static char *issue_order(const char *policy)
{
    Run run = {"a100", formatted("sm.schedulers=1 sm.active_warps=2 sm.scheduler_policy=%s", policy),
               .warps = 3};
    Timeline timeline = record_timeline(write_file("input", "NOP\nNOP\nNOP\n"), run);
    Text order = {0};
    for (size_t i = 0; i < timeline.count; i++) {
        if (timeline.events[i].kind == EVENT_ISSUE)
            text_append(&order, "%u", timeline.events[i].warp);
    }
    return keep(order.data);
}

Test(scheduler, each_policy_picks_in_its_own_order)
{
    cr_expect_str_eq(issue_order("gto"), "000111222");
    cr_expect_str_eq(issue_order("gty"), "222111000");
    cr_expect_str_eq(issue_order("gtw"), "222111000"); /* as Huerta et al. 2025 saw within a block */
    cr_expect_str_eq(issue_order("lrr"), "120120120");
    cr_expect_str_eq(issue_order("two-level"), "101012022"); /* 2 takes the place that 1 leaves */
}

static Cycle last_issue_of_block(Timeline timeline, uint64_t block)
{
    Cycle last = 0;
    for (const Event *event = timeline.events; event < timeline.events + timeline.count; event++)
        last = event->kind == EVENT_ISSUE && event->block == block ? event->cycle : last;
    return last;
}

/* Each warp alone fills the FP32 pipe, so the one that the scheduler prefers ends first. */
Test(scheduler, an_older_block_goes_first_until_it_has_slept)
{
    enum { EACH = 600 };
    char *work = repeated("1 R1 FADD 2 R2 R3 0\n", EACH);
    Run run = {"a100", "gpu.sms=1 sm.schedulers=1 sm.fp32_lanes=16 sm.dependences=scoreboard"};
    char *trace = TRACE(((TraceLaunch){.blocks = 2}), work);
    Timeline awake = record_timeline(write_file("awake", trace), run);
    cr_assert_lt(last_issue_of_block(awake, 0) + EACH, last_issue_of_block(awake, 1));

    /* Only the first block waits at a barrier, for a warp that does nothing else. */
    char *barrier = "0 BAR.SYNC 0 0\n";
    trace = TRACE(((TraceLaunch){.blocks = 2, .warps = 2}), formatted("%s%s", barrier, work), barrier);
    char *second = strstr(trace, "thread block = 1");
    trace =
        formatted("%.*s%s", (int)(second - trace), trace, replaced(second, "0000 ffffffff", "0000 00000000"));
    Timeline slept = record_timeline(write_file("slept", trace), run);
    cr_assert_gt(last_issue_of_block(slept, 0), last_issue_of_block(slept, 1));
}

Test(scheduler, a_wide_multiply_takes_two_issue_cycles_from_ampere_on)
{
    const char *code = "IMAD.WIDE R4, R0, R1, RZ\nIADD3 R8, R2, R3, RZ\n";
    assert_equal(issue_distance(code, (Run){.gpu = "a100"}, 0, 1), 2);
    assert_equal(issue_distance(code, (Run){.gpu = "v100"}, 0, 1), 1);
}

Test(scheduler, a_second_dispatch_unit_pairs_only_independent_instructions)
{
    Run run = {.gpu = "gtx1080ti"};
    assert_equal(issue_distance("FADD R0, R1, R2\nLDS R4, [R3]\n", run, 0, 1), 0);
    cr_assert_geq(issue_distance("FADD R3, R1, R2\nLDS R4, [R3]\n", run, 0, 1), 6);
    assert_equal(issue_distance("FADD R0, R1, R2\nLDS R4, [R3]\n", (Run){.gpu = "v100"}, 0, 1), 1);
}

Test(scheduler, more_warps_hide_latency)
{
    const char *chase = "LDG.E R2, [R2] // stream\n";
    double one = cycles_per_repeat(chase, (Run){.gpu = "a100", .warps = 1});
    cr_assert_gt(one, 400);
    assert_between(cycles_per_repeat(chase, (Run){.gpu = "a100", .warps = 32}) / one, 0.9, 1.3,
                   "32 times the work");
    const char *chain = "FFMA R0, R0, R1, R2\n";
    assert_between(cycles_per_repeat(chain, (Run){.gpu = "v100", .warps = 8}), 4, 4, "two warps a scheduler");
}

/* The lineup counts in 16 bits, which these waits outlast several times. */
Test(scheduler, a_very_long_wait_for_a_pipe_is_charged_whole)
{
    enum { INTERVAL_CYCLES = 3200, WARPS = 16, EACH = 4 };
    Run run = {"a100", "sm.schedulers=1 sm.scheduler_policy=gto sm.int32_lanes=1 sm.shift_rate=0.01",
               .warps = WARPS};
    const Counters *counters = &simulate_text(FOUR("SHF.L.U32", "R2, R5, RZ"), run)->kernels[0].counters;
    /* Warp w issues its last after 4w + 3 others. */
    double waited = INTERVAL_CYCLES * (EACH * WARPS * (WARPS - 1) / 2.0 + (EACH - 1) * WARPS);
    assert_between((double)counters->stalls[STALL_MATH_PIPE_THROTTLE] / waited, 0.999, 1.001, "of the waits");
    cr_assert_lt(counters->stalls[STALL_NOT_SELECTED], (uint64_t)WARPS * WARPS * EACH);
}

/* A jump to the code's last line ends the stream there. The 12 lines before it then need a new one. */
Test(fetch, a_miss_behind_the_stream_starts_it_again)
{
    enum { FIRST = 128 * 128, LAST = 140 * 128, L2_TRIP_CYCLES = 200 };
    Text body = {0};
    text_append(&body, "insts = %d\n%04x ffffffff 0 NOP 0 0\n", 1 + (LAST - FIRST) / 16, LAST);
    for (int pc = FIRST; pc < LAST; pc += 16)
        text_append(&body, "%04x ffffffff 0 NOP 0 0\n", pc);
    char *trace = replaced(ONE_WARP(""), "insts = 0\n", keep(text_take(&body)));
    cr_assert_lt(simulate_text(trace, (Run){.gpu = "v100"})->kernels->counters.stalls[STALL_NO_INSTRUCTION],
                 4 * L2_TRIP_CYCLES);
}

/* As in Nsight Compute's reports: on Ampere a first warp waits for its parameters, and hardly for its code.
 */
Test(fetch, a_launch_prefetches_code_from_ampere_on)
{
    const char *code = "MOV R1, c[0x0][0x28]\nMOV R2, c[0x0][0x160]\n";
    Run run = {.gpu = "rtx3080", .options.cold_cache = true};
    const uint64_t *stalls = simulate_text(code, run)->kernels->counters.stalls;
    cr_assert_lt(stalls[STALL_NO_INSTRUCTION], 40);
    assert_between((double)stalls[STALL_IMC_MISS], 500, 800, "one trip to DRAM for both parameters");
    run.gpu = "v100";
    cr_assert_gt(simulate_text(code, run)->kernels->counters.stalls[STALL_NO_INSTRUCTION], 300);
}

Test(fetch, code_that_outgrows_its_caches_starves_the_warp)
{
    const char *code = repeated("FADD R0, R1, R2\nIADD3 R3, R4, R5, RZ\n", 1024);
    const char *small = "icache.l0_size_kib=4 icache.l1_size_kib=8";
    double fitting = cycles_per_repeat(code, (Run){"v100", "icache.l0_size_kib=128", .repeat = 2});
    double prefetched = cycles_per_repeat(code, (Run){"v100", small, .repeat = 2});
    char *bare = formatted("%s icache.l0_prefetch_lines=0 icache.l1_prefetch_lines=0", small);
    assert_between(fitting, 2048, 2048, "one instruction a cycle");
    assert_between(prefetched, fitting, 2 * fitting, "prefetched");
    cr_assert_gt(cycles_per_repeat(code, (Run){"v100", bare, .repeat = 2}), 256 * 184,
                 "an L2 trip for each line");
}

Test(barrier, holds_every_warp_for_the_slowest)
{
    const char *slow = repeated("1 R0 FFMA 3 R0 R1 R2 0 0\n", 100);
    const char *barrier = "0 BAR.SYNC 0 0 0\n0 EXIT 0 0 0\n";
    SmsimResult *result =
        simulate_text(TRACE((TraceLaunch){.warps = 2}, barrier, formatted("%s%s", slow, barrier)), (Run){0});
    cr_assert_geq(result->kernels[0].counters.stalls[STALL_BARRIER], 390);
    result = simulate_text(TRACE((TraceLaunch){.warps = 2}, barrier, slow), (Run){0});
    cr_assert(result->kernels[0].finished, "a warp that exits is no longer waited for");
}

Test(barrier, a_real_deadlock_says_who_waits_for_what)
{
    const char *trace = TRACE((TraceLaunch){.warps = 2}, "0 BAR.SYNC 0 0 1\n0 EXIT 0 0 0\n",
                              "0 NOP 0 0 0\n0 BAR.SYNC 0 0 2\n0 EXIT 0 0 0\n");
    SmsimError error;
    SmsimResult *result = try_simulate(write_file("input", trace), (Run){0}, &error);
    assert_equal(error.status, SMSIM_FAILED);
    assert_contains(error.cause, "warp 0 waits at barrier 1 for warp 1");
    assert_contains(outcome_text(result), "\"status\":\"deadlock\"");
}

Test(barrier, a_long_wait_is_no_deadlock)
{
    Run run = {"a100", "dram.latency_ns=10000000"};
    cr_assert_gt(cycles_of_text("LDG.E R0, [R2]\nFADD R1, R0, R0\n", run), 14100000);
}

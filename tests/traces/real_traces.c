/* Captures from real GPUs, and the faults that users of other simulators report. */
#include "tests/support/simulate.h"

#include <stdio.h>

static SmsimResult *run_case(const char *name)
{
    return simulate(shared_path(formatted("cases/%s", name)), (Run){.gpu = "rtx3070"});
}

static double case_cycles(const char *name)
{
    return (double)smsim_result_cycles(run_case(name));
}

static char *case_refusal(const char *name)
{
    return refusal(shared_path(formatted("cases/%s", name)), (Run){.gpu = "rtx3070"});
}

Test(real_traces, each_set_has_its_recorded_count_and_repeats_exactly)
{
    skip_if_sanitized();
    char *rows = read_file(shared_path("traces/index.csv"), NULL);
    strsep(&rows, "\n");
    unsigned sets = 0;
    for (char *row; (row = strsep(&rows, "\n")) && *row; sets++) {
        char *path = shared_path(formatted("traces/%s", strsep(&row, ",")));
        SmsimResult *result = simulate(path, (Run){0});
        uint64_t kernels = strtoull(strsep(&row, ","), NULL, 10);
        assert_equal(result->kernel_count, kernels);
        assert_equal(smsim_result_warp_instructions(result), strtoull(row, NULL, 10));
        cr_assert(strcmp(outcome_text(simulate(path, (Run){0})), outcome_text(result)) == 0, "%s", path);
    }
    cr_assert_gt(sets, 0);
}

Test(real_traces, a_longer_ffma_chain_adds_what_it_does_on_an_h100)
{
    Run run = {.gpu = "h100-pcie"};
    uint64_t longer = smsim_result_cycles(simulate(shared_path("traces/sm90-ffma-40"), run));
    uint64_t shorter = smsim_result_cycles(simulate(shared_path("traces/sm90-ffma-10"), run));
    assert_between((double)(longer - shorter) / 15870, 0.97, 1.03, "share of the hardware's difference");
}

Test(cases, untidy_lists_and_files_run_alike)
{
    assert_equal(case_cycles("list-dotslash"), case_cycles("base"));
    assert_equal(case_cycles("no-final-newline"), case_cycles("base"));
}

Test(cases, a_wide_load_writes_all_its_registers)
{
    assert_equal(case_cycles("wide-r7"), case_cycles("wide-r4"));
    cr_assert_lt(case_cycles("wide-r12") + 100, case_cycles("wide-r4"));
}

Test(cases, arriving_at_a_barrier_does_not_block)
{
    double none = case_cycles("bar-none");
    assert_between((case_cycles("bar-arv") - none) / (case_cycles("bar-sync") - none), 0, 0.1,
                   "cost of BAR.ARV");
}

Test(cases, two_streams_overlap)
{
    SmsimResult *result = run_case("two-streams");
    cr_assert_lt(result->kernels[1].start_cycle, result->kernels[0].end_cycle);
    cr_assert(result->kernels[0].counters.warp_instructions && result->kernels[1].counters.warp_instructions);
    char *summary = keep(smsim_result_summary(result));
    assert_contains(summary, "stream");
}

Test(cases, oddities_run_with_a_warning)
{
    assert_contains(warnings_text(run_case("empty-warp")), "block (0,0,0) warp 0");
    SmsimResult *result = simulate(shared_path("cases/cross-arch"), (Run){.gpu = "v100"});
    assert_contains(warnings_text(result), "another generation");
    assert_equal(result->kernels[0].counters.pipe_instructions[PIPE_UNIFORM], 0);
}

Test(cases, bad_input_says_what_is_wrong)
{
    assert_contains(case_refusal("bad-address"), "kernel-1.traceg:23: field 10, the address");
    assert_contains(case_refusal("truncated"), "promises");
    assert_contains(case_refusal("missing-file"), "kernel-1.traceg");
    assert_contains(case_refusal("too-big-smem"), "an SM has 102400");
}

/* Estimates against full simulations. sampling_plans.c has the estimators alone. */
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"

#include <math.h>

#define LARGE(name) SOURCE_DIR "/kernels/large/" name ".cu"

static void assert_is_near(double estimate, double uncertainty, double truth, const char *what)
{
    assert_between(estimate / truth, 0.97, 1.03, what);
    cr_assert_leq(fabs(estimate - truth), uncertainty, "%s: %.0f is not within %.0f of %.0f", what, truth,
                  uncertainty, estimate);
}

static const SmsimResult *assert_estimates(const char *input, Run run, EstimateMethod method,
                                           double most_share)
{
    const SmsimResult *full = simulate(input, run);
    run.options.sample = true;
    const SmsimResult *sampled = simulate(input, run);
    Estimate estimate = result_total_estimate(sampled);
    double instructions = (double)smsim_result_warp_instructions(full);
    assert_equal(estimate.method, method);
    assert_between((double)estimate.simulated_instructions / instructions, 0, most_share, "simulated share");
    assert_is_near((double)smsim_result_cycles(sampled), estimate.uncertainty_cycles,
                   (double)smsim_result_cycles(full), "cycles");
    assert_between((double)smsim_result_warp_instructions(sampled) / instructions, 0.99, 1.01,
                   "instructions");
    assert_contains((char *)keep(smsim_result_summary(sampled)), "an ESTIMATE, give or take");
    assert_contains(outcome_text(sampled), "\"uncertainty_cycles\"");
    return sampled;
}

Test(sampling, a_large_grid_that_streams_through_dram)
{
    skip_if_sanitized();
    char *listing = write_file("copy.sass", formatted("LDG.E R4, [R2.64]\n%sSTG.E [R6.64], R4\n",
                                                      repeated("FADD R4, R4, R4\n", 20)));
    Run run = {.gpu = "orin-nano-4gb", .warps = 8, .blocks = 20000};
    const SmsimResult *result = assert_estimates(listing, run, ESTIMATE_FROM_WAVES, 0.3);
    assert_between((double)result->kernels->counters.dram_read_bytes / (20000.0 * 8 * 128), 0.98, 1.02,
                   "bytes read");

    /* Points that are compared share their sample, and no way of running changes it. */
    run.options.sample = true;
    run.options.threads = 2;
    run.probe.window_cycles = 7;
    cr_assert_str_eq(outcome_text(simulate(listing, run)), outcome_text(result));
    run.set = "dram.bandwidth_gbs=20 latency.fp32_cycles=8";
    const SmsimResult *slower = simulate(listing, run);
    cr_assert_gt(smsim_result_cycles(slower), smsim_result_cycles(result));
    assert_equal(slower->kernels->estimate.simulated_instructions,
                 result->kernels->estimate.simulated_instructions);
}

/* L2 holds a quarter of what is written, so the first waves write nothing back. */
Test(sampling, waves_that_are_left_out_fill_a_cold_l2)
{
    skip_if_sanitized();
    enum { BLOCKS = 16384, L2_BYTES = 4 << 20, WRITTEN_BYTES = BLOCKS * 8 * 128 };
    char *listing =
        write_file("fill.sass", formatted("%sSTG.E [R6.64], R4\n", repeated("FADD R4, R4, R4\n", 50)));
    Run run = {.gpu = "orin-nano-4gb",
               .set = "l2.size_kib=4096 l2.dirty_fraction=1",
               .warps = 8,
               .blocks = BLOCKS,
               .options = {.cold_cache = true}};
    const SmsimResult *result = assert_estimates(listing, run, ESTIMATE_FROM_WAVES, 0.3);
    assert_between((double)result->kernels->counters.dram_write_bytes / (WRITTEN_BYTES - L2_BYTES), 0.95,
                   1.05, "bytes written");
}

Test(sampling, very_long_blocks)
{
    skip_if_sanitized();
    char *listing =
        write_file("long.sass", formatted("LDG.E R4, [R2.64] // stream\n%s",
                                          repeated("FFMA R8, R4, R5, R8\nFFMA R9, R4, R5, R9\n", 50)));
    assert_estimates(listing, (Run){.gpu = "rtx2060", .warps = 32, .blocks = 40, .repeat = 120},
                     ESTIMATE_FROM_SMS, 0.35);
}

/* Each scheduler issues at most one instruction a cycle, and these keep all four busy. */
Test(large_estimates, a_loop_that_is_too_long_for_one_sm_is_left_in_its_steady_state)
{
    skip_unless_slow_tests_are_wanted();
    enum { WARPS = 16, LENGTH = 64, REPEATS = 25000, SCHEDULERS = 4 };
    char *listing = write_file("loop.sass", repeated(FOUR("FADD", "R1, R2"), LENGTH / 4));
    const KernelResult *kernel = simulate(listing, (Run){.gpu = "orin-nano-4gb",
                                                         .warps = WARPS,
                                                         .blocks = 4,
                                                         .repeat = REPEATS,
                                                         .options.sample = true})
                                     ->kernels;
    assert_between((double)kernel_cycles(kernel) / (WARPS * LENGTH * REPEATS / (double)SCHEDULERS), 0.99,
                   1.03, "cycles");
    cr_assert_lt(kernel->estimate.simulated_instructions, 4 * (uint64_t)WARPS * LENGTH * REPEATS / 2);
}

static char *launches_of(const char *lengths)
{
    for (size_t i = 0; lengths[i]; i++)
        write_file(formatted("kernel-%zu.traceg", i + 1),
                   TRACE((TraceLaunch){.blocks = 4},
                         repeated("1 R1 FADD 2 R1 R1 0\n", 200 * (size_t)(lengths[i] - '0'))));
    return scratch_path("");
}

Test(sampling, repeated_launches_are_left_out_but_not_one_with_other_work)
{
    const SmsimResult *result = assert_estimates(launches_of("11111111911111111111"), (Run){.gpu = "v100"},
                                                 ESTIMATE_FROM_LAUNCH, 0.7);
    assert_equal(result->kernels[7].estimate.method, ESTIMATE_FROM_LAUNCH);
    assert_equal(result->kernels[8].estimate.method, ESTIMATE_NONE);
    cr_assert_null(strstr((char *)keep(smsim_result_summary(result)), "give or take 0.0%"));
}

Test(sampling, explain_says_that_its_figures_are_estimates)
{
    char *input = launches_of("11111111");
    assert_contains(exits_with(0, SMSIM("explain", "--gpu", "v100", "--sample", input)).out,
                    "an ESTIMATE, give or take");
    assert_contains(exits_with(0, SMSIM("explain", "--gpu", "v100", "--sample", "--json", "-", input)).out,
                    "\"uncertainty_cycles\"");
}

Test(sampling, a_small_kernel_is_simulated_whole)
{
    const char *trace = SOURCE_DIR "/kernels/lessons/coalescing.smt";
    cr_assert_str_eq(outcome_text(simulate(trace, (Run){.options.sample = true})),
                     outcome_text(simulate(trace, (Run){0})));
}

Test(sampling, launches_are_chosen_by_number)
{
    char *input = launches_of("12345");
    const SmsimResult *result = simulate(input, (Run){.options.launches = "1, 4.."});
    assert_equal(result->kernel_count, 3);
    assert_equal(smsim_result_warp_instructions(result), 4 * 200 * (1 + 4 + 5));
    assert_equal(simulate(input, (Run){.options.launches = "..2"})->kernel_count, 2);
    assert_contains(refusal(input, (Run){.options.launches = "6..9"}), "there are only 5 launches");
    const char *const mistakes[] = {"0", "3..2", "1,", "a", "1...4"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_contains(refusal(input, (Run){.options.launches = mistakes[i]}), "no list of launches");
}

static double estimated(const json_t *result, const char *field)
{
    return json_number_value(
        json_object_get(json_object_get(json_object_get(result, "total"), "estimate"), field));
}

/* The program checks its own results. With --timing-only they may be wrong, but the cycles must be as good.
 */
static void assert_case(const char *name, const char *scale, double most_share)
{
    skip_if_sanitized();
    const char *gpu = "orin-nano-8gb", *program = build_for(LARGE("hard_to_sample"), gpu);
    json_t *full = RESULT_OF("--gpu", gpu, "--", program, name, scale);
    json_t *sampled = RESULT_OF("--gpu", gpu, "--sample", "--", program, name, scale);
    Finished timed = SMSIM("run", "--gpu", gpu, "--timing-only", "--json", "-", "--", program, name, scale);
    json_t *results[] = {sampled, json_loads(timed.out, 0, NULL)};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_is_near((double)total_of(results[i], "cycles"), estimated(results[i], "uncertainty_cycles"),
                       (double)total_of(full, "cycles"), name);
        assert_between(estimated(results[i], "simulated_instructions") /
                           (double)total_of(full, "warp_instructions"),
                       most_share ? 1e-3 : 0, most_share, "simulated share");
    }
    if (most_share)
        assert_contains(timed.err, "own results are wrong");
    json_decref(results[1]);
}

Test(sampling, launches_with_equal_instructions_are_told_apart_by_their_sectors)
{
    assert_case("stride", "15", 0.5);
    assert_case("pingpong", "15", 0.6);
}

Test(sampling, one_heavy_block_is_found)
{
    assert_case("hub", "30", 0);
    assert_case("late_hub", "40", 0.45);
}

Test(sampling, streams_overlap)
{
    assert_case("streams", "20", 0);
}

Test(sampling, wgmma_kernels_check_their_results)
{
    skip_if_sanitized();
    const char *gpu = "h100-mig-1g.10gb";
    char *gemm = build_for(LARGE("wgmma_gemm"), gpu), *attention = build_for(LARGE("flash_attention"), gpu);
    assert_contains(
        exits_with(0, SMSIM("run", "--gpu", gpu, "--sample", "--", gemm, "512", "persistent")).out, "passed");
    assert_contains(
        exits_with(0, SMSIM("run", "--gpu", gpu, "--sample", "--", attention, "256", "1", "causal")).out,
        "passed");
}

Test(large_estimates, a_persistent_gemm_with_clusters_is_estimated_from_one_cluster)
{
    skip_unless_slow_tests_are_wanted();
    const char *gpu = "h100-mig-2g.20gb", *program = build_for(LARGE("wgmma_gemm"), gpu);
    json_t *full = RESULT_OF("--gpu", gpu, "--", program, "3584", "persistent");
    json_t *timed = run_for_json(
        1, (const char *const[]){"--gpu", gpu, "--timing-only", "--", program, "3584", "persistent", NULL});
    assert_between(fabs((double)total_of(timed, "cycles") - (double)total_of(full, "cycles")), 0,
                   estimated(timed, "uncertainty_cycles"), "error");
    assert_between(estimated(timed, "simulated_instructions") / (double)total_of(full, "warp_instructions"),
                   0.1, 0.7, "simulated share");
}

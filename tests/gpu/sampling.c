/* Estimates against full simulations, and the plan against grids whose time is known. */
#include "sim/engine/sampling/wave_plan.h"
#include "tests/support/cuda.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"
#include "tests/support/trace_text.h"

#include <math.h>

typedef struct {
    double estimate, truth, uncertainty, simulated_share;
} Outcome;

/* Wave n takes 1,000 cycles, plus `slope` for each wave before it, plus up to `noise`. */
static Outcome sample_known_grid(uint64_t seed, double slope, uint32_t noise)
{
    enum { WAVES = 20000 };
    Random random = {seed};
    WavePlan plan;
    Cycle now = 0;
    double truth = 0, simulated = 0;
    uint64_t to_skip = wave_plan_begin(&plan, WAVES, (WaveCost){1000 + noise / 2.0, 1e5, 0}, now);
    for (uint32_t wave = 0; wave < WAVES; wave++) {
        Cycle cycles = 1000 + (Cycle)(slope * wave) + random_below(&random, noise + 1);
        truth += (double)cycles;
        if (to_skip) {
            to_skip--;
            continue;
        }
        simulated++;
        to_skip = wave_plan_next(&plan, now += cycles);
    }
    assert_equal(to_skip, 0);
    return (Outcome){(double)now + plan.skipped_cycles, truth, wave_plan_uncertainty(&plan),
                     simulated / WAVES};
}

Test(sampling, the_plan_is_exact_for_equal_waves_and_its_interval_mostly_holds_the_truth)
{
    Outcome equal = sample_known_grid(0, 0, 0);
    cr_assert(equal.estimate == equal.truth && equal.uncertainty == 0 && equal.simulated_share < 0.01);
    uint32_t held = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        Outcome noisy = sample_known_grid(seed, seed % 2 ? 0.05 : 0, 600);
        held += fabs(noisy.estimate - noisy.truth) <= noisy.uncertainty;
        assert_between(noisy.estimate / noisy.truth, 0.9, 1.1, "estimate");
        assert_between(noisy.simulated_share, equal.simulated_share, 0.1, "simulated share");
    }
    assert_between(held, 170, 199, "intervals of 200 that hold the truth");
}

static const KernelResult *assert_estimates(const char *input, Run run, EstimateMethod method,
                                            double most_share)
{
    run.options.serial = true;
    const SmsimResult *full = simulate(input, run);
    run.options.sample = true;
    const SmsimResult *sampled = simulate(input, run);
    Estimate estimate = result_total_estimate(sampled);
    double instructions = (double)smsim_result_warp_instructions(full);
    assert_equal(estimate.method, method);
    assert_between((double)estimate.simulated_instructions / instructions, 0, most_share, "simulated share");
    assert_between((double)smsim_result_cycles(sampled) / (double)smsim_result_cycles(full), 0.97, 1.03,
                   "cycles");
    assert_between((double)smsim_result_warp_instructions(sampled) / instructions, 0.99, 1.01,
                   "instructions");
    assert_contains((char *)keep(smsim_result_summary(sampled)), "an ESTIMATE, give or take");
    assert_contains(outcome_text(sampled), "\"uncertainty_cycles\"");
    return sampled->kernels;
}

Test(sampling, a_large_grid_that_streams_through_dram)
{
    skip_if_sanitized();
    char *listing = write_file("copy.sass", formatted("LDG.E R4, [R2.64]\n%sSTG.E [R6.64], R4\n",
                                                      repeated("FADD R4, R4, R4\n", 20)));
    const KernelResult *kernel = assert_estimates(
        listing, (Run){.gpu = "orin-nano-4gb", .warps = 8, .blocks = 60000}, ESTIMATE_FROM_WAVES, 0.45);
    assert_between((double)kernel->counters.dram_read_bytes / (60000.0 * 8 * 128), 0.98, 1.02, "bytes read");
}

Test(sampling, very_long_blocks)
{
    skip_if_sanitized();
    char *listing =
        write_file("long.sass", formatted("LDG.E R4, [R2.64] // stream\n%s",
                                          repeated("FFMA R8, R4, R5, R8\nFFMA R9, R4, R5, R9\n", 50)));
    assert_estimates(listing, (Run){.gpu = "rtx2060", .warps = 32, .blocks = 40, .repeat = 350},
                     ESTIMATE_FROM_SMS, 0.5);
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
    const KernelResult *kernels = assert_estimates(launches_of("11111111911111111111"), (Run){.gpu = "v100"},
                                                   ESTIMATE_FROM_LAUNCH, 0.7);
    assert_equal(kernels[7].estimate.method, ESTIMATE_FROM_LAUNCH);
    assert_equal(kernels[8].estimate.method, ESTIMATE_NONE);
}

Test(sampling, a_small_kernel_is_simulated_whole)
{
    const char *trace = SOURCE_DIR "/kernels/lessons/coalescing.smt";
    cr_assert_str_eq(outcome_text(simulate(trace, (Run){.options.sample = true})),
                     outcome_text(simulate(trace, (Run){.options.serial = true})));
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

Test(sampling, a_program_keeps_its_results_unless_only_the_timing_is_wanted)
{
    skip_if_sanitized();
    const char *const cases[][4] = {{"reduce_shared", "orin-nano-4gb", "large", "waves"},
                                    {"sgemm_registers", "rtx3070", "896", "sms"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *program =
            build_for(formatted("%s/kernels/workloads/%s.cu", SOURCE_DIR, cases[i][0]), cases[i][1]);
        Finished whole = exits_with(
            0, SMSIM("run", "--gpu", cases[i][1], "--sample", "--json", "-", "--", program, cases[i][2]));
        assert_contains(whole.err, "\"passed\": true");
        assert_contains(whole.out, formatted("\"from\": \"%s\"", cases[i][3]));
        if (i > 0)
            continue;
        Finished timed = exits_with(1, SMSIM("run", "--gpu", cases[i][1], "--timing-only", "--json", "-",
                                             "--", program, cases[i][2]));
        assert_contains(timed.err, "own results are wrong");
        cr_assert_str_eq(strstr(timed.out, "\"total\""), strstr(whole.out, "\"total\""));
    }
}

/* Small disturbances, and what the commands make of the spread that they give. */
#include "tests/support/simulate.h"
#include "tests/whatif/reading.h"

#define SGEMM (SOURCE_DIR "/traces/samples/sgemm.smt")

Test(seeds, the_spread_is_that_of_the_runs_with_each_seed_and_the_result_stays)
{
    const json_t *total = json_object_get(JSON_OF("run", "--seeds=4", SGEMM), "total");
    uint64_t least = UINT64_MAX, most = 0;
    for (int seed = 0; seed <= 4; seed++) {
        const SmsimResult *result = simulate(SGEMM, (Run){.set = formatted("gpu.seed=%d", seed)});
        cr_assert(seed || (double)smsim_result_cycles(result) == number_at(total, "cycles"));
        assert_equal(result->kernels[0].counters.warp_instructions, number_at(total, "warp_instructions"));
        least = min_u64(least, smsim_result_cycles(result));
        most = max_u64(most, smsim_result_cycles(result));
    }
    const json_t *spread = json_object_get(total, "spread");
    cr_assert_lt(least, most);
    assert_equal(number_at(spread, "runs"), 5);
    assert_equal(number_at(spread, "least_cycles"), least);
    assert_equal(number_at(spread, "most_cycles"), most);
}

Test(seeds, hardly_move_a_kernel_that_has_no_chaos)
{
    Run run = {"a100", .repeat = 1000, .options.seeds = 8};
    Spread spread = simulate_text("FADD R0, R0, R1\n", run)->spread;
    assert_between((double)spread.most_cycles / (double)spread.least_cycles, 1, 1.01, "the spread");
}

static char *saved(const char *name, const char *setting, const char *seeds)
{
    exits_with(0, SMSIM("run", "--set", setting, seeds, "--json", scratch_path(name), SGEMM));
    return scratch_path(name);
}

Test(seeds, diff_makes_no_finding_of_a_difference_inside_the_spread)
{
    const char *before = saved("before.json", "gpu.seed=0", "--seeds=4");
    const char *chance = SMSIM("diff", before, saved("chance.json", "gpu.seed=2", "--threads=1")).out;
    assert_contains(chance, "inside the spread");
    cr_assert(!strstr(chance, "times as") && !strstr(chance, "by line"), "%s", chance);
    const char *real = SMSIM("diff", before, saved("real.json", "gpu.sms=8", "--seeds=4")).out;
    assert_contains(real, "times as slow");
    assert_contains(real, "energy_j");
    cr_assert_null(strstr(real, "spread"), "%s", real);
    assert_contains(
        SMSIM("diff", saved("plain.json", "gpu.seed=0", "--threads=1"), scratch_path("chance.json")).out,
        "may be chance");
}

/* Old blocks then starve, so that chance moves the end by over 1%. */
#define UNSTEADY "--set=sm.scheduler_policy=gty"

Test(seeds, explain_ranks_nothing_that_chance_could_save)
{
    skip_if_sanitized();
    const json_t *kernel = item_at(JSON_OF("explain", "--set=gpu.sms=4", UNSTEADY, SGEMM), "kernels", 0);
    const char *text = SMSIM("explain", "--set=gpu.sms=4", UNSTEADY, SGEMM).out;
    double spread = number_at(kernel, "spread_cycles");
    size_t hidden = 0;
    for (size_t i = 0; i < length_at(kernel, "ranking"); i++) {
        const json_t *row = item_at(kernel, "ranking", i);
        double saving = number_at(kernel, "cycles") - number_at(row, "cycles");
        if (saving <= 0)
            continue;
        cr_assert_eq(json_is_true(json_object_get(row, "is_within_spread")), saving <= spread);
        cr_assert(saving > spread || !strstr(text, text_at(row, "improvement")), "%s", text);
        hidden += saving <= spread;
    }
    cr_assert_gt(hidden, 0);
    assert_contains(text, "by which chance alone moves it");
}

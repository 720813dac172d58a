/* The estimators alone, on grids and series whose true times the test makes up. */
#include "sim/engine/sampling/busiest_sm.h"
#include "sim/engine/sampling/repeats.h"
#include "sim/engine/sampling/wave_plan.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

enum { WAVES = 400 };

static Wave wave_of(double instructions, double sectors)
{
    Wave wave = {.work.of = {[WORK_PLAIN] = instructions, [WORK_SECTORS] = sectors}};
    wave.longest_cost = work_cost(&wave.work);
    return wave;
}

/* The waves' true cycles are in place, and the estimator is shown only those that it simulates. */
static Interval estimate_grid(Wave *waves, double *truth, double *simulated_share)
{
    double simulated = 0;
    *truth = *simulated_share = 0;
    wave_plan_choose(waves, WAVES);
    for (Wave *wave = waves; wave < waves + WAVES; wave++) {
        *truth += wave->cycles;
        *simulated_share += (double)wave->is_simulated / WAVES;
        simulated += wave->cycles *= wave->is_simulated;
    }
    Interval skipped = wave_plan_estimate(waves, WAVES);
    return (Interval){simulated + skipped.cycles, skipped.uncertainty};
}

Test(sampling_plans, equal_waves_give_the_exact_time_and_still_an_interval)
{
    Wave waves[WAVES];
    for (size_t i = 0; i < WAVES; i++) {
        waves[i] = wave_of(1e5, 0);
        waves[i].cycles = 1000;
    }
    double truth = 0, share = 0;
    Interval estimate = estimate_grid(waves, &truth, &share);
    assert_between(estimate.cycles, 399999, 400001, "cycles");
    assert_between(estimate.uncertainty, 1, 12000, "uncertainty");
    assert_between(share, 0.02, 0.25, "simulated share");
}

/* The times follow the work in another way than work_cost does, drift across the grid, and scatter. */
Test(sampling_plans, intervals_hold_the_truth_19_times_in_20)
{
    enum { GRIDS = 200 };
    uint32_t held = 0;
    double widths = 0;
    for (uint64_t seed = 0; seed < GRIDS; seed++) {
        Random random = {seed};
        Wave waves[WAVES];
        uint32_t change = random_below(&random, WAVES), slope = random_below(&random, 300);
        for (uint32_t i = 0; i < WAVES; i++) {
            double instructions = 1e5 + slope * i, sectors = i < change ? 1e4 : 4e4;
            waves[i] = wave_of(instructions, sectors);
            waves[i].cycles = fmax(instructions / 100, sectors / 20) * (1 + i / 4000.0) *
                              (0.8 + random_below(&random, 400) / 1e3);
        }
        double truth = 0, share = 0;
        Interval estimate = estimate_grid(waves, &truth, &share);
        held += fabs(estimate.cycles - truth) <= estimate.uncertainty;
        widths += estimate.uncertainty / truth / GRIDS;
        assert_between(estimate.cycles / truth, 0.92, 1.08, "estimate");
    }
    assert_between(held, 184, 200, "intervals of 200 that hold the truth");
    assert_between(widths, 0.01, 0.06, "mean width");
}

Test(sampling_plans, a_wave_that_is_unlike_the_rest_or_may_end_last_is_simulated)
{
    for (size_t odd = 10; odd < WAVES - 10; odd += 37) {
        Wave waves[WAVES];
        for (size_t i = 0; i < WAVES; i++)
            waves[i] = wave_of(1e5, i == odd ? 1e5 : 1e3);
        waves[odd + 5].longest_cost *= WAVES;
        wave_plan_choose(waves, WAVES);
        cr_assert(waves[odd].is_simulated && waves[odd + 5].is_simulated && waves[odd + 5].may_outlast);
    }
}

static LaunchWork launch_of(double sectors, double misses)
{
    return (LaunchWork){{.of = {[WORK_PLAIN] = 1e4, [WORK_SECTORS] = sectors, [WORK_MISSES] = misses}}, true};
}

Test(sampling_plans, a_series_needs_two_like_launches_after_its_first_and_then_ever_fewer)
{
    Repeats repeats = {0};
    Series *series = repeats_series(&repeats, &(Kernel){.name = "copy"});
    LaunchWork usual = launch_of(1e4, 0);
    Interval time;
    uint32_t simulated = 0;
    for (series->launches = 1; series->launches <= 5000; series->launches++) {
        if (series_predict(series, &usual, &time)) {
            cr_assert(series->launches > 3 && fabs(time.cycles - 1000) < 1e-6 && time.uncertainty > 0);
            continue;
        }
        simulated++;
        series_add(series,
                   (SimulatedLaunch){.work = usual, .time = {series->launches == 1 ? 3000 : 1000, 0}});
    }
    assert_between(simulated, 4, 10, "launches simulated");
    LaunchWork scattered = launch_of(2e4, 0), cold = launch_of(1e4, 1e4);
    cr_assert(!series_predict(series, &scattered, &time) && !series_predict(series, &cold, &time));
    repeats_free(&repeats);
}

/* Two SMs hold one block each. The first gets costs 1, 1 and 5, and the second 3 and then 2, ending at 5. */
Test(sampling_plans, the_busiest_sm_is_the_one_that_ends_last)
{
    const double costs[] = {1, 3, 1, 5, 2};
    Cell cells[COUNT_OF(costs)];
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        cells[i] = (Cell){.work.of[WORK_SECTORS] = costs[i]};
    BusiestSm busiest =
        busiest_sm(&(Survey){.units = COUNT_OF(costs), .cell_units = 1, .cells = cells}, 2, 1);
    cr_assert(busiest.count == 3 && busiest.units[0] == 0 && busiest.units[1] == 2 && busiest.units[2] == 3);
    cr_assert(busiest.cost == 7 && busiest.doubt < 1e-9);
    free(busiest.units);
}

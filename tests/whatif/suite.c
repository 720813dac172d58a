/* Sweeps of several inputs, relative to a baseline. */
#include "tests/support/simulate.h"
#include "tests/whatif/reading.h"

#include <math.h>

#define GRID "--warps=8", "--blocks=4", "--repeat=50"
#define SUITE(...) JSON_OF("sweep", "--results", scratch_path("results"), GRID, __VA_ARGS__)

static char *ffmas(void)
{
    return write_file("ffmas.sass", FOUR("FFMA", "R0, R1, RZ"));
}

static char *loads(void)
{
    return write_file("=loads.sass", "LDG.E.128 R8, [R0.64] // stream\n");
}

static double relative(const json_t *of, const char *measure, const char *end)
{
    return number_at(json_object_get(json_object_get(of, "relative"), measure), end);
}

static void assert_near(double actual, double expected)
{
    assert_between(actual / expected, 0.9999, 1.0001, "the quotient");
}

Test(sweep_suite, speed_ups_and_energies_are_relative_to_the_baseline_and_their_means_geometric)
{
    const json_t *outcome = SUITE("--vary=gpu.sms=1,2,4", "--baseline=gpu.sms=2", ffmas(), loads());
    const char *inputs[] = {ffmas(), loads()};
    for (size_t design = 0; design < 3; design++) {
        double speedups = 1, energies = 1;
        for (size_t i = 0; i < COUNT_OF(inputs); i++) {
            Run run = {NULL, formatted("gpu.sms=%d", 1 << design), 8, 4, 50}, base = run;
            base.set = "gpu.sms=2";
            const SmsimResult *own = simulate(inputs[i], run), *baseline = simulate(inputs[i], base);
            double speedup = (double)smsim_result_cycles(baseline) / (double)smsim_result_cycles(own);
            assert_near(relative(item_at(outcome, "points", 3 * i + design), "speedup", "value"), speedup);
            speedups *= speedup;
            energies *= result_joules(own, NULL) / result_joules(baseline, NULL);
        }
        assert_near(relative(item_at(outcome, "designs", design), "speedup", "value"), sqrt(speedups));
        assert_near(relative(item_at(outcome, "designs", design), "energy", "value"), sqrt(energies));
    }
}

Test(sweep_suite, speed_up_is_in_time_where_the_clock_varies)
{
    const json_t *outcome = SUITE("--vary=gpu.clock_mhz=500,1000", ffmas(), write_file("nop.sass", "NOP\n"));
    assert_between(relative(item_at(outcome, "designs", 1), "speedup", "value"), 1.7, 2.001,
                   "twice the clock");
}

Test(sweep_suite, error_bars_hold_the_spread_of_both_points)
{
    const json_t *outcome = SUITE("--vary=gpu.sms=2,4", "--seeds=3", ffmas(), loads());
    const json_t *point = item_at(outcome, "points", 3), *own = json_object_get(point, "total");
    const json_t *base = json_object_get(item_at(outcome, "points", 2), "total");
    cr_assert_lt(number_at(own, "least_cycles"), number_at(own, "most_cycles"));
    assert_near(relative(point, "speedup", "least"),
                number_at(base, "least_cycles") / number_at(own, "most_cycles"));
    assert_near(relative(point, "speedup", "most"),
                number_at(base, "most_cycles") / number_at(own, "least_cycles"));
}

Test(sweep_suite, its_tables_name_each_input_as_text)
{
    const char *rows = scratch_path("rows.csv"), *table = scratch_path("table.csv");
    Finished sweep = exits_with(
        0, SMSIM("sweep", "--vary=gpu.sms=1,2", "--csv", rows, "--normalised", table, ffmas(), loads()));
    assert_contains(sweep.out, "geometric mean");
    assert_contains(read_file(rows, NULL), "point,gpu,input,gpu.sms,");
    assert_contains(read_file(rows, NULL), ",energy_j,power_w");
    assert_contains(read_file(table, NULL), "\n4,'=loads.sass,2,");
    assert_contains(read_file(table, NULL), "\ngeomean,,1,,,1,1,1,1,1,1,2\n");
}

Test(sweep_suite, a_file_and_its_shards_give_what_the_command_line_does)
{
    const json_t *direct = SUITE("--vary=gpu.sms=1,2,4", "--baseline=4", "--seeds=2", ffmas(), loads());
    const char *file =
        write_file("suite.ini", "[sweep]\ninput = ffmas.sass\ninput = =loads.sass\n"
                                "baseline = gpu.sms=4\nseeds = 2\n[vary]\ngpu.sms = 1, 2, 4\n");
    cr_assert(
        json_equal(json_object_get(SUITE("--file", file), "designs"), json_object_get(direct, "designs")));
    const char *shards[] = {scratch_path("1.json"), scratch_path("2.json")};
    for (int i = 0; i < 2; i++)
        exits_with(
            0, SMSIM("sweep", GRID, "--file", file, formatted("--shard=%d/2", i + 1), "--json", shards[i]));
    const json_t *merged = JSON_OF("sweep", "--merge", shards[0], shards[1]);
    for (size_t design = 0; design < 3; design++)
        assert_near(relative(item_at(merged, "designs", design), "speedup", "least"),
                    relative(item_at(direct, "designs", design), "speedup", "least"));
}

Test(sweep_suite, a_baseline_that_is_no_point_is_refused_before_any_runs)
{
    Finished refused = exits_with(2, SMSIM("sweep", "--vary=gpu.sms=1,2", "--baseline=gpu.sms=3", "--results",
                                           scratch_path("results"), ffmas(), loads()));
    assert_contains(refused.err, "no point has gpu.sms at '3'");
    cr_assert_not(path_is_folder(scratch_path("results")));
}

#define WORKLOAD(name) (SOURCE_DIR "/kernels/workloads/" name ".cu")

Test(sweep_suite, one_command_records_it_and_leaves_out_what_does_not_suit_the_gpu)
{
    need_tools(80);
    const char *folder = scratch_path("suite");
    Finished trace = exits_with(0, SMSIM("trace", "--gpu=a100", "-o", folder, WORKLOAD("saxpy"),
                                         WORKLOAD("hopper_gemm"), WORKLOAD("triad"), "--", "2048"));
    assert_contains(trace.out, "hopper_gemm.cu is left out");
    const json_t *outcome = JSON_OF("sweep", "--results", scratch_path("results"), "--vary=gpu.sms=1,8",
                                    formatted("%s/saxpy.smt", folder), formatted("%s/triad.smt", folder));
    assert_equal(number_at(item_at(outcome, "designs", 1), "inputs"), 2);
    assert_contains(exits_with(2, SMSIM("trace", "-o", folder, ffmas(), ffmas())).err, "an earlier input");
}

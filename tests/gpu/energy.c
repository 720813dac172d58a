/* Energy and power, and the limit on power. */
#include "sim/model/config/builtin.h"
#include "tests/support/random_runs.h"
#include "tests/support/trace_text.h"
#include "tests/whatif/reading.h"

#include <math.h>

#define FFMAS FOUR("FFMA", "R0, R1, R2")
#define AT_ONE_VOLT "power.least_volts=1 power.volts_per_ghz=0 energy.process_factor=1 "

static void assert_near(double actual, double expected, const char *what)
{
    assert_between(actual, expected * (1 - 1e-9), expected * (1 + 1e-9), what);
}

static double part_of(const SmsimResult *result, int part)
{
    return result_energy(result, NULL).joules[part];
}

static double sum_of_parts(const json_t *of)
{
    const char *name;
    json_t *part;
    double sum = 0;
    json_object_foreach(json_object_get(of, "energy_parts_j"), name, part)
    {
        cr_assert_geq(json_number_value(part), 0, "%s", name);
        sum += json_number_value(part);
    }
    return sum;
}

/* With an odd seed the two kernels overlap. */
Test(energy, the_parts_add_up_and_so_do_the_kernels)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        const json_t *result = JSON_OF("run", "--gpu", seed < 3 ? "v100" : "h100", random_workload(seed));
        const json_t *total = json_object_get(result, "total");
        double joules = number_at(total, "energy_j"), of_kernels = 0;
        cr_assert_gt(joules, 0);
        assert_between(sum_of_parts(total) / joules, 0.99999, 1.00001, "the parts");
        assert_between(number_at(total, "power_w") * number_at(total, "time_us") / 1e6 / joules, 0.999, 1.001,
                       "power by time");
        for (size_t i = 0; i < length_at(result, "kernels"); i++) {
            const json_t *kernel = item_at(result, "kernels", i);
            assert_between(sum_of_parts(kernel) / number_at(kernel, "energy_j"), 0.99999, 1.00001,
                           "a kernel's");
            of_kernels += number_at(kernel, "energy_j");
        }
        assert_between(of_kernels / joules, 0.99999, 1.00001, "the kernels");
    }
}

Test(energy, is_counts_times_energies)
{
    Run run = {"v100", AT_ONE_VOLT "energy.issue_pj=100 energy.fma_pj=3 energy.register_pj=2", .warps = 2,
               .repeat = 50};
    const SmsimResult *result = simulate_text(FFMAS, run);
    double instructions = 2 * 50 * 4;
    assert_near(part_of(result, ENERGY_ISSUE), instructions * 100e-12, "issue");
    assert_near(part_of(result, ENERGY_FIRST_PIPE + PIPE_FMA), instructions * 32 * 3e-12, "the FP32 pipe");
    assert_near(part_of(result, ENERGY_REGISTERS), instructions * 32 * 4 * 2e-12, "three reads and a write");
    cr_assert_eq(part_of(result, ENERGY_FIRST_PIPE + PIPE_FP64) + part_of(result, ENERGY_SHARED), 0);

    run.set = "dram.pj_per_bit=5";
    double with_loads = part_of(simulate_text("LDG.E R8, [R0.64] // stream\n", run), ENERGY_DRAM);
    assert_between(with_loads / (2 * 50 * 128 * 8 * 5e-12), 1, 1.05, "DRAM, with the code's few lines");
}

Test(energy, grows_with_the_square_of_the_voltage_and_leakage_with_the_voltage)
{
    const char *curve = "power.least_volts=0.5 power.knee_mhz=1000 power.volts_per_ghz=0.5 gpu.clock_mhz=";
    SmsimResult *at[3];
    static const int mhz[] = {500, 1000, 2000};
    for (size_t i = 0; i < COUNT_OF(at); i++)
        at[i] = simulate_text(FFMAS, (Run){"v100", formatted("%s%d", curve, mhz[i]), .repeat = 50});
    assert_near(part_of(at[0], ENERGY_ISSUE), part_of(at[1], ENERGY_ISSUE), "below the knee");
    assert_near(part_of(at[2], ENERGY_ISSUE), 4 * part_of(at[1], ENERGY_ISSUE), "at twice the voltage");
    double leakage_w[COUNT_OF(at)];
    for (size_t i = 0; i < COUNT_OF(at); i++)
        leakage_w[i] = part_of(at[i], ENERGY_STATIC) / result_time_us(at[i], smsim_result_cycles(at[i]));
    assert_near(leakage_w[2], 2 * leakage_w[1], "leakage");
}

/* No SM has a warp while a launch is on its way. */
Test(energy, an_idle_gpu_draws_its_idle_power)
{
    Run run = {"v100", AT_ONE_VOLT "gpu.launch_cycles=1000000 power.constant_w=30 power.sm_static_w=0.25 "
                                   "power.l2_static_w_per_mib=0.5"};
    double idle_w = 30 + 80 * 0.25 + 6 * 0.5;
    assert_between(result_watts(simulate_text("NOP\n", run), NULL), idle_w, idle_w + 0.001, "idle power");
}

static double joules_with(const char *input, const char *key, double value)
{
    const char *set = formatted("gpu.sms=8 l2.partitions=2 gpu.dies=2 %s=%g", key, value);
    return result_joules(simulate(input, (Run){"a100", set, .warps = 4, .repeat = 8}), NULL);
}

Test(energy, each_of_its_keys_moves_it_and_no_cycle)
{
    const char *input = write_file(
        "all.sass",
        "FFMA R8, R0, R1, R2\nLOP3.LUT R9, R0, R1, R2, 0xc0, !PT\nHFMA2 R10, R0, R1, R2\n"
        "DADD R12, R0, R2\nMUFU.RCP R14, R0\nHMMA.16816.F32 R16, R0, R4, RZ\nUMOV UR4, 0x1\n"
        "LDS R20, [R0]\nLDG.E R21, [R0.64] // stream stride=4096\nTEX R22, R0, R1, 0x0, 2D, 0x1\n");
    uint64_t cycles = smsim_result_cycles(simulate(input, (Run){"a100"}));
    size_t tried = 0;
    for (const ConfigKey *key = config_keys; key < config_keys + CONFIG_KEY_COUNT; key++) {
        bool is_of_power = starts_with(key->name, "power.") && strcmp(key->name, "power.board_w") != 0;
        if (!is_of_power && !strstr(key->name, "pj") && !starts_with(key->name, "energy."))
            continue;
        double more = joules_with(input, key->name, 2), less = joules_with(input, key->name, 1);
        cr_expect(strcmp(key->name, "power.knee_mhz") == 0 ? more < less : more > less, "%s", key->name);
        assert_equal(smsim_result_cycles(simulate(input, (Run){"a100", formatted("%s=2", key->name)})),
                     cycles);
        tried++;
    }
    cr_assert_geq(tried, 25);
}

Test(energy, the_summary_gives_it_and_says_what_evidence_it_has)
{
    const char *input = write_file("in.sass", FFMAS);
    assert_contains(exits_with(0, SMSIM("run", "--gpu", "v100", input)).out, "\nEnergy        ");
    assert_contains(SMSIM("run", "--gpu", "rtx4090", input).out, "power is not validated");
    const json_t *power = json_object_get(JSON_OF("run", "--gpu", "quadro-gv100", input), "power");
    cr_assert(json_is_true(json_object_get(power, "is_validated")));
    const char *figure = strchr(text_at(power, "evidence"), '%') - strlen("00.0");
    assert_contains(read_file(SOURCE_DIR "/docs/validation.md", NULL), formatted("| %.5s |", figure));
    power = json_object_get(JSON_OF("run", "--gpu", "orin-nano-super", input), "power");
    cr_assert(json_is_false(json_object_get(power, "is_validated")));
}

/* It keeps every SM's FP32 pipe, and DRAM, busy. */
static SmsimResult *run_hot(const char *gpu, const char *set)
{
    Run run = {gpu, formatted("gpu.launch_cycles=0 %s", set), .warps = 8,
               .blocks = load_config(gpu, "")->values.gpu_sms, .repeat = 3};
    return simulate_text(formatted("LDG.E R24, [R4] // stream\n%s", repeated(FFMAS, 8)), run);
}

Test(power_limit, takes_the_highest_clock_that_fits)
{
    double free_w = result_watts(run_hot("t4", ""), NULL), limit_w = floor(0.7 * free_w);
    const SmsimResult *limited = run_hot("t4", formatted("gpu.power_limit_w=%g", limit_w));
    double mhz = limited->config.values.gpu_clock_mhz;
    cr_assert_leq(result_watts(limited, NULL), limit_w);
    cr_assert_lt(mhz, limited->unlimited_clock_mhz);
    assert_equal(smsim_result_cycles(limited),
                 smsim_result_cycles(run_hot("t4", formatted("gpu.clock_mhz=%g", mhz))));
    cr_assert_gt(result_watts(run_hot("t4", formatted("gpu.clock_mhz=%g", mhz + 15)), NULL), limit_w);
}

Test(power_limit, that_is_not_reached_changes_nothing_and_one_out_of_reach_is_a_warning)
{
    const SmsimResult *limited = run_hot("t4", "gpu.power_limit_w=5000");
    assert_equal(smsim_result_cycles(limited), smsim_result_cycles(run_hot("t4", "")));
    cr_assert_eq(limited->unlimited_clock_mhz, 0);
    assert_contains(warnings_text(run_hot("t4", "gpu.power_limit_w=1")), "1 W cannot be kept");
}

Test(power_limit, a_run_over_the_boards_rating_says_so)
{
    const char *input = write_file("in.sass", FFMAS);
    assert_contains(SMSIM("run", "--set=power.board_w=2", input).out, "--set gpu.power_limit_w=2\n");
    cr_assert_null(strstr(SMSIM("run", "--set=power.board_w=5000", input).out, "power_limit_w"));
}

/* Eight times the energies take most GPUs far past their ratings. */
Test(power_limit, keeps_every_built_in_gpu_within_its_boards_rating)
{
    skip_if_sanitized();
    size_t lowered = 0;
    for (size_t i = 0; i < builtin_config_count; i++) {
        if (!builtin_configs[i].is_product)
            continue;
        const char *name = builtin_configs[i].name;
        const GpuConfig *gpu = &load_config(name, "")->values;
        cr_assert_gt(gpu->power_board_w, 0, "%s", name);
        const SmsimResult *result =
            run_hot(name, formatted("energy.process_factor=%g gpu.power_limit_w=%g",
                                    8 * gpu->energy_process_factor, gpu->power_board_w));
        cr_expect_leq(result_watts(result, NULL), gpu->power_board_w, "%s", name);
        lowered += result->unlimited_clock_mhz > 0;
    }
    cr_assert_geq(lowered, 20);
}

Test(power_limit, lets_a_program_speak_once)
{
    need_tools(80);
    Finished run =
        exits_with(0, SMSIM("run", "--gpu=orin-nano-super", "--set=gpu.power_limit_w=7", "--seeds=1",
                            (SOURCE_DIR "/kernels/workloads/saxpy.cu"), "--", "20000"));
    const char *first = strstr(run.out, "\"passed\": true");
    cr_assert(first && !strstr(first + 1, "\"passed\""), "%s", run.out);
    assert_contains(run.err, "the limit of 7 W has lowered the clock from 1020");
}

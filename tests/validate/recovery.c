/* The kit runs under smsim on GPUs that are not built in, and `config --from` must find out what they are. */
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

#include <math.h>

static const char *const main_keys[] = {
    "gpu.sms",
    "gpu.clock_mhz",
    "gpu.launch_cycles",
    "host.link_gbs",
    "sm.max_threads",
    "sm.schedulers",
    "sm.fp32_lanes",
    "sm.int32_lanes",
    "sm.fp16_lanes",
    "sm.fp64_lanes",
    "sm.sfu_lanes",
    "latency.int32_cycles",
    "latency.fp32_cycles",
    "latency.imad_cycles",
    "latency.fp64_cycles",
    "latency.sfu_cycles",
    "latency.shuffle_cycles",
    "latency.barrier_cycles",
    "tensor.fp16_fma_per_core",
    "tensor.fp32_accumulate_rate",
    "sm.light_alu_lanes",
    "tcgen05.load_latency_cycles",
    "tcgen05.operand_bytes_per_cycle",
    "tcgen05.pair_operand_rate",
    "tcgen05.commit_cycles",
    "tcgen05.pair_commit_cycles",
    "constant.size_kib",
    "constant.latency_cycles",
    "constant.miss_cycles",
    "shared.size_kib",
    "shared.latency_cycles",
    "shared.pass_cycles",
    "l1.size_kib",
    "l1.latency_cycles",
    "l1.pass_cycles",
    "interconnect.sm_read_bytes_per_cycle",
    "interconnect.partition_latency_cycles",
    "l2.size_kib",
    "l2.latency_cycles",
    "l2.bytes_per_cycle",
    "dram.bandwidth_gbs",
    "dram.latency_ns",
};

static double value_of(const Config *config, const char *name)
{
    SmsimError error;
    return strtod(keep(config_key_format(config_key_find(name, place_of(name), &error), &config->values)),
                  NULL);
}

/* Returns the archive. */
static char *measure_and_recover(const char *description, const char *programs)
{
    skip_unless_slow_tests_are_wanted();
    skip_if_sanitized();
    char *gpu = write_file("unseen.ini", description), *archive = scratch_path("kit.tar.gz");
    const Config *truth = load_config(gpu, "");
    need_tools(config_sm_version(&truth->values));
    setenv("NVCC_APPEND_FLAGS", "-Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror", 1);
    Finished kit = SMSIM("run", "--gpu", gpu, "--", MEASURE, "--quick", "--seconds", "1200", "--only",
                         programs, "--build", (SOURCE_DIR "/build/tests/kit"), "-o", archive);
    cr_assert_eq(kit.exit_code, 0, "%s%s%s", kit.out, kit.err,
                 COMMAND("tar", "-xOf", archive, "--wildcards", "*.txt").out);

    Finished derived = exits_with(0, SMSIM("config", "--from", archive));
    assert_contains(derived.err, "from a simulated device");
    cr_assert_null(strstr(derived.err, "no figures"), "%s", derived.err);
    const Config *found = load_config(write_file("found.ini", derived.out), "");
    for (size_t i = 0; i < COUNT_OF(main_keys); i++) {
        double expected = value_of(truth, main_keys[i]), actual = value_of(found, main_keys[i]);
        cr_expect_leq(fabs(actual - expected), 0.05 * expected, "%s is %g, not %g", main_keys[i], actual,
                      expected);
    }
    assert_between((1 - found->values.dram_overhead_fraction) / (1 - truth->values.dram_overhead_fraction),
                   0.95, 1.05, "usable bandwidth");
    return archive;
}

#define MICRO_ONLY                                                                                           \
    "^(device|pipes|registers|scheduler|.*_cache|shared_memory|coalescing|memory_.*|atomics|barriers|"       \
    "tensor_cores|async_copy|launches|oracle|hopper_.*|blackwell_.*)$"

Test(recovery, every_program_passes_on_an_ampere_and_its_results_cannot_be_stored)
{
    char *archive = measure_and_recover(
        "inherit = rtx3070\ngpu.sms = 10\ngpu.clock_mhz = 1300\ngpu.launch_cycles = 3000\nhost.link_gbs = "
        "9\nsm.sfu_lanes = 8\n"
        "latency.sfu_cycles = 21\nlatency.shuffle_cycles = 30\nlatency.barrier_cycles = "
        "35\nconstant.size_kib = 4\n"
        "constant.latency_cycles = 34\nconstant.miss_cycles = 60\nshared.latency_cycles = 31\nl1.size_kib = "
        "160\n"
        "l1.latency_cycles = 41\nl2.size_kib = 3072\nl2.latency_cycles = 300\nl2.bytes_per_cycle = 400\n"
        "interconnect.sm_read_bytes_per_cycle = 48\ndram.bandwidth_gbs = 200\ndram.latency_ns = "
        "220\ndram.overhead_fraction = 0.15\n",
        "");
    const char *split = read_file(SOURCE_DIR "/kernels/workloads/split.csv", NULL);
    char *checks = COMMAND("tar", "-xOf", archive, "--wildcards", "*/checks.csv").out;
    char *times = COMMAND("tar", "-xOf", archive, "--wildcards", "*/times.csv").out;
    size_t workloads = 0, for_testing = 0, of_hopper = 0;
    for (const char *row = strchr(split, '\n') + 1; *row; row = strchr(row, '\n') + 1, workloads++) {
        int length = (int)strcspn(row, ",");
        for_testing += starts_with(row + length, ",test");
        if (starts_with(row, "hopper_")) {
            of_hopper++;
            continue;
        }
        assert_contains(checks, formatted("\nsimulated,%.*s,small,", length, row));
        assert_contains(times, formatted("\nsimulated,%.*s,small,cold,", length, row));
    }
    cr_assert(workloads >= 30 && for_testing == workloads / 3);
    assert_equal(strlen(checks) - strlen(replaced(checks, "true\n", "true")), workloads - of_hopper);
    assert_contains(exits_with(2, COMMAND(SOURCE_DIR "/validate/store", archive, "never")).err, "hardware");
}

Test(recovery, a_volta_with_other_pipes)
{
    measure_and_recover(
        "inherit = v100\ngpu.sms = 8\nsm.fp32_lanes = 32\nsm.int32_lanes = 32\nsm.fp16_lanes = "
        "32\nsm.fp64_lanes = 8\n"
        "latency.fp32_cycles = 6\nlatency.int32_cycles = 7\nlatency.imad_cycles = 9\nlatency.fp64_cycles = "
        "24\n"
        "tensor.fp16_fma_per_core = 32\nshared.pass_cycles = 2\nl1.pass_cycles = 2\nl2.size_kib = 2048\n"
        "l2.bytes_per_cycle = 300\ndram.bandwidth_gbs = 250\n",
        MICRO_ONLY);
}

Test(recovery, a_hopper_with_two_partitions)
{
    char *archive = measure_and_recover(
        "inherit = h100\nl2.max_clock_mhz = 1980\ngpu.sms = 16\nl2.size_kib = 5120\nl2.bytes_per_cycle = "
        "700\ndram.bandwidth_gbs = 600\n"
        "interconnect.partition_latency_cycles = 120\ndram.latency_ns = 200\n",
        MICRO_ONLY);
    assert_contains(COMMAND("tar", "-xOf", archive, "--wildcards", "*/checks.csv").out,
                    "hopper_gemm,small,768,8080,true");
    assert_contains(COMMAND("tar", "-xOf", archive, "--wildcards", "*/micro.csv").out,
                    "hopper_clusters,barrier");
}

/* B200's own port is wider than the kit's loads can fill. */
Test(recovery, a_b200_with_other_tensor_memory)
{
    measure_and_recover("inherit = b200\ngpu.sms = 16\nl2.size_kib = 5120\nl2.bytes_per_cycle = 700\n"
                        "dram.bandwidth_gbs = 600\ndram.bus_bits = 640\ndram.channels = 20\n"
                        "interconnect.sm_read_bytes_per_cycle = 56\n"
                        "tcgen05.load_latency_cycles = 70\ntcgen05.operand_bytes_per_cycle = 96\n"
                        "tcgen05.commit_cycles = 200\ntcgen05.pair_commit_cycles = 80\n",
                        MICRO_ONLY);
}

Test(recovery, an_rtx_50_with_a_narrower_light_pipe)
{
    measure_and_recover(
        "inherit = rtx5080\ngpu.sms = 12\ngpu.gpcs = 1\nl2.size_kib = 4096\nl2.bytes_per_cycle = 500\n"
        "dram.bandwidth_gbs = 300\nsm.light_alu_lanes = 64\n",
        MICRO_ONLY);
}

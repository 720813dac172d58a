/* Hopper's asynchronous hardware in whole programs. Expected values are published ones, or follow from them.
 */
#include "base/numeric.h"
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

#define GEMM SOURCE_DIR "/kernels/workloads/hopper_gemm.cu"
#define MICRO(name) SOURCE_DIR "/kernels/micro/" name ".cu"

static double figure(const char *lines, const char *name, int x)
{
    const char *start = formatted("\"figure\": \"%s\", \"x\": %d, \"value\": ", name, x);
    assert_contains(lines, start);
    return strtod(strstr(lines, start) + strlen(start), NULL);
}

static char *output_of(const char *source, const char *setting)
{
    return exits_with(0, SMSIM("run", "--gpu", "h100", "--set", setting, source)).out;
}

static double busy_cycles(const json_t *result)
{
    const json_t *kernel = json_array_get(json_object_get(result, "kernels"), 0);
    return json_number_value(json_object_get(kernel, "cycles")) -
           json_number_value(json_object_get(kernel, "launch_cycles"));
}

Test(hopper, programs_check_their_own_results)
{
    static const char *const programs[] = {"clusters", "tensor_maps", "narrow_matrices"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        char *program = build_with(formatted(TEST_PROGRAM("%s.cu"), programs[i]), "h100",
                                   "-L" RUNTIME_FOLDER " -l:libcuda.so.1");
        assert_passes(program, "h100");
        /* A kernel that is not timed has its mbarriers told at once. */
        cr_assert_str_eq(exits_with(0, SMSIM("run", "--gpu", "h100", "--kernel",
                                             "number_blocks|plain_ranges|convert_all", "--", program))
                             .out,
                         "passed\n");
    }
    assert_passes(build_for(TEST_PROGRAM("narrow_matrices.cu"), "rtx4090"), "rtx4090");
}

/* Luo et al. 2025: about 170 cycles more than a load from L2. */
Test(public_figures, a_tensor_copy_takes_longer_than_a_load_and_fills_the_sms_port)
{
    skip_unless_slow_tests_are_wanted();
    need_tools(90);
    const GpuConfig *config = &load_config("h100", "")->values;
    char *lines = output_of(MICRO("hopper_tma"), "gpu.sms=2");
    assert_between(figure(lines, "tensor_latency", 128) - config_l2_hit_cycles(config), 160, 180,
                   "beyond a load");
    assert_between(figure(lines, "tensor_rate", 2048) * config_l2_cycle(config) /
                       config->interconnect_sm_read_bytes_per_cycle,
                   0.95, 1.001, "of the port");
}

/* FlashGPU-Sim, on H200: 193 cycles and 19.9 bytes a cycle. */
Test(public_figures, another_blocks_shared_memory_is_further_and_narrower)
{
    skip_unless_slow_tests_are_wanted();
    need_tools(90);
    char *lines = output_of(MICRO("hopper_clusters"), "gpu.gpcs=8");
    assert_between(figure(lines, "load_latency", 2), 193 * 0.95, 193 * 1.05, "latency");
    assert_between(figure(lines, "load_rate", 2), 19.9 * 0.95, 19.9 * 1.05, "bytes a cycle");
}

Test(hopper, the_specialised_gemm_overlaps_its_copies_with_its_arithmetic)
{
    skip_if_sanitized();
    char *pipelined = build_for(GEMM, "h100"), *single = build_with(GEMM, "h100", "-DSTAGES=1");
    /* Each block multiplies 128 x 128 x 768, at 2048 a cycle. A trip to L2 comes on top of each of 12 steps,
     * or only of the first. */
    double arithmetic = 128.0 * 128 * 768 / 2048, trip = 1000;
    const char *slow = "tma.latency_cycles=1086";
    double cycles = busy_cycles(RESULT_OF("--gpu", "h100", "--", pipelined));
    double one_stage = busy_cycles(RESULT_OF("--gpu", "h100", "--", single));
    cr_assert_gt(cycles, arithmetic);
    cr_assert_gt(one_stage, 1.5 * cycles);
    assert_between(busy_cycles(RESULT_OF("--gpu", "h100", "--set", slow, "--", single)) - one_stage,
                   11 * trip, 13 * trip, "one stage");
    assert_between(busy_cycles(RESULT_OF("--gpu", "h100", "--set", slow, "--", pipelined)) - cycles,
                   0.5 * trip, 4 * trip, "four stages");
}

Test(hopper, timing_only_leaves_out_a_large_gemms_products_and_keeps_its_cycles)
{
    skip_if_sanitized();
    char *program = build_for(GEMM, "h100");
    json_t *computed = RESULT_OF("--gpu", "h100", "--sample", "--", program, "medium");
    json_t *timed = run_for_json(
        1, (const char *const[]){"--gpu", "h100", "--timing-only", "--", program, "medium", NULL});
    assert_equal(total_of(timed, "cycles"), total_of(computed, "cycles"));
    assert_contains((char *)keep(json_dumps(json_object_get(timed, "warnings"), 0)),
                    "products were left out");
}

Test(hopper, a_recording_replays_its_waits_on_another_configuration)
{
    skip_if_sanitized();
    static const char *const settings[] = {
        "gpu.description=same",        "dram.latency_ns=900",        "gpu.sms=16",
        "tma.queue_entries=1",         "tma.max_pending_requests=8", "sm.dependences=scoreboard",
        "mbarrier.patience_cycles=100"};
    char *program = build_for(GEMM, "h100"), *trace = scratch_path("gemm.smt");
    exits_with(0, SMSIM("trace", "--gpu", "h100", "-o", trace, "--", program));
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        assert_between(
            ratio(busy_cycles(RESULT_OF("--gpu", "h100", "--cache", "cold", "--set", settings[i], trace)),
                  busy_cycles(
                      RESULT_OF("--gpu", "h100", "--cache", "cold", "--set", settings[i], "--", program))),
            0.97, 1.03, settings[i]);
    cr_assert_str_eq(outcome_text(simulate(trace, (Run){.gpu = "h100"})),
                     outcome_text(simulate(trace, (Run){.gpu = "h100", .probe.window_cycles = 7})));
    assert_contains(refusal(trace, (Run){"h100", "cluster.max_blocks=0"}), "has no clusters");
    /* A limit of one cycle would end a run that had begun. */
    assert_contains(refusal(trace, (Run){.gpu = "a100", .options.max_cycles = 1}), "this GPU has no tensor");
}

Test(hopper, a_cluster_stays_in_one_gpc)
{
    skip_if_sanitized();
    char *trace = scratch_path("clusters.smt");
    exits_with(
        0, SMSIM("trace", "--gpu", "h100", "--kernel", "pass_round", "-o", trace, "--",
                 build_with(TEST_PROGRAM("clusters.cu"), "h100", "-L" RUNTIME_FOLDER " -l:libcuda.so.1")));
    Timeline timeline = record_timeline(trace, (Run){"h100", "gpu.sms=20 gpu.gpcs=3 sm.max_blocks=1"});
    uint32_t gpcs[6] = {0};
    for (size_t i = 0; i < timeline.count; i++)
        gpcs[timeline.events[i].block / 4] |= 1U << timeline.events[i].sm / 2 % 3;
    for (size_t i = 0; i < COUNT_OF(gpcs); i++)
        assert_equal(bit_count(gpcs[i]), 1);
    assert_contains(refusal(trace, (Run){"h100", "gpu.sms=6 gpu.gpcs=3 sm.max_blocks=1"}),
                    "does not fit in a GPC");
}

Test(hopper, mistakes_are_findings)
{
    static const char *const causes[] = {"in block 1 of the cluster, which has exited",
                                         "the tensor map is not one of 1 dimensions", "misaligned bulk copy",
                                         "in setmaxnreg for registers that no other warp gives up"};
    char *program = build_for(TEST_PROGRAM("hopper_faults.cu"), "h100");
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        assert_contains(exits_with(1, SMSIM("run", "--gpu", "h100", "--", program, formatted("%zu", i))).err,
                        causes[i]);
}

#include "base/numeric.h"
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

static char *record(const char *gpu, const char *program, const char *argument)
{
    char *path = scratch_path("trace.smt");
    exits_with(0, SMSIM("trace", "--gpu", gpu, "-o", path, "--", program, argument));
    return path;
}

static void assert_replays_alike(const char *gpu, const char *program, const char *argument)
{
    char *trace = record(gpu, program, argument);
    for (int changed = 0; changed < 2; changed++) {
        const char *setting = changed ? "gpu.sms=3" : "gpu.description=same";
        json_t *live = RESULT_OF("--gpu", gpu, "--set", setting, "--", program, argument);
        json_t *replay = RESULT_OF("--gpu", gpu, "--set", setting, trace);
        assert_equal(total_of(replay, "cycles"), total_of(live, "cycles"));
        cr_assert(json_equal(json_object_get(live, "kernels"), json_object_get(replay, "kernels")), "%s",
                  program);
    }
}

Test(recording, a_replay_equals_the_live_run_where_timing_cannot_change_the_path)
{
    assert_replays_alike("v100", build_for(SAMPLE_PROGRAM("sgemm.cu"), "v100"), "96");
    assert_replays_alike("h100", build_for(TEST_PROGRAM("matrices.cu"), "h100"), NULL);
    assert_replays_alike("orin-nano-4gb", build_for(TEST_PROGRAM("integers.cu"), "orin-nano-4gb"), NULL);
}

Test(recording, streams_and_events_replay_as_they_ran)
{
    char *program = build_for(TEST_PROGRAM("runtime.cu"), "h100");
    json_t *live = RESULT_OF("--gpu", "h100", "--kernel", "spin", "--", program);
    char *trace = scratch_path("trace.smt");
    exits_with(0, SMSIM("trace", "--gpu", "h100", "--kernel", "spin", "-o", trace, "--", program));
    cr_assert(json_equal(json_object_get(live, "kernels"),
                         json_object_get(RESULT_OF("--gpu", "h100", trace), "kernels")));
}

/* With half the SMs, and twice the latency to L2 and to DRAM. */
static double replay_over_live(const char *gpu, const char *program, const char *argument, const char *field)
{
    const GpuConfig *config = &load_config(gpu, "")->values;
    char *slower = write_file(
        "slower.ini",
        formatted("inherit = %s\n[gpu]\nsms = %u\n[l2]\nlatency_cycles = %u\n[dram]\nlatency_ns = %g\n", gpu,
                  config->gpu_sms / 2, config->l2_latency_cycles * 2, config->dram_latency_ns * 2));
    return ratio((double)total_of(RESULT_OF("--gpu", slower, record(gpu, program, argument)), field),
                 (double)total_of(RESULT_OF("--gpu", slower, "--", program, argument), field));
}

Test(recording, a_wait_lasts_as_long_as_it_must_and_not_as_often_as_it_spun)
{
    char *program = build_for(TEST_PROGRAM("flag.cu"), "v100");
    assert_between(replay_over_live("v100", program, NULL, "cycles"), 0.99, 1.01, "cycles");
    json_t *live = RESULT_OF("--gpu", "v100", "--set", "dram.latency_ns=2000", "--", program);
    json_t *replay = RESULT_OF("--gpu", "v100", "--set", "dram.latency_ns=2000", scratch_path("trace.smt"));
    assert_between(
        ratio((double)total_of(replay, "warp_instructions"), (double)total_of(live, "warp_instructions")),
        0.98, 1.02, "instructions");
}

Test(recording, a_wait_for_a_block_that_cannot_start_is_a_deadlock_as_in_a_live_run)
{
    char *trace = record("v100", build_for(TEST_PROGRAM("flag.cu"), "v100"), "last");
    assert_contains(exits_with(1, SMSIM("run", "--set", "gpu.sms=1", "--set", "sm.max_blocks=1", trace)).err,
                    "cannot start until");
}

static void check_cubs_scan(const char *gpu)
{
    assert_between(replay_over_live(gpu, build_for(TEST_PROGRAM("scan.cu"), gpu), "3000000", "cycles"), 0.95,
                   1.05, gpu);
}

Test(more_generations, cubs_scan_replays_within_5_percent)
{
    skip_unless_slow_tests_are_wanted();
    check_cubs_scan("orin-nano-4gb");
    check_cubs_scan("v100");
    check_cubs_scan("h100");
}

Test(recording, regular_kernels_take_under_half_a_byte_an_instruction)
{
    static const char *const programs[][2] = {{SAMPLE_PROGRAM("sgemm.cu"), "128"},
                                              {SAMPLE_PROGRAM("saxpy.cu"), "200000"},
                                              {SAMPLE_PROGRAM("transpose.cu"), NULL}};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        size_t bytes = 0;
        char *trace = record("orin-nano-4gb", build_for(programs[i][0], "orin-nano-4gb"), programs[i][1]);
        read_file(trace, &bytes);
        cr_assert_lt(2 * bytes, total_of(RESULT_OF(trace), "warp_instructions"), "%s", programs[i][0]);
    }
}

/* The trace has the PC and opcode of the cubin's first instruction. */
Test(recording, a_cubin_adds_control_bits_and_source_lines_to_an_accelsim_trace)
{
    char *cubin = build_with(SAMPLE_PROGRAM("transpose.cu"), "rtx3070", "-lineinfo -cubin");
    json_t *listing = json_array_get(json_object_get(RESULT_OF("--per-instruction", cubin), "kernels"), 0);
    const char *first = json_string_value(
        json_object_get(json_array_get(json_object_get(listing, "instructions"), 0), "text"));
    char *text = formatted("-kernel name = _Z9transposePfPKf\n-grid dim = (1,1,1)\n-block dim = "
                           "(32,1,1)\n-binary version = 86\n-shmem = 0\n-nregs = 21\n"
                           "-accelsim tracer version = 5\n#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = "
                           "1\n0000 ffffffff 1 R1 %.*s 0 0 0\n#END_TB\n",
                           (int)strcspn(first, " "), first);
    char *trace = scratch_path("trace.smt");
    exits_with(0, SMSIM("trace", "--cubin", cubin, "-o", trace, write_file("kernel-1.traceg", text)));
    char *summary = exits_with(0, SMSIM("run", trace)).out;
    assert_contains(summary, "dependences by control bits");
    assert_contains(summary, "transpose.cu:");
    char *other = write_file("kernel-2.traceg", replaced(text, "0000 ffffffff", "0010 ffffffff"));
    assert_contains(exits_with(2, SMSIM("run", "--cubin", cubin, other)).err, "but the cubin has");
}

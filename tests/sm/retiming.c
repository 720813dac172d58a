/* Keys that the compiler builds into stall counts. On A100, FP32 and integer results take 4 cycles, and each
 * of those pipes takes an instruction every 2. */
#include "tests/support/control_bits.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

static char *stalled(const char *text, uint64_t stall)
{
    return controlled(text, stall, SASS_NO_COUNTER, 0);
}

static Cycle distance_with(const char *code, const char *set, size_t first, size_t second)
{
    Run run = {.gpu = "a100", .set = set};
    cr_assert(simulate_text(code, run)->kernels[0].used_control_bits);
    return issue_distance(code, run, first, second);
}

Test(retiming, a_latency_moves_the_wait_for_its_result_and_no_other)
{
    char *code =
        formatted("%s%s%s%s%s", stalled("FADD R0, R1, R2", 4), stalled("FADD R3, R0, R2", 9),
                  stalled("IADD3 R4, R5, R6, RZ", 4), stalled("IADD3 R7, R4, R6, RZ", 1), stalled("NOP", 1));
    for (uint32_t latency = 2; latency < 40; latency += latency / 2) {
        char *set = formatted("latency.fp32_cycles=%u", latency);
        assert_equal(distance_with(code, set, 0, 1), latency);
        assert_equal(distance_with(code, set, 1, 2), 9);
        assert_equal(distance_with(code, set, 2, 3), 4);
    }
}

/* ptxas 12.9 stalls 4 cycles between two such instructions for sm_86 and sm_89. */
Test(retiming, fp16_takes_the_latency_that_is_set_on_ga10x_and_ada)
{
    char *code = repeated(stalled("HFMA2 R0, R0, R1, R2", 4), 2);
    assert_equal(issue_distance(code, (Run){"rtx3070", "latency.fp16_cycles=8"}, 0, 1), 8);
    assert_equal(issue_distance(code, (Run){"rtx4090", "latency.fp16_cycles=3"}, 0, 1), 3);
}

Test(retiming, a_shorter_wait_leaves_other_results_their_time)
{
    char *code = formatted("%s%s%s%s", stalled("FADD R0, R1, R2", 3), stalled("IADD3 R4, R5, R6, RZ", 1),
                           stalled("FADD R3, R0, R2", 3), stalled("IADD3 R7, R4, R6, RZ", 1));
    assert_equal(distance_with(code, "latency.int32_cycles=1", 0, 2), 4);
    assert_equal(distance_with(code, "latency.int32_cycles=1", 2, 3), 1);
}

Test(retiming, a_longer_latency_is_hidden_by_the_instructions_between)
{
    char *code = formatted("%s%s%s", stalled("FADD R0, R1, R2", 1), stalled("IADD3 R4, R5, R6, RZ", 9),
                           stalled("FADD R3, R0, R2", 1));
    assert_equal(distance_with(code, "latency.fp32_cycles=10", 0, 2), 10);
    assert_equal(distance_with(code, "latency.fp32_cycles=13", 0, 2), 13);
}

Test(retiming, a_rate_moves_the_spacing_of_its_pipe)
{
    char *code = formatted("%s%s", stalled("FADD R0, R1, R2", 2), stalled("FADD R3, R5, R6", 2));
    assert_equal(distance_with(code, "sm.fp32_lanes=128", 0, 1), 1);
    assert_equal(distance_with(code, "sm.fp32_lanes=16", 0, 1), 8);
    assert_equal(distance_with(code, "sm.int32_lanes=128", 0, 1), 2);
}

Test(retiming, a_file_that_asks_for_control_bits_is_what_they_were_made_for)
{
    char *code = formatted("%s%s", stalled("FADD R0, R1, R2", 4), stalled("FADD R3, R0, R2", 1));
    char *card = write_file("card.ini",
                            "inherit = a100\n[sm]\ndependences = control-bits\n[latency]\nfp32_cycles = 5\n");
    assert_equal(issue_distance(code, (Run){.gpu = card}, 0, 1), 4);
    assert_equal(issue_distance(code, (Run){.gpu = card, .set = "latency.fp32_cycles=8"}, 0, 1), 7);
}

static bool uses_pipe(const SmsimResult *result, Pipe pipe)
{
    for (size_t i = 0; i < result->kernel_count; i++) {
        if (result->kernels[i].counters.pipe_instructions[pipe])
            return true;
    }
    return false;
}

Test(retiming, a_key_for_a_unit_that_a_kernel_does_not_use_changes_no_cycle)
{
    static const char *const inputs[] = {"traces/samples/saxpy.smt",
                                         "traces/samples/transpose.smt",
                                         "kernels/lessons/latency.smt",
                                         "kernels/lessons/sfu.smt",
                                         "kernels/lessons/generations-k40.smt",
                                         "kernels/lessons/generations-gtx980.smt",
                                         "kernels/lessons/divergence.smt",
                                         "kernels/lessons/generations-v100.smt",
                                         "kernels/lessons/generations-h100.smt"};
    static const struct {
        Pipe pipe;
        const char *key;
    } keys[] = {{PIPE_FP64, "latency.fp64_cycles"},
                {PIPE_FP64, "sm.fp64_lanes"},
                {PIPE_XU, "sm.sfu_lanes"},
                {PIPE_XU, "latency.sfu_cycles"},
                {PIPE_TENSOR, "tensor.fp16_fma_per_core"},
                {PIPE_TENSOR, "tensor.base_latency_cycles"},
                {PIPE_TENSOR, "tensor.least_cycles"},
                {PIPE_UNIFORM, "latency.uniform_cycles"},
                {PIPE_TEX, "texture.units"}};
    Random random = {14};
    size_t tried = 0;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        char *input = formatted(SOURCE_DIR "/%s", inputs[i]);
        const SmsimResult *plain = simulate(input, (Run){0});
        for (int round = 0; round < 3; round++) {
            char *set = "";
            for (size_t key = 0; key < COUNT_OF(keys); key++) {
                if (uses_pipe(plain, keys[key].pipe) || !random_below(&random, 3))
                    continue;
                set = formatted("%s %s=%u", set, keys[key].key, 1U << random_below(&random, 9));
                tried++;
            }
            const SmsimResult *changed = simulate(input, (Run){.set = set + (*set == ' ')});
            for (size_t k = 0; k < plain->kernel_count; k++) {
                const KernelResult *before = &plain->kernels[k], *after = &changed->kernels[k];
                cr_assert_eq(after->end_cycle, before->end_cycle, "%s with%s", inputs[i], set);
                cr_assert_arr_eq(after->counters.stalls, before->counters.stalls,
                                 sizeof before->counters.stalls);
            }
        }
    }
    cr_assert_gt(tried, 100);
}

/* Blackwell in whole programs. Expected times are published ones, or follow from them. */
#include "base/json_file.h"
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

static char *program(void)
{
    return build_with(TEST_PROGRAM("tensor_memory.cu"), "b200",
                      "-lineinfo -L" RUNTIME_FOLDER " -l:libcuda.so.1");
}

Test(blackwell, tcgen05_gives_right_results_timed_untimed_sampled_and_checked)
{
    Finished timed = exits_with(0, SMSIM("run", "--gpu=b200", "--", program()));
    cr_assert_str_eq(timed.out, "passed\n");
    /* One block fits on each SM, and those take over the work of all the others. */
    assert_contains(timed.err, "148 blocks started");
    static const char *const modes[] = {"--launch=1", "--sample", "--check"};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        cr_assert_str_eq(exits_with(0, SMSIM("run", "--gpu=b200", modes[i], "--", program())).out,
                         "passed\n");
}

Test(blackwell, cuda_12_lays_out_the_allocator_differently)
{
    setenv("SMSIM_CUDA", SOURCE_DIR "/.cuda", path_exists(SOURCE_DIR "/.cuda"));
    assert_passes(program(), "b200");
}

Test(blackwell, a_recording_replays_with_the_same_cycles_and_needs_tensor_memory)
{
    char *trace = scratch_path("products.smt");
    exits_with(0, SMSIM("trace", "--gpu=b200", "-o", trace, "--", program()));
    const json_t *live = RESULT_OF("--gpu=b200", "--cache=cold", "--", program());
    assert_between((double)total_of(RESULT_OF("--gpu=b200", "--cache=cold", trace), "cycles") /
                       (double)total_of(live, "cycles"),
                   0.99, 1.01, "the replay");
    assert_contains(refusal(trace, (Run){.gpu = "h100"}), "tensor memory");
    cr_assert_gt(number_at(json_object_get(json_object_get(live, "total"), "energy_parts_j"), "tensor"), 0);
}

Test(blackwell, a_program_with_no_older_code_picks_its_gpu)
{
    cr_assert_str_eq(text_at(RESULT_OF("--launch=1", "--", program()), "gpu"), "b200");
}

Test(blackwell, mistakes_are_findings)
{
    static const char *const causes[] = {"tcgen05.alloc of 96 columns", "columns 32 to 32 of tensor memory",
                                         "has a shape or a type", "tcgen05.dealloc"};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        assert_contains(exits_with(1, SMSIM("run", "--gpu=b200", "--", program(), formatted("%zu", i))).err,
                        causes[i]);
}

/* With 128 columns, a product's operands take as long to read as its arithmetic takes. */
Test(blackwell, explain_finds_the_two_limits_of_a_product)
{
    skip_if_sanitized();
    Finished run = exits_with(
        0, SMSIM("explain", "--launch=2", "--seeds=1", (SOURCE_DIR "/kernels/lessons/products-b200.smt")));
    assert_contains(run.out, "two things that hide each other");
    assert_contains(run.out, "the reading of tcgen05's operands");
}

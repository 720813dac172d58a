/* smsim run --check */
#include "base/files.h"
#include "tests/support/cuda.h"

#define LUCKY TEST_PROGRAM("lucky.cu")

static char *lucky_for(const char *gpu)
{
    return build_with(LUCKY, gpu, "-lineinfo");
}

static const char *text_at(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

/* Whether each side's line has the comment that names the kernel, and no such line is missing. */
static bool names_marked_lines(const json_t *finding, const char *kernel)
{
    Bytes source = {0};
    SmsimError error;
    cr_assert(file_read_whole(LUCKY, &source, &error));
    const json_t *sides = json_object_get(finding, "sides");
    char *mark = text_format("; // %s", kernel), *rest = (char *)source.data;
    bool names_all = true;
    for (json_int_t number = 1; rest; number++) {
        bool is_named = false;
        for (size_t i = 0; i < json_array_size(sides); i++)
            is_named |= json_integer_value(json_object_get(json_array_get(sides, i), "line")) == number;
        names_all &= !ends_with(strsep(&rest, "\n"), mark) || is_named;
    }
    free(mark);
    free(source.data);
    return names_all;
}

Test(checking, finds_a_fault_of_each_kind_at_its_lines)
{
    static const struct {
        const char *kernel, *kind;
    } faults[] = {{"read_before_write", "shared_race"}, {"second_barrier", "shared_race"},
                  {"one_word", "global_race"},          {"last_block", "global_race"},
                  {"histogram", "unwritten_shared"},    {"fresh_memory", "unwritten_global"},
                  {"early_use", "unfinished_copy"},     {"two_barriers", "divergent_barrier"},
                  {"half_a_warp", "divergent_barrier"}, {"absent_lane", "wrong_lanes"},
                  {"own_lane", "wrong_lanes"}};
    char *program = lucky_for("a100");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const json_t *result = run_for_json(
            1, (const char *const[]){"--gpu", "a100", "--check", "--", program, faults[i].kernel, NULL});
        const json_t *first = json_array_get(json_object_get(result, "findings"), 0);
        cr_assert(first, "%s", faults[i].kernel);
        cr_expect_str_eq(text_at(first, "kind"), faults[i].kind, "%s", faults[i].kernel);
        cr_expect(names_marked_lines(first, faults[i].kernel), "%s", faults[i].kernel);
    }
}

Test(checking, names_the_threads_in_the_summary_also_of_a_launch_that_is_not_timed)
{
    const char *summary = exits_with(1, SMSIM("run", "--gpu", "a100", "--check", "--kernel", "none", "--",
                                              lucky_for("a100"), "fresh_memory"))
                              .err;
    assert_contains(summary, "at byte 128 of an allocation of 512 bytes");
    assert_contains(summary, "thread (32,0,0) of block (0,0,0) reads it");
    assert_contains(summary, "--check found 1 fault\n");
}

Test(checking, finds_nothing_in_the_mended_kernels_and_changes_no_cycle)
{
    static const char *const gpus[] = {"a100", "h100"};
    for (size_t i = 0; i < COUNT_OF(gpus); i++) {
        char *program = lucky_for(gpus[i]);
        const json_t *checked = RESULT_OF("--gpu", gpus[i], "--check", "--", program);
        cr_assert(json_is_array(json_object_get(checked, "findings")));
        assert_equal(total_of(checked, "cycles"),
                     total_of(RESULT_OF("--gpu", gpus[i], "--", program), "cycles"));
    }
}

Test(checking, is_refused_where_it_would_see_nothing)
{
    assert_contains(exits_with(2, SMSIM("run", "--check", SOURCE_DIR "/traces/samples/sgemm.smt")).err,
                    "must execute");
    assert_contains(exits_with(2, SMSIM("run", "--check", "--timing-only", LUCKY)).err, "every block");
}

Test(checking, finds_nothing_in_pipelines_of_asynchronous_copies_or_in_clusters)
{
    RESULT_OF("--gpu", "a100", "--check", "--",
              build_for(SOURCE_DIR "/kernels/workloads/hgemm_pipelined.cu", "a100"));
    RESULT_OF("--gpu", "h100", "--check", "--",
              build_for(SOURCE_DIR "/kernels/workloads/hopper_gemm.cu", "h100"));
    RESULT_OF("--gpu", "h100", "--check", "--", build_for(TEST_PROGRAM("clusters.cu"), "h100"));
}

/* smsim run --check */
#include "base/files.h"
#include "base/numeric.h"
#include "base/text.h"
#include "isa/sass/instruction.h"
#include "tests/support/cuda.h"

#define LUCKY (TEST_PROGRAM("lucky.cu"))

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
    assert_contains(exits_with(2, SMSIM("run", "--check", (SOURCE_DIR "/traces/samples/sgemm.smt"))).err,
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

enum { WARPS = 3, WORDS = 4, STEPS = 4, KERNELS = 24 };

typedef struct {
    uint32_t warp, word;
    bool writes, ends_with_barrier;
} Turn;

/* By definition: two warps, one word, a write, and no barrier between. */
static bool has_race(const Turn *turns)
{
    for (size_t i = 0; i < STEPS; i++) {
        for (size_t j = i + 1; j < STEPS && !turns[j - 1].ends_with_barrier; j++) {
            if (turns[i].warp != turns[j].warp && turns[i].word == turns[j].word &&
                (turns[i].writes || turns[j].writes))
                return true;
        }
    }
    return false;
}

Test(checking, reports_just_those_random_kernels_that_race)
{
    Text source = {0}, launches = {0};
    bool races[KERNELS];
    for (uint32_t kernel = 0; kernel < KERNELS; kernel++) {
        Turn turns[STEPS];
        text_append(&source, "extern \"C\" __global__ void k%u() { volatile __shared__ int s[%d];\n", kernel,
                    WORDS);
        for (uint32_t i = 0; i < STEPS; i++) {
            uint32_t draw = scramble(test_seed() << 32 | (kernel * STEPS + i + 1));
            turns[i] = (Turn){draw % WARPS, draw / 8 % 2 * 3, draw / 64 % 2, draw / 128 % 3 == 0};
            text_append(&source,
                        turns[i].writes ? "if (threadIdx.x == %u) s[%u] = %u;"
                                        : "if (threadIdx.x == %u) { int v = s[%u]; (void)(v + %u); }",
                        turns[i].warp * WARP_LANES, turns[i].word, i + 1);
            text_append(&source, "%s\n", turns[i].ends_with_barrier ? "__syncthreads();" : "");
        }
        races[kernel] = has_race(turns);
        text_append(&source, "}\n");
        text_append(&launches, "k%u<<<2, %d>>>();\n", kernel, WARPS * WARP_LANES);
    }
    text_append(&source, "int main() { %s return cudaDeviceSynchronize(); }\n", launches.data);
    char *program = build_for(write_file("random.cu", source.data), "a100");
    const json_t *findings = json_object_get(
        run_for_json(1, (const char *const[]){"--gpu", "a100", "--check", "--", program, NULL}), "findings");
    for (uint32_t kernel = 0; kernel < KERNELS; kernel++) {
        bool is_reported = false;
        for (size_t i = 0; i < json_array_size(findings); i++)
            is_reported |=
                json_integer_value(json_object_get(json_array_get(findings, i), "launch")) == kernel + 1;
        cr_expect_eq(is_reported, races[kernel], "k%u of\n%s", kernel, source.data);
    }
    free(source.data);
    free(launches.data);
}

/* Programs that call cuBLAS, cuBLASLt and cuRAND. */
#include "base/checksum.h"
#include "tests/support/cuda.h"

#define GPU "rtx4090"
/* Their values need no time, and so no open kernel. */
#define ONLY_OWN_KERNELS "--gpu", GPU, "--kernel", "add_one"

static char *program(void)
{
    return build_with(TEST_PROGRAM("blas.cu"), GPU,
                      formatted("-DHEADER=%lu -L" RUNTIME_FOLDER
                                " -l:libcublas.so.12 -l:libcublasLt.so.12 -l:libcurand.so.10",
                                checksum_of(read_file(TEST_PROGRAM("blas.cuh"), NULL))));
}

static json_t *launch_of(const json_t *result, size_t index, const char *field)
{
    return json_object_get(json_array_get(json_object_get(result, "kernels"), index), field);
}

static uint64_t cycles_of(const json_t *result, size_t index)
{
    return (uint64_t)json_integer_value(launch_of(result, index, "cycles"));
}

static void check_values(void)
{
    static const char *const parts[] = {"blas", "lt", "random", "graph"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        cr_expect_str_eq(exits_with(0, SMSIM("run", ONLY_OWN_KERNELS, "--", program(), parts[i])).out,
                         "passed\n");
}

static void check_failures(void)
{
    Finished run = exits_with(1, SMSIM("run", ONLY_OWN_KERNELS, "--", program(), "short"));
    assert_contains(run.err, "cublasSgemm: out of bounds: the result, of 64 by 64 elements");
    run = SMSIM("run", ONLY_OWN_KERNELS, "--", program(), "banded");
    cr_assert_neq(run.exit_code, 0);
    assert_contains(run.err, "cublasStbsv");
    cr_assert_null(strstr(run.out, "passed"));
}

static void check_results_and_replays(void)
{
    json_t *live = RESULT_OF("--gpu", GPU, "--", program(), "times");
    cr_assert_str_eq(json_string_value(launch_of(live, 2, "name")), "cublasSgemm[64x64x32]");
    for (size_t i = 0; i < 4; i++)
        assert_equal(json_is_true(launch_of(live, i, "stand_in")), i < 3);
    assert_equal(cycles_of(live, 0), cycles_of(live, 1));
    cr_assert_lt(cycles_of(live, 2), cycles_of(live, 0));
    Finished first = exits_with(0, SMSIM("run", "--gpu", GPU, "--first", "1", "--", program(), "times"));
    assert_contains(first.err, "not NVIDIA's");
    /* The second is left out, and counts for the program's clock as the first did. */
    double ns = (double)(2 * cycles_of(live, 0) + cycles_of(live, 2)) / 2.52;
    assert_between(strtod(strstr(first.err, "took ") + strlen("took "), NULL) / ns, 0.99, 1.01, "event time");

    char *trace = scratch_path("products.smt");
    exits_with(0, SMSIM("trace", "--gpu", GPU, "-o", trace, "--", program(), "times"));
    assert_equal(total_of(RESULT_OF("--gpu", GPU, trace), "cycles"), total_of(live, "cycles"));
    const char *slower = "shared.latency_cycles=300";
    json_t *replayed = RESULT_OF("--gpu", GPU, "--set", slower, trace);
    cr_assert_gt(cycles_of(replayed, 0), cycles_of(live, 0) + 300);
    assert_equal(cycles_of(replayed, 0),
                 cycles_of(RESULT_OF("--gpu", GPU, "--set", slower, "--", program(), "times"), 0));
}

/* One test, so that the program is compiled once. */
Test(closed_libraries, give_values_errors_and_times)
{
    check_values();
    check_failures();
    check_results_and_replays();
}

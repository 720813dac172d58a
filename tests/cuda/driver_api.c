/* The driver's stand-in, built against NVIDIA's headers. */
#include "tests/support/cuda.h"

#include <libgen.h>

static char *runtime_folder(void)
{
    return formatted("%s/runtime", dirname(formatted("%s", SMSIM_PROGRAM)));
}

/* A toolkit need not have the driver's stub, so it links the stand-in. */
static char *build(const char *gpu, const char *flags)
{
    return build_with(TEST_PROGRAM("driver_api.cu"), gpu,
                      formatted("-L%s -l:libcuda.so.1 %s", runtime_folder(), flags));
}

/* sm_70 needs CUDA 12. For the other, CUDA 13 is used where it comes first. */
Test(driver_api, keeps_the_rules_of_the_manual_with_cuda_12_and_per_thread_streams)
{
    assert_passes(build("v100", "--default-stream=per-thread"), "v100");
}

/* One test, so that the program is compiled once. */
Test(driver_api, keeps_the_rules_of_the_manual_and_the_bounds_of_pools_and_mappings)
{
    const char *program = build("h100", "");
    Finished run = exits_with(0, SMSIM("run", "--gpu", "h100", "--", program));
    cr_assert_str_eq(run.out, "passed\n");
    assert_contains(run.err, "cuGraphicsUnregisterResource is not implemented");

    static const char *const faults[][2] = {
        {"freed", "at a reserved address: it was freed"},
        {"beyond", "0 bytes past the end of an allocation of 100 bytes"},
        {"unmapped", "0 bytes past the end of an allocation of 2097152 bytes"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_contains(exits_with(1, SMSIM("run", "--gpu", "h100", "--", program, faults[i][0])).err,
                        faults[i][1]);

    /* A kernel that is executed again finds the content of its mapping. */
    char *trace = scratch_path("trace.smt");
    exits_with(0, SMSIM("trace", "--gpu", "h100", "-o", trace, "--", program, "queue"));
    assert_equal(total_of(RESULT_OF("--gpu", "h100", trace), "cycles"),
                 total_of(RESULT_OF("--gpu", "h100", "--", program, "queue"), "cycles"));
}

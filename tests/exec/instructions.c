/* The programs in tests/programs check each instruction's result against the host, on every generation. */
#include "isa/exec/decoder.h"
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

static void check_generation(const char *gpu)
{
    static const struct {
        const char *name;
        uint32_t first_sm;
    } programs[] = {{"integers", 0},     {"floats", 0},          {"halves", 53},      {"control", 0},
                    {"warps", 0},        {"memory", 0},          {"textures", 0},     {"matrices", 70},
                    {"tensor_sums", 70}, {"generic_atomics", 0}, {"driver_forms", 70}};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        if (config_sm_version(&load_config(gpu, "")->values) >= programs[i].first_sm)
            assert_passes(build_for(formatted(TEST_PROGRAM("%s.cu"), programs[i].name), gpu), gpu);
    }
}

#define ON_GPU(suite, name, gpu, function)                                                                   \
    Test(suite, name)                                                                                        \
    {                                                                                                        \
        function(gpu);                                                                                       \
    }
/* Compiling is most of the cost. These GPUs' code is close to that of another here. */
#define SLOWLY_ON_GPU(name, gpu, function)                                                                   \
    Test(more_generations, name)                                                                             \
    {                                                                                                        \
        skip_unless_slow_tests_are_wanted();                                                                 \
        function(gpu);                                                                                       \
    }
ON_GPU(instructions, sm_35, "k40", check_generation)
SLOWLY_ON_GPU(sm_52, "gtx980", check_generation)
SLOWLY_ON_GPU(sm_61, "gtx1080ti", check_generation)
SLOWLY_ON_GPU(sm_70, "v100", check_generation)
SLOWLY_ON_GPU(sm_75, "t4", check_generation)
SLOWLY_ON_GPU(sm_80, "a100", check_generation)
SLOWLY_ON_GPU(sm_87, "orin-nano-4gb", check_generation)
SLOWLY_ON_GPU(sm_89, "rtx4090", check_generation)
ON_GPU(instructions, sm_90, "h100", check_generation)
SLOWLY_ON_GPU(sm_100, "b200", check_generation)
ON_GPU(instructions, sm_120, "rtx5090", check_generation)

/* The other tests use the widest vectors that the host has. These hold the narrower builds to the same bits.
 */
Test(instructions, without_the_hosts_vector_extensions)
{
    setenv("SMSIM_PORTABLE", "1", 1);
    check_generation("h100");
}

Test(instructions, without_avx512)
{
    if (decoder_widest_vectors() < VECTORS_AVX512)
        cr_skip_test("this host has no AVX-512");
    setenv("SMSIM_NO_AVX512", "1", 1);
    check_generation("h100");
}

Test(more_generations, without_the_hosts_vector_extensions)
{
    skip_unless_slow_tests_are_wanted();
    setenv("SMSIM_PORTABLE", "1", 1);
    check_generation("orin-nano-4gb");
}

static void check_libraries(const char *gpu)
{
    char *program = build_with(TEST_PROGRAM("libraries.cu"), gpu, "");
    assert_passes(program, gpu);
    RESULT_OF("--gpu", gpu, "--check", "--", program);
}

SLOWLY_ON_GPU(cub_and_thrust_k40, "k40", check_libraries)
SLOWLY_ON_GPU(cub_and_thrust_v100, "v100", check_libraries)
SLOWLY_ON_GPU(cub_and_thrust_orin, "orin-nano-4gb", check_libraries)
SLOWLY_ON_GPU(cub_and_thrust_h100, "h100", check_libraries)
SLOWLY_ON_GPU(cub_and_thrust_b200, "b200", check_libraries)
SLOWLY_ON_GPU(cub_and_thrust_rtx5090, "rtx5090", check_libraries)

Test(instructions, in_debug_and_separately_compiled_code)
{
    assert_passes(build_with(TEST_PROGRAM("control.cu"), "v100", "-G"), "v100");
    assert_passes(build_with(TEST_PROGRAM("memory.cu"), "a100", "-G"), "a100");
    assert_passes(build_with(TEST_PROGRAM("control.cu"), "h100", "-rdc=true"), "h100");
}

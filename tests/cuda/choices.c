/* Textures, the split of L1 and the bank mode, live and from a recording. */
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

enum { TEXELS, DEFAULT_SPLIT, MORE_L1, NARROW_BANKS, WIDE_BANKS };
enum { SECTORS = 32 * 1024 / 32, ROUNDS = 8 };

static const KernelResult *kernels_on(const char *gpu)
{
    char *program = build_for(TEST_PROGRAM("choices.cu"), gpu), *trace = scratch_path("choices.smt");
    exits_with(0, SMSIM("trace", "--gpu", gpu, "-o", trace, "--", program));
    cr_assert(json_equal(json_object_get(RESULT_OF("--gpu", gpu, "--", program), "kernels"),
                         json_object_get(RESULT_OF("--gpu", gpu, trace), "kernels")));
    return simulate(trace, (Run){.gpu = gpu})->kernels;
}

Test(choices, a_texture_misses_once_and_then_comes_at_the_units_rate)
{
    const KernelResult *fetching = &kernels_on("v100")[TEXELS];
    assert_equal(fetching->counters.texture.sectors, ROUNDS * SECTORS);
    assert_equal(fetching->counters.texture.hit_sectors, (ROUNDS - 1) * SECTORS);
    /* At these rates even the misses are hidden. */
    uint64_t with_one =
        smsim_result_cycles(simulate(scratch_path("choices.smt"), (Run){"v100", "texture.units=1"}));
    uint64_t with_two =
        smsim_result_cycles(simulate(scratch_path("choices.smt"), (Run){"v100", "texture.units=2"}));
    assert_between((double)(with_one - with_two) / (ROUNDS * SECTORS * 8 / 2.0), 0.95, 1.05,
                   "what half the rate adds");
}

Test(choices, fermi_has_16_kib_of_l1_unless_a_program_prefers_48)
{
    const KernelResult *kernels = kernels_on("gtx480");
    cr_assert_lt(kernels[DEFAULT_SPLIT].counters.global[ACCESS_LOAD].hit_sectors, SECTORS);
    cr_assert_gt(kernels[MORE_L1].counters.global[ACCESS_LOAD].hit_sectors, (ROUNDS - 2) * SECTORS);
}

/* Mei and Chu 2017. */
Test(choices, a_program_picks_keplers_bank_mode)
{
    const KernelResult *kernels = kernels_on("k40");
    assert_equal(kernels[NARROW_BANKS].counters.shared_passes[ACCESS_LOAD], 2);
    assert_equal(kernels[WIDE_BANKS].counters.shared_passes[ACCESS_LOAD], 1);
}

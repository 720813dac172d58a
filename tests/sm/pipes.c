#include "sim/model/config/builtin.h"
#include "tests/support/simulate.h"

/* Eight chains that share their multiplicands, as a register-tiled product does. */
static char *independent(const char *opcode, unsigned first)
{
    Text text = {0};
    for (unsigned i = 0; i < 8; i++)
        text_append(&text, "%s R%u, R2.reuse, R4.reuse, R%u\n", opcode, first + 2 * i, first + 2 * i);
    return keep(text_take(&text));
}

Test(pipes, a_dependent_ffma_takes_4_cycles_from_volta_on_and_6_on_pascal)
{
    static const char *const gpus[] = {"v100", "t4", "a100", "rtx3070", "orin-nano-4gb", "rtx4090", "h100"};
    const char *chain = repeated("FFMA R0, R0, R1, R2\n", 10);
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        assert_between(cycles_per_repeat(chain, (Run){.gpu = gpus[i]}), 40, 40, gpus[i]);
    assert_between(cycles_per_repeat(chain, (Run){.gpu = "gtx1080ti"}), 60, 60, "Pascal");
    assert_between(cycles_per_repeat(chain, (Run){"a100", "latency.fp32_cycles=9"}), 90, 90, "what-if");
}

Test(pipes, int32_overlaps_fp32_on_v100_but_fp32_does_not)
{
    Run run = {.gpu = "v100", .warps = 16};
    double alone = cycles_per_repeat(repeated("FADD R8, R2, R3\n", 8), run);
    assert_between(alone, 8 * 4 * 2, 8 * 4 * 2, "four warps on 16 lanes");
    assert_between(cycles_per_repeat(repeated("FADD R8, R2, R3\nIADD3 R9, R4, R5, RZ\n", 8), run), alone,
                   alone * 1.02, "FP32 with INT32");
    assert_between(cycles_per_repeat(repeated("FADD R8, R2, R3\nFADD R9, R4, R5\n", 8), run), 2 * alone,
                   2 * alone, "two FP32 streams");
}

Test(pipes, only_the_heavy_half_of_ga10b_multiplies_integers)
{
    Run run = {.gpu = "orin-nano-4gb", .warps = 16};
    assert_between(cycles_per_repeat(repeated("FADD R8, R2, R3\n", 8), run), 32, 32, "FP32");
    assert_between(cycles_per_repeat(repeated("IMAD R8, R2, R3, RZ\n", 8), run), 64, 64, "IMAD");
    /* ptxas puts these four cycles apart. */
    assert_between(cycles_per_repeat(repeated("IMAD.WIDE R8, R2, R3, RZ\n", 8), run), 128, 128, "IMAD.WIDE");
    assert_between(cycles_per_repeat(repeated("IMAD.HI.U32 R8, R2, R3, RZ\n", 8), run), 128, 128, "IMAD.HI");
}

Test(pipes, every_product_reaches_its_fp32_and_fp64_peaks)
{
    skip_if_sanitized();
    for (const BuiltinConfig *gpu = builtin_configs; gpu < builtin_configs + builtin_config_count; gpu++) {
        if (!gpu->is_product)
            continue;
        const GpuConfig *config = &load_config(gpu->name, "")->values;
        Run run = {.gpu = gpu->name, .warps = 16};
        double results = 16 * 8 * 32;
        assert_between(results / cycles_per_repeat(independent("FFMA", 7), run) / config->sm_fp32_lanes, 0.95,
                       1.001, gpu->name);
        assert_between(results / cycles_per_repeat(independent("DFMA", 8), run) /
                           (config->sm_fp64_lanes * config->sm_fp64_rate),
                       0.95, 1.001, gpu->name);
    }
}

Test(pipes, special_functions_and_tensor_cores_run_at_their_documented_rates)
{
    Run run = {.gpu = "a100", .warps = 16};
    assert_between(16 * 32 / cycles_per_repeat("MUFU.EX2 R8, R2\n", run), 15.9, 16.1, "SFU results a cycle");
    const char *products = "HMMA.16816.F32 R8, R0, R4, R8\nHMMA.16816.F32 R12, R0, R4, R12\n";
    assert_between(16 * 2 * 2048 / cycles_per_repeat(products, run), 1000, 1025,
                   "FP16 multiply-adds a cycle");
}

Test(registers, three_reads_of_one_bank_stall_unless_they_are_reused)
{
    const char *one_bank = repeated("FFMA R9, R0.reuse, R2.reuse, R4.reuse\n", 8);
    Run run = {"v100", "sm.reuse_cache=false", .warps = 4};
    assert_between(cycles_per_repeat(repeated("FFMA R9, R0, R2, R5\n", 8), run), 16, 16, "two banks");
    assert_between(cycles_per_repeat(one_bank, run), 24, 24, "one bank");
    cr_assert_gt(simulate_text(one_bank, run)->kernels[0].counters.stalls[STALL_DISPATCH_STALL], 0);
    run.set = "";
    assert_between(cycles_per_repeat(one_bank, run), 16, 16, "one bank, reused");
}

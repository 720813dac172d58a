/* wgmma, against the cycles that Luo et al. 2025 measured on an H800. */
#include "tests/support/simulate.h"

#define DEEP(shape, a) "HGMMA." shape ".F32 R24, " a "gdesc[UR4], R24\n"

Test(warpgroup, a_product_takes_as_long_as_its_arithmetic_or_its_reads_of_shared_memory)
{
    static const struct {
        const char *listing;
        double cycles;
    } cases[] = {
        {DEEP("64x256x16", ""), 128},  {DEEP("64x32x16", ""), 24},      {DEEP("64x32x16", "R4, "), 16},
        {DEEP("64x16x16", ""), 20},    {DEEP("64x16x16", "R4, "), 13},  {DEEP("64x8x16", ""), 18},
        {DEEP("64x8x16", "R4, "), 13}, {DEEP("SP.64x256x32", ""), 144}, {DEEP("SP.64x256x32", "R4, "), 128}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_between(cycles_per_repeat(cases[i].listing, (Run){.gpu = "h100", .warps = 4}),
                       cases[i].cycles - 0.1, cases[i].cycles + 0.1, cases[i].listing);
}

/* The product reads its 128 accumulators in its 128 cycles, which is half of what two banks can. Each FFMA
 * reads two registers of one bank. */
Test(warpgroup, a_product_s_accumulators_slow_other_reads_of_registers)
{
    char *sums = repeated("FFMA R8, R0, R2, R5\nFFMA R9, R1, R3, R4\n", 12);
    Run run = {"h100", "sm.reuse_cache=false"};
    Cycle alone = issue_distance(formatted("NOP\n%s", sums), run, 4, 24);
    Cycle beside = issue_distance(formatted("%s%s", DEEP("64x256x16", ""), sums), run, 4, 24);
    assert_between((double)beside / (double)alone, 1.7, 2.3, "the slowdown");
}

Test(warpgroup, a_warp_goes_on_until_it_waits_for_its_group)
{
    const char *listing = "HGMMA.64x256x16.F32 R24, gdesc[UR4], R24, gsb0\nIADD3 R1, R2, R3, "
                          "RZ\nWARPGROUP.DEPBAR.LE gsb0, 0x0\n";
    Run run = {"h100", "tensor.warpgroup_latency_cycles=50"};
    cr_assert_leq(issue_distance(listing, run, 0, 1), 4);
    assert_equal(issue_distance(listing, run, 0, 2), 1 + 128 + 50);
    cr_assert_leq(issue_distance(replaced(listing, "0x0", "0x1"), run, 0, 2), 8);
}

Test(warpgroup, a_wait_lasts_until_all_four_warps_have_issued_the_products_that_it_covers)
{
    const char *listing = "HGMMA.64x256x16.F32 R24, gdesc[UR4], R24, gsb0\nWARPGROUP.DEPBAR.LE gsb0, 0x0\n";
    /* The fourth warp starts 3,000 cycles after the first, and the fifth is of another warpgroup. */
    Run run = {"h100", "block.warp_launch_cycles=1000", .warps = 5};
    assert_between((double)issue_distance(listing, run, 0, 1), 3000, 3200, "the wait for the group");
    cr_assert_leq(issue_distance(replaced(listing, "0x0", "0x1"), run, 0, 1), 8);
}

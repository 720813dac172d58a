#include "sim/model/sm/banks.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

static uint64_t passes_of(const char *access)
{
    const Counters *counters = &simulate_text(access, (Run){.gpu = "a100"})->kernels[0].counters;
    return counters->shared_passes[ACCESS_LOAD] + counters->shared_passes[ACCESS_STORE] +
           counters->shared_passes[ACCESS_ATOMIC];
}

Test(shared_memory, an_n_way_conflict_takes_n_passes_and_a_broadcast_one)
{
    for (unsigned ways = 1; ways <= 32; ways *= 2) {
        char *load = formatted("LDS R0, [R1] // stride=%u\n", 4 * ways);
        assert_equal(passes_of(load), ways);
        assert_between(cycles_per_repeat(load, (Run){.gpu = "a100", .warps = 32}) / 32, ways, ways, load);
        /* Sun et al. 2022 measured 23 cycles on an A100, and 2 more for each further way. */
        assert_equal(issue_distance(formatted("%sFADD R2, R0, R0\n", load), (Run){.gpu = "a100"}, 0, 1),
                     23 + 2 * (ways - 1));
    }
    assert_equal(passes_of("LDS R0, [R1] // stride=0\n"), 1);
    assert_equal(passes_of("LDS R0, [R1] // stride=132\n"), 1);
    assert_equal(passes_of("ATOMS.ADD R0, [R1], R2 // stride=0\n"), 32);
    assert_equal(passes_of("ATOMS.POPC.INC.32 RZ, [R1] // stride=0\n"), 1);
    assert_equal(passes_of("ATOMS.POPC.INC.32 RZ, [R1] // stride=8\n"), 2);
    assert_equal(passes_of("ATOMS.CAST.SPIN R0, [R1], R2, R3 // stride=0\n"), 1);
    assert_equal(passes_of("ATOMS.CAS R0, [R1], R2, R3 // stride=0\n"), 32);
}

Test(shared_memory, wide_accesses_go_by_half_and_quarter_warps)
{
    assert_equal(passes_of("LDS.64 R0, [R2]\n"), 2);
    assert_equal(passes_of("LDS.128 R0, [R4]\n"), 4);
    assert_equal(passes_of("LDS.64 R0, [R2] // stride=0\n"), 1);
    assert_equal(passes_of("LDS.128 R0, [R4] // stride=0\n"), 2);
    assert_equal(passes_of("STS.128 [R4], R0 // stride=0\n"), 4);
    assert_equal(passes_of("LDS.128 R0, [R4] // stride=128\n"), 32);
    assert_equal(passes_of("LDSM.16.M88.2 R0, [R4]\n"), 2);
}

Test(shared_memory, passes_are_the_most_distinct_words_in_a_bank)
{
    Random random = {3};
    for (int round = 0; round < 3000; round++) {
        BankLayout layout = {1 + random_below(&random, 64), 4U << random_below(&random, 2)};
        uint64_t addresses[WARP_LANES];
        WarpStep step = {(uint32_t)random_bits(&random) | 1, ADDRESSES_LISTED, SPACE_SHARED, addresses};
        uint32_t words_in_bank[64] = {0};
        bool seen[256] = {0};
        uint32_t most = 0;
        for (uint32_t i = 0; i < bit_count(step.lanes); i++) {
            addresses[i] = (uint64_t)random_below(&random, 256) * 4;
            uint64_t word = addresses[i] / layout.bank_bytes;
            words_in_bank[word % layout.banks] += !seen[word];
            seen[word] = true;
            most = max_u32(most, words_in_bank[word % layout.banks]);
        }
        assert_equal(banks_cost(layout, &step, 4, BANKS_LOAD).passes, most);
    }
}

Test(shared_memory, a_remembered_shape_of_access_costs_what_it_would_if_it_were_new)
{
    static const BankLayout layouts[] = {{32, 4, false}, {33, 4, false}, {32, 8, false}, {32, 8, true}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        AddressShapes seen = {0};
        Random random = {3};
        for (int round = 0; round < 4000; round++) {
            Random shape = {1 + random_below(&random, 6)};
            uint32_t lane_bytes = 1U << random_below(&random, 5);
            uint64_t addresses[WARP_LANES], base = random_below(&random, 100) * lane_bytes;
            for (uint32_t lane = 0; lane < WARP_LANES; lane++)
                addresses[lane] = base + random_below(&shape, 40) * max_u32(lane_bytes, 2 + 14 * (round % 2));
            addresses[9] += random_below(&random, 8) ? 0 : 128;
            WarpStep step = {UINT32_MAX, ADDRESSES_LISTED, SPACE_SHARED, addresses};
            BankUse use = round % 3 ? BANKS_LOAD : BANKS_ATOMIC;
            BankCost again = banks_cost_again(&seen, layouts[i], &step, lane_bytes, use);
            BankCost anew = banks_cost(layouts[i], &step, lane_bytes, use);
            cr_assert(again.passes == anew.passes && again.ideal_passes == anew.ideal_passes, "round %d",
                      round);
        }
    }
}

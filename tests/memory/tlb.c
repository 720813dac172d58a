/* The TLBs alone. A miss in the first level takes 10 cycles, and a walk 500 more. */
#include "sim/model/memory/tlb.h"
#include "tests/support/simulate.h"

enum { PAGE = (1 << 20) / LINE_BYTES, REGION = 4 * PAGE };

static Counters counted;

static Tlb *tlb_with(const char *set)
{
    Tlb *tlb = keep(alloc_zeroed(1, sizeof *tlb));
    const char *paper = "gpu.clock_mhz=1000 tlb.l1_entries=2 tlb.l1_entry_kib=1024 tlb.l1_miss_cycles=10 "
                        "tlb.entry_mib=4 tlb.miss_ns=500";
    tlb_init(tlb, &load_config("rtx3070", formatted("%s %s", paper, set))->values);
    counted = (Counters){0};
    return tlb;
}

Test(tlb, each_level_adds_its_time_and_requests_share_a_walk)
{
    Tlb *tlb = tlb_with("");
    assert_equal(tlb_translate(tlb, 0, 0, 100, &counted), 610);
    assert_equal(tlb_translate(tlb, 0, PAGE - 1, 200, &counted), 610);
    assert_equal(tlb_translate(tlb, 1, PAGE, 300, &counted), 610);
    assert_equal(tlb_translate(tlb, 0, 0, 700, &counted), 700);
    assert_equal(tlb_translate(tlb, 1, 0, 700, &counted), 710);
    cr_assert(counted.tlb_walks == 1 && counted.tlb_l1_misses == 3);
    assert_equal(counted.tlb_wait_cycles, 510 + 410 + 310 + 10);
}

Test(tlb, a_profilers_replay_walks_only_for_what_the_second_level_cannot_hold)
{
    Tlb *tlb = tlb_with("tlb.entries=8");
    tlb->is_replay = true;
    for (uint64_t region = 0; region < 8; region++)
        assert_equal(tlb_translate(tlb, 0, region * REGION, 100, &counted), 110);
    assert_equal(tlb_translate(tlb, 0, 8ULL * REGION, 100, &counted), 610);
}

Test(tlb, walks_beyond_the_walkers_wait_their_turn)
{
    for (uint32_t walkers = 1; walkers <= 32; walkers *= 2) {
        Tlb *tlb = tlb_with(formatted("tlb.walkers=%u", walkers));
        for (uint64_t walk = 0; walk < 32; walk++)
            assert_equal(tlb_translate(tlb, 0, walk * REGION, 0, &counted), 10 + 500 * (walk / walkers + 1));
    }
}

Test(tlb, the_first_level_drops_its_least_recently_used_page)
{
    Tlb *tlb = tlb_with("");
    tlb_warm(tlb, 0);
    static const uint64_t pages[] = {0, 1, 0, 2, 0, 1}, waits[] = {10, 10, 0, 10, 0, 10};
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        assert_equal(tlb_translate(tlb, 0, pages[i] * PAGE, 100 * i, &counted), 100 * i + waits[i]);
}

Test(tlb, a_region_that_the_second_level_has_dropped_is_walked_again)
{
    for (uint64_t regions = 8; regions <= 9; regions++) {
        Tlb *tlb = tlb_with("tlb.entries=8");
        for (uint64_t i = 0; i < 2 * regions; i++)
            tlb_translate(tlb, 0, i % regions * REGION, 1000 * i, &counted);
        assert_equal(counted.tlb_walks, regions == 8 ? 8 : 18);
    }
}

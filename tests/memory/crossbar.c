/* The crossbar alone. A sector takes a TPC's link two cycles and a GPC's one, and the trip is 100. SMs 0 and
 * 1 share a TPC, 4 is in their GPC, and 2 is in the other. */
#include "sim/model/memory/crossbar.h"
#include "tests/support/simulate.h"

static Crossbar paper_crossbar(void)
{
    Crossbar crossbar;
    crossbar_init(&crossbar,
                  &load_config("rtx3070", "gpu.clock_mhz=1000 gpu.sms=8 gpu.gpcs=2 l1.latency_cycles=30 "
                                          "l2.latency_cycles=130 interconnect.tpc_bytes_per_cycle=16 "
                                          "interconnect.gpc_bytes_per_cycle=32")
                       ->values);
    return crossbar;
}

Test(crossbar, sms_wait_only_for_the_links_that_they_share)
{
    Crossbar crossbar = paper_crossbar();
    assert_equal(crossbar_reply(&crossbar, 0, 4, 10, 10), 110);
    assert_equal(crossbar_reply(&crossbar, 2, 4, 10, 10), 110);
    assert_equal(crossbar_reply(&crossbar, 4, 1, 10, 10), 114);
    assert_equal(crossbar_reply(&crossbar, 1, 4, 10, 10), 118);
    assert_equal(crossbar_cross(&crossbar, 1, TOWARDS_L2, 4, 10), 10);
    assert_equal(crossbar_cross(&crossbar, 0, TOWARDS_L2, 4, 11), 18);
    crossbar_free(&crossbar);
}

Test(crossbar, a_reply_waits_for_its_slice_and_one_without_data_needs_no_link)
{
    Crossbar crossbar = paper_crossbar();
    assert_equal(crossbar_reply(&crossbar, 0, 4, 50, 10), 150);
    assert_equal(crossbar_reply(&crossbar, 0, 0, 11, 11), 111);
    crossbar_free(&crossbar);
}

#include "tests/support/command.h"
#include "tests/support/simulate.h"

/* A line takes a channel 4 ns, and turning the bus takes tCL, 2 ns and tWTR. */
#define ROUND                                                                                                \
    "dram.channels=16 dram.bandwidth_gbs=512 dram.overhead_fraction=0 dram.read_to_data_ns=14 "              \
    "dram.bus_turn_ns=2 dram.write_low_fraction=0.25 "

Test(retired_keys, are_carried_over_whatever_the_order_of_the_settings)
{
    const GpuConfig *gpu =
        &load_config("rtx3070", "dram.write_burst_ns=64 dram.turnaround_ns=50 dram.write_queue_ns=128 " ROUND)
             ->values;
    assert_equal(gpu->dram_write_queue_entries, 32);
    assert_between(gpu->dram_write_high_fraction, 0.749, 0.751, "16 lines above the low watermark");
    assert_between(gpu->dram_write_to_read_ns, 33.99, 34.01, "what the rest of the turn leaves");
}

Test(retired_keys, load_with_any_value_that_they_allowed)
{
    const GpuConfig *least =
        &load_config("k20", "dram.write_burst_ns=1 dram.turnaround_ns=0 dram.write_queue_ns=0")->values;
    cr_assert(least->dram_write_queue_entries == 1 && least->dram_write_to_read_ns == 0);
    const GpuConfig *most =
        &load_config("k20", "dram.write_burst_ns=1e5 dram.turnaround_ns=1e5 dram.write_queue_ns=1e7")->values;
    cr_assert(most->dram_write_high_fraction == 1 && most->dram_write_low_fraction == 0);
    assert_contains(
        refusal(write_file("nop.sass", "NOP\n"), (Run){.gpu = "k20", .set = "dram.turnaround_ns=-1"}),
        "dram.turnaround_ns cannot be '-1'");
}

Test(retired_keys, are_told_what_took_their_place)
{
    char *listing = write_file("nop.sass", "NOP\n");
    char *gpu = write_file("old.ini", "inherit = t4\n[dram]\nWrite_Queue_ns = 0\n");
    const char *told =
        "dram.write_queue_ns: this key is retired. Writes now wait in a queue, so 0 is taken as "
        "dram.write_queue_entries=1";
    assert_contains(exits_with(0, SMSIM("run", "--gpu", gpu, listing)).err, told);
    Finished printed = exits_with(0, SMSIM("config", gpu));
    assert_contains(printed.err, told);
    cr_assert_null(strstr(printed.out, "\nwrite_queue_ns"));
    assert_contains(
        exits_with(0, SMSIM("run", "--gpu", gpu, "--set", "dram.write_queue_entries=9", listing)).err,
        "0 gives way to your dram.write_queue_entries=9");
    char *sweep = write_file("sweep.ini", "input = nop.sass\ngpu = t4\n[set]\ndram.write_queue_ns = 0\n"
                                          "[vary]\ndram.turnaround_ns = 100..200:100\n");
    char *warnings = exits_with(0, SMSIM("sweep", "--results", scratch_path("results"), "--file", sweep)).err;
    assert_contains(warnings, told);
    assert_contains(warnings, "so 200 is taken as dram.write_to_read_ns=");
}

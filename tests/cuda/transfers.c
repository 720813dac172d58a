#include "tests/support/transfer_cases.h"

#define LINK_NS (MIB / 16.0) /* for a mebibyte */
#define SMALL_L2 "l2.size_kib=256"

static TransferCase run(const char *name, const char *set)
{
    return run_transfer_case(NULL, name, set, NULL);
}

static void assert_takes(TransferCase outcome, const char *step, double expected, double more)
{
    assert_between(nanoseconds_of(outcome, step), expected - 1, expected + more + 1, step);
}

/* Kernels count from 1. */
static double metric(TransferCase outcome, size_t kernel, const char *name)
{
    json_t *value =
        json_object_get(json_object_get(json_array_get(outcome.kernels, kernel - 1), "metrics"), name);
    cr_assert(value, "kernel %zu has no %s", kernel, name);
    return json_number_value(value);
}

static double migrated(TransferCase outcome, size_t kernel)
{
    return metric(outcome, kernel, "smsim__managed_bytes_migrated.sum");
}

Test(transfers, copies_and_fills_take_the_time_of_their_way)
{
    TransferCase copies = run("copies", "");
    assert_takes(copies, "pinned", 1000 + LINK_NS, 0);
    assert_takes(copies, "pageable", 1000 + LINK_NS + MIB / 8.0, 0);
    assert_takes(copies, "both ways", 1000 + LINK_NS, 0);
    assert_takes(copies, "fill", 1000 + 28 * MIB / 512.0 + 4 * MIB / 1024.0 - 100, 200);
    /* The fill has left the source's last 2 MiB in L2. */
    assert_takes(copies, "on device", 1000 + 14 * MIB * 2.25 / 512 + 4 * MIB / 1024.0 - 100, 200);
}

/* A kernel also takes its launch of 2,200 cycles, and oversleeps a little. */
Test(transfers, copies_overlap_kernels_and_leave_a_bystander_alone)
{
    TransferCase overlap = run("overlap", "");
    double copy = 1000 + LINK_NS, kernel = 2200 + LINK_NS;
    assert_takes(overlap, "one stream", 4 * (2 * copy + kernel), 4000);
    assert_takes(overlap, "four streams", 2 * copy + 3 * LINK_NS + kernel, 1000);
    assert_takes(overlap, "bystander", nanoseconds_of(overlap, "alone"), 0);
}

Test(transfers, a_copy_on_the_device_takes_dram_from_a_kernel)
{
    TransferCase contention = run("contention", "dram.bandwidth_gbs=64");
    assert_between(nanoseconds_of(contention, "beside a copy") / nanoseconds_of(contention, "alone"), 1.2, 4,
                   "the slowdown");
}

Test(transfers, mapped_memory_goes_over_the_link_except_on_an_integrated_gpu)
{
    TransferCase mapped = run("mapped", "");
    assert_takes(mapped, "host", 2200 + LINK_NS, 2000);
    assert_takes(mapped, "update", 2200 + LINK_NS, LINK_NS / 4);
    assert_takes(mapped, "chase on host", nanoseconds_of(mapped, "chase in L2") + 100 * 800 - 1000, 1500);
    assert_equal(metric(mapped, 2, "pcie__read_bytes.sum"), MIB);
    assert_equal(metric(mapped, 3, "pcie__write_bytes.sum"), MIB);
    assert_equal(metric(mapped, 2, "dram__bytes_read.sum"), 0);
    TransferCase jetson = run("mapped", "host.integrated=true");
    assert_takes(jetson, "host", nanoseconds_of(jetson, "device") - 1000, 2000);
    assert_equal(metric(jetson, 2, "dram__bytes_read.sum"), MIB);
}

Test(transfers, managed_memory_follows_whoever_touched_it_last)
{
    TransferCase paged = run("migration", "managed.prefetch_percent=100");
    const double expected[] = {MIB, 0, 64 * KIB, 64 * KIB};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_equal(migrated(paged, i + 1), expected[i]);
    double batches = metric(paged, 1, "smsim__managed_fault_batches.sum"),
           again = nanoseconds_of(paged, "again");
    assert_takes(paged, "first", batches * 30000 + LINK_NS, again);
    assert_takes(paged, "after a read", 30000 + LINK_NS / 16, again + 1000);
}

Test(transfers, managed_memory_moves_before_a_launch_without_paging_and_never_on_an_integrated_gpu)
{
    TransferCase old = run("migration", "managed.demand_paging=false");
    assert_takes(old, "first", LINK_NS * 17 / 16 + nanoseconds_of(old, "again"), 4000);
    assert_equal(migrated(old, 3), 64 * KIB);
    assert_equal(migrated(run("migration", "host.integrated=true"), 1), 0);
}

Test(transfers, a_cold_run_times_no_fault_and_a_launch_that_is_left_out_still_moves_its_pages)
{
    assert_equal(migrated(run_transfer_case(NULL, "migration", "", "--cache=cold"), 1), 0);
    TransferCase later = run_transfer_case(NULL, "migration", "managed.prefetch_percent=100", "--launch=2,3");
    cr_assert(migrated(later, 1) == 0 && migrated(later, 2) == 64 * KIB);
}

Test(transfers, prefetches_and_advice_spare_faults)
{
    TransferCase advice = run("advice", "managed.prefetch_percent=100");
    assert_takes(advice, "prefetch", 1000 + 10000 + LINK_NS, 0);
    const double expected[] = {0, MIB, 0, 64 * KIB, 0};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_equal(migrated(advice, i + 1), expected[i]);
    assert_equal(metric(advice, 5, "lts__t_sectors_aperture_sysmem.sum"), MIB / 32);
}

Test(transfers, a_batch_sends_each_range_to_its_own_place)
{
    TransferCase batches = run("batches", "managed.prefetch_percent=100");
    assert_takes(batches, "discarded", 1000 + 10000, 0);
    cr_assert(migrated(batches, 1) == 0 && migrated(batches, 2) == MIB && migrated(batches, 3) == 0);
}

Test(transfers, variables_migrate_too_and_copies_fills_and_a_reset_put_memory_on_the_device)
{
    TransferCase placement = run("placement", "");
    assert_between(migrated(placement, 1), 1, 4096, "the variable's bytes");
    cr_assert(migrated(placement, 2) == 0 && migrated(placement, 3) == 0);
    assert_equal(metric(placement, 4, "pcie__read_bytes.sum"), 0);
}

Test(transfers, persisting_lines_outlast_a_stream_until_they_are_reset)
{
    const char *from_dram = "dram__bytes_read.sum";
    TransferCase kept = run("persisting", SMALL_L2);
    assert_equal(metric(kept, 3, from_dram), 64 * KIB);
    assert_equal(metric(kept, 6, from_dram), 0);
    assert_between(metric(kept, 9, from_dram), 31 * KIB, 33 * KIB, "the half that does not persist");
    assert_equal(metric(kept, 12, from_dram), 64 * KIB);
    assert_equal(metric(run("persisting", SMALL_L2 " l2.persisting_fraction=0"), 6, from_dram), 64 * KIB);
}

Test(transfers, a_replay_gives_the_live_run_whatever_it_was_recorded_on)
{
    static const char *const names[] = {"contention", "mapped", "migration", "advice", "persisting"};
    char *trace = scratch_path("trace.smt");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        exits_with(0, SMSIM("trace", "--gpu", PAPER_LINK_GPU, "--set", SMALL_L2, "--set",
                            i == 1 || i == 2 ? "host.integrated=true" : "gpu.sms=2", "-o", trace, "--",
                            transfers_program(), names[i]));
        cr_expect(json_equal(run(names[i], SMALL_L2).kernels,
                             run_transfer_case(trace, NULL, SMALL_L2, NULL).kernels),
                  "%s", names[i]);
    }
}

Test(transfers, the_attributes_are_those_of_the_gpu)
{
    assert_contains(
        exits_with(0, SMSIM("run", "--gpu", "rtx3080ti", "--", transfers_program(), "attributes")).out,
        "priorities 1 of 6, engines 2, persisting 4325376, window 134217728, concurrent 1, "
        "surface 131072,");
}

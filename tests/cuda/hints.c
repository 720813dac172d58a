/* Prefetches, cache hints, asynchronous writes and launch attributes, on an H100 with small caches. */
#include "tests/support/cuda.h"
#include "tests/support/simulate.h"

enum {
    PLAIN,
    STREAMING,
    NO_ALLOCATE,
    KEPT_IN_L1,
    POLICY_FIRST,
    POLICY_LAST,
    POLICY_RANGE,
    WALK,
    WALK_TO_L1,
    WALK_TO_L2,
    WRITES,
    DISCARDS,
    PACKED_COPIES,
    CONFLICTING_COPIES,
    PACKED_STORES,
    CONFLICTING_STORES,
    BARRIERS,
    CARVEOUT
};
enum { TABLE_LINES = 64, STREAM_LINES = 2048, WALK_LINES = 64, AHEAD = 16, COPIES = 64 };

#define SMALL_CACHES "l1.size_kib=64 l2.size_kib=128 l2.slices=2 l2.partitions=1 profiler.dirty_kib=0"

/* From a recording, so that the hints must have survived it. */
static const KernelResult *kernels_of_hints(void)
{
    char *trace = scratch_path("hints.smt");
    Finished recorded = exits_with(
        0, SMSIM("trace", "--gpu", "h100", "-o", trace, "--", build_for(TEST_PROGRAM("hints.cu"), "h100")));
    assert_contains(recorded.out, "passed");
    return simulate(trace, (Run){"h100", SMALL_CACHES, .options.cold_cache = true})->kernels;
}

static uint64_t l1_hit_lines(const KernelResult *kernel)
{
    return kernel->counters.global[ACCESS_LOAD].hit_sectors / LINE_SECTORS;
}

/* The code comes from DRAM too, but is less than half the table. */
static uint64_t times_table_was_fetched(const KernelResult *kernel)
{
    return (kernel->counters.dram_read_bytes / LINE_BYTES - STREAM_LINES) / TABLE_LINES;
}

Test(hints, eviction_priorities_keep_a_table_beside_a_stream)
{
    const KernelResult *kernels = kernels_of_hints();
    assert_equal(l1_hit_lines(&kernels[PLAIN]), 0);
    assert_equal(times_table_was_fetched(&kernels[PLAIN]), 2);
    for (int i = STREAMING; i <= KEPT_IN_L1; i++)
        assert_equal(l1_hit_lines(&kernels[i]), TABLE_LINES);
    for (int i = POLICY_FIRST; i <= POLICY_RANGE; i++) {
        assert_equal(l1_hit_lines(&kernels[i]), 0);
        assert_equal(times_table_was_fetched(&kernels[i]), 1);
    }
    assert_equal(kernels[WRITES].counters.dram_write_bytes, TABLE_LINES * LINE_BYTES);
    assert_equal(kernels[DISCARDS].counters.dram_write_bytes, 0);
}

Test(hints, a_prefetch_hides_the_levels_below_its_own)
{
    const KernelResult *kernels = kernels_of_hints();
    const GpuConfig *gpu = &load_config("h100", "")->values;
    double dram = config_cycles_of_ns(gpu, gpu->dram_latency_ns), lines = WALK_LINES - AHEAD;
    double plain = (double)kernel_cycles(&kernels[WALK]);
    assert_between((plain - (double)kernel_cycles(&kernels[WALK_TO_L2])) / (lines * dram), 0.85, 1.1,
                   "saved by L2");
    assert_between((plain - (double)kernel_cycles(&kernels[WALK_TO_L1])) /
                       (lines * (dram + config_l2_trip_cycles(gpu))),
                   0.85, 1.1, "saved by L1");
    assert_equal(l1_hit_lines(&kernels[WALK_TO_L1]), WALK_LINES - AHEAD);
    assert_equal(l1_hit_lines(&kernels[WALK_TO_L2]), 0);
}

Test(hints, a_prefetch_size_widens_what_dram_reads)
{
    const char *sizes[] = {"", ".LTC128B", ".LTC256B"};
    uint64_t bytes[3];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        bytes[i] = simulate_text(formatted("LDG.E%s R0, [R2] // lanes=0x1\n", sizes[i]),
                                 (Run){"a100", "l2.fetch_bytes=32"})
                       ->kernels->counters.dram_read_bytes;
    assert_equal(bytes[0], 32);
    assert_equal(bytes[1], 128);
    assert_equal(bytes[2], 256);
}

/* 512 bytes take four passes, or one for each lane if all are in the same four banks. */
Test(hints, asynchronous_writes_have_bank_conflicts)
{
    const KernelResult *kernels = kernels_of_hints();
    assert_equal(kernels[PACKED_COPIES].counters.async_passes, 4 * COPIES);
    assert_equal(kernels[PACKED_COPIES].counters.async_conflicts, 0);
    assert_equal(kernels[CONFLICTING_COPIES].counters.async_passes, 32 * COPIES);
    assert_equal(kernels[CONFLICTING_COPIES].counters.async_conflicts, 28 * COPIES);
    cr_assert_gt(kernel_cycles(&kernels[CONFLICTING_COPIES]),
                 kernel_cycles(&kernels[PACKED_COPIES]) + 14 * COPIES);
    assert_equal(kernels[PACKED_STORES].counters.async_passes, 1);
    assert_equal(kernels[CONFLICTING_STORES].counters.async_passes, 32);
}

/* As cuda_occupancy.h has them: 64 barriers an SM, and 10% of 228 KiB rounded up to 32. */
Test(hints, barriers_and_a_launchs_carveout_limit_occupancy)
{
    const KernelResult *kernels = kernels_of_hints();
    assert_equal(kernels[BARRIERS].occupancy.blocks_per_sm, 4);
    assert_equal(kernels[BARRIERS].occupancy.limiter, LIMIT_BARRIERS);
    assert_equal(kernels[CARVEOUT].occupancy.carveout_bytes, 32 * 1024);
    assert_equal(kernels[CARVEOUT].occupancy.blocks_per_sm, 1);
}

Test(hints, an_asynchronous_copy_lands_no_earlier_than_it_completes)
{
    char *program = build_for(TEST_PROGRAM("late_data.cu"), "h100");
    assert_passes(program, "h100");
    cr_assert_str_eq(
        exits_with(0, SMSIM("run", "--gpu", "h100", "--launch", "9", "--", program, "untimed")).out,
        "passed\n");
}

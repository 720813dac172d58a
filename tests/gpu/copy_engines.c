#include "sim/model/gpu/copy_engines.h"
#include "tests/support/paper_link.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

#define HERE (1ULL << 32)
#define THERE (1ULL << 34)
enum { MOST_TRANSFERS = 12 };

typedef struct {
    Memory memory;
    HostMemory *host;
    CopyEngines *engines;
    bool kernels_run;
    Cycle ends[MOST_TRANSFERS];
} Bench;

static Bench *bench_with(const char *set)
{
    const GpuConfig *config = &load_config(PAPER_LINK_GPU, formatted(PAPER_LINK " %s", set))->values;
    Bench *bench = keep(alloc_zeroed(1, sizeof *bench));
    bench->host = host_memory_new(config);
    memory_init(&bench->memory, config, bench->host, (MemorySink){0});
    bench->engines = copy_engines_new(config, &bench->memory, bench->host, false);
    return bench;
}

static void bench_free(Bench *bench)
{
    copy_engines_free(bench->engines);
    memory_free(&bench->memory);
    host_memory_free(bench->host);
}

static void run_until(Bench *bench, Cycle end)
{
    for (Cycle now; (now = copy_engines_next_cycle(bench->engines)) < end;) {
        memory_advance(&bench->memory, now + 1);
        for (size_t done;
             (done = copy_engines_advance(bench->engines, now, bench->kernels_run)) != NO_TRANSFER;)
            bench->ends[done] = now;
    }
}

/* All start at cycle 0. Returns their ends. */
static const Cycle *ends_of(Bench *bench, const Transfer *transfers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        copy_engines_start(bench->engines, &transfers[i], i, 0);
    run_until(bench, NEVER);
    return bench->ends;
}
#define ENDS(bench, ...)                                                                                     \
    ends_of(bench, (Transfer[]){__VA_ARGS__}, sizeof((Transfer[]){__VA_ARGS__}) / sizeof(Transfer))

static Transfer upload(uint64_t bytes, uint64_t flags)
{
    return (Transfer){{TRANSFER_COPY, HERE, bytes, TRANSFER_FROM_HOST | flags}};
}

static Transfer download(uint64_t bytes)
{
    return (Transfer){{TRANSFER_COPY, 0, bytes, TRANSFER_TO_HOST, THERE}};
}

static Transfer on_device(TransferKind kind, uint64_t bytes)
{
    return (Transfer){{kind, HERE, bytes, 0, THERE}};
}

static void assert_near(Cycle cycles, double expected, double share)
{
    assert_between((double)cycles, expected * (1 - share), expected * (1 + share), "cycles");
}

Test(copy_engines, a_pinned_copy_takes_the_latency_and_its_bytes_on_the_link)
{
    assert_equal(*ENDS(bench_with(""), upload(MIB, 0)), 1000 + MIB / 16);
    assert_equal(*ENDS(bench_with(""), download(64)), 1000 + 4);
    assert_equal(*ENDS(bench_with(""), download(1024 * MIB)), 1000 + 64 * MIB);
}

Test(copy_engines, a_pageable_copy_is_staged_a_mebibyte_at_a_time)
{
    assert_equal(*ENDS(bench_with(""), upload(64 * KIB, TRANSFER_PAGEABLE)),
                 1000 + 64 * KIB / 8 + 64 * KIB / 16);
    assert_equal(*ENDS(bench_with(""), upload(4 * MIB, TRANSFER_PAGEABLE)), 1000 + 4 * MIB / 8 + MIB / 16);
    assert_equal(*ENDS(bench_with("host.pageable_gbs=32"), upload(4 * MIB, TRANSFER_PAGEABLE)),
                 1000 + MIB / 32 + 4 * MIB / 16);
}

Test(copy_engines, opposite_directions_overlap_unless_there_is_one_engine)
{
    const Cycle *ends = ENDS(bench_with(""), upload(MIB, 0), download(MIB));
    cr_assert(ends[0] == 1000 + MIB / 16 && ends[1] == ends[0]);
    ends = ENDS(bench_with("copy.engines=1"), upload(MIB, 0), download(MIB));
    cr_assert(ends[0] == 1000 + MIB / 16 && ends[1] == 1000 + 2 * MIB / 16);
}

Test(copy_engines, copies_of_one_direction_take_turns_or_share_the_link)
{
    const Cycle *ends = ENDS(bench_with(""), upload(MIB, 0), upload(MIB, 0));
    cr_assert(ends[0] == 1000 + MIB / 16 && ends[1] == 1000 + 2 * MIB / 16);
    ends = ENDS(bench_with("copy.engines=4"), upload(MIB, 0), upload(MIB, 0));
    assert_near(ends[0], 1000 + 2.0 * MIB / 16, 0.02);
    assert_equal(ends[1], 1000 + 2 * MIB / 16);
}

Test(copy_engines, a_fill_that_fits_l2_takes_only_its_time_and_a_larger_one_goes_to_dram)
{
    assert_equal(*ENDS(bench_with(""), on_device(TRANSFER_FILL, 2 * MIB)), 1000 + 2 * MIB / 1024);
    assert_near(*ENDS(bench_with(""), on_device(TRANSFER_FILL, 1024 * MIB)),
                1000 + 1020.0 * MIB / 512 + 4.0 * MIB / 1024, 0.001);
}

Test(copy_engines, a_copy_on_the_device_reads_and_writes_dram_unless_l2_has_its_source)
{
    assert_near(*ENDS(bench_with(""), on_device(TRANSFER_COPY, 64 * MIB)),
                1000 + 62 * MIB * 2.25 / 512 + 2.0 * MIB / 512, 0.01);
    Bench *bench = bench_with("dram.bandwidth_gbs=64");
    assert_near(*ENDS(bench, on_device(TRANSFER_COPY, MIB)), 1000 + MIB / 64.0, 0.001);
    bench = bench_with("dram.bandwidth_gbs=64");
    l2_copy_from_host(memory_l2(&bench->memory), THERE, MIB);
    assert_equal(*ENDS(bench, on_device(TRANSFER_COPY, MIB)), 1000 + 2 * MIB / 1024);
}

Test(copy_engines, narrow_rows_cost_whole_sectors)
{
    Transfer rows = {{TRANSFER_FILL, HERE, 4, .rows = 8192, .to_pitch = 128}};
    assert_equal(*ENDS(bench_with(""), rows), 1000 + 8192 * 32 / 1024);
}

Test(copy_engines, on_an_integrated_gpu_a_copy_is_only_dram_traffic)
{
    const char *set = "host.integrated=true host.link_gbs=0.1";
    assert_equal(*ENDS(bench_with(set), upload(8 * MIB, 0)), 1000 + 8 * MIB * 9 / 4 / 512);
    assert_equal(*ENDS(bench_with(set), on_device(TRANSFER_FILL, MIB)), 1000 + MIB / 512);
    const Cycle *ends = ENDS(bench_with(set), upload(8 * MIB, 0), download(8 * MIB));
    assert_equal(max_u64(ends[0], ends[1]), 1000 + 16 * MIB * 9 / 4 / 512);
}

/* Reads sixteen lines beside the copies, and returns when the last has come. */
static Cycle probe_dram(Bench *bench, Cycle now)
{
    static Counters counters;
    CopyStream *stream = &bench->memory.copy_streams[MAX_COPY_STREAMS - 1];
    memory_advance(&bench->memory, now + 1);
    for (uint64_t line = 0; line < 16; line++) {
        Request read = {now, {line * 4, .sectors = 1}, &counters, .id = MAX_COPY_STREAMS - 1};
        memory_copy_line(&bench->memory, &read, false);
    }
    for (; stream->queued; memory_advance(&bench->memory, now))
        run_until(bench, ++now);
    return stream->served;
}

Test(copy_engines, beside_a_kernel_a_copy_queues_in_dram_and_keeps_about_its_speed)
{
    Bench *alone = bench_with(""), *beside = bench_with("");
    beside->kernels_run = true;
    Transfer copy = on_device(TRANSFER_COPY, 16 * MIB);
    copy_engines_start(beside->engines, &copy, 0, 0);
    run_until(beside, 40000);
    cr_assert_gt(probe_dram(beside, 40000), probe_dram(alone, 40000) + 20);
    run_until(beside, NEVER);
    assert_near(beside->ends[0], (double)*ends_of(bench_with(""), &copy, 1), 0.1);
}

Test(copy_engines, a_prefetch_moves_the_blocks_that_the_host_has)
{
    Transfer allocated = {{TRANSFER_NOTE_MANAGED, HERE, 8 * MIB}},
             written = {{TRANSFER_NOTE_HOST_WROTE, HERE, 4 * MIB}};
    Transfer there = {{TRANSFER_PREFETCH_TO_DEVICE, HERE, 8 * MIB}},
             back = {{TRANSFER_PREFETCH_TO_HOST, HERE, 2 * MIB}};
    const Cycle *ends = ENDS(bench_with("copy.engines=1"), allocated, written, there, there, back);
    /* The second and third blocks are prepared while the first two are on the link. */
    assert_equal(ends[2], 1000 + 2 * 10000 + 4 * MIB / 16);
    assert_equal(ends[3], ends[2]);
    assert_equal(ends[4], ends[3] + 10000 + 2 * MIB / 16);
}

static Transfer random_transfer(Random *random)
{
    uint64_t width = 1 + random_below(random, 1ULL << random_below(random, 17));
    Transfer transfer = {{random_below(random, TRANSFER_KINDS), HERE + random_below(random, MIB), width,
                          random_below(random, 8), HERE + random_below(random, MIB), random_below(random, 5),
                          width + random_below(random, 2) * 100, width + random_below(random, 2) * 100}};
    transfer.kind = random_below(random, 2) ? transfer.kind : TRANSFER_COPY;
    return transfer;
}

Test(copy_engines, any_transfers_end_and_calls_between_their_events_change_nothing)
{
    Random random = {15};
    for (int round = 0; round < 150; round++) {
        const char *set =
            formatted("copy.engines=%u l2.size_kib=256 host.integrated=%s", 1 + random_below(&random, 4),
                      random_below(&random, 4) ? "false" : "true");
        Bench *plain = bench_with(set), *pestered = bench_with(set);
        plain->kernels_run = pestered->kernels_run = random_below(&random, 2);
        Cycle now = 0;
        for (size_t i = 0; i < MOST_TRANSFERS; i++, now += random_below(&random, 3000)) {
            Transfer transfer = random_transfer(&random);
            run_until(plain, now);
            run_until(pestered, now - min_u64(now, 1));
            if (now && copy_engines_next_cycle(pestered->engines) >= now)
                assert_equal(copy_engines_advance(pestered->engines, now - 1, !plain->kernels_run),
                             NO_TRANSFER);
            run_until(pestered, now);
            if (!copy_engines_start(plain->engines, &transfer, i, now))
                plain->ends[i] = pestered->ends[i] = NEVER;
            copy_engines_start(pestered->engines, &transfer, i, now);
        }
        run_until(plain, NEVER);
        run_until(pestered, NEVER);
        for (size_t i = 0; i < MOST_TRANSFERS; i++)
            cr_assert(plain->ends[i] >= 1000 && plain->ends[i] == pestered->ends[i], "round %d", round);
        bench_free(plain);
        bench_free(pestered);
    }
}

/* What Accel-Sim's 2.0 tracer adds for Hopper. The lines follow its print statements. */
#include "tests/support/command.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"
#include "tests/support/tracez.h"

#define SHARED_BASE "0x7f0000000000"
#define END "ffffffff 0 EXIT 0 0 0 0 NoVal\n"
#define SYNC "ffffffff 0 BAR.SYNC.DEFER_BLOCKING 0 0 0 0 Val\n"
#define CLUSTER_SYNC "ffffffff 0 UCGABAR_ARV 0 0 0 0 Val\nffffffff 0 UCGABAR_WAIT 0 0 0 0 Val\n"
/* The mbarrier at 0x400, for one arrival. */
#define INIT                                                                                                 \
    "ffffffff 1 UR63 SYNCS.EXCH.64 2 R255 UR4 8 1 0x400 0 0 0 Val 1 00000000 1 00000000 1 "                  \
    "7ffff800001ffffe\n"
#define ARRIVE(modifiers, address, value)                                                                    \
    "00000001 1 R255 SYNCS.ARRIVE.TRANS64" modifiers " 2 R2 R3 4 2 " address                                 \
    " 0 0 Val 1 00000000 1 00000400 1 " value "\n"
#define EXPECT_4096 ARRIVE("", "0x400", "00001000")
#define WAIT(phase)                                                                                          \
    "ffffffff 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R2 R5 4 1 0x400 0 0 0 Val 1 00000400 1 " phase "\n"
#define FIRST_WAIT WAIT("00000000")
#define SECOND_WAIT WAIT("80000000")

/* Far longer than all else in these kernels, so that the cycles tell how many trips follow each other. */
enum { TRIP_CYCLES = 20000 };
static const Run slow_memory = {.gpu = "h100",
                                .set = "gpu.clock_mhz=1000 dram.latency_ns=20000 l2.partitions=1"};

typedef struct {
    uint32_t grid[2];
    uint32_t cluster[2];
    bool raw;
} Layout;

static void add_warp(Text *text, const char *lines, const char *columns)
{
    for (uint32_t pc = 0; *lines; lines = strchr(lines, '\n') + 1, pc += 16)
        text_append(text, "%s%04x %.*s \n", columns, pc, (int)strcspn(lines, "\n"), lines);
}

/* Blocks have two warps. `warps` has the lines of both for each block, without the PC. */
static char *hopper_trace(Layout layout, const char *const *warps)
{
    uint32_t width = layout.cluster[0], height = layout.cluster[1];
    Text text = {0};
    text_append(&text,
                "-kernel name = k\n-grid dim = (%u,%u,1)\n-block dim = (64,1,1)\n-shmem = 8192\n-nregs = 32\n"
                "-binary version = 90\n-shmem base_addr = " SHARED_BASE "\n-accelsim tracer version = 6\n",
                layout.grid[0], layout.grid[1]);
    for (uint32_t block = 0; block < layout.grid[0] * layout.grid[1]; block++) {
        uint32_t x = block % layout.grid[0], y = block / layout.grid[0],
                 rank = y % height * width + x % width;
        if (!layout.raw)
            text_append(&text,
                        "#BEGIN_TB\nthread block = %u,%u,0\ncluster id = %u,%u,0\ncluster cta = %u,%u,0\n"
                        "cluster rank = %u\n",
                        x, y, x / width, y / height, x % width, y % height, rank);
        for (uint32_t warp = 0; warp < 2; warp++) {
            const char *lines = warps[2 * block + warp];
            if (!layout.raw)
                text_append(&text, "warp = %u\ninsts = %zu\n", warp,
                            strlen(lines) - strlen(replaced(lines, "\n", "")));
            add_warp(&text, lines,
                     layout.raw ? formatted("%u %u 0 %u %u %u 0 %u %u 0 %u ", x, y, warp, x / width,
                                            y / height, x % width, y % height, rank)
                                : "");
        }
        text_append(&text, "%s", layout.raw ? "" : "#END_TB\n");
    }
    return keep(text_take(&text));
}

#define BLOCK(...) hopper_trace((Layout){{1, 1}, {1, 1}}, (const char *const[]){__VA_ARGS__})
#define PAIR(...) hopper_trace((Layout){{2, 1}, {2, 1}}, (const char *const[]){__VA_ARGS__})

/* 32 rows of 128 bytes. */
static char *bulk_copy(const char *opcode, const char *mbarrier, uint32_t base)
{
    const char *row = repeated("4 ", 31);
    return formatted("00000001 0 %s 0 4 %s 4096 0 4 %#x 1024 %s%s0 0 NoVal\n", opcode, mbarrier, base,
                     repeated(formatted("%s900 ", row), 31), row);
}

static char *load_from(uint32_t base)
{
    return bulk_copy("UTMALDG.2D", "0x00000400 0", base);
}

#define LOAD_AND_USE                                                                                         \
    "00000001 1 R4 LDG.E 1 R2 4 2 0x900000 0 0 NoVal\n00000001 1 R5 FADD 2 R4 R4 0 0 0 NoVal\n"

/* Beyond those of a kernel that does nothing. */
static uint64_t trips(const char *text)
{
    SmsimResult *result = simulate_text(text, slow_memory);
    cr_assert_str_empty(warnings_text(result));
    return (smsim_result_cycles(result) - cycles_of_text(BLOCK(END, END), slow_memory)) / TRIP_CYCLES;
}

Test(hopper_lines, a_wait_lasts_until_the_bulk_copy_has_landed)
{
    char *producer = formatted(INIT SYNC EXPECT_4096 "%s" END, load_from(0x100000));
    assert_equal(trips(BLOCK(producer, SYNC FIRST_WAIT LOAD_AND_USE END)), 2);
    /* A fresh mbarrier counts as past the other phase. */
    assert_equal(trips(BLOCK(producer, SYNC SECOND_WAIT LOAD_AND_USE END)), 1);
    producer = formatted(INIT SYNC EXPECT_4096 "%s" FIRST_WAIT EXPECT_4096 "%s" END, load_from(0x100000),
                         load_from(0x200000));
    char *text = BLOCK(producer, SYNC FIRST_WAIT SECOND_WAIT LOAD_AND_USE END);
    assert_equal(trips(text), 3);

    exits_with(0, SMSIM("trace", "-o", scratch_path("copy.smt"), write_file("kernel.traceg", text)));
    assert_equal(smsim_result_cycles(simulate(scratch_path("copy.smt"), slow_memory)),
                 cycles_of_text(text, slow_memory));
}

static uint64_t sectors_read(const char *line)
{
    SmsimResult *result = simulate_text(BLOCK(formatted("%s" END, line), END), (Run){.gpu = "h100"});
    cr_assert_str_empty(warnings_text(result));
    return result->kernels[0].counters.l2_sectors[ACCESS_LOAD];
}

Test(hopper_lines, a_bulk_copy_reads_the_sectors_of_its_elements)
{
    uint64_t idle = sectors_read("00000000 0 UTMALDG.3D 0 0 0x0 0 0 0 4 0x0 0 0 0 NoVal\n");
    Random random = {5};
    for (int round = 0; round < 20; round++) {
        uint32_t row = 1 + random_below(&random, 4), rows = 1 + random_below(&random, 6),
                 planes = 1 + random_below(&random, 3), count = row * 8 * rows * planes;
        Text listed = {0}, deltas = {0};
        for (uint32_t i = 0, before = 0; i < count; i++) {
            uint32_t at = i % (row * 8) * 4 + i / (row * 8) % rows * 512 + i / (row * 8 * rows) * 65536;
            text_append(&listed, "%#x ", 0x100000 + at);
            text_append(&deltas, "%s", i ? formatted("%u ", at - before) : "");
            before = at;
        }
        const char *start = formatted("00000001 0 UTMALDG.3D 0 4 0x00000400 0 %u 0", count * 4);
        assert_equal(
            sectors_read(formatted("%s 3 %u %s0 0 NoVal\n", start, count, (char *)keep(listed.data))),
            idle + row * rows * planes);
        assert_equal(sectors_read(formatted("%s 4 0x100000 %u %s0 0 NoVal\n", start, count,
                                            (char *)keep(deltas.data))),
                     idle + row * rows * planes);
    }
}

Test(hopper_lines, bytes_out_of_bounds_count_for_the_mbarrier)
{
    /* Whether or not the counts of bytes and elements include them. */
    const char *counts[] = {"4096 4080 4 0x100000 1024", "16 4080 4 0x100000 4"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        char *producer = formatted(
            INIT SYNC EXPECT_4096 "00000001 0 UTMALDG.1D 0 4 0x400 0 %s 4 4 4 0 0 NoVal\n" END, counts[i]);
        assert_equal(trips(BLOCK(producer, SYNC FIRST_WAIT LOAD_AND_USE END)), 2);
    }
}

Test(hopper_lines, what_is_not_timed_is_a_warning)
{
    const char *cases[][2] = {
        {INIT EXPECT_4096 FIRST_WAIT END, "was given up"},
        {"ffffffff 0 SYNCS.PHASECHK.TRANS64.TRYWAIT 2 R2 R5 4 1 0x400 0 0 0\n" END, "no register values"},
        {INIT "00000001 0 STAS 2 R2 R4 4 2 0x800 0 0 NoVal\n" FIRST_WAIT END, "st.async"},
        {"00000001 0 UTMALDG.2D 0 0 0\n" END, "what its bulk copies move"},
        {"00000001 0 UTMALDG.2D 0 4 0x400 0 12 0 3 3 0x1000 0x2000 0x7000 0 0\n" END, "form no box"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(warnings_text(simulate_text(BLOCK(cases[i][0], END), slow_memory)), cases[i][1]);
}

Test(hopper_lines, blocks_of_a_cluster_wait_for_each_other)
{
    const char *idle = CLUSTER_SYNC END, *consumer = INIT CLUSTER_SYNC FIRST_WAIT LOAD_AND_USE END;
    const char *first_load = replaced(LOAD_AND_USE, "0x900000", "0x800000");
    assert_equal(trips(PAIR(formatted("%s%s", first_load, idle), idle, CLUSTER_SYNC LOAD_AND_USE END, idle)),
                 2);
    char *arrival = formatted(CLUSTER_SYNC "%s" ARRIVE(".RED.A1T0", "0x1000400", "00000000") END, first_load);
    assert_equal(trips(PAIR(arrival, idle, consumer, idle)), 2);
    char *multicast = formatted(INIT EXPECT_4096 CLUSTER_SYNC "%s" END,
                                bulk_copy("UTMALDG.2D.MULTICAST", "0x00000400 1 0x0003", 0x100000));
    assert_equal(trips(PAIR(multicast, idle, replaced(consumer, INIT, INIT EXPECT_4096), idle)), 2);
}

Test(hopper_lines, many_clusters_give_one_result_on_any_number_of_threads)
{
    enum { BLOCKS = 160 };
    const char *warps[2 * BLOCKS], *work = repeated("ffffffff 1 R6 FADD 2 R7 R7 0 0 0 NoVal\n", 150);
    for (uint32_t block = 0; block < BLOCKS; block++) {
        const char *copy =
            block % 2 ? ""
                      : bulk_copy("UTMALDG.2D.MULTICAST", "0x00000400 1 0x0003", 0x100000 * (block % 7 + 1));
        warps[2 * block] = formatted(INIT EXPECT_4096 CLUSTER_SYNC "%s" FIRST_WAIT CLUSTER_SYNC END, copy);
        warps[2 * block + 1] = formatted(CLUSTER_SYNC "%s" CLUSTER_SYNC END, work);
    }
    char *text = hopper_trace((Layout){{BLOCKS, 1}, {2, 1}}, warps);
    Run run = {"h100", "gpu.sms=16 gpu.gpcs=4 sm.max_blocks=3"};
    char *expected = outcome_text(simulate_text(text, run));
    run.options.threads = 3;
    cr_assert(strcmp(outcome_text(simulate_text(text, run)), expected) == 0);
}

Test(hopper_lines, a_generic_address_can_be_in_another_block)
{
    const char *load =
        "00000001 1 R4 LD.E 1 R2 4 2 0x7f0001000010 0 0 NoVal\n00000001 1 R5 FADD 2 R4 R4 0 0 0 NoVal\n" END;
    Run run = {.gpu = "h100", .set = "cluster.latency_cycles=20000 cluster.barrier_cycles=0"};
    uint64_t remote = cycles_of_text(PAIR(load, END, END, END), run),
             own = cycles_of_text(PAIR(END, END, load, END), run);
    assert_between((double)(remote - own), 19000, 20000, "the trip to rank 1");
}

Test(hopper_lines, clusters_of_two_rows_are_put_together_in_every_layout)
{
    const char *warps[2 * 8];
    for (size_t i = 0; i < COUNT_OF(warps); i++)
        warps[i] = CLUSTER_SYNC END;
    /* Blocks (0,0) and (1,1) share a cluster, though (2,0) and (3,0) come between them. */
    warps[0] = formatted("%s" CLUSTER_SYNC END, replaced(LOAD_AND_USE, "0x900000", "0x800000"));
    warps[2 * 5] = CLUSTER_SYNC LOAD_AND_USE END;
    char *text = hopper_trace((Layout){{4, 2}, {2, 2}}, warps);
    assert_equal(trips(text), 2);
    assert_equal(trips(hopper_trace((Layout){{4, 2}, {4, 1}}, warps)), 1);
    char *expected = outcome_text(simulate_text(text, slow_memory));
    cr_assert_str_eq(
        outcome_text(simulate_text(hopper_trace((Layout){{4, 2}, {2, 2}, true}, warps), slow_memory)),
        expected);
    cr_assert_str_eq(outcome_text(simulate(write_tracez("k.tracez", text, (Packing){2}), slow_memory)),
                     expected);

    char *cut = formatted("%.*s", (int)(strstr(text, "#BEGIN_TB\nthread block = 3,1") - text), text);
    assert_contains(refusal(write_file("cut.traceg", cut), slow_memory), "left out of cluster 1");
}

Test(hopper_lines, a_named_barrier_has_its_id_and_count)
{
    const char *first_load = replaced(LOAD_AND_USE, "0x900000", "0x800000");
    for (uint32_t warps = 1; warps <= 2; warps++) {
        const char *forms[] = {formatted("0 BAR.SYNC 0 0 1 %u Val", 32 * warps),
                               formatted("1 R8 BAR.SYNC 0 0 %u 0 Val 1 00000001", 32 * warps),
                               formatted("1 R8 BAR.SYNC 1 R9 0 0 0 Val 1 00000001 1 %08x", 32 * warps)};
        for (size_t i = 0; i < COUNT_OF(forms); i++) {
            const char *barrier = forms[i];
            assert_equal(trips(BLOCK(formatted("%sffffffff %s\n" END, first_load, barrier),
                                     formatted("ffffffff %s\n" LOAD_AND_USE END, barrier))),
                         warps);
        }
    }
}

Test(hopper_lines, a_wait_for_products_needs_their_group_closed)
{
    const char *body = "ffffffff 1 R24 HGMMA.64x64x16.F32 1 R24 1 0 0 0 Val 1 00000000 1 00000000\n"
                       "ffffffff 0 WARPGROUP.DEPBAR.LE 0 0 0 0 Val\n" LOAD_AND_USE END;
    Run run = {.gpu = "h100", .set = "tensor.warpgroup_latency_cycles=200"};
    uint64_t open = cycles_of_text(BLOCK(replaced(body, "R24 1 0 0 0", "R24 0 0 0 0"), END), run);
    assert_between((double)(cycles_of_text(BLOCK(body, END), run) - open), 200, 300, "the wait");
}

Test(hopper_lines, replay_markers_are_no_instructions_even_among_source_lines)
{
    char *plain = BLOCK(LOAD_AND_USE END, END);
    char *numbered =
        replaced(replaced(plain, "\n00", "\n7 00"), "version = 6\n", "version = 6\n-enable lineinfo = 1\n");
    const char *texts[] = {plain, numbered};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *marked = replaced(
            replaced(texts[i], "insts = 3", "insts = 5"), "R4 R4 0 0 0 NoVal \n",
            "R4 R4 0 0 0 NoVal \n0000 ffffffff 0 REPLAY_START 0 0 0 0\n0000 ffffffff 0 REPLAY_END 0 0 0 0\n");
        cr_assert_str_eq(outcome_text(simulate_text(marked, slow_memory)),
                         outcome_text(simulate_text(texts[i], slow_memory)));
    }
}

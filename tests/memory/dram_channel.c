/* One channel, to cycles worked out on paper. A cycle is a nanosecond, a burst takes 2, and bank b is in
 * group b mod 4. A read's data is in L2 90 cycles after its last burst: dram.latency_ns less tRCD. */
#include "sim/model/memory/dram.h"
#include "tests/support/dram_bench.h"
#include "tests/support/simulate.h"

#define PAPER                                                                                                \
    "gpu.clock_mhz=1000 l2.fetch_bytes=32 dram.channels=1 dram.bandwidth_gbs=16 dram.overhead_fraction=0 "   \
    "dram.banks=8 dram.bank_groups=4 dram.latency_ns=100 dram.standard_access_ns=24 dram.row_cycle_ns=40 "   \
    "dram.activate_to_read_ns=10 dram.activate_to_write_ns=8 dram.precharge_ns=12 dram.read_to_data_ns=14 "  \
    "dram.write_to_data_ns=4 dram.read_to_precharge_ns=5 dram.write_recovery_ns=15 dram.bus_turn_ns=2 "      \
    "dram.write_to_read_ns=6 dram.group_write_to_read_ns=9 dram.activate_gap_ns=3 "                          \
    "dram.group_activate_gap_ns=5 dram.four_activates_ns=20 dram.refresh=none dram.refresh_ns=100 "          \
    "dram.bank_refresh_ns=50 dram.refresh_interval_ns=1000 dram.write_queue_entries=4 "                      \
    "dram.write_high_fraction=0.75 dram.write_low_fraction=0.25 dram.writes_when_idle=false "

#define READ(cycle, in_bank, in_row)                                                                         \
    {                                                                                                        \
        .arrival = (cycle), .bank = (in_bank), .row = (in_row)                                               \
    }
#define READ_LINE(cycle, in_bank)                                                                            \
    {                                                                                                        \
        .arrival = (cycle), .bank = (in_bank), .sectors = ALL_SECTORS                                        \
    }
#define WRITE(cycle)                                                                                         \
    {                                                                                                        \
        .arrival = (cycle), .is_write = true                                                                 \
    }
#define RUN_ON(config, ...)                                                                                  \
    run_dram_channel(&(config)->values, (BenchRequest[]){__VA_ARGS__},                                       \
                     COUNT_OF(((BenchRequest[]){__VA_ARGS__})), 0)
#define RUN(set, ...) RUN_ON(load_config("rtx3070", PAPER set), __VA_ARGS__)

/* By request: the cycle in which a read is ready, "w" and the cycle of a write's burst, or "-". */
static void expect_cycles(const BenchLog *log, const char *expected)
{
    Text text = {0};
    for (uint32_t request = 0; text.length < strlen(expected); request++) {
        const char *word = log->ready[request] ? formatted("%d", (int)log->ready[request]) : "-";
        for (const BenchService *one = log->served; one < log->served + log->served_count; one++) {
            if (one->request == request && !log->ready[request])
                word = formatted("w%d", (int)(one->plan.first_burst / TICKS_PER_CYCLE));
        }
        text_append(&text, "%s%s", request ? " " : "", word);
    }
    const char *actual = keep(text_take(&text));
    cr_expect_str_eq(actual, expected, "%s, not %s", actual, expected);
}

Test(dram_channel, a_row_hit_saves_the_activate_and_a_conflict_adds_a_precharge)
{
    BenchLog *log = RUN("", READ(50, 0, 1), READ(200, 0, 1), READ(300, 0, 0), READ_LINE(500, 0));
    expect_cycles(log, "150 290 412 602");
    const Counters *counters = &log->counters;
    cr_assert(counters->dram_reads[ROW_HIT] == 2 && counters->dram_reads[ROW_MISS] == 1 &&
              counters->dram_reads[ROW_CONFLICT] == 1);
    assert_equal(counters->dram_queue_time, (10 + 0 + 22 + 0) * TICKS_PER_CYCLE);
    assert_equal(counters->dram_read_cycles, 100 + 90 + 112 + 102);
}

Test(dram_channel, timing_other_than_the_standards_moves_the_latency_by_the_difference)
{
    expect_cycles(RUN("dram.activate_to_read_ns=17 dram.read_to_data_ns=20", READ(0, 0, 0)), "113");
    /* The latency is that of the smallest read. */
    expect_cycles(RUN("l2.fetch_bytes=128", READ_LINE(0, 0)), "100");
    /* Nothing is quicker than tRCD, tCL and a burst. */
    expect_cycles(RUN("dram.latency_ns=0", READ(0, 0, 0)), "26");
}

Test(dram_channel, activates_keep_their_distances)
{
    expect_cycles(RUN("", READ(0, 0, 0), READ(0, 0, 1)), "100 140"); /* tRC */
    expect_cycles(RUN("", READ(0, 0, 0), READ(0, 4, 0)), "100 105"); /* tRRD_L */
    /* Four at tRRD_S, and the fifth at tFAW. */
    expect_cycles(RUN("", READ(0, 0, 0), READ(0, 1, 0), READ(0, 2, 0), READ(0, 3, 0), READ(0, 5, 0)),
                  "100 103 106 109 120");
    /* The hit's burst at 35, tRTP, tRP and tRCD. */
    expect_cycles(RUN("", READ(0, 0, 0), READ(35, 0, 0), READ(35, 0, 1)), "100 125 152");
}

Test(dram_channel, lines_of_different_bank_groups_share_the_bus)
{
    /* Bursts at 10, 14, 18 and 22, and from 16 in the slots between. */
    expect_cycles(RUN("", READ_LINE(0, 0), READ_LINE(0, 1)), "112 118");
    /* In the same group, the second starts at 26. */
    expect_cycles(RUN("", READ_LINE(0, 0), READ_LINE(0, 4)), "112 128");
    /* Without groups: bursts at 10 to 16, and at 18 to 24. */
    expect_cycles(RUN("dram.bank_groups=1", READ_LINE(0, 0), READ_LINE(0, 4)), "106 114");
}

Test(dram_channel, frfcfs_lets_a_row_hit_overtake_if_it_is_in_the_queue)
{
#define ROWS_1_2_1 READ(0, 0, 1), READ(0, 0, 2), READ(0, 0, 1)
    expect_cycles(RUN("", ROWS_1_2_1), "100 140 104");
    expect_cycles(RUN("dram.scheduler=fcfs", ROWS_1_2_1), "100 140 180");
    expect_cycles(RUN("dram.read_queue_entries=1", ROWS_1_2_1), "100 140 180");
    /* A read of another bank does not wait for the conflict either. */
    expect_cycles(RUN("", READ(0, 0, 1), READ(0, 0, 2), READ(20, 1, 0)), "100 140 120");
    expect_cycles(RUN("dram.scheduler=fcfs", READ(0, 0, 1), READ(0, 0, 2), READ(20, 1, 0)), "100 140 143");
}

/* A request's line is its place in the list, so the first four lie in one block of 512 bytes. */
Test(dram_channel, requests_that_wait_together_share_their_check_bits)
{
    BenchLog *log = RUN("dram.ecc_block_bytes=512", READ(0, 0, 0), READ(0, 0, 0), READ(0, 0, 0),
                        READ(0, 0, 0), READ(0, 0, 0));
    assert_equal(log->counters.dram_read_bytes, 2 * 32);
    /* Bursts of one group are 4 apart, and the first and the last request have two. */
    expect_cycles(log, "104 108 112 116 124");
    log = run_dram_channel(&load_config("rtx3070", PAPER "dram.ecc_block_bytes=512")->values,
                           (BenchRequest[]){READ(0, 0, 0), READ(500, 0, 0)}, 2, 100);
    assert_equal(log->counters.dram_read_bytes, 2 * 32);
}

Test(dram_channel, writes_wait_for_the_high_watermark_and_stop_at_the_low_one)
{
    expect_cycles(RUN("", WRITE(0), WRITE(0), READ(0, 1, 0)), "- - 100");
    expect_cycles(RUN("", WRITE(0), WRITE(0), WRITE(0)), "w8 w12 -");
    expect_cycles(RUN("dram.writes_when_idle=true", WRITE(0)), "w8");
    expect_cycles(RUN("dram.ecc_write_bursts=2", WRITE(0), WRITE(0), WRITE(0)), "w8 w20 -");
    assert_equal(RUN("", WRITE(0), WRITE(0), WRITE(0))->first_write_room, 0);
    assert_equal(RUN("", WRITE(0), WRITE(0), WRITE(0), WRITE(0))->first_write_room, 8);
}

Test(dram_channel, turning_the_bus_takes_time_both_ways)
{
    /* The read's data ends at 10 + 14 + 2. The write's starts 2 later, and its command tCWL before that. */
    expect_cycles(RUN("", READ(0, 1, 0), WRITE(11), WRITE(11), WRITE(11)), "100 w24 w28 -");
    /* The second write's data ends at 18. Then come tWTR_S; tWTR_L; or tWR, tRP and tRCD. */
    expect_cycles(RUN("", WRITE(0), WRITE(0), WRITE(0), READ(1, 1, 0)), "w8 w12 - 114");
    expect_cycles(RUN("", WRITE(0), WRITE(0), WRITE(0), READ(1, 4, 0)), "w8 w12 - 117");
    expect_cycles(RUN("", WRITE(0), WRITE(0), WRITE(0), READ(1, 0, 1)), "w8 w12 - 145");
}

Test(dram_channel, a_flood_of_writes_does_not_starve_a_read)
{
    /* The first turn is for a queue's worth. The next starts 14 after the read's burst. */
    expect_cycles(
        RUN("", WRITE(0), WRITE(0), WRITE(0), WRITE(0), WRITE(0), WRITE(0), WRITE(0), READ(1, 1, 0)),
        "w8 w12 w16 w20 w46 w50 - 122");
}

Test(dram_channel, a_refresh_closes_rows_and_holds_up_its_banks)
{
    /* At 960 there is just time for a row cycle before the refresh at 1000. */
    expect_cycles(RUN("dram.refresh=all-bank", READ(960, 0, 0), READ(990, 1, 0), READ(1000500, 0, 0)),
                  "1060 1200 1000600");
    /* Bank 0 is refreshed from 1000 to 1050, and bank 1 from 875 to 925. */
    expect_cycles(RUN("dram.refresh=per-bank", READ(880, 1, 0), READ(990, 0, 0), READ(990, 1, 0)),
                  "1025 1150 1080");
}

static size_t favour_the_last_sm(SmsimUnit *unit, const SmsimDramQueue *queue)
{
    (void)unit;
    uint64_t favoured = 0;
    for (size_t i = 0; i < queue->count; i++)
        favoured |= (uint64_t)(queue->requests[i]->sm == 2) << i;
    return queue->first_ready(queue, favoured);
}

static void map_to_bank_3(const SmsimUnit *unit, uint64_t address, SmsimDramPlace *place)
{
    (void)unit;
    place->bank = 3 + place->banks;
    place->row = address / place->row_bytes;
}

Test(dram_channel, a_user_can_schedule_and_map)
{
    Config *config = load_config("rtx3070", PAPER);
    SmsimPlugin plugin = {.size = sizeof plugin,
                          .name = "mine",
                          .dram_schedule = favour_the_last_sm,
                          .dram_map = map_to_bank_3};
    cr_assert(smsim_config_use_plugin(config, &plugin, &(SmsimError){0}));
    expect_cycles(RUN_ON(config, READ(0, 0, 0), READ(0, 0, 1), READ(0, 0, 2)), "140 180 100");
    Dram dram;
    dram_init(&dram, &config->values);
    DramLocation location = dram_locate(&dram, 7 * config->values.dram_row_bytes / LINE_BYTES);
    cr_assert(location.bank == 3 && location.row == 7);
    dram_free(&dram);
}

Test(dram_channel, a_range_fills_every_bank_of_every_channel_evenly)
{
    enum { CHANNELS = 5, BANKS = 8, ROWS = 3, ROW_LINES = 16 };
    Dram dram;
    dram_init(&dram, &load_config("rtx3070", PAPER "dram.channels=5 dram.row_bytes=2048")->values);
    uint32_t lines[CHANNELS][BANKS][ROWS] = {0};
    for (uint32_t line = 0; line < CHANNELS * BANKS * ROWS * ROW_LINES; line++) {
        DramLocation place = dram_locate(&dram, line), neighbour = dram_locate(&dram, line ^ 1);
        cr_assert(place.row < ROWS && ++lines[place.channel][place.bank][place.row] <= ROW_LINES);
        cr_assert(neighbour.channel == place.channel && neighbour.bank % 4 != place.bank % 4);
    }
    dram_free(&dram);
}

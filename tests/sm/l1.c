/* L1 alone: the test stands in for the load/store unit above it and for the memory system below. */
#include "sim/model/config/plugins.h"
#include "sim/model/sm/l1_requests.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

enum { WAYS = 8, TRIP_CYCLES = 100, MOST_LOADS = 4000 };

static struct {
    GpuConfig config;
    PolicyUnit *policies;
    L1 l1;
    Counters counters;
    Cycle finished[MOST_LOADS]; /* by load, in order of issue; NEVER while it waits */
    uint32_t loads;
    Cycle extra_trip_cycles; /* of the requests to come */
    uint32_t requests;
    Request latest_request;
} rig;

/* One set of eight lines. A sector takes one cycle to leave the SM, and two to come in. */
static void build(const char *more_settings, const SmsimPlugin *plugin)
{
    char *settings = keep(
        text_format("l1.size_kib=32 l1.ways=8 l1.fetch_bytes=32 interconnect.sm_write_bytes_per_cycle=32 "
                    "interconnect.sm_read_bytes_per_cycle=16 interconnect.sm_header_cycles=0 %s",
                    more_settings));
    rig.config = load_config("orin-nano-4gb", settings)->values;
    cr_assert(config_l2_cycle(&rig.config) == 1);
    rig.config.l1_size_kib = 1;
    cr_assert(!plugin || plugins_add(&rig.config.plugins, plugin, &(SmsimError){0}));
    rig.policies = policy_unit_new(&rig.config, SMSIM_SM, 0);
    l1_init(&rig.l1, &rig.config, 0, rig.policies);
}

static void take_down(void)
{
    l1_free(&rig.l1);
    policy_unit_free(rig.policies);
}

TestSuite(l1_alone, .fini = take_down);

/* The fake memory system answers each request a fixed time after it left. */
static void answer_requests(void)
{
    for (uint32_t i = 0; i < rig.l1.outbox_count; i++, rig.requests++) {
        rig.latest_request = rig.l1.outbox[i];
        l1_expect_reply(&rig.l1, l1_reply(rig.latest_request.id,
                                          rig.latest_request.cycle + TRIP_CYCLES + rig.extra_trip_cycles));
    }
    rig.l1.outbox_count = 0;
}

static void run_until(Cycle end)
{
    for (Cycle now; (now = l1_next_reply(&rig.l1)) <= end && now != NEVER;) {
        L1Reply reply = l1_take_reply(&rig.l1, now);
        if (reply.pending.storing_warp == NO_INDEX && reply.pending.position != NO_POSITION)
            l1_fill(&rig.l1, reply.pending.position, reply.id, reply.ready);
        for (const Load *load; (load = l1_next_finished_load(&rig.l1, &reply));) {
            assert_equal(rig.finished[load->issued], NEVER);
            rig.finished[load->issued] = load->data_cycle;
        }
    }
}

static L1Access access_at(Cycle cycle, AccessKind kind, uint32_t pc)
{
    run_until(cycle);
    return (L1Access){.request = {.cycle = cycle, .kind = kind, .pc = pc},
                      .tags = &rig.l1.tags,
                      .counters = &rig.counters,
                      .load = NO_INDEX,
                      .eviction = EVICT_NORMAL};
}

/* Returns the sectors that hit. */
static uint32_t load_lines(Cycle cycle, uint32_t pc, const LineAccess *lines, uint32_t count)
{
    L1Access access = access_at(cycle, ACCESS_LOAD, pc);
    access.load = l1_new_load(&rig.l1, (Load){.issued = rig.loads, .data_cycle = cycle});
    uint32_t hits = l1_read(&rig.l1, &access, lines, count);
    if (rig.config.l1_misses_in_order)
        l1_keep_in_order(&rig.l1, access.load);
    const Load *load = &rig.l1.loads[access.load];
    rig.finished[rig.loads++] = load->replies_left ? NEVER : load->data_cycle;
    if (!load->replies_left)
        pool_return(&rig.l1.load_pool, access.load);
    answer_requests();
    return hits;
}

static uint32_t load(Cycle cycle, uint64_t line, uint8_t sectors)
{
    return load_lines(cycle, 0, &(LineAccess){.line = line, .sectors = sectors}, 1);
}

static void store(Cycle cycle, LineAccess line)
{
    L1Access access = access_at(cycle, ACCESS_STORE, 0);
    l1_write(&rig.l1, &access, &line, 1);
    answer_requests();
}

static void expect_sent(Cycle cycle, bool is_merged)
{
    assert_equal(rig.latest_request.cycle, cycle);
    assert_equal(rig.latest_request.is_merged, is_merged);
}

Test(l1_alone, a_request_takes_the_port_for_its_header_and_then_its_data)
{
    build("interconnect.sm_header_cycles=2", NULL);
    store(10, (LineAccess){1, {WHOLE_SECTOR, WHOLE_SECTOR, WHOLE_SECTOR}, 7});
    expect_sent(10, false);
    load(10, 2, ALL_SECTORS);
    expect_sent(10 + 2 + 3, false);
    load(10, 3, 1);
    expect_sent(10 + 2 + 3 + 2, false);
}

Test(l1_alone, stores_join_an_incomplete_one_to_their_sectors_for_a_while)
{
    build("l1.store_merge_cycles=20", NULL);
    store(10, (LineAccess){1, {0xf, 0xf}, 3});
    store(11, (LineAccess){1, {0xf0, 0xf0}, 3});
    expect_sent(12, true);
    store(29, (LineAccess){1, {0xf00}, 1});
    expect_sent(29, true);
    store(30, (LineAccess){1, {0xf000}, 1});
    expect_sent(30, false);
    /* Neither another sector, nor a reduction, nor a store of whole sectors joins it. */
    L1Access reduction = access_at(32, ACCESS_REDUCTION, 0);
    l1_write(&rig.l1, &reduction, &(LineAccess){1, {0xf}, 1}, 1);
    answer_requests();
    expect_sent(32, false);
    store(34, (LineAccess){1, {WHOLE_SECTOR}, 1});
    expect_sent(34, false);
    store(36, (LineAccess){1, {0xf, 0xf}, 3});
    expect_sent(36, false);
    run_until(NEVER);
    assert_equal(rig.l1.merged_stores, 0);
}

Test(l1_alone, a_local_line_is_written_to_l2_once_for_each_stay)
{
    build("l1.local_write_back=true", NULL);
    LineAccess spill = {FIRST_PRIVATE_LINE, {WHOLE_SECTOR}, 1};
    store(10, spill);
    expect_sent(10, false);
    store(500, spill);
    expect_sent(500, true);
    for (uint64_t line = 0; line < WAYS; line++)
        load(600, line, 1);
    store(900, spill);
    expect_sent(900, false);
    store(1000, (LineAccess){FIRST_PRIVATE_LINE, {0xf}, 1});
    expect_sent(1000, false);
}

Test(l1_alone, a_store_empties_a_line_only_while_its_fill_is_on_the_way)
{
    build("l1.stores_drop_pending_lines=true", NULL);
    load(0, 5, 0x1);
    store(200, (LineAccess){5, {0xf}, 1});
    assert_equal(load(210, 5, 0x3), 1);
    store(220, (LineAccess){5, {0, 0, WHOLE_SECTOR}, 0x4});
    assert_equal(load(500, 5, 0x4), 1);
    assert_equal(load(500, 5, 0x3), 0);
    assert_equal(rig.finished[1], 210 + TRIP_CYCLES + 2);
}

static void assert_finished(const Cycle *expected, uint32_t count)
{
    run_until(NEVER);
    assert_equal(rig.loads, count);
    for (uint32_t i = 0; i < count; i++)
        cr_assert_eq(rig.finished[i], expected[i], "load %u: %llu", i, (unsigned long long)rig.finished[i]);
}
#define ASSERT_FINISHED(...) assert_finished((Cycle[]){__VA_ARGS__}, COUNT_OF(((Cycle[]){__VA_ARGS__})))

Test(l1_alone, a_miss_takes_the_trip_and_the_port_and_a_hit_waits_only_for_the_fill)
{
    build("", NULL);
    assert_equal(load(10, 5, ALL_SECTORS), 0); /* back at 110, and four sectors take 8 cycles */
    assert_equal(load(50, 5, 0x2), 1);         /* merges with it */
    assert_equal(load(112, 5, 0x1), 1);        /* the line is being written */
    assert_equal(load(200, 5, 0xc), 2);
    ASSERT_FINISHED(118, 118, 118, 200);
    assert_equal(rig.requests, 1);
}

Test(l1_alone, only_missing_sectors_are_requested_and_a_load_waits_for_all_its_replies)
{
    build("", NULL);
    load(0, 5, 0x1);
    assert_equal(load(30, 5, 0x7), 1);
    assert_equal(rig.latest_request.access.sectors, 0x6);
    ASSERT_FINISHED(102, 134);
}

static void load_slow_line_then_quick_one_then_hit(void)
{
    load(0, 1, 0x1);
    rig.extra_trip_cycles = 300;
    load(200, 2, 0x1);
    rig.extra_trip_cycles = 0;
    load(210, 3, 0x1);
    load(220, 1, 0x1);
}

Test(l1_alone, a_quick_miss_overtakes_a_slow_one)
{
    build("l1.misses_in_order=false", NULL);
    load_slow_line_then_quick_one_then_hit();
    ASSERT_FINISHED(102, 602, 312, 220);
}

Test(l1_alone, misses_in_order_wait_for_a_slow_one_but_hits_do_not)
{
    build("l1.misses_in_order=true", NULL);
    load_slow_line_then_quick_one_then_hit();
    ASSERT_FINISHED(102, 602, 602, 220);
}

Test(l1_alone, misses_in_order_finish_in_order_whatever_their_trips)
{
    build("l1.misses_in_order=true", NULL);
    Random random = {5};
    Cycle latest = 0;
    bool missed[MOST_LOADS];
    for (uint32_t i = 0; i < MOST_LOADS; i++) {
        rig.extra_trip_cycles = random_below(&random, 400);
        load(20ULL * i, random_below(&random, 12), (uint8_t)(1 + random_below(&random, ALL_SECTORS)));
        missed[i] = rig.finished[i] == NEVER;
    }
    run_until(NEVER);
    for (uint32_t i = 0; i < MOST_LOADS; i++) {
        cr_assert(!missed[i] || (rig.finished[i] >= latest && rig.finished[i] != NEVER), "load %u", i);
        latest = missed[i] ? rig.finished[i] : latest;
    }
    cr_assert(latest && !rig.l1.waits && !rig.l1.load_pool.used);
}

Test(l1_alone, a_wider_fetch_brings_the_neighbouring_sector)
{
    build("l1.fetch_bytes=64", NULL);
    load(0, 5, 0x4);
    assert_equal(load(200, 5, 0x8), 1);
    ASSERT_FINISHED(104, 200);
}

Test(l1_alone, requests_and_replies_queue_at_the_ports)
{
    build("", NULL);
    /* Four sectors hold the outgoing port for cycles 0 to 3, so the loads leave at 4, 5 and 6. Their replies
     * begin to come in at 104, and take 8 cycles each. */
    store(0, (LineAccess){9, {WHOLE_SECTOR, WHOLE_SECTOR, WHOLE_SECTOR, WHOLE_SECTOR}, ALL_SECTORS, 1});
    for (uint64_t line = 0; line < 3; line++)
        load(1, line, ALL_SECTORS);
    ASSERT_FINISHED(112, 120, 128);
}

Test(l1_alone, a_store_leaves_only_its_whole_sectors_behind)
{
    build("", NULL);
    store(0, (LineAccess){9, {WHOLE_SECTOR, 0xf}, 0x3, 1});
    load(10, 9, 0x1);
    load(20, 9, 0x2);
    ASSERT_FINISHED(10, 122);
}

Test(l1_alone, a_line_that_is_evicted_on_its_way_still_serves_its_load_but_fills_nothing)
{
    build("", NULL);
    LineAccess others[WAYS];
    for (uint32_t i = 0; i < WAYS; i++)
        others[i] = (LineAccess){.line = 10 + i, .sectors = 0x1};
    load(0, 5, 0x1);
    load_lines(50, 0, others, WAYS); /* leave at 50 to 57; 8 sectors come in from 150 */
    load(120, 17, 0x1);              /* took line 5's place, and must not take its data */
    load(300, 5, 0x1);
    ASSERT_FINISHED(102, 166, 166, 402);
}

Test(l1_alone, it_is_saturated_while_every_miss_entry_is_in_use)
{
    build("l1.max_pending_requests=32", NULL);
    for (uint32_t line = 0; line < 32; line++) {
        cr_assert_not(l1_is_saturated(&rig.l1, &rig.config));
        load(0, line, 0x1);
    }
    run_until(TRIP_CYCLES - 1);
    cr_assert(l1_is_saturated(&rig.l1, &rig.config));
    run_until(TRIP_CYCLES);
    cr_assert_not(l1_is_saturated(&rig.l1, &rig.config));
}

static SmsimInsertion insertion_named_by_pc(SmsimUnit *unit, const SmsimAccess *access)
{
    (void)unit;
    return (SmsimInsertion)access->pc;
}

static uint32_t load_as(SmsimInsertion insertion, uint64_t line)
{
    return load_lines(1000ULL * rig.loads, insertion, &(LineAccess){.line = line, .sectors = 0x1}, 1);
}

Test(l1_alone, a_policy_decides_where_a_line_is_inserted)
{
    build("",
          &(SmsimPlugin){.size = sizeof(SmsimPlugin), .name = "by_pc", .l1_insert = insertion_named_by_pc});
    for (uint64_t line = 0; line < WAYS; line++)
        load_as(line ? SMSIM_INSERT : SMSIM_INSERT_PROTECTED, line);
    assert_equal(load_as(SMSIM_BYPASS, 20) + load_as(SMSIM_BYPASS, 20), 0);
    assert_equal(rig.counters.policy.caches[SMSIM_L1].bypassed_lines, 2);
    /* The first of these evicts line 1, and each later one the line before it. */
    for (uint64_t line = 30; line < 40; line++)
        load_as(SMSIM_INSERT_AS_LRU, line);
    for (uint64_t line = 0; line < WAYS; line++)
        assert_equal(load_as(SMSIM_BYPASS, line), line != 1);
}

static void prefetch_next_line(SmsimUnit *unit, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    (void)unit;
    smsim_prefetch(prefetches, access->address + SMSIM_LINE_BYTES, access->sectors);
}

Test(l1_alone, a_prefetch_follows_the_load_through_the_ports_and_is_useful_once)
{
    build("", &(SmsimPlugin){.size = sizeof(SmsimPlugin), .name = "next", .l1_prefetch = prefetch_next_line});
    load(0, 5, 0x1);   /* line 6 leaves at 1, and comes in after line 5, at 102 to 104 */
    load(60, 6, 0x1);  /* line 7 leaves at 60 */
    load(70, 6, 0x1);  /* line 7 is already on its way */
    load(300, 7, 0x1); /* line 8 is never used */
    ASSERT_FINISHED(102, 104, 104, 300);
    assert_equal(rig.counters.policy.caches[SMSIM_L1].prefetches, 3);
    assert_equal(rig.counters.policy.caches[SMSIM_L1].useful_prefetches, 2);
}

/* Returns a digest of when the loads finished. */
static uint64_t run_random_traffic(void)
{
    Random random = {11};
    Cycle now = 0;
    uint64_t digest = 0;
    for (rig.loads = 0; rig.loads < MOST_LOADS; now += random_below(&random, 60)) {
        LineAccess lines[3];
        uint64_t first = random_below(&random, 12), count = 1 + random_below(&random, 3);
        for (uint32_t i = 0; i < count; i++)
            lines[i] =
                (LineAccess){.line = first + i, .sectors = (uint8_t)(1 + random_below(&random, ALL_SECTORS))};
        if (random_below(&random, 8) == 0)
            store(now, (LineAccess){first, {0, WHOLE_SECTOR}, 0x2, 1});
        uint32_t requests = rig.requests;
        load_lines(now, SMSIM_INSERT, lines, (uint32_t)count);
        cr_assert(rig.requests == requests || rig.finished[rig.loads - 1] == NEVER);
    }
    run_until(NEVER);
    cr_assert(!rig.l1.waits && !rig.l1.load_pool.used && !rig.l1.pending_pool.used &&
              !rig.l1.waiter_pool.used);
    for (uint32_t i = 0; i < MOST_LOADS; i++) {
        cr_assert_neq(rig.finished[i], NEVER);
        digest = digest * 31 + rig.finished[i];
    }
    return digest;
}

Test(l1_alone, every_load_finishes_once_and_a_policy_that_changes_nothing_changes_no_cycle)
{
    build("", NULL);
    uint64_t plain = run_random_traffic();
    take_down();
    build("",
          &(SmsimPlugin){.size = sizeof(SmsimPlugin), .name = "by_pc", .l1_insert = insertion_named_by_pc});
    assert_equal(run_random_traffic(), plain);
}

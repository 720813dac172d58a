/* L2 alone, between a fake crossbar and a fake DRAM. A slice moves one sector a cycle and holds eight lines
 * in one set. */
#include "sim/model/memory/l2.h"
#include "sim/model/config/plugins.h"
#include "tests/support/simulate.h"

#define PAPER_L2                                                                                             \
    "gpu.clock_mhz=1000 l2.max_clock_mhz=1000 l2.slices=1 l2.size_kib=1 l2.ways=8 l2.bytes_per_cycle=32 "    \
    "l2.slice_bytes_per_cycle=32 l2.store_header_cycles=1 l2.atomic_cycles=2 l2.fetch_bytes=32 "             \
    "l2.miss_entries=2 l2.dirty_fraction=1 "
/* Lines 0 to 31 share a home, and the link takes 50 cycles and moves a sector in two. */
#define TWO_PARTITIONS                                                                                       \
    "l2.partitions=2 l2.slices=2 l2.size_kib=2 l2.bytes_per_cycle=64 l2.coherent_copies=false "              \
    "interconnect.partition_latency_cycles=50 interconnect.partition_bytes_per_cycle=16 "                    \
    "interconnect.partition_write_bytes_per_cycle=16"

enum { MOST = 32 };

typedef struct {
    GpuConfig config;
    L2 l2;
    Counters counters;
    uint16_t sent;
    Cycle answers[MOST]; /* by the order of sending; 0 until then */
    DramRequest fetches[MOST];
    Cycle fetch_cycles[MOST];
    size_t fetch_count;
    DramRequest writes[MOST];
    size_t write_count;
    bool dram_is_full;
} Bench;

static void answer(void *context, Ticket ticket, Cycle ready, Cycle now)
{
    Bench *bench = context;
    cr_assert(ready >= now && !bench->answers[ticket.id]);
    bench->answers[ticket.id] = ready;
}

static void fetch(void *context, const DramRequest *read, Cycle now)
{
    Bench *bench = context;
    bench->fetch_cycles[bench->fetch_count] = now;
    bench->fetches[bench->fetch_count++] = *read;
}

static bool write_back(void *context, const DramRequest *write, uint32_t slice, Cycle now)
{
    (void)slice;
    (void)now;
    Bench *bench = context;
    bench->writes[bench->write_count++] = *write;
    return !bench->dram_is_full;
}

static bool is_in_dram(void *context, uint64_t line)
{
    (void)context;
    return line < 100;
}

static Bench *bench_with_plugin(const char *set, const SmsimPlugin *plugin)
{
    Bench *bench = keep(alloc_zeroed(1, sizeof *bench));
    bench->config = load_config("rtx3070", formatted(PAPER_L2 "%s", set))->values;
    cr_assert(!plugin || plugins_add(&bench->config.plugins, plugin, &(SmsimError){0}));
    l2_init(&bench->l2, &bench->config, (L2Neighbours){answer, fetch, write_back, is_in_dram, bench});
    return bench;
}

static Bench *bench_with(const char *set)
{
    return bench_with_plugin(set, NULL);
}

static Cycle send(Bench *bench, Request request, bool is_far, Cycle now)
{
    request.counters = &bench->counters;
    request.id = bench->sent++;
    L2Location location = l2_locate(&bench->l2.layout, request.access.line);
    L2Visit visit = {&request, location, .sm = 3, .partition = (uint8_t)(location.home ^ is_far)};
    return l2_access(&bench->l2, &visit, now);
}

static Request load_of(uint64_t line, uint8_t sectors)
{
    return (Request){.access = {line, .sectors = sectors}, .pc = 0x40, .warp = 5};
}

static Cycle load(Bench *bench, uint64_t line, uint8_t sectors, Cycle now)
{
    return send(bench, load_of(line, sectors), false, now);
}

/* Into the first sector. */
static Cycle store(Bench *bench, uint64_t line, uint32_t bytes, Cycle now)
{
    return send(bench, (Request){.access = {line, {bytes}, 1}, .kind = ACCESS_STORE}, false, now);
}

static void fill(Bench *bench, size_t number, Cycle now)
{
    cr_assert_lt(number, bench->fetch_count);
    l2_fill(&bench->l2, bench->fetches[number].id, now);
}

static void warm(Bench *bench, uint64_t line)
{
    l2_warm(&bench->l2, line, ALL_SECTORS, 0, 0);
}

Test(l2, hits_are_answered_at_once_and_share_the_port)
{
    Bench *bench = bench_with("");
    warm(bench, 1);
    assert_equal(load(bench, 1, 0xf, 10), 10);
    assert_equal(load(bench, 1, 0x3, 10), 14);
    assert_equal(store(bench, 1, 1, 11), 16);
    /* The store took two cycles. Three updates of one address take six, and are answered at their end. */
    assert_equal(send(bench, (Request){.access = {1, {15}, 1, 3}, .kind = ACCESS_ATOMIC}, false, 12), 24);
    assert_equal(bench->fetch_count, 0);
}

Test(l2, floating_point_atomics_wait_for_each_sum_and_fp64_has_its_own_rate)
{
    Bench *bench = bench_with("l2.float_atomic_repeat_cycles=3 l2.fp64_atomic_cycles=5");
    warm(bench, 1);
    Request atomic = {.access = {1, {15}, 1, 32}, .kind = ACCESS_ATOMIC, .is_float = true};
    assert_equal(send(bench, atomic, false, 100), 100 + 32 * 3);
    atomic.access = (LineAccess){1, {255, 255}, 3, 1};
    assert_equal(send(bench, atomic, false, 200), 200 + 2 * 2);
    atomic.is_fp64 = true;
    assert_equal(send(bench, atomic, false, 300), 300 + 2 * 5);
}

Test(l2, the_sums_of_two_lines_overlap)
{
    Bench *bench = bench_with("l2.atomic_cycles=1 l2.float_atomic_repeat_cycles=3");
    warm(bench, 1);
    warm(bench, 2);
    Request atomic = {.access = {1, {15}, 1, 32}, .kind = ACCESS_ATOMIC, .is_float = true};
    assert_equal(send(bench, atomic, false, 100), 100 + 32 * 3);
    assert_equal(send(bench, atomic, false, 100), 100 + 64 * 3);
    atomic.access.line = 2;
    assert_equal(send(bench, atomic, false, 110), 110 + 32 * 3);
}

Test(l2, a_copy_gets_only_the_sectors_that_were_asked_for)
{
    Bench *bench = bench_with(TWO_PARTITIONS " l2.fetch_bytes=64");
    assert_equal(send(bench, load_of(1, 0x1), true, 10), QUEUED);
    assert_equal(bench->fetches[0].sectors, 0x3);
    fill(bench, 0, 100);
    assert_equal(send(bench, load_of(1, 0x1), true, 300), 300);
    assert_equal(send(bench, load_of(1, 0x2), true, 400), 400 + 50);
    assert_equal(bench->fetch_count, 1);
}

Test(l2, a_merged_store_takes_no_time_and_still_completes_its_sector)
{
    Bench *bench = bench_with("");
    assert_equal(store(bench, 1, 0xffff, 10), 10);
    assert_equal(send(bench,
                      (Request){.access = {1, {0xffff0000}, 1}, .kind = ACCESS_STORE, .is_merged = true},
                      false, 10),
                 12);
    assert_equal(load(bench, 1, 1, 10), 12);
    assert_equal(bench->counters.l2_sectors[ACCESS_STORE], 1);
}

Test(l2, beyond_the_limit_on_dirty_lines_the_least_recently_used_is_cleaned_and_stays)
{
    Bench *bench = bench_with("l2.dirty_fraction=0.25");
    store(bench, 1, WHOLE_SECTOR, 10);
    store(bench, 2, WHOLE_SECTOR, 20);
    store(bench, 1, WHOLE_SECTOR, 30);
    warm(bench, 3);
    assert_equal(bench->write_count, 0);
    store(bench, 4, WHOLE_SECTOR, 40);
    cr_assert(bench->write_count == 1 && bench->writes[0].line == 2);
    assert_equal(load(bench, 2, 1, 50), 50);
}

Test(l2, with_inline_ecc_a_partly_written_sector_is_read_as_it_is_written_back)
{
    Bench *bench = bench_with("l2.dirty_fraction=0.1 dram.ecc_block_bytes=512");
    store(bench, 1, WHOLE_SECTOR, 10);
    store(bench, 2, 0xff, 20);
    cr_assert(bench->write_count == 1 && bench->fetch_count == 0);
    store(bench, 3, 0xff, 30);
    cr_assert(bench->write_count == 2 && bench->fetch_count == 1 && bench->fetches[0].line == 2);
    fill(bench, 0, 100);
}

Test(l2, a_sector_is_filled_when_its_data_arrives_and_hits_on_its_way_are_counted_apart)
{
    Bench *bench = bench_with("");
    assert_equal(load(bench, 1, 0x1, 10), QUEUED);
    assert_equal(load(bench, 1, 0x1, 20), QUEUED);
    assert_equal(load(bench, 1, 0x3, 30), QUEUED);
    cr_assert(bench->fetch_count == 2 && bench->fetches[0].sectors == 0x1 &&
              bench->fetches[1].sectors == 0x2);
    /* DRAM serves the later fetch first. */
    fill(bench, 1, 100);
    assert_equal(bench->answers[2], 0);
    assert_equal(load(bench, 1, 0x2, 110), 110);
    fill(bench, 0, 200);
    cr_assert(bench->answers[0] == 200 && bench->answers[1] == 200 && bench->answers[2] == 200);
    assert_equal(bench->counters.l2_hit_sectors, 3);
    assert_equal(bench->counters.l2_pending_hit_sectors, 2);
    assert_equal(bench->counters.dram_read_bytes, 64);
}

Test(l2, a_miss_that_finds_no_entry_stalls_all_behind_it)
{
    Bench *bench = bench_with("");
    warm(bench, 9);
    load(bench, 1, 1, 10);
    load(bench, 2, 1, 11);
    /* Both entries are taken, but a hit needs none and a second miss to a line shares that line's. */
    assert_equal(load(bench, 9, 1, 12), 12);
    load(bench, 2, 2, 13);
    assert_equal(bench->fetch_count, 3);
    load(bench, 3, 1, 20);
    assert_equal(load(bench, 9, 1, 21), QUEUED);
    load(bench, 4, 1, 22);
    assert_equal(bench->fetch_count, 3);
    fill(bench, 0, 100);
    cr_assert(bench->fetch_count == 4 && bench->fetches[3].line == 3 && bench->fetch_cycles[3] == 100);
    assert_equal(bench->answers[5], 101);
    fill(bench, 1, 110);
    assert_equal(bench->fetch_count, 4);
    fill(bench, 2, 120);
    assert_equal(bench->fetch_cycles[4], 120);
    assert_equal(bench->counters.l2_stalled_requests, 3);
    assert_equal(bench->counters.l2_stall_cycles, 80 + 79 + 98);
}

Test(l2, a_write_miss_fetches_nothing_and_its_sector_is_valid_once_it_is_whole)
{
    Bench *bench = bench_with("");
    store(bench, 1, 0x0000ffff, 10);
    store(bench, 1, 0xffff0000, 20);
    store(bench, 2, 0x0000ffff, 30);
    assert_equal(bench->fetch_count, 0);
    assert_equal(load(bench, 1, 1, 40), 40);
    assert_equal(load(bench, 2, 1, 50), QUEUED);
}

static Bench *after_storing_nine_lines(const char *set)
{
    Bench *bench = bench_with(set);
    for (uint64_t line = 0; line < 9; line++)
        assert_equal(store(bench, line, WHOLE_SECTOR, 10 * line), 10 * line);
    return bench;
}

Test(l2, each_write_back_policy_writes_at_its_own_time)
{
    Bench *bench = after_storing_nine_lines("l2.write_back=on-eviction");
    cr_assert(bench->write_count == 1 && bench->writes[0].line == 0 && bench->writes[0].sectors == 1);
    bench = after_storing_nine_lines("l2.write_back=with-neighbours dram.interleave_bytes=512");
    cr_assert(bench->write_count == 4 && bench->writes[3].line == 3);
    /* The neighbours stay, and are not written again. */
    assert_equal(load(bench, 3, 1, 100), 100);
    store(bench, 9, 1, 110);
    assert_equal(bench->write_count, 4);
    bench = after_storing_nine_lines("l2.write_back=at-once");
    assert_equal(bench->counters.dram_write_bytes, 9 * 32);
}

Test(l2, write_backs_that_dram_has_no_room_for_hold_up_stores)
{
    Bench *bench = after_storing_nine_lines("");
    bench->dram_is_full = true;
    assert_equal(store(bench, 9, 1, 100), 100);
    assert_equal(store(bench, 10, 1, 110), 110);
    assert_equal(store(bench, 11, 1, 120), QUEUED);
    l2_write_back_taken(&bench->l2, 0, 500);
    assert_equal(bench->answers[11], 500);
}

Test(l2, a_line_that_is_evicted_before_its_fill_still_answers_and_leaves_its_successor_alone)
{
    Bench *bench = bench_with("");
    load(bench, 1, 0x2, 10);
    for (uint64_t line = 2; line < 10; line++)
        store(bench, line, 1, 10 * line);
    fill(bench, 0, 200);
    assert_equal(bench->answers[0], 200);
    assert_equal(load(bench, 9, 0x2, 210), QUEUED);
}

Test(l2, a_far_line_crosses_the_link_when_its_data_is_ready_and_leaves_a_copy)
{
    Bench *bench = bench_with(TWO_PARTITIONS);
    warm(bench, 2);
    assert_equal(send(bench, load_of(1, 0xf), true, 10), QUEUED);
    assert_equal(send(bench, load_of(1, 0x1), true, 20), QUEUED);
    /* The miss has not booked the link. This hit holds it from 98 to 106. */
    assert_equal(send(bench, load_of(2, 0xf), true, 98), 148);
    fill(bench, 0, 100);
    cr_assert(bench->answers[0] == 156 && bench->answers[1] == 156);
    assert_equal(send(bench, load_of(1, 0x1), true, 120), 156);
    assert_equal(send(bench, load_of(1, 0x1), true, 200), 200);
    assert_equal(bench->counters.l2_far_sectors[ACCESS_LOAD], 8);
    assert_equal(bench->counters.l2_pending_hit_sectors, 2);
    /* A store at home drops the copy. */
    store(bench, 1, 1, 300);
    assert_equal(send(bench, load_of(1, 0x1), true, 400), 450);
}

Test(l2, nobody_waits_for_a_prefetch_and_one_that_finds_no_entry_is_dropped)
{
    Bench *bench = bench_with("");
    for (uint64_t line = 1; line <= 3; line++) {
        Request prefetch = load_of(line, ALL_SECTORS);
        prefetch.action = CACHE_PREFETCH_TO_L2;
        assert_equal(send(bench, prefetch, false, 10), 10);
    }
    fill(bench, 0, 100);
    cr_assert(bench->fetch_count == 2 && !bench->answers[0]);
    assert_equal(load(bench, 1, 1, 110), 110);
}

Test(l2, copied_contents_keep_their_order_and_dirty_sectors_and_nothing_pending)
{
    Bench *from = after_storing_nine_lines(""), *to = bench_with("");
    load(from, 1, 0x2, 100);
    l2_copy_contents(&to->l2, &from->l2);
    cr_assert(l2_holds(&to->l2, 2) && !l2_holds(&to->l2, 0));
    store(to, 9, 1, 0);
    cr_assert(to->write_count == 1 && to->writes[0].line == 2);
    load(to, 1, 0x2, 10);
    assert_equal(to->fetch_count, 1);
}

static SmsimInsertion bypass_odd_lines(SmsimUnit *unit, const SmsimAccess *access)
{
    (void)unit;
    cr_assert(access->pc == 0x40 && access->sm == 3 && access->warp_slot == 5);
    return access->address / SMSIM_LINE_BYTES % 2 ? SMSIM_BYPASS : SMSIM_INSERT;
}

Test(l2, a_load_that_a_plugin_makes_bypass_is_answered_and_leaves_no_line)
{
    Bench *bench = bench_with_plugin(
        "", &(SmsimPlugin){.size = sizeof(SmsimPlugin), .name = "odd", .l2_insert = bypass_odd_lines});
    load(bench, 1, 1, 10);
    load(bench, 2, 1, 20);
    fill(bench, 0, 100);
    fill(bench, 1, 110);
    assert_equal(bench->answers[0], 100);
    assert_equal(load(bench, 2, 1, 120), 120);
    assert_equal(load(bench, 1, 1, 130), QUEUED);
}

static void prefetch_after_misses(SmsimUnit *unit, const SmsimAccess *access, SmsimPrefetches *prefetches)
{
    (void)unit;
    static const uint64_t distances[] = {0, 1000, 1, 2};
    for (size_t i = 0; access->missed && i < COUNT_OF(distances); i++)
        smsim_prefetch(prefetches, access->address + distances[i] * SMSIM_LINE_BYTES, access->missed);
}

Test(l2, a_plugins_prefetches_take_miss_entries)
{
    Bench *bench = bench_with_plugin(
        "",
        &(SmsimPlugin){.size = sizeof(SmsimPlugin), .name = "next", .l2_prefetch = prefetch_after_misses});
    /* Line 1 is on its way, 1001 is not in DRAM, and 3 finds no entry. */
    load(bench, 1, 1, 10);
    cr_assert(bench->fetch_count == 2 && bench->fetches[1].line == 2);
    fill(bench, 1, 100);
    assert_equal(load(bench, 2, 1, 110), 110);
    load(bench, 2, 1, 120);
    const CachePolicyCounters *counted = &bench->counters.policy.caches[SMSIM_L2];
    cr_assert(counted->prefetches == 1 && counted->dropped_prefetches == 2 &&
              counted->useful_prefetches == 1);
}

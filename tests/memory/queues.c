/* The whole memory system, with no SMs. */
#include "sim/model/memory/memory.h"
#include "tests/support/random.h"
#include "tests/support/simulate.h"

enum { MOST_REQUESTS = 1500, SMS = 6 };

typedef struct {
    Memory memory;
    Counters counters;
    Cycle trip_cycles;
    Cycle reached; /* by the SMs, which run a window ahead */
    Cycle replies[MOST_REQUESTS];
} Bench;

static void note_reply(Bench *bench, uint32_t id, Cycle arrival)
{
    if (bench->replies[id] || arrival < bench->reached)
        cr_assert_fail("request %u is answered twice or too late", id);
    bench->replies[id] = arrival;
}

static void take_reply(void *context, Ticket ticket, Cycle arrival, Cycle now)
{
    Bench *bench = context;
    if (arrival < now + bench->trip_cycles)
        cr_assert_fail("request %u is answered in less than a trip", ticket.id);
    note_reply(bench, ticket.id, arrival);
}

static Bench *bench_of(const GpuConfig *config)
{
    Bench *bench = keep(alloc_in_own_lines(1, sizeof *bench));
    memory_init(&bench->memory, config, NULL, (MemorySink){take_reply, bench});
    bench->trip_cycles = config_l2_trip_cycles(config);
    return bench;
}

static void send(Bench *bench, uint32_t sm, Request request)
{
    Memory *memory = &bench->memory;
    request.counters = &bench->counters;
    memory_advance(memory, request.cycle + 1);
    Cycle arrival =
        memory_accept(memory, sm, &request, l2_locate(&memory_l2(memory)->layout, request.access.line));
    if (arrival != QUEUED)
        note_reply(bench, request.id, arrival);
}

Test(queues, a_cold_load_walks_then_reads_dram_and_only_then_books_its_link)
{
    Bench *bench =
        bench_of(&load_config("rtx3070",
                              "gpu.clock_mhz=1000 l1.latency_cycles=30 l2.latency_cycles=130 tlb.miss_ns=500 "
                              "tlb.l1_miss_cycles=10 dram.latency_ns=200 dram.refresh=none l2.fetch_bytes=32 "
                              "interconnect.tpc_bytes_per_cycle=1")
                      ->values);
    l2_warm(memory_l2(&bench->memory), 999, ALL_SECTORS, 0, 0);
    send(bench, 0, (Request){0, {1, .sectors = 1}, .id = 0});
    send(bench, 0, (Request){700, {999, .sectors = 1}, .id = 1});
    memory_advance(&bench->memory, NEVER);
    /* The miss has its data at 710, but the hit holds the link until 732. */
    assert_equal(bench->replies[1], 700 + 100);
    assert_equal(bench->replies[0], 732 + 100);
    assert_equal(bench->counters.dram_read_cycles, 200);
    assert_equal(memory_next_cycle(&bench->memory), NEVER);
    memory_free(&bench->memory);
}

static const GpuConfig *random_config(Random *random)
{
    static const char *const gpus[] = {"a100", "h100", "rtx3070", "orin-nano-4gb"};
    static const char *const write_backs[] = {"on-eviction", "with-neighbours", "at-once"};
    const char *gpu = random_item(random, gpus), *write_back = random_item(random, write_backs);
    uint32_t size_kib = 1U << random_below(random, 6), entries = 1U << random_below(random, 7);
    uint32_t channels = 1 + random_below(random, 3), walkers = 1 + random_below(random, 4);
    return &load_config(gpu,
                        formatted("gpu.sms=%d l2.slices=4 l2.size_kib=%u l2.miss_entries=%u "
                                  "l2.write_back=%s dram.channels=%u dram.bandwidth_gbs=%u tlb.walkers=%u "
                                  "tlb.entries=8 tlb.entry_mib=1 tlb.l1_entries=2 tlb.l1_entry_kib=4",
                                  SMS, size_kib, entries, write_back, channels, 20 * channels, walkers))
                ->values;
}

static Request random_request(Random *random, Cycle cycle, uint16_t id)
{
    Request request = {.cycle = cycle, .id = id};
    request.access.line = random_below(random, 1ULL << (random_below(random, 50) ? 8 : 18));
    request.access.sectors = (uint8_t)(1 + random_below(random, ALL_SECTORS));
    request.access.updates = 1;
    for (int i = 0; i < LINE_SECTORS; i++)
        request.access.bytes[i] =
            request.access.sectors >> i & 1 ? WHOLE_SECTOR >> random_below(random, 2) : 0;
    request.kind = random_below(random, 2) ? ACCESS_LOAD : random_below(random, ACCESS_KINDS);
    request.eviction = random_below(random, 8) ? EVICT_UNCHANGED : random_below(random, 4);
    if (request.kind == ACCESS_LOAD && !random_below(random, 4)) {
        request.action =
            random_below(random, 2) ? CACHE_ACCESS : CACHE_PREFETCH_TO_L2 + random_below(random, 3);
        request.fetch_bytes = (uint16_t)(32 << random_below(random, 4));
        request.has_gpu_scope = random_below(random, 2);
    }
    return request;
}

/* As the engine does: each window starts at the next event, and is at most `longest` cycles. */
static Bench *run_in_windows(const GpuConfig *config, const Request *requests, Random *random, Cycle longest)
{
    Bench *bench = bench_of(config);
    for (size_t sent = 0;;) {
        Cycle start =
            min_u64(sent < MOST_REQUESTS ? requests[sent].cycle : NEVER, memory_next_cycle(&bench->memory));
        if (start == NEVER)
            break;
        bench->reached = start + 1 + random_below(random, longest);
        for (; sent < MOST_REQUESTS && requests[sent].cycle < bench->reached; sent++)
            send(bench, sent % SMS, requests[sent]);
        memory_advance(&bench->memory, bench->reached);
    }
    memory_free(&bench->memory);
    return bench;
}

Test(queues, every_request_gets_one_reply_after_a_trip_however_time_is_cut)
{
    Random random = {16};
    uint64_t stalls = 0, pending_hits = 0;
    for (int round = 0; round < 40; round++) {
        const GpuConfig *config = random_config(&random);
        static Request requests[MOST_REQUESTS];
        Cycle cycle = 0, gap = 2ULL << random_below(&random, 7), trip = config_l2_trip_cycles(config);
        for (size_t i = 0; i < MOST_REQUESTS; i++)
            requests[i] = random_request(&random, cycle += random_below(&random, gap), (uint16_t)i);
        const Bench *fine = run_in_windows(config, requests, &random, 1);
        const Bench *coarse = run_in_windows(config, requests, &random, trip);
        for (size_t i = 0; i < MOST_REQUESTS; i++) {
            if (fine->replies[i] < requests[i].cycle + trip || fine->replies[i] != coarse->replies[i])
                cr_assert_fail("round %d, request %zu", round, i);
        }
        cr_assert_arr_eq(&fine->counters, &coarse->counters, sizeof(Counters), "round %d", round);
        stalls += fine->counters.l2_stalled_requests;
        pending_hits += fine->counters.l2_pending_hit_sectors;
    }
    cr_assert(stalls && pending_hits);
}

Test(queues, a_calendar_gives_events_by_cycle_and_then_in_the_order_of_adding)
{
    enum { EVENTS = 20000 };
    static Cycle cycles[EVENTS];
    Random random = {17};
    Calendar calendar;
    calendar_init(&calendar);
    Cycle now = 0;
    uint32_t added = 0, taken = 0, latest = 0;
    while (taken < EVENTS) {
        for (uint32_t more = random_below(&random, 4); more-- && added < EVENTS; added++) {
            cycles[added] = now + random_below(&random, 1ULL << random_below(&random, 14));
            calendar_add(&calendar, cycles[added], added, now);
        }
        Cycle next = calendar.next_cycle;
        if (next == NEVER)
            continue;
        uint32_t event = calendar_take(&calendar);
        if (cycles[event] != next || next < now || (taken++ && next == now && event <= latest))
            cr_assert_fail("event %u", event);
        now = next;
        latest = event;
    }
    assert_equal(calendar.next_cycle, NEVER);
    calendar_free(&calendar);
}

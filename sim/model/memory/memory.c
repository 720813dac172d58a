#include "sim/model/memory/memory.h"

/* An event in the calendar is its kind times L2_FETCH_IDS, plus a number. */
typedef enum {
    FILL,             /* number: the id of L2's fetch, whose data has come */
    WRITE_BACK_TAKEN, /* number: the slice that held the write-back */
    PAGE_ARRIVED,     /* number, for these three: the parked request */
    TRANSLATED,
    HOST_ANSWERED,
    COPY_LINE_DONE /* number: the copy's stream */
} EventKind;

typedef struct {
    uint32_t next;
    uint32_t sm;
    Request request;
    L2Location location;
    Cycle not_before;
} ParkedRequest;

static uint32_t event_of(EventKind kind, uint32_t number)
{
    return kind * (uint32_t)L2_FETCH_IDS + number;
}

static void note_next_cycle(Memory *memory)
{
    memory->next_cycle = min_u64(memory->calendar.next_cycle, memory->dram.next_catch_up);
}

/* ---- L2's neighbours ---- */

static void finish_copy_line(CopyStream *stream, Cycle served)
{
    stream->queued--;
    stream->served = max_u64(stream->served, served);
}

static void answer(void *context, Ticket ticket, Cycle ready, Cycle now)
{
    Memory *memory = context;
    if (RARELY(ticket.sm == NOT_AN_SM)) {
        finish_copy_line(&memory->copy_streams[ticket.id], ready);
        return;
    }
    Cycle arrival = crossbar_reply(&memory->crossbar, ticket.sm, ticket.reply_sectors, ready, now);
    memory->sink.reply(memory->sink.context, ticket, arrival, now);
}

static void fetch(void *context, const DramRequest *read, Cycle now)
{
    Memory *memory = context;
    dram_feed_read(&memory->dram, read, now);
    note_next_cycle(memory);
}

static bool write_back(void *context, const DramRequest *write, uint32_t slice, Cycle now)
{
    Memory *memory = context;
    bool is_taken = dram_feed_write(&memory->dram, write, event_of(WRITE_BACK_TAKEN, slice), now);
    note_next_cycle(memory);
    return is_taken;
}

static bool is_in_dram(void *context, uint64_t line)
{
    const Memory *memory = context;
    const HostRange *range = memory->host ? host_memory_find(memory->host, line * LINE_BYTES) : NULL;
    return !range || (range->managed && !managed_is_only_on_host(range->managed, line * LINE_BYTES));
}

/* ---- The whole ---- */

void memory_init(Memory *memory, const GpuConfig *config, HostMemory *host, MemorySink sink)
{
    *memory = (Memory){.next_cycle = NEVER, .sink = sink, .host = host};
    calendar_init(&memory->calendar);
    tlb_init(&memory->tlb, config);
    crossbar_init(&memory->crossbar, config);
    l2_init(&memory->l2, config, (L2Neighbours){answer, fetch, write_back, is_in_dram, memory});
    dram_feed_init(&memory->dram, config, &memory->calendar);
    if (config->gpu_dies > 1) {
        memory->dram.dram.homes = &memory->l2.homes;
        memory->dram.dram.layout = &memory->l2.layout;
    }
}

void memory_free(Memory *memory)
{
    dram_feed_free(&memory->dram);
    l2_free(&memory->l2);
    crossbar_free(&memory->crossbar);
    tlb_free(&memory->tlb);
    calendar_free(&memory->calendar);
    free(memory->parked.items);
}

void memory_copy_contents(Memory *to, const Memory *from)
{
    l2_copy_contents(&to->l2, &from->l2);
    tlb_copy_contents(&to->tlb, &from->tlb);
}

void memory_flush_for_profiler(Memory *memory)
{
    const GpuConfig *config = memory->l2.config;
    memory->tlb.is_replay = config->profiler_replays;
    l2_flush(&memory->l2);
    uint64_t lines = (uint64_t)min_u32(config->profiler_dirty_kib, config->l2_size_kib) * (1024 / LINE_BYTES);
    for (uint64_t line = 0; line < lines; line++)
        l2_warm(&memory->l2, FIRST_PROFILER_LINE + line, 0, ALL_SECTORS, 0);
}

/* ---- A request's way ---- */

OUT_OF_LINE static void park(Memory *memory, const L2Visit *visit, EventKind kind, Cycle until, Cycle now)
{
    uint32_t number = record_take(&memory->parked, sizeof(ParkedRequest));
    ((ParkedRequest *)memory->parked.items)[number] =
        (ParkedRequest){0, visit->sm, *visit->request, visit->location, visit->not_before};
    calendar_add(&memory->calendar, until, event_of(kind, number), now);
    note_next_cycle(memory);
}

static L2Visit visit_of(const Memory *memory, uint32_t sm, const Request *request, L2Location location)
{
    return (L2Visit){.request = request,
                     .location = location,
                     .sm = (uint16_t)sm,
                     .partition = (uint8_t)memory->crossbar.routes[sm].partition};
}

/* Sends the request's data across the crossbar, and returns when its address is translated. */
static IN_LINE Cycle set_out(Memory *memory, L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    Crossbar *crossbar = &memory->crossbar;
    if (request->kind != ACCESS_LOAD)
        visit->not_before = crossbar_cross(crossbar, visit->sm, TOWARDS_L2, sent_sector_count(request), now);
    /* Code and local memory have addresses of the model's own making. */
    if (request->access.line >= FIRST_PRIVATE_LINE)
        return now;
    return tlb_translate(&memory->tlb, crossbar->routes[visit->sm].tpc, request->access.line, now,
                         request->counters);
}

static IN_LINE Cycle enter_l2(Memory *memory, L2Visit *visit, Cycle now)
{
    Cycle ready = l2_access(&memory->l2, visit, now);
    if (ready == QUEUED)
        return QUEUED;
    return crossbar_reply(&memory->crossbar, visit->sm, reply_sector_count(visit->request), ready, now);
}

static IN_LINE Cycle travel(Memory *memory, L2Visit *visit, Cycle now)
{
    Cycle translated = set_out(memory, visit, now);
    if (!RARELY(translated > now))
        return enter_l2(memory, visit, now);
    park(memory, visit, TRANSLATED, translated, now);
    return QUEUED;
}

Cycle memory_accept(Memory *memory, uint32_t sm, const Request *request, L2Location location)
{
    if (RARELY(request->resident))
        return request->cycle + memory->crossbar.trip_cycles;
    L2Visit visit = visit_of(memory, sm, request, location);
    return travel(memory, &visit, request->cycle);
}

void memory_accept_later(Memory *memory, uint32_t sm, const Request *request, L2Location location,
                         Cycle start)
{
    L2Visit visit = visit_of(memory, sm, request, location);
    park(memory, &visit, PAGE_ARRIVED, start, request->cycle);
}

void memory_pass_on(Memory *memory, uint32_t sm, const Request *request, Cycle served)
{
    L2Visit visit = visit_of(memory, sm, request, (L2Location){0});
    Cycle wait = set_out(memory, &visit, request->cycle) - request->cycle;
    park(memory, &visit, HOST_ANSWERED, served + wait, request->cycle);
}

/* Returns as l2_access does. */
static Cycle copy_in_dram(Memory *memory, const Request *request)
{
    uint32_t done = event_of(COPY_LINE_DONE, request->id);
    DramRequest access = {.line = request->access.line,
                          .counters = request->counters,
                          .id = done,
                          .pc = SMSIM_NONE,
                          .sm = NOT_AN_SM,
                          .warp = NOT_A_WARP,
                          .sectors = request->access.sectors,
                          .is_write = request->kind != ACCESS_LOAD};
    bool is_done = false;
    if (access.is_write)
        is_done = dram_feed_write(&memory->dram, &access, done, request->cycle);
    else
        dram_feed_read(&memory->dram, &access, request->cycle);
    note_next_cycle(memory);
    return is_done ? request->cycle : QUEUED;
}

void memory_copy_line(Memory *memory, const Request *request, bool uses_l2)
{
    CopyStream *stream = &memory->copy_streams[request->id];
    stream->queued++;
    Cycle served = QUEUED;
    if (uses_l2) {
        L2Location location = l2_place_of(&memory->l2, request->access.line);
        L2Visit visit = {
            .request = request, .location = location, .sm = NOT_AN_SM, .partition = (uint8_t)location.home};
        served = l2_access(&memory->l2, &visit, request->cycle);
    } else {
        served = copy_in_dram(memory, request);
    }
    if (served != QUEUED)
        finish_copy_line(stream, served);
}

/* ---- Events ---- */

OUT_OF_LINE static void unpark(Memory *memory, EventKind kind, uint32_t number, Cycle now)
{
    ParkedRequest parked = ((ParkedRequest *)memory->parked.items)[number];
    record_return(&memory->parked, number, sizeof parked);
    Ticket ticket = ticket_of(&parked.request, parked.sm);
    if (kind == HOST_ANSWERED) {
        answer(memory, ticket, max_u64(parked.not_before, now), now);
        return;
    }
    L2Visit visit = visit_of(memory, parked.sm, &parked.request, parked.location);
    visit.not_before = parked.not_before;
    Cycle arrival = kind == TRANSLATED ? enter_l2(memory, &visit, now) : travel(memory, &visit, now);
    if (arrival != QUEUED)
        memory->sink.reply(memory->sink.context, ticket, arrival, now);
}

static void handle(Memory *memory, uint32_t event, Cycle now)
{
    EventKind kind = (EventKind)(event / L2_FETCH_IDS);
    uint32_t number = event % L2_FETCH_IDS;
    if (kind == FILL)
        l2_fill(&memory->l2, number, now);
    else if (kind == WRITE_BACK_TAKEN)
        l2_write_back_taken(&memory->l2, number, now);
    else if (kind == COPY_LINE_DONE)
        finish_copy_line(&memory->copy_streams[number], now);
    else
        unpark(memory, kind, number, now);
}

static IN_LINE void host_prefetch_fills(const Memory *memory, Cycle cycle, bool is_second_step)
{
    const Calendar *calendar = &memory->calendar;
    for (const CalendarNode *node = calendar_first_at(calendar, cycle); node;
         node = calendar_node(calendar, node->next)) {
        if (node->event >= L2_FETCH_IDS || node->event == L2_UNAWAITED_FETCH)
            continue;
        if (is_second_step)
            l2_host_prefetch_fill(&memory->l2, node->event);
        else
            l2_host_prefetch_entry(&memory->l2, node->event);
    }
}

/* Covers the few cycles since the last call too, as they may have had no event. */
static IN_LINE void host_prefetch_ahead_of(Memory *memory, Cycle now)
{
    enum { STEP_CYCLES = 2, MOST_SKIPPED = 3 };
    for (Cycle cycle = now - memory->prefetched_to > MOST_SKIPPED ? now : memory->prefetched_to; cycle <= now;
         cycle++) {
        host_prefetch_fills(memory, cycle + STEP_CYCLES + STEP_CYCLES, false);
        host_prefetch_fills(memory, cycle + STEP_CYCLES, true);
    }
    memory->prefetched_to = now + 1;
}

void memory_advance(Memory *memory, Cycle end)
{
    for (Cycle now = 0; (now = memory->next_cycle) < end; note_next_cycle(memory)) {
        if (RARELY(memory->dram.next_catch_up == now))
            dram_feed_catch_up(&memory->dram);
        if (memory->l2.exceeds_host_cache)
            host_prefetch_ahead_of(memory, now);
        while (memory->calendar.next_cycle == now)
            handle(memory, calendar_take(&memory->calendar), now);
    }
}

/* The controller acts at two kinds of moment. When the bus has a free slot or the queue changes, it asks the
 * scheduler for a request and plans it. When that plan's first burst is due, it serves the request. */
#include "sim/model/memory/dram_channel.h"

#include "base/alloc.h"
#include "sim/model/config/dram_values.h"
#include "sim/model/memory/dram_queue.h"
#include "sim/model/policies/dram_schedulers.h"
#include "sim/model/policies/hooks.h"

enum { NO_REQUEST = SMSIM_DRAM_QUEUE_LIMIT };

struct DramChannel {
    SmsimDramQueue shown; /* first, so that first_ready finds the channel from a scheduler's argument */
    Ticks now;            /* of the latest action */
    Ticks next_action;
    Cycle *next_cycle;

    DramDirection turn;
    uint32_t turn_left; /* the other queue can have the bus after this many more requests */
    uint32_t planned;   /* an index into the queue whose turn it is, or NO_REQUEST */
    DramPlan plan;

    DramQueue queues[DRAM_DIRECTIONS];
    DramEntry *spare;
    uint32_t high_watermark;
    uint32_t low_watermark;
    uint32_t number;
    const GpuConfig *config;
    const DramSink *sink;
    PolicyUnit *policy;
    DramBanks banks;
};

/* FR-FCFS's choice among some of the requests. It leaves the plan for it behind. */
__attribute__((flatten)) static size_t first_ready(const SmsimDramQueue *shown, uint64_t among)
{
    DramChannel *channel = (DramChannel *)shown;
    const DramQueue *queue = &channel->queues[channel->turn];
    uint64_t all = low_bits((uint32_t)shown->count);
    among = among & all ? among & all : all;
    uint64_t hits = among & shown->row_hits;
    Ticks soonest = NEVER;
    while (among) {
        uint32_t index = take_lowest_bit(&among);
        const DramAccess *access = &dram_queue_at(queue, index)->access;
        bool is_hit = hits >> index & 1;
        uint64_t in_bank = !is_hit && hits ? dram_queue_in_bank(queue, access->bank) : 0;
        if (in_bank & hits) {
            among &= ~in_bank | hits;
            continue;
        }
        DramPlan plan = dram_plan(&channel->banks, access, channel->now);
        if (plan.first_burst < soonest) {
            soonest = plan.first_burst;
            channel->plan = plan;
            channel->planned = index;
            if (!among || soonest == channel->now ||
                soonest == dram_soonest_hit(&channel->banks, channel->turn, channel->now))
                break;
            if (soonest <= dram_soonest_miss(&channel->banks, channel->turn, channel->now))
                among &= hits;
        }
        /* Younger requests to this bank can start no sooner. */
        among &= ~(in_bank ? in_bank : dram_queue_in_bank(queue, access->bank));
    }
    return channel->planned;
}

DramChannel *dram_channel_new(const GpuConfig *config, const DramTiming *timing, uint32_t number,
                              const DramSink *sink, Cycle *next_cycle)
{
    DramChannel *channel = alloc_uninitialised(1, sizeof *channel);
    *channel = (DramChannel){
        .next_action = NEVER,
        .next_cycle = next_cycle,
        .planned = NO_REQUEST,
        .high_watermark = config_dram_high_watermark(config),
        .low_watermark = config_dram_low_watermark(config),
        .number = number,
        .config = config,
        .sink = sink,
        .policy = policy_is_set(config, HOOK_DRAM_SCHEDULER)
                      ? policy_unit_new(config, SMSIM_DRAM_CHANNEL, number)
                      : NULL,
    };
    *next_cycle = NEVER;
    dram_queue_init(&channel->queues[DRAM_READ], config->dram_read_queue_entries);
    dram_queue_init(&channel->queues[DRAM_WRITE], config->dram_write_queue_entries);
    dram_banks_init(&channel->banks, config, timing, number);
    return channel;
}

void dram_channel_free(DramChannel *channel)
{
    for (DramEntry *entry = channel->spare, *next; entry; entry = next) {
        next = entry->next_spare;
        free(entry);
    }
    dram_queue_free(&channel->queues[DRAM_READ]);
    dram_queue_free(&channel->queues[DRAM_WRITE]);
    dram_banks_free(&channel->banks);
    policy_unit_free(channel->policy);
    free(channel);
}

/* From when each queue asks for the bus. */
static Ticks reads_due(const DramChannel *channel)
{
    return dram_queue_arrival(&channel->queues[DRAM_READ], 0);
}

static Ticks writes_due(const DramChannel *channel)
{
    return dram_queue_arrival(&channel->queues[DRAM_WRITE], channel->high_watermark - 1);
}

/* From when writes would take a bus that no read wants. */
static Ticks idle_writes_due(const DramChannel *channel)
{
    return channel->config->dram_writes_when_idle ? dram_queue_arrival(&channel->queues[DRAM_WRITE], 0)
                                                  : NEVER;
}

/* When the next request joins those that the scheduler sees. */
static Ticks next_entry(const DramChannel *channel)
{
    const DramQueue *queue = &channel->queues[channel->turn];
    uint32_t shown = (uint32_t)channel->shown.count;
    return shown < queue->capacity ? dram_queue_arrival(queue, shown) : NEVER;
}

/* This depends on the channel's state alone, and so not on when or how often it is asked. */
static Ticks next_action(const DramChannel *channel)
{
    if (channel->planned == NO_REQUEST) {
        Ticks due = channel->turn_left
                        ? 0
                        : min_u64(reads_due(channel), min_u64(writes_due(channel), idle_writes_due(channel)));
        return max_u64(due, max_u64(channel->now, channel->banks.first_free_slot));
    }
    Ticks next = min_u64(channel->plan.first_burst, next_entry(channel));
    if (!channel->turn_left)
        next = min_u64(next, channel->turn == DRAM_READ ? writes_due(channel) : reads_due(channel));
    return max_u64(next, channel->now);
}

static void find_next_action(DramChannel *channel)
{
    channel->next_action = next_action(channel);
    *channel->next_cycle = channel->next_action == NEVER ? NEVER : channel->next_action / TICKS_PER_CYCLE;
}

static void show_arrivals(DramChannel *channel)
{
    const DramQueue *queue = &channel->queues[channel->turn];
    SmsimDramQueue *shown = &channel->shown;
    for (; next_entry(channel) <= channel->now; shown->count++) {
        const DramAccess *access = &dram_queue_at(queue, (uint32_t)shown->count)->access;
        shown->row_hits |= (uint64_t)(channel->banks.banks[access->bank].row == access->row) << shown->count;
    }
}

static bool above_low_watermark(const DramChannel *channel)
{
    return dram_queue_arrival(&channel->queues[DRAM_WRITE], channel->low_watermark) <= channel->now;
}

OUT_OF_LINE static void begin_turn(DramChannel *channel, DramDirection turn)
{
    if (turn != channel->turn) {
        channel->shown.count = channel->shown.row_hits = 0;
        /* Rows are opened only for the queue whose turn it is. */
        channel->banks.next_activate = max_u64(channel->banks.next_activate, channel->now);
    }
    channel->turn = turn;
    show_arrivals(channel);
    if (turn == DRAM_READ)
        channel->turn_left = (uint32_t)channel->shown.count;
    else
        channel->turn_left = above_low_watermark(channel) ? channel->queues[DRAM_WRITE].capacity : 0;
}

/* Writes take the bus at the high watermark, and keep it down to the low one, but for no more than a queue's
 * worth. All the reads that have gathered by then go next, so neither queue starves. */
static void choose_turn(DramChannel *channel)
{
    bool reads_wait = reads_due(channel) <= channel->now;
    if (reads_wait && channel->turn == DRAM_WRITE)
        begin_turn(channel, DRAM_READ);
    else if (!reads_wait || writes_due(channel) <= channel->now)
        begin_turn(channel, DRAM_WRITE);
}

static size_t ask_scheduler(DramChannel *channel)
{
    const DramQueue *queue = &channel->queues[channel->turn];
    SmsimDramQueue *shown = &channel->shown;
    shown->cycle = channel->now / TICKS_PER_CYCLE;
    shown->requests = (const SmsimDramRequest *const *)queue->requests;
    /* Set here, so that the compiler sees it and builds the built-in schedulers into the channel. */
    shown->first_ready = first_ready;
    if (RARELY(channel->policy))
        return policy_schedule_dram(channel->policy, shown);
    return channel->config->dram_scheduler == DRAM_FCFS ? dram_schedule_fcfs(NULL, shown)
                                                        : dram_schedule_frfcfs(NULL, shown);
}

static void plan_next(DramChannel *channel)
{
    if (!channel->turn_left)
        choose_turn(channel);
    show_arrivals(channel);
    channel->planned = NO_REQUEST;
    uint32_t chosen = (uint32_t)ask_scheduler(channel);
    if (chosen == channel->planned)
        return;
    channel->planned = chosen;
    channel->plan = dram_plan(&channel->banks,
                              &dram_queue_at(&channel->queues[channel->turn], chosen)->access, channel->now);
}

static void take_from_queue(DramChannel *channel, DramQueue *queue)
{
    SmsimDramQueue *shown = &channel->shown;
    uint64_t older = bit(channel->planned) - 1;
    shown->row_hits = (shown->row_hits & older) | (shown->row_hits >> 1 & ~older);
    shown->count--;
    dram_queue_remove(queue, channel->planned);
    if (queue->count >= queue->capacity) {
        DramAccess *let_in = &dram_queue_at(queue, queue->capacity - 1)->access;
        let_in->queued = max_u64(let_in->queued, channel->now);
    }
    channel->turn_left -= channel->turn_left > 0;
    if (channel->turn == DRAM_WRITE && !above_low_watermark(channel))
        channel->turn_left = 0;
    channel->planned = NO_REQUEST;
}

static void show_new_row(SmsimDramQueue *shown, const DramQueue *queue, const DramAccess *opened)
{
    uint64_t in_bank = dram_queue_in_bank(queue, opened->bank) & (bit((uint32_t)shown->count) - 1);
    shown->row_hits &= ~in_bank;
    while (in_bank) {
        uint32_t index = take_lowest_bit(&in_bank);
        shown->row_hits |= (uint64_t)(dram_queue_at(queue, index)->access.row == opened->row) << index;
    }
}

static void finish_read(const DramChannel *channel, const DramEntry *entry, Ticks last_burst)
{
    Cycle arrival = entry->request.arrival_cycle;
    Cycle ready = (last_burst + channel->banks.timing->burst_to_l2 + TICKS_PER_CYCLE / 2) / TICKS_PER_CYCLE;
    Counters *counters = entry->counters;
    counters->dram_reads[channel->plan.outcome]++;
    counters->dram_queue_time += channel->now - arrival * TICKS_PER_CYCLE;
    counters->dram_read_cycles += ready - arrival;
    if (RARELY(channel->policy))
        policy_charge(channel->policy, counters);
    channel->sink->read_done(channel->sink->context, entry->id, ready);
}

static void serve_planned(DramChannel *channel)
{
    const DramSink *sink = channel->sink;
    DramQueue *queue = &channel->queues[channel->turn];
    DramEntry *entry = dram_queue_at(queue, channel->planned);
    Ticks last_burst = dram_banks_serve(&channel->banks, &entry->access, &channel->plan);
    take_from_queue(channel, queue);
    if (channel->plan.outcome != ROW_HIT && channel->shown.count)
        show_new_row(&channel->shown, queue, &entry->access);
    if (RARELY(sink->served))
        sink->served(sink->context, &entry->request, &channel->plan);
    /* The sink may hand over requests, so the channel is in order before it is called. */
    find_next_action(channel);
    if (channel->turn == DRAM_READ)
        finish_read(channel, entry, last_burst);
    else if (queue->count + 1 == queue->capacity && sink->write_room)
        sink->write_room(sink->context, channel->number, channel->now / TICKS_PER_CYCLE);
    entry->next_spare = channel->spare;
    channel->spare = entry;
}

static bool plan_is_due(const DramChannel *channel)
{
    return channel->planned != NO_REQUEST && channel->plan.first_burst == channel->now;
}

OUT_OF_LINE __attribute__((flatten)) static void act_until(DramChannel *channel, Cycle end)
{
    do {
        channel->now = channel->next_action;
        if (!plan_is_due(channel))
            plan_next(channel);
        if (plan_is_due(channel))
            serve_planned(channel);
        else
            find_next_action(channel);
    } while (*channel->next_cycle < end);
}

void dram_channel_advance(DramChannel *channel, Cycle end)
{
    if (*channel->next_cycle < end)
        act_until(channel, end);
}

/* Requests that wait together share the check bits of their block. */
OUT_OF_LINE static uint32_t add_check_bits(const DramChannel *channel, const DramRequest *request)
{
    const DramQueue *queue = &channel->queues[request->is_write ? DRAM_WRITE : DRAM_READ];
    uint64_t block_bytes = channel->config->dram_ecc_block_bytes;
    for (uint32_t i = queue->count - min_u32(queue->count, queue->capacity); i < queue->count; i++) {
        if (queue->requests[i]->address / block_bytes == request->line * LINE_BYTES / block_bytes)
            return 0;
    }
    Counters *counters = request->counters;
    *(request->is_write ? &counters->dram_write_bytes : &counters->dram_read_bytes) += DRAM_BURST_BYTES;
    return 1;
}

void dram_channel_accept(DramChannel *channel, const DramRequest *request, DramLocation location,
                         Cycle arrival)
{
    DramEntry *entry = channel->spare;
    if (RARELY(!entry))
        entry = alloc_zeroed(1, sizeof *entry);
    channel->spare = entry->next_spare;
    DramDirection direction = request->is_write ? DRAM_WRITE : DRAM_READ;
    Ticks queued = max_u64(arrival * TICKS_PER_CYCLE, channel->now);
    entry->request = (SmsimDramRequest){.address = request->line * LINE_BYTES,
                                        .arrival_cycle = queued / TICKS_PER_CYCLE,
                                        .row = location.row,
                                        .bank = location.bank,
                                        .sectors = request->sectors,
                                        .pc = request->pc,
                                        .sm = request->sm == NOT_AN_SM ? SMSIM_NONE : request->sm,
                                        .warp_slot = request->warp == NOT_A_WARP ? SMSIM_NONE : request->warp,
                                        .is_write = request->is_write};
    uint32_t ecc_bursts = request->is_write ? channel->config->dram_ecc_write_bursts : 0;
    if (RARELY(channel->config->dram_ecc_block_bytes))
        ecc_bursts += add_check_bits(channel, request);
    entry->access = (DramAccess){.row = location.row,
                                 .queued = queued,
                                 .bank = location.bank,
                                 .bursts = sector_count(request->sectors) + ecc_bursts,
                                 .direction = direction};
    entry->counters = request->counters;
    entry->id = request->id;
    dram_queue_insert(&channel->queues[direction], entry);
    /* A request cannot bring the next action to before its own arrival. */
    if (arrival * TICKS_PER_CYCLE < channel->next_action)
        find_next_action(channel);
}

bool dram_channel_has_write_room(const DramChannel *channel)
{
    return channel->queues[DRAM_WRITE].count < channel->queues[DRAM_WRITE].capacity;
}

Cycle dram_channel_next_cycle(const DramChannel *channel)
{
    return *channel->next_cycle;
}

#include "sim/model/memory/dram_feed.h"

typedef struct {
    uint32_t next;
    uint32_t taken_event;
    DramRequest write;
    DramLocation location;
} HeldWrite;

static void read_done(void *context, uint32_t id, Cycle ready)
{
    DramFeed *feed = context;
    calendar_add(feed->calendar, ready, id, feed->now);
}

/* L2 learns that its write-back was taken one DRAM latency later, as it would get data. */
static void write_room(void *context, uint32_t number, Cycle cycle)
{
    DramFeed *feed = context;
    DramChannel *channel = dram_channel(&feed->dram, number);
    RecordList *list = &feed->held_by_channel[number];
    while (list->first && dram_channel_has_write_room(channel)) {
        const HeldWrite *held = record_list_pop(list, &feed->held_writes, sizeof *held);
        calendar_add(feed->calendar, cycle + feed->lookahead, held->taken_event, feed->now);
        dram_channel_accept(channel, &held->write, held->location, cycle);
    }
}

void dram_feed_init(DramFeed *feed, const GpuConfig *config, Calendar *calendar)
{
    *feed = (DramFeed){.calendar = calendar,
                       .next_catch_up = NEVER,
                       .held_by_channel = alloc_zeroed(config->dram_channels, sizeof(RecordList))};
    dram_init(&feed->dram, config);
    dram_connect(&feed->dram, (DramSink){.read_done = read_done, .write_room = write_room, .context = feed});
    feed->lookahead = dram_lookahead(&feed->dram);
}

void dram_feed_free(DramFeed *feed)
{
    dram_free(&feed->dram);
    free(feed->held_writes.items);
    free(feed->held_by_channel);
}

static DramChannel *channel_at(DramFeed *feed, DramLocation location, Cycle now)
{
    DramChannel *channel = dram_channel(&feed->dram, location.channel);
    feed->now = now;
    feed->next_catch_up = min_u64(feed->next_catch_up, now + feed->lookahead);
    dram_channel_advance(channel, now);
    return channel;
}

void dram_feed_read(DramFeed *feed, const DramRequest *read, Cycle now)
{
    DramLocation location = dram_locate(&feed->dram, read->line);
    dram_channel_accept(channel_at(feed, location, now), read, location, now);
}

bool dram_feed_write(DramFeed *feed, const DramRequest *write, uint32_t taken_event, Cycle now)
{
    DramLocation location = dram_locate(&feed->dram, write->line);
    DramChannel *channel = channel_at(feed, location, now);
    RecordList *list = &feed->held_by_channel[location.channel];
    if (!list->first && dram_channel_has_write_room(channel)) {
        dram_channel_accept(channel, write, location, now);
        return true;
    }
    uint32_t number = record_take(&feed->held_writes, sizeof(HeldWrite));
    ((HeldWrite *)feed->held_writes.items)[number] = (HeldWrite){0, taken_event, *write, location};
    record_list_append(list, &feed->held_writes, number, sizeof(HeldWrite));
    return false;
}

void dram_feed_catch_up(DramFeed *feed)
{
    feed->now = feed->next_catch_up;
    dram_advance(&feed->dram, feed->now);
    Cycle next = dram_next_cycle(&feed->dram);
    feed->next_catch_up = next == NEVER ? NEVER : max_u64(next, feed->now) + feed->lookahead;
}

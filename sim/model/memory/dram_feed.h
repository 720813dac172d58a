/* Hands reads and writes to the DRAM channels, and turns what they decide into events in the calendar.
 *
 * Nothing that a channel decides takes effect sooner than DRAM's latency, the lookahead. So the channels may
 * lag by that much: one is brought up to date when it gets a request, and all are when the oldest decision
 * that they may owe is about to take effect. Neither depends on how the engine cuts time into windows. */
#ifndef SMSIM_MEMORY_DRAM_FEED_H
#define SMSIM_MEMORY_DRAM_FEED_H

#include "sim/model/memory/calendar.h"
#include "sim/model/memory/dram.h"

typedef struct {
    Dram dram;
    Calendar *calendar;
    Cycle now;
    Cycle lookahead;
    Cycle next_catch_up; /* NEVER while the channels have nothing to decide */
    RecordPool held_writes;
    RecordList *held_by_channel; /* those that wait for room in the write queue */
} DramFeed;

/* Neither the feed nor the calendar may move afterwards. */
void dram_feed_init(DramFeed *feed, const GpuConfig *config, Calendar *calendar);
void dram_feed_free(DramFeed *feed);

/* The read's id becomes an event in the cycle in which its data reaches L2. */
void dram_feed_read(DramFeed *feed, const DramRequest *read, Cycle now);
/* Returns false if the channel's write queue is full. Then `taken_event` follows once the queue has taken it.
 */
bool dram_feed_write(DramFeed *feed, const DramRequest *write, uint32_t taken_event, Cycle now);
/* Call it at next_catch_up, before that cycle's events are taken. */
void dram_feed_catch_up(DramFeed *feed);

#endif

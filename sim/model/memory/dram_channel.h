/* One DRAM channel: a read queue, a write queue, and the scheduler that serves them to the banks.
 *
 * The owner hands over requests with dram_channel_accept and lets time pass with dram_channel_advance. How
 * time is cut into calls never changes a result, as long as no request arrives before the end of an earlier
 * advance. */
#ifndef SMSIM_MEMORY_DRAM_CHANNEL_H
#define SMSIM_MEMORY_DRAM_CHANNEL_H

#include "sim/include/smsim_policy.h"
#include "sim/model/memory/dram_banks.h"
#include "sim/model/memory/request.h"

/* Where a line lies in DRAM. */
typedef struct {
    uint32_t row;
    uint16_t bank;
    uint16_t channel;
} DramLocation;

/* Some sectors of one line. */
typedef struct {
    uint64_t line;
    Counters *counters; /* a read's are used until it is done, a write's only while it is accepted */
    uint32_t id;        /* the owner's, returned when a read is done */
    uint32_t pc;        /* with `sm` and `warp`, who caused it; only a user's scheduler looks at them */
    uint16_t sm;        /* NOT_AN_SM and NOT_A_WARP if no warp did */
    uint16_t warp;
    uint8_t sectors;
    bool is_write;
} DramRequest;

/* These are called from dram_channel_advance. They may hand requests to any channel that has not yet advanced
 * beyond their arrival, this one included. */
typedef struct {
    /* Called when a read is scheduled. Its data reaches L2 at `ready`, which is later than that. */
    void (*read_done)(void *context, uint32_t id, Cycle ready);
    /* A full write queue has room again from `cycle`. May be NULL. */
    void (*write_room)(void *context, uint32_t channel, Cycle cycle);
    void *context;
    /* For tests: the commands of each request, as it is served. May be NULL. */
    void (*served)(void *context, const SmsimDramRequest *request, const DramPlan *plan);
} DramSink;

typedef struct DramChannel DramChannel;

/* The channel keeps the pointers, and keeps *next_cycle equal to dram_channel_next_cycle. */
DramChannel *dram_channel_new(const GpuConfig *config, const DramTiming *timing, uint32_t number,
                              const DramSink *sink, Cycle *next_cycle);
void dram_channel_free(DramChannel *channel);

/* Never refuses: a request that finds its queue full waits in front of it, in order of arrival. Requests may
 * be handed over ahead of time and out of order. One that comes too late arrives now. */
void dram_channel_accept(DramChannel *channel, const DramRequest *request, DramLocation location,
                         Cycle arrival);

/* Whether the write queue can take another. The answer holds for the cycle that the channel has advanced to.
 * Reads need no such limit, as L2's miss entries bound them. */
bool dram_channel_has_write_room(const DramChannel *channel);

/* Makes every decision that falls before cycle `end`. */
void dram_channel_advance(DramChannel *channel, Cycle end);

/* No decision falls before this cycle unless another request arrives. NEVER if there is nothing to do. */
Cycle dram_channel_next_cycle(const DramChannel *channel);

#endif

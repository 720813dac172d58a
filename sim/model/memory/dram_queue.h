/* The reads or the writes that a DRAM channel holds, in order of arrival. The first `capacity` that have
 * arrived are the hardware's queue; the others wait in front of it, or are still on their way. */
#ifndef SMSIM_MEMORY_DRAM_QUEUE_H
#define SMSIM_MEMORY_DRAM_QUEUE_H

#include "sim/include/smsim_policy.h"
#include "sim/model/memory/dram_banks.h"

typedef struct DramEntry {
    SmsimDramRequest request; /* first, so that a scheduler's pointer leads back here */
    DramAccess access;
    Counters *counters;
    struct DramEntry *next_spare;
    uint32_t id;
} DramEntry;

/* Both arrays slide forward through their storage, as requests mostly leave near the front. */
typedef struct {
    SmsimDramRequest **requests;
    uint8_t *banks; /* of each request again, to be searched quickly */
    uint32_t count;
    uint32_t capacity;
    uint32_t slid;
    uint32_t room; /* from the front to the end of the storage */
} DramQueue;

void dram_queue_init(DramQueue *queue, uint32_t capacity);
/* Frees its entries too. */
void dram_queue_free(DramQueue *queue);
/* Behind all that arrive no later. */
void dram_queue_insert(DramQueue *queue, DramEntry *entry);
void dram_queue_remove(DramQueue *queue, uint32_t index);
/* A bit for each of the first SMSIM_DRAM_QUEUE_LIMIT requests that goes to a bank. Bits beyond `count` mean
 * nothing. */
uint64_t dram_queue_in_bank(const DramQueue *queue, uint32_t bank);

static inline DramEntry *dram_queue_at(const DramQueue *queue, uint32_t index)
{
    return (DramEntry *)queue->requests[index];
}

/* NEVER if the queue holds fewer. */
static inline Ticks dram_queue_arrival(const DramQueue *queue, uint32_t index)
{
    return index < queue->count ? queue->requests[index]->arrival_cycle * TICKS_PER_CYCLE : NEVER;
}

#endif

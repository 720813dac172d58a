#include "sim/model/memory/dram_queue.h"

#include "base/alloc.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { LEAST_ROOM = 32 };

/* `banks` has spare bytes at its end, so that a search can always read a whole queue's worth. */
static void allocate(DramQueue *queue, uint32_t room)
{
    queue->requests = alloc_uninitialised(room, sizeof(SmsimDramRequest *));
    queue->banks = alloc_zeroed(room + SMSIM_DRAM_QUEUE_LIMIT, 1);
    queue->slid = 0;
    queue->room = room;
}

static void release(const DramQueue *queue)
{
    free(queue->requests - queue->slid);
    free(queue->banks - queue->slid);
}

void dram_queue_init(DramQueue *queue, uint32_t capacity)
{
    *queue = (DramQueue){.capacity = capacity};
    allocate(queue, LEAST_ROOM);
}

void dram_queue_free(DramQueue *queue)
{
    for (uint32_t i = 0; i < queue->count; i++)
        free(dram_queue_at(queue, i));
    release(queue);
}

/* Moves the requests to the start of the storage, which doubles if they would fill more than half. */
OUT_OF_LINE static void make_room(DramQueue *queue)
{
    DramQueue old = *queue;
    bool grows = old.slid < old.count;
    if (grows) {
        allocate(queue, 2 * (old.slid + old.room));
    } else {
        queue->requests -= old.slid;
        queue->banks -= old.slid;
        queue->room += old.slid;
        queue->slid = 0;
    }
    memcpy(queue->requests, old.requests, old.count * sizeof(SmsimDramRequest *));
    memcpy(queue->banks, old.banks, old.count);
    if (grows)
        release(&old);
}

void dram_queue_insert(DramQueue *queue, DramEntry *entry)
{
    if (RARELY(queue->count == queue->room))
        make_room(queue);
    SmsimDramRequest **requests = queue->requests;
    uint8_t *banks = queue->banks;
    uint32_t at = queue->count++;
    for (; at > 0 && requests[at - 1]->arrival_cycle > entry->request.arrival_cycle; at--) {
        requests[at] = requests[at - 1];
        banks[at] = banks[at - 1];
    }
    requests[at] = &entry->request;
    banks[at] = (uint8_t)entry->request.bank;
}

void dram_queue_remove(DramQueue *queue, uint32_t index)
{
    if (index > 0) {
        memmove(queue->requests + 1, queue->requests, index * sizeof(SmsimDramRequest *));
        memmove(queue->banks + 1, queue->banks, index);
    }
    queue->requests++;
    queue->banks++;
    queue->slid++;
    queue->room--;
    queue->count--;
}

uint64_t dram_queue_in_bank(const DramQueue *queue, uint32_t bank)
{
    uint64_t mask = 0;
#ifdef __SSE2__
    for (uint32_t i = 0; i < SMSIM_DRAM_QUEUE_LIMIT; i += sizeof(__m128i)) {
        __m128i same =
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(queue->banks + i)), _mm_set1_epi8((char)bank));
        mask |= (uint64_t)_mm_movemask_epi8(same) << i;
    }
#else
    for (uint32_t i = 0; i < min_u32(queue->count, SMSIM_DRAM_QUEUE_LIMIT); i++)
        mask |= (uint64_t)(queue->banks[i] == bank) << i;
#endif
    return mask;
}

/* A growing pool of small records, and first-in first-out lists of them. Records are named by number, as they
 * move when the pool grows. Each begins with a uint32_t that links it to the next; number 0 is none. */
#ifndef SMSIM_MEMORY_RECORDS_H
#define SMSIM_MEMORY_RECORDS_H

#include "base/alloc.h"
#include "base/numeric.h"
#include "base/vectorised.h"

typedef struct {
    void *items;
    uint32_t first_free;
    uint32_t capacity;
} RecordPool;

typedef struct {
    uint32_t first;
    uint32_t last;
} RecordList;

void records_grow(RecordPool *pool, size_t size);

static inline void *record_at(const RecordPool *pool, uint32_t number, size_t size)
{
    return (char *)pool->items + number * size;
}

static inline uint32_t *record_link(const RecordPool *pool, uint32_t number, size_t size)
{
    return record_at(pool, number, size);
}

/* Pointers to the pool's other records are stale afterwards. */
static inline uint32_t record_take(RecordPool *pool, size_t size)
{
    if (RARELY(!pool->first_free))
        records_grow(pool, size);
    uint32_t number = pool->first_free;
    pool->first_free = *record_link(pool, number, size);
    return number;
}

static inline void record_return(RecordPool *pool, uint32_t number, size_t size)
{
    *record_link(pool, number, size) = pool->first_free;
    pool->first_free = number;
}

static inline void record_list_append(RecordList *list, RecordPool *pool, uint32_t number, size_t size)
{
    *record_link(pool, number, size) = 0;
    *(list->first ? record_link(pool, list->last, size) : &list->first) = number;
    list->last = number;
}

/* Takes the first record off the list and out of the pool. It can be read until the next record_take. */
static inline void *record_list_pop(RecordList *list, RecordPool *pool, size_t size)
{
    uint32_t number = list->first;
    list->first = *record_link(pool, number, size);
    record_return(pool, number, size);
    return record_at(pool, number, size);
}

#endif

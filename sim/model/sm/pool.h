/* Hands out the indices of an array, lowest and most recently used first. */
#ifndef SMSIM_SM_POOL_H
#define SMSIM_SM_POOL_H

#include "base/alloc.h"
#include "base/vectorised.h"

#include <stdbool.h>
#include <stdint.h>

/* Zero-initialise it, and free `order`. */
typedef struct {
    uint16_t *order; /* from `used` on, the free indices in the order of taking */
    uint32_t used;
    uint32_t capacity;
} Pool;

/* Returns the array, resized to the new capacity. */
void *pool_grow(Pool *pool, void *array, size_t item_bytes);

static inline bool pool_is_full(const Pool *pool)
{
    return RARELY(pool->used == pool->capacity);
}

static inline uint32_t pool_take(Pool *pool)
{
    return pool->order[pool->used++];
}

static inline void pool_return(Pool *pool, uint32_t index)
{
    pool->order[--pool->used] = (uint16_t)index;
}

#endif

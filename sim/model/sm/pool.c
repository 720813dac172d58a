#include "sim/model/sm/pool.h"

#include "base/numeric.h"

#include <assert.h>

enum { FIRST_CAPACITY = 32 };

OUT_OF_LINE void *pool_grow(Pool *pool, void *array, size_t item_bytes)
{
    assert(pool->capacity < UINT16_MAX);
    pool->capacity = pool->capacity ? min_u32(2 * pool->capacity, UINT16_MAX) : FIRST_CAPACITY;
    pool->order = alloc_resize(pool->order, pool->capacity, sizeof *pool->order);
    for (uint32_t index = pool->used; index < pool->capacity; index++)
        pool->order[index] = (uint16_t)index;
    return alloc_resize(array, pool->capacity, item_bytes);
}

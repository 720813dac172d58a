#include "sim/model/memory/records.h"

OUT_OF_LINE void records_grow(RecordPool *pool, size_t size)
{
    enum { FIRST_CAPACITY = 64 };
    uint32_t first_new = max_u32(pool->capacity, 1);
    pool->capacity = max_u32(2 * pool->capacity, FIRST_CAPACITY);
    pool->items = alloc_resize(pool->items, pool->capacity, size);
    for (uint32_t number = pool->capacity; number-- > first_new;)
        record_return(pool, number, size);
}

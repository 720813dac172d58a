/* A warp's encoded steps come in chunks. A block store keeps each as its length and then its bytes. */
#ifndef SMSIM_NATIVE_CHUNKS_H
#define SMSIM_NATIVE_CHUNKS_H

#include "base/bytes.h"
#include "traces/block_store.h"

enum { MAX_CHUNK_BYTES = (CHUNK_WORDS - 1) * sizeof(uint64_t), CHUNK_BUDGET_BYTES = 1 << 20 };

static inline bool chunk_keep(BlockStore *store, TraceBlock *block, uint32_t warp, const uint8_t *bytes,
                              size_t size)
{
    block_store_begin_warp(store, block, warp);
    store->draft.words[0] = size;
    memcpy(store->draft.words + 1, bytes, size);
    store->draft.count = 1 + divide_up((uint32_t)size, sizeof(uint64_t));
    return block_store_flush(store);
}

/* Empty after the last. It holds until the next call. */
static inline ByteCursor chunk_next(WarpStream *stored)
{
    if (!stored->refill(stored))
        return (ByteCursor){0};
    const uint8_t *bytes = (const uint8_t *)(stored->cursor + 1);
    return (ByteCursor){bytes, bytes + stored->cursor[0], false};
}

#endif

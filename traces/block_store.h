/* Holds the parsed steps of resident blocks. Up to a budget they stay in memory; the rest of a long warp goes
 * to a temporary file in chunks, and comes back a chunk at a time. */
#ifndef SMSIM_TRACES_BLOCK_STORE_H
#define SMSIM_TRACES_BLOCK_STORE_H

#include "base/files.h"
#include "traces/stream.h"

#include <pthread.h>

enum { CHUNK_WORDS = 510 };

typedef struct {
    uint64_t next_offset;
    uint64_t count;
    uint64_t words[CHUNK_WORDS];
} SpilledChunk;

typedef struct StoredWarp StoredWarp;

typedef struct {
    SmsimError *error;
    uint32_t block_warps;
    size_t budget_bytes;
    size_t resident_bytes;

    ScratchFile file;
    pthread_mutex_t offsets_lock;
    uint64_t file_bytes;
    uint64_t *free_offsets;
    size_t free_count;
    size_t free_capacity;

    StoredWarp *warp; /* being written */
    SpilledChunk draft;
} BlockStore;

void block_store_init(BlockStore *store, uint32_t block_warps, size_t budget_bytes, SmsimError *error);
void block_store_free(BlockStore *store);

/* A block starts with every warp empty. Write each warp once: begin, room and commit for each step, end. */
TraceBlock *block_store_new_block(BlockStore *store, const uint32_t id[3]);
void block_store_begin_warp(BlockStore *store, TraceBlock *block, uint32_t warp);
bool block_store_flush(BlockStore *store);

static inline bool block_store_end_warp(BlockStore *store)
{
    return store->draft.count == 0 || block_store_flush(store);
}

/* Where to write the next step; NULL if the temporary file failed. */
static inline uint64_t *block_store_room(BlockStore *store)
{
    if (store->draft.count + STEP_MAX_WORDS > CHUNK_WORDS && !block_store_flush(store))
        return NULL;
    return store->draft.words + store->draft.count;
}

static inline void block_store_commit(BlockStore *store)
{
    store->draft.count += step_words(store->draft.words[store->draft.count]);
}

#endif

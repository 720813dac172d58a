#include "traces/block_store.h"

#include "base/alloc.h"

#include <string.h>

typedef struct Chunk {
    struct Chunk *next;
    size_t count;
    uint64_t words[];
} Chunk;

/* A warp's steps are its chunks in memory, then its chain of chunks in the file. Any thread may read them, so
 * the store learns of freed memory and of a failure only when the block is released. */
struct StoredWarp {
    WarpStream stream;
    BlockStore *store;
    Chunk *first;
    Chunk *unread;
    Chunk *last;
    uint64_t spilled_chunks;
    uint64_t read_offset;
    uint64_t write_offset;
    SpilledChunk *loaded;
    SmsimError *failure;
};

typedef struct {
    TraceBlock block;
    uint32_t warp_count;
    StoredWarp warps[];
} StoredBlock;

void block_store_init(BlockStore *store, uint32_t block_warps, size_t budget_bytes, SmsimError *error)
{
    *store = (BlockStore){.error = error,
                          .block_warps = block_warps,
                          .budget_bytes = budget_bytes,
                          .offsets_lock = PTHREAD_MUTEX_INITIALIZER};
}

void block_store_free(BlockStore *store)
{
    scratch_close(&store->file);
    free(store->free_offsets);
}

static uint64_t claim_offset(BlockStore *store)
{
    pthread_mutex_lock(&store->offsets_lock);
    uint64_t offset = store->free_count ? store->free_offsets[--store->free_count] : store->file_bytes;
    store->file_bytes = max_u64(store->file_bytes, offset + sizeof(SpilledChunk));
    pthread_mutex_unlock(&store->offsets_lock);
    return offset;
}

static void return_offset(BlockStore *store, uint64_t offset)
{
    pthread_mutex_lock(&store->offsets_lock);
    store->free_offsets =
        alloc_reserve(store->free_offsets, &store->free_capacity, store->free_count + 1, sizeof offset);
    store->free_offsets[store->free_count++] = offset;
    pthread_mutex_unlock(&store->offsets_lock);
}

static bool load_spilled_chunk(StoredWarp *warp)
{
    BlockStore *store = warp->store;
    if (!warp->loaded)
        warp->loaded = alloc_uninitialised(1, sizeof *warp->loaded);
    SmsimError error;
    if (!scratch_read(&store->file, warp->read_offset, warp->loaded, sizeof *warp->loaded, &error)) {
        warp->failure = memcpy(alloc_uninitialised(1, sizeof error), &error, sizeof error);
        warp->spilled_chunks = 0;
        return false;
    }
    return_offset(store, warp->read_offset);
    warp->read_offset = warp->loaded->next_offset;
    if (--warp->spilled_chunks == 0)
        return_offset(store, warp->read_offset);
    warp->stream.cursor = warp->loaded->words;
    warp->stream.end = warp->loaded->words + warp->loaded->count;
    return true;
}

static bool refill(WarpStream *stream)
{
    StoredWarp *warp = (StoredWarp *)stream;
    const Chunk *chunk = warp->unread;
    stream->cursor = stream->end = NULL;
    if (!chunk)
        return warp->spilled_chunks && load_spilled_chunk(warp);
    warp->unread = chunk->next;
    stream->cursor = chunk->words;
    stream->end = chunk->words + chunk->count;
    return true;
}

static void release(TraceBlock *block)
{
    StoredBlock *stored = (StoredBlock *)block;
    for (uint32_t i = 0; i < stored->warp_count; i++) {
        StoredWarp *warp = &stored->warps[i];
        while (warp->first) {
            Chunk *chunk = warp->first;
            warp->first = chunk->next;
            warp->store->resident_bytes -= chunk->count * sizeof(uint64_t);
            free(chunk);
        }
        if (warp->failure)
            *warp->store->error = *warp->failure;
        free(warp->failure);
        free(warp->loaded);
    }
    free(stored);
}

TraceBlock *block_store_new_block(BlockStore *store, const uint32_t id[3])
{
    StoredBlock *stored = alloc_uninitialised(1, sizeof *stored + store->block_warps * sizeof(StoredWarp));
    memcpy(stored->block.id, id, sizeof stored->block.id);
    stored->block.deliver = NULL;
    stored->block.release = release;
    stored->warp_count = store->block_warps;
    for (uint32_t i = 0; i < store->block_warps; i++) {
        stored->warps[i] = (StoredWarp){.stream.refill = refill, .store = store};
        stored->block.warps[i] = &stored->warps[i].stream;
    }
    return &stored->block;
}

void block_store_begin_warp(BlockStore *store, TraceBlock *block, uint32_t warp)
{
    store->warp = &((StoredBlock *)block)->warps[warp];
    store->draft.count = 0;
}

static bool spill(BlockStore *store, StoredWarp *warp)
{
    if (warp->spilled_chunks++ == 0)
        warp->read_offset = warp->write_offset = claim_offset(store);
    uint64_t offset = warp->write_offset;
    store->draft.next_offset = warp->write_offset = claim_offset(store);
    return scratch_write(&store->file, offset, &store->draft, sizeof store->draft, store->error);
}

static void keep(BlockStore *store, StoredWarp *warp)
{
    size_t bytes = store->draft.count * sizeof(uint64_t);
    Chunk *chunk = alloc_uninitialised(1, sizeof *chunk + bytes);
    chunk->next = NULL;
    chunk->count = store->draft.count;
    memcpy(chunk->words, store->draft.words, bytes);
    *(warp->first ? &warp->last->next : &warp->first) = chunk;
    warp->last = chunk;
    warp->unread = warp->first;
    store->resident_bytes += bytes;
}

bool block_store_flush(BlockStore *store)
{
    StoredWarp *warp = store->warp;
    bool ok = true;
    /* A warp needs one chunk in memory anyway, so its first always stays. */
    if (warp->spilled_chunks || (warp->first && store->resident_bytes >= store->budget_bytes))
        ok = spill(store, warp);
    else
        keep(store, warp);
    store->draft.count = 0;
    return ok;
}

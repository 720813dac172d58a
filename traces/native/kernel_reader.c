#include "traces/native/kernel_reader.h"

#include "base/vectorised.h"
#include "traces/native/chunks.h"

/* Most warps are one chunk. The first chunks of a block lie together, once for neighbours that are alike. */
struct NativeBlock {
    TraceBlock block;
    NativeReader *reader;
    NativeWarp *decoders;     /* of the warps that are not common, and then their first chunks */
    TraceBlock *later_chunks; /* NULL if there are none */
    bool is_damaged;
    Map shared_signals;
    WarpStream common[];
};

typedef struct {
    size_t start;
    size_t size;
} Stretch;

typedef struct {
    uint64_t anchor;
    Stretch first_chunk;
    uint32_t number;
    bool has_later_chunks;
} StoredSteps;

static inline bool has_more(NativeWarp *warp)
{
    if (warp->coder.run || warp->chunk.next != warp->chunk.end)
        return true;
    if (!warp->later_chunks)
        return false;
    warp->chunk = chunk_next(warp->later_chunks);
    return warp->chunk.next != NULL;
}

bool native_decode_step(NativeWarp *warp, uint64_t *step)
{
    if (!has_more(warp))
        return false;
    warp->is_poll = step_decode(&warp->coder, &warp->reader->shapes, &warp->chunk, step, &warp->mark);
    if (!RARELY(warp->chunk.failed || warp->coder.next_index - 1 >= warp->reader->reader.program->count))
        return true;
    warp->block->is_damaged = true;
    warp->coder.run = 0;
    warp->chunk = (ByteCursor){0};
    warp->later_chunks = NULL;
    return false;
}

/* The hot path of a replay, so it has the whole decoder inside it. */
VECTORISED static bool refill(WarpStream *stream)
{
    NativeWarp *warp = (NativeWarp *)stream;
    uint64_t *out = warp->words, *full = warp->words + DECODED_WORDS - STEP_MAX_WORDS;
    while (out < full && native_decode_step(warp, out)) {
        out += step_words(*out);
        if (!warp->coder.run || out >= full)
            continue;
        uint32_t instructions_left = warp->reader->reader.program->count - warp->coder.next_index;
        out += step_decode_run(&warp->coder, out, min_u32((uint32_t)(full - out), instructions_left));
    }
    stream->cursor = warp->words;
    stream->end = out;
    return out != warp->words;
}

static void release(TraceBlock *base)
{
    NativeBlock *block = (NativeBlock *)base;
    if (block->is_damaged)
        native_damaged(block->reader->workload->native, "a warp's steps cannot be read",
                       block->reader->error);
    if (block->later_chunks)
        block->later_chunks->release(block->later_chunks);
    free(block->decoders);
    map_free(&block->shared_signals);
    free(block);
}

static void deliver(TraceBlock *base, uint32_t offset)
{
    signals_note_delivery(&((NativeBlock *)base)->shared_signals, offset);
}

static void drop_waits(TraceBlock *base)
{
    for (uint32_t i = 0; i < ((NativeBlock *)base)->reader->store.block_warps; i++) {
        NativeWarp *warp = (NativeWarp *)base->warps[i];
        warp->stream.issue = NULL;
        warp->stream.would_wait = NULL;
        warp->stream.refill = refill;
    }
}

static ByteCursor *more_input(NativeReader *reader)
{
    if (reader->in.next == reader->in.end && !reader->in.failed) {
        Extent extent = extent_read(&reader->frame_extents);
        bool read = !reader->frame_extents.failed &&
                    native_read_frame(reader->workload->native, extent, &reader->frame, reader->error);
        reader->in = read ? (ByteCursor){reader->frame.data, reader->frame.data + reader->frame.size, false}
                          : (ByteCursor){.failed = true};
    }
    return &reader->in;
}

static Stretch keep_first_chunk(NativeReader *reader, size_t size, Stretch previous)
{
    Bytes *kept = &reader->first_chunks;
    if (size == previous.size && memcmp(kept->data + previous.start, reader->in.next, size) == 0)
        return previous;
    bytes_add(kept, reader->in.next, size);
    return (Stretch){kept->size - size, size};
}

static bool keep_later_chunk(NativeReader *reader, NativeBlock *block, uint32_t number, size_t size)
{
    if (!block->later_chunks)
        block->later_chunks = block_store_new_block(&reader->store, reader->id);
    return chunk_keep(&reader->store, block->later_chunks, number, reader->in.next, size);
}

/* `previous` is where the previous warp's first chunk is kept. */
static StoredSteps read_warp(NativeReader *reader, NativeBlock *block, uint32_t number, Stretch previous)
{
    StoredSteps steps = {.anchor = reader->anchor += take_signed(more_input(reader)), .number = number};
    for (uint32_t size; (size = take_count(more_input(reader))) != 0; reader->in.next += size) {
        steps.has_later_chunks = steps.first_chunk.size != 0;
        if (size > MAX_CHUNK_BYTES ||
            (steps.has_later_chunks && !keep_later_chunk(reader, block, number, size)))
            reader->in.failed = true;
        else if (!steps.has_later_chunks)
            steps.first_chunk = keep_first_chunk(reader, size, previous);
    }
    return steps;
}

static ByteCursor cursor_over(const uint8_t *chunks, Stretch stretch)
{
    return (ByteCursor){chunks + stretch.start, chunks + stretch.start + stretch.size, false};
}

static bool has_ended(WarpStream *stream)
{
    (void)stream;
    return false;
}

static bool start_if_common(NativeReader *reader, NativeBlock *block, const StoredSteps *steps)
{
    if (!reader->reader.allows_bases || reader->sites.count || steps->has_later_chunks ||
        !steps->first_chunk.size)
        return false;
    const CommonWarp *common =
        common_steps_find(&reader->common, cursor_over(reader->first_chunks.data, steps->first_chunk),
                          &reader->shapes, reader->reader.program->count);
    if (!common)
        return false;
    WarpStream *stream = block->block.warps[steps->number] = &block->common[steps->number];
    *stream = (WarpStream){.cursor = common->words,
                           .end = common->words + common->word_count,
                           .refill = has_ended,
                           .global_base = steps->anchor};
    return true;
}

static void start_decoder(NativeWarp *warp, NativeBlock *block, const StoredSteps *steps,
                          const uint8_t *chunks)
{
    NativeReader *reader = block->reader;
    if (reader->sites.count)
        memset(warp, 0, sizeof *warp);
    else
        memset(warp, 0, offsetof(NativeWarp, coder.predictions));
    warp->stream.refill = refill;
    warp->reader = reader;
    warp->block = block;
    warp->coder.global = steps->anchor;
    warp->chunk = cursor_over(chunks, steps->first_chunk);
    if (steps->has_later_chunks && block->later_chunks)
        warp->later_chunks = block->later_chunks->warps[steps->number];
    if (reader->sites.count)
        native_replay_waits(warp, &block->shared_signals);
    block->block.warps[steps->number] = &warp->stream;
}

static void read_warps(NativeReader *reader, NativeBlock *block)
{
    StoredSteps own[MAX_BLOCK_WARPS];
    uint32_t count = 0;
    Stretch previous = {0};
    Bytes *kept = &reader->first_chunks;
    kept->size = 0;
    for (uint32_t i = 0; i < reader->store.block_warps; i++) {
        own[count] = read_warp(reader, block, i, previous);
        previous = own[count].first_chunk;
        count += !start_if_common(reader, block, &own[count]);
    }
    if (!count)
        return;
    block->decoders = alloc_uninitialised(1, count * sizeof(NativeWarp) + kept->size);
    uint8_t *chunks = (uint8_t *)(block->decoders + count);
    if (kept->size)
        memcpy(chunks, kept->data, kept->size);
    for (uint32_t i = 0; i < count; i++)
        start_decoder(&block->decoders[i], block, &own[i], chunks);
}

static bool next_block(KernelReader *base, TraceBlock **out)
{
    NativeReader *reader = (NativeReader *)base;
    *out = NULL;
    if (reader->blocks_left == 0)
        return true;
    reader->blocks_left--;
    for (int i = 0; i < 3; i++)
        reader->id[i] += (uint32_t)take_signed(more_input(reader));
    NativeBlock *block =
        alloc_uninitialised(1, sizeof *block + reader->store.block_warps * sizeof(WarpStream));
    block->reader = reader;
    block->decoders = NULL;
    block->later_chunks = NULL;
    block->is_damaged = false;
    block->shared_signals = (Map){0};
    block->block.release = release;
    block->block.watch = NULL;
    block->block.deliver = reader->workload->records_waits ? deliver : NULL;
    memcpy(block->block.id, reader->id, sizeof reader->id);
    read_warps(reader, block);
    if (!reader->in.failed) {
        *out = &block->block;
        return true;
    }
    release(&block->block);
    return reader->error->status == SMSIM_OK &&
           native_damaged(reader->workload->native, "a block cannot be read", reader->error);
}

static void close_reader(KernelReader *base)
{
    NativeReader *reader = (NativeReader *)base;
    if (reader->gave_up)
        warnings_add(&reader->workload->warnings, place_of(reader->kernel->path),
                     "a recorded wait in %.200s cannot end on this GPU, so it was given up; run the program "
                     "itself instead",
                     reader->kernel->name);
    block_store_free(&reader->store);
    shape_table_free(&reader->shapes);
    common_steps_free(&reader->common);
    wait_sites_free(&reader->sites);
    map_free(&reader->global_signals);
    map_free(&reader->global_writers);
    free(reader->contents.data);
    free(reader->frame.data);
    free(reader->first_chunks.data);
    free(reader);
}

static bool read_contents(NativeReader *reader)
{
    ByteCursor in = {reader->contents.data, reader->contents.data + reader->contents.size, false};
    reader->blocks_left = take_number(&in);
    shape_table_read(&in, &reader->shapes);
    wait_sites_read(&in, &reader->sites, reader->reader.program->count);
    reader->reader.scope =
        wait_sites_poll_global(&reader->sites) ? SCOPE_GRID : kernel_least_scope(reader->kernel);
    reader->reader.stream_scope = reader->reader.scope == SCOPE_GRID ? SCOPE_GRID : SCOPE_BLOCK;
    /* The blocks that were cancelled are not in the file, so those that are cannot stand for the grid. */
    for (uint32_t i = 0; i < reader->reader.program->count; i++) {
        if (reader->reader.program->instrs[i]->async == ASYNC_CANCEL_CLUSTER)
            reader->reader.scope = SCOPE_GRID;
    }
    reader->reader.commit = reader->sites.count ? native_commit_progress : NULL;
    reader->reader.drop_waits = reader->sites.count ? drop_waits : NULL;
    take_count(&in);
    reader->frame_extents = in;
    return !in.failed ||
           native_damaged(reader->workload->native, "a kernel's contents cannot be read", reader->error);
}

KernelReader *native_open_kernel(const Kernel *kernel, Workload *workload, SmsimError *error)
{
    const NativeKernel *source = kernel->source;
    NativeReader *reader = alloc_zeroed(1, sizeof *reader);
    reader->reader = (KernelReader){.program = native_program(workload, source->program, error),
                                    .next_block = next_block,
                                    .close = close_reader};
    reader->kernel = kernel;
    reader->workload = workload;
    reader->error = error;
    block_store_init(&reader->store, kernel_block_warps(kernel), CHUNK_BUDGET_BYTES, error);
    if (reader->reader.program &&
        native_read_frame(workload->native, source->contents, &reader->contents, error) &&
        read_contents(reader))
        return &reader->reader;
    close_reader(&reader->reader);
    return NULL;
}

bool native_kernel_has_waits(Workload *workload, const NativeKernel *kernel)
{
    /* Damage is left for the kernel's turn to report. */
    SmsimError ignored;
    Bytes contents = {0};
    bool has_waits = !native_read_frame(workload->native, kernel->contents, &contents, &ignored);
    ByteCursor in = {contents.data, contents.data + contents.size, false};
    ShapeTable shapes;
    take_number(&in);
    shape_table_read(&in, &shapes);
    has_waits |= take_number(&in) != 0;
    shape_table_free(&shapes);
    free(contents.data);
    return has_waits;
}

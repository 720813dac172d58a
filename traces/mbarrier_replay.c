#include "traces/mbarrier_replay.h"

#include "base/alloc.h"
#include "base/map.h"
#include "traces/mbarrier_steps.h"

#include <string.h>

/* A trace can lack what ends a phase. Waits are given up when a cluster has done nothing else for this long.
 */
enum { PATIENCE_CYCLES = 50000, PATIENCE_WITH_UPDATES_CYCLES = 5000000 };

typedef struct {
    uint32_t expected;
    uint32_t pending;
    uint32_t bytes;
    uint32_t parity;
} Mbarrier;

/* One block, in a launch without clusters. */
typedef struct {
    Map numbers; /* of the mbarriers, from 1, by rank and offset */
    Mbarrier *mbarriers;
    size_t capacity;
    MbarrierStep *under_way; /* oldest first; each address has its rank */
    size_t under_way_count;
    size_t under_way_capacity;
    uint64_t progress_cycle;
    uint32_t blocks;
    uint32_t users;
    bool follows_waits;
    bool gave_up;
} Cluster;

typedef struct {
    KernelReader reader;
    KernelReader *source;
    const Kernel *kernel;
    Warnings *warnings;
    Cluster *cluster; /* the one that the latest block belongs to */
    uint64_t blocks_read;
    uint32_t instructions_seen;
    bool has_async_work;
    bool has_remote_stores;
} Replay;

typedef struct ReplayedBlock ReplayedBlock;

typedef struct {
    WarpStream stream;
    WarpStream *source;
    ReplayedBlock *block;
    const uint64_t *failed_wait;
} ReplayedWarp;

struct ReplayedBlock {
    TraceBlock block;
    TraceBlock *source;
    Replay *replay;
    Cluster *cluster;
    uint32_t rank;
    ReplayedWarp warps[];
};

/* From a step's form of an address to one that always has the rank. */
static uint32_t cluster_address(const ReplayedBlock *block, uint32_t address)
{
    return address >> RANK_SHIFT ? address - (1U << RANK_SHIFT) : block->rank << RANK_SHIFT | address;
}

/* NULL if the trace has not set it up. */
static Mbarrier *find_mbarrier(const Cluster *cluster, uint32_t address)
{
    uint32_t number = map_get(&cluster->numbers, address);
    return number ? &cluster->mbarriers[number - 1] : NULL;
}

static void initialise(Cluster *cluster, MbarrierStep step)
{
    uint32_t *number = map_slot(&cluster->numbers, step.address);
    if (!*number)
        *number = (uint32_t)cluster->numbers.count;
    cluster->mbarriers = alloc_reserve(cluster->mbarriers, &cluster->capacity, *number, sizeof(Mbarrier));
    cluster->mbarriers[*number - 1] = (Mbarrier){.expected = step.amount, .pending = step.amount};
}

static void apply(const Cluster *cluster, MbarrierStep step)
{
    Mbarrier *mbarrier = find_mbarrier(cluster, step.address);
    if (!mbarrier)
        return;
    uint32_t arrivals = step.kind == MBARRIER_ARRIVE ? step.amount : step.kind == MBARRIER_ARRIVE_AND_EXPECT;
    mbarrier->pending -= arrivals;
    mbarrier->expected -= step.drops_out ? arrivals : 0;
    if (step.kind != MBARRIER_ARRIVE)
        mbarrier->bytes += step.kind == MBARRIER_COMPLETE ? 0 - step.amount : step.amount;
    if (mbarrier->pending || mbarrier->bytes)
        return;
    mbarrier->pending = mbarrier->expected;
    mbarrier->parity ^= 1;
}

static void send(Cluster *cluster, MbarrierStep step)
{
    if (step.address >> RANK_SHIFT >= cluster->blocks)
        return;
    cluster->under_way = alloc_reserve(cluster->under_way, &cluster->under_way_capacity,
                                       cluster->under_way_count + 1, sizeof step);
    cluster->under_way[cluster->under_way_count++] = step;
}

static void deliver(TraceBlock *base, uint32_t offset)
{
    ReplayedBlock *block = (ReplayedBlock *)base;
    Cluster *cluster = block->cluster;
    for (size_t i = 0; i < cluster->under_way_count; i++) {
        MbarrierStep *step = &cluster->under_way[i];
        if (step->address == (block->rank << RANK_SHIFT | offset)) {
            apply(cluster, *step);
            memmove(step, step + 1, (--cluster->under_way_count - i) * sizeof *step);
            return;
        }
    }
}

static MbarrierStep lane_step(const ReplayedBlock *block, const WarpStep *step, uint32_t lane)
{
    MbarrierStep unpacked = mbarrier_step_unpack(step->addresses[lane]);
    unpacked.address = cluster_address(block, unpacked.address);
    return unpacked;
}

static bool would_wait(WarpStream *stream)
{
    const ReplayedBlock *block = ((ReplayedWarp *)stream)->block;
    WarpStep step = step_view(stream->cursor);
    if (!block->cluster->follows_waits || !is_mbarrier_step(&step))
        return false;
    for (uint32_t lane = 0; lane < bit_count(step.lanes); lane++) {
        MbarrierStep wait = lane_step(block, &step, lane);
        const Mbarrier *mbarrier = find_mbarrier(block->cluster, wait.address);
        if (wait.kind == MBARRIER_WAIT && mbarrier && mbarrier->parity == wait.amount)
            return true;
    }
    return false;
}

static void fail_wait(ReplayedWarp *warp, uint64_t cycle)
{
    Cluster *cluster = warp->block->cluster;
    if (cycle > cluster->progress_cycle +
                    (cluster->under_way_count ? PATIENCE_WITH_UPDATES_CYCLES : PATIENCE_CYCLES)) {
        cluster->gave_up = true;
        cluster->follows_waits = false;
        return;
    }
    warp->failed_wait = warp->stream.cursor;
    warp->stream.end = warp->failed_wait + step_words(*warp->failed_wait);
}

static void send_transfer(Cluster *cluster, const WarpStep *step)
{
    BulkTransfer transfer;
    memcpy(&transfer, step->addresses, sizeof transfer);
    for (uint64_t ranks = transfer.ranks; ranks;)
        send(cluster,
             (MbarrierStep){.kind = MBARRIER_COMPLETE,
                            .amount = (uint32_t)transfer.shared_bytes,
                            .address = bulk_told_rank(&transfer, take_lowest_bit(&ranks)) << RANK_SHIFT |
                                       (transfer.mbarrier & SHARED_OFFSET_MASK)});
}

static void issue(WarpStream *stream, uint64_t cycle)
{
    ReplayedWarp *warp = (ReplayedWarp *)stream;
    Cluster *cluster = warp->block->cluster;
    if (would_wait(stream)) {
        fail_wait(warp, cycle);
        return;
    }
    cluster->progress_cycle = max_u64(cluster->progress_cycle, cycle);
    WarpStep step = step_view(stream->cursor);
    if (step.form == ADDRESSES_TRANSFER)
        send_transfer(cluster, &step);
    for (uint32_t lane = 0; is_mbarrier_step(&step) && lane < bit_count(step.lanes); lane++) {
        MbarrierStep update = lane_step(warp->block, &step, lane);
        if (update.kind == MBARRIER_INIT)
            initialise(cluster, update);
        else if (update.takes_time)
            send(cluster, update);
        else if (update.kind != MBARRIER_WAIT)
            apply(cluster, update);
    }
}

static bool refill(WarpStream *stream)
{
    ReplayedWarp *warp = (ReplayedWarp *)stream;
    WarpStream *source = warp->source;
    if (!warp->failed_wait && source->cursor == source->end && !source->refill(source))
        return false;
    stream->cursor = warp->failed_wait ? warp->failed_wait : source->cursor;
    stream->end = source->cursor = source->end;
    warp->failed_wait = NULL;
    return true;
}

static void leave_cluster(const Replay *replay, Cluster *cluster)
{
    if (!cluster || --cluster->users)
        return;
    if (cluster->gave_up)
        warnings_add(replay->warnings, place_of(replay->kernel->path),
                     "a wait for an mbarrier in %.200s was given up, as the trace lacks what ends it; the "
                     "kernel's cycles are too high",
                     replay->kernel->name);
    map_free(&cluster->numbers);
    free(cluster->mbarriers);
    free(cluster->under_way);
    free(cluster);
}

static void release(TraceBlock *base)
{
    ReplayedBlock *block = (ReplayedBlock *)base;
    leave_cluster(block->replay, block->cluster);
    block->source->release(block->source);
    free(block);
}

static void drop_waits(TraceBlock *base)
{
    if (base->release == release)
        ((ReplayedBlock *)base)->cluster->follows_waits = false;
}

static void note_new_instructions(Replay *replay)
{
    const SassProgram *program = replay->reader.program;
    for (; replay->instructions_seen < program->count; replay->instructions_seen++) {
        SassAsync kind = program->instrs[replay->instructions_seen]->async;
        replay->has_async_work |= kind != ASYNC_NONE;
        replay->has_remote_stores |= kind == ASYNC_REMOTE_STORE;
    }
}

static void start_cluster(Replay *replay, uint32_t blocks)
{
    leave_cluster(replay, replay->cluster);
    replay->cluster = alloc_zeroed(1, sizeof(Cluster));
    *replay->cluster = (Cluster){.blocks = blocks, .users = 1, .follows_waits = true};
}

static bool next_block(KernelReader *base, TraceBlock **out)
{
    Replay *replay = (Replay *)base;
    if (!replay->source->next_block(replay->source, out))
        return false;
    note_new_instructions(replay);
    uint32_t cluster_blocks = max_u32(kernel_cluster_blocks(replay->kernel), 1);
    if (!*out || (cluster_blocks == 1 && !replay->has_async_work))
        return true;
    uint32_t rank = (uint32_t)(replay->blocks_read++ % cluster_blocks),
             warps = kernel_block_warps(replay->kernel);
    if (rank == 0)
        start_cluster(replay, cluster_blocks);
    replay->cluster->users++;
    if (replay->has_remote_stores) {
        replay->cluster->follows_waits = false;
        warnings_add(replay->warnings, place_of(replay->kernel->path),
                     "the trace does not say which mbarrier an st.async or red.async tells, so waits for "
                     "mbarriers are not timed");
    }
    ReplayedBlock *block = alloc_zeroed(1, sizeof *block + warps * sizeof(ReplayedWarp));
    *block = (ReplayedBlock){{.release = release, .deliver = deliver}, *out, replay, replay->cluster, rank};
    memcpy(block->block.id, (*out)->id, sizeof block->block.id);
    for (uint32_t i = 0; i < warps; i++) {
        block->warps[i] = (ReplayedWarp){
            {.refill = refill, .issue = issue, .would_wait = would_wait}, (*out)->warps[i], block, NULL};
        block->block.warps[i] = &block->warps[i].stream;
    }
    *out = &block->block;
    return true;
}

static void close_reader(KernelReader *base)
{
    Replay *replay = (Replay *)base;
    leave_cluster(replay, replay->cluster);
    replay->source->close(replay->source);
    free(replay);
}

KernelReader *mbarrier_replay_open(KernelReader *source, const Kernel *kernel, Warnings *warnings)
{
    Replay *replay = alloc_zeroed(1, sizeof *replay);
    *replay = (Replay){.reader = {.program = source->program,
                                  .next_block = next_block,
                                  .close = close_reader,
                                  .scope = kernel_least_scope(kernel),
                                  .stream_scope = kernel_least_scope(kernel),
                                  .drop_waits = drop_waits},
                       .source = source,
                       .kernel = kernel,
                       .warnings = warnings};
    return &replay->reader;
}

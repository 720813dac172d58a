/* Making and ending a launch's blocks. */
#include "isa/exec/cluster.h"
#include "isa/exec/coordinates.h"
#include "isa/exec/deliveries.h"
#include "isa/exec/executor.h"
#include "isa/exec/tensor_memory.h"

/* Kernels for sm_87 clear the convergence barriers unless UR2 is set, and then set it. The test makes sense
 * only if UR2 outlives the warp, so every warp here finds it set. */
enum { PROLOGUE_REGISTER = 2 };
/* The driver's functions take their arguments in R4 to R15. */
enum { LEAST_REGISTERS = 16 };

static void place_in_grid(const ExecLaunch *launch, ExecBlock *block, uint64_t number, ExecCluster **cluster)
{
    if (!launch->cluster_blocks) {
        split_number(number, launch->grid, block->id);
        return;
    }
    uint32_t clusters[3], within[3];
    for (int axis = 0; axis < 3; axis++)
        clusters[axis] = launch->grid[axis] / launch->cluster[axis];
    block->rank = (uint32_t)(number % launch->cluster_blocks);
    split_number(number / launch->cluster_blocks, clusters, block->id);
    split_number(block->rank, launch->cluster, within);
    for (int axis = 0; axis < 3; axis++)
        block->id[axis] = block->id[axis] * launch->cluster[axis] + within[axis];
    cluster_join(launch, cluster, block);
}

static uint32_t thread_count(const ExecLaunch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static size_t register_count(const ExecLaunch *launch)
{
    return max_u32(launch->program->file_sizes[FILE_REGISTERS], LEAST_REGISTERS);
}

static size_t warp_vectors(const ExecLaunch *launch)
{
    return register_count(launch) + launch->program->file_sizes[FILE_UNIFORM];
}

/* A block's storage is its warps' registers, its shared memory and the sink. A load may read a whole vector
 * from the end of shared memory, and so into the sink. */
static size_t bytes_before_sink(const ExecLaunch *launch, uint32_t warps)
{
    return warps * warp_vectors(launch) * sizeof(Lanes) + round_up(launch->shared_total, CACHE_LINE_BYTES);
}

static ExecBlock *allocate_block(const ExecLaunch *launch)
{
    uint32_t warps = divide_up(thread_count(launch), WARP_LANES);
    ExecBlock *block = alloc_uninitialised(1, sizeof *block + warps * sizeof(ExecWarp));
    block->warp_count = warps;
    block->storage = alloc_aligned(1, bytes_before_sink(launch, warps) + WIDEST_OPERAND * sizeof(Lanes));
    memset((uint8_t *)block->storage + bytes_before_sink(launch, warps), 0, WIDEST_OPERAND * sizeof(Lanes));
    return block;
}

static void start_warp(ExecLaunch *launch, ExecBlock *block, uint32_t number)
{
    ExecWarp *warp = &block->warps[number];
    memset(warp, 0, offsetof(ExecWarp, splits));
    warp->active = warp->alive =
        (uint32_t)low_bits(min_u32(thread_count(launch) - number * WARP_LANES, WARP_LANES));
    warp->code = launch->program->code;
    warp->files[FILE_REGISTERS] = (Lanes *)block->storage + number * warp_vectors(launch);
    warp->files[FILE_UNIFORM] = warp->files[FILE_REGISTERS] + register_count(launch);
    warp->files[FILE_POOL] = launch->pool;
    warp->files[FILE_SINK] = block->sink;
    warp->predicates[PREDICATE_TRUE] = warp->predicates[PREDICATE_UNIFORM_TRUE] = UINT32_MAX;
    if (launch->program->file_sizes[FILE_UNIFORM] > PROLOGUE_REGISTER) {
        Words *prologue = (Words *)&warp->files[FILE_UNIFORM][PROLOGUE_REGISTER];
        EACH_VECTOR (v)
            prologue[v] = splat(1);
    }
    warp->launch = launch;
    warp->block = block;
    warp->number = warp->place = number;
}

static ExecBlock *start_block(ExecLaunch *launch, ExecBlock *block, uint64_t number, ExecCluster **cluster)
{
    uint32_t warps = block->warp_count;
    uint8_t *storage = memset(block->storage, 0, bytes_before_sink(launch, warps));
    *block = (ExecBlock){.warp_count = warps,
                         .running = (uint32_t)low_bits(warps),
                         .shared = storage + warps * warp_vectors(launch) * sizeof(Lanes),
                         .first_due = UINT64_MAX,
                         .storage = storage,
                         .sink = (Lanes *)(storage + bytes_before_sink(launch, warps))};
    place_in_grid(launch, block, number, cluster);
    if (launch->program->allocator_bytes)
        tensor_memory_prepare_allocator(launch, block);
    for (uint32_t i = 0; i < warps; i++)
        start_warp(launch, block, i);
    return block;
}

ExecBlock *exec_block_new(ExecLaunch *launch, uint64_t number)
{
    ExecBlock *block = start_block(launch, allocate_block(launch), number, &launch->open_cluster);
    block->is_timed = launch->is_timed;
    return block;
}

void exec_blocks_start_untimed(ExecLaunch *launch, uint64_t first, ExecBlock **blocks)
{
    ExecCluster *cluster = NULL;
    for (uint32_t i = 0; i < max_u32(launch->cluster_blocks, 1); i++) {
        uint32_t hints[ALLOCATION_HINTS] = {0};
        if (blocks[i])
            memcpy(hints, blocks[i]->allocation_hints, sizeof hints);
        blocks[i] = start_block(launch, blocks[i] ? blocks[i] : allocate_block(launch), first + i, &cluster);
        memcpy(blocks[i]->allocation_hints, hints, sizeof hints);
    }
}

void exec_block_end(ExecBlock *block)
{
    deliveries_finish(block);
    if (block->attachment)
        block->attachment->release(block->attachment, block);
    block->attachment = NULL;
    for (ExecWarp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (!warp->stacks && !warp->stack && !warp->products)
            continue;
        free(warp->stacks);
        free(warp->stack);
        free(warp->products);
        warp->stacks = NULL;
        warp->stack = NULL;
        warp->products = NULL;
    }
    if (block->cluster)
        cluster_leave(block);
    block->cluster = NULL;
    free(block->tensor_memory);
    block->tensor_memory = NULL;
    free(block->updates);
    block->updates = NULL;
    block->update_count = 0;
}

void exec_block_free(ExecBlock *block)
{
    exec_block_end(block);
    free(block->storage);
    free(block);
}

void exec_thread_id(const ExecWarp *warp, uint32_t lane, uint32_t id[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        id[axis] = warp->launch->thread_ids[3 * (size_t)warp->number + axis].u[lane];
}

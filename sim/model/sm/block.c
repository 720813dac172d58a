#include "sim/model/sm/block.h"

#include "base/alloc.h"

#include <string.h>

Block *block_new(Launch *launch, TraceBlock *trace)
{
    uint32_t warp_slots = launch->program.slot_count;
    Block *block = alloc_zeroed(1, sizeof *block + (size_t)launch->block_warps * warp_slots * sizeof(Slot));
    block->launch = launch;
    block->trace = trace;
    block->instrs = launch->program.instrs;
    block->warp_slots = warp_slots;
    block->code_end_pc = launch->program.program->end_pc;
    return block;
}

void block_join_cluster(Block *block, Cluster *previous)
{
    block->rank = (uint32_t)(block->number % block->launch->cluster_blocks);
    block->cluster = block->rank ? previous : alloc_zeroed(1, sizeof(Cluster));
    block->cluster->blocks[block->rank] = block;
    block->cluster->running |= bit(block->rank);
}

static void leave_cluster(const Block *block)
{
    block->cluster->blocks[block->rank] = NULL;
    if (memcmp(block->cluster->blocks, (Block *[MAX_CLUSTER_BLOCKS]){0}, sizeof block->cluster->blocks) == 0)
        free(block->cluster);
}

void block_free(Block *block)
{
    if (block->cluster)
        leave_cluster(block);
    block->trace->release(block->trace);
    free(block);
}

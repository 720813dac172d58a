#include "isa/exec/cluster.h"

#include "isa/exec/lanes.h"

void cluster_join(const ExecLaunch *launch, ExecCluster **open, ExecBlock *block)
{
    if (block->rank == 0) {
        *open = alloc_zeroed(1, sizeof(ExecCluster));
        (*open)->running = (uint32_t)low_bits(launch->cluster_blocks);
    }
    block->cluster = *open;
    block->cluster->blocks[block->rank] = block;
}

void cluster_leave(ExecBlock *block)
{
    block->cluster->blocks[block->rank] = NULL;
    for (size_t rank = 0; rank < MAX_CLUSTER_BLOCKS; rank++) {
        if (block->cluster->blocks[rank])
            return;
    }
    free(block->cluster);
}

void cluster_count_arrivals(ExecBlock *block)
{
    ExecCluster *cluster = block->cluster;
    if (block->running & ~block->at_cluster_barrier)
        return;
    block->at_cluster_barrier = 0;
    if (block->running)
        cluster->arrived |= 1U << block->rank;
    else
        cluster->running &= ~(1U << block->rank);
    if (!cluster->arrived || cluster->running & ~cluster->arrived)
        return;
    cluster->arrived = 0;
    cluster->phase++;
    for (uint64_t ranks = cluster->running; ranks;) {
        ExecBlock *member = cluster->blocks[take_lowest_bit(&ranks)];
        for (uint64_t waiting = member->waiting_for_cluster; waiting;)
            member->warps[take_lowest_bit(&waiting)].at_barrier = false;
        member->waiting_for_cluster = 0;
    }
}

static void run_cluster_barrier(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    ExecBlock *block = warp->block;
    if (!block->cluster) {
        exec_fault(warp, in, lowest_bit(lanes), "Launch it with a cluster size.",
                   "a cluster barrier in a launch without clusters");
    } else if (in->kind == ASYNC_CLUSTER_ARRIVE) {
        warp->cluster_phase = block->cluster->phase;
        block->at_cluster_barrier |= 1U << warp->number;
        cluster_count_arrivals(block);
    } else if (warp->cluster_phase == block->cluster->phase) {
        warp->at_barrier = true;
        block->waiting_for_cluster |= 1U << warp->number;
    }
}

static void decode_cluster_barrier(Decoder *d)
{
    d->in->kind = decoded_sass(d)->async;
    d->in->run = run_cluster_barrier;
}

const OpcodeRow cluster_opcodes[] = {{"UCGABAR_ARV|UCGABAR_WAIT", decode_cluster_barrier}, {0}};

#include "sim/model/gpu/cluster_network.h"

#include "sim/model/gpu/front_end.h"

static void pass_on(Gpu *gpu, const ClusterMessage *message, uint32_t rank, DueKind kind)
{
    Block *block = message->cluster->blocks[rank];
    if (!(message->cluster->running & bit(rank)) || !block)
        return;
    Due due = {.cycle = max_u64(message->arrival, block->start),
               .kind = kind,
               .is_remote = true,
               .block = block,
               .offset = message->offset};
    inbox_add_due(&gpu->inboxes[block->sm], due);
}

void cluster_network_deliver(Gpu *gpu, const ClusterMessage *message)
{
    if (message->kind >= GRID_TRIGGER) {
        front_end_take_signal(gpu, message);
        return;
    }
    Cluster *cluster = message->cluster;
    if (message->kind == CLUSTER_MBARRIER) {
        pass_on(gpu, message, message->rank, DUE_MBARRIER);
        return;
    }
    if (message->kind == CLUSTER_ARRIVAL)
        cluster->arrived |= bit(message->rank);
    else
        cluster->running &= ~bit(message->rank);
    if (!cluster->arrived || cluster->running & ~cluster->arrived)
        return;
    cluster->arrived = 0;
    for (uint64_t ranks = cluster->running; ranks;)
        pass_on(gpu, message, take_lowest_bit(&ranks), DUE_CLUSTER_RELEASE);
}

#include "sim/model/sm/cluster.h"

#include "sim/model/sm/warp.h"

Cycle cluster_carry(Sm *sm, uint64_t bytes, Cycle now)
{
    port_reserve(&sm->cluster_port, now, ticks_of((double)bytes / sm->config->cluster_bytes_per_cycle));
    return port_free_cycle(&sm->cluster_port) + config_cluster_hop_cycles(sm->config);
}

void cluster_send(Sm *sm, const Block *from, ClusterMessage message, Cycle now)
{
    if (!from->cluster || message.rank >= from->launch->cluster_blocks)
        return;
    message.cluster = from->cluster;
    message.cycle = now;
    message.arrival = max_u64(message.arrival, now + config_cluster_hop_cycles(sm->config));
    cluster_post(sm, message);
}

void cluster_post(Sm *sm, ClusterMessage message)
{
    sm->cluster_outbox = alloc_reserve(sm->cluster_outbox, &sm->cluster_outbox_capacity,
                                       sm->cluster_outbox_count + 1, sizeof message);
    sm->cluster_outbox[sm->cluster_outbox_count++] = message;
}

void cluster_check_barrier(Sm *sm, Block *block, Cycle now)
{
    if (block->running & ~block->at_cluster_barrier)
        return;
    block->at_cluster_barrier = 0;
    cluster_send(sm, block,
                 (ClusterMessage){.kind = block->running ? CLUSTER_ARRIVAL : CLUSTER_DEPARTURE,
                                  .arrival = now + sm->config->cluster_barrier_cycles,
                                  .rank = block->rank},
                 now);
}

void cluster_arrive(Sm *sm, Warp *warp, Cycle now)
{
    Block *block = warp->block;
    if (!block->cluster)
        return;
    block->at_cluster_barrier |= bit(warp->index);
    block->in_cluster_phase |= bit(warp->index);
    cluster_check_barrier(sm, block, now);
}

void cluster_wait(Warp *warp)
{
    if (!(warp->block->in_cluster_phase & bit(warp->index)))
        return;
    warp->block->waiting_for_cluster |= bit(warp->index);
    warp_block(warp, STALL_BARRIER);
}

void cluster_release(Sm *sm, Block *block, Cycle now)
{
    block->in_cluster_phase = 0;
    while (block->waiting_for_cluster)
        warp_unblock(sm, block->warps[take_lowest_bit(&block->waiting_for_cluster)], now, now);
}

/* An SM's side of the network between the blocks of a cluster; sim/model/gpu/cluster_network.h is the other.
 */
#ifndef SMSIM_SM_CLUSTER_H
#define SMSIM_SM_CLUSTER_H

#include "sim/model/sm/sm.h"

/* Books the SM's port, and returns when the last byte gets to the other SM. */
Cycle cluster_carry(Sm *sm, uint64_t bytes, Cycle now);
void cluster_post(Sm *sm, ClusterMessage message);
void cluster_send(Sm *sm, const Block *from, ClusterMessage message, Cycle now);

void cluster_arrive(Sm *sm, Warp *warp, Cycle now);
void cluster_wait(Warp *warp);
/* Tells the cluster if the block now waits for none of its warps. */
void cluster_check_barrier(Sm *sm, Block *block, Cycle now);
void cluster_release(Sm *sm, Block *block, Cycle now);

#endif

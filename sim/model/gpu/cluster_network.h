/* Carries messages between the blocks of a cluster, and keeps each cluster's barrier. */
#ifndef SMSIM_GPU_CLUSTER_NETWORK_H
#define SMSIM_GPU_CLUSTER_NETWORK_H

#include "sim/model/gpu/gpu.h"

void cluster_network_deliver(Gpu *gpu, const ClusterMessage *message);

#endif

/* Cluster launch control: a running block cancels a cluster that has not started, and does its work. A block
 * outside a cluster counts as one. Without launch->fates every request fails, as the PTX manual allows. */
#ifndef SMSIM_EXEC_LAUNCH_CONTROL_H
#define SMSIM_EXEC_LAUNCH_CONTROL_H

#include "isa/exec/state.h"

enum { CANCEL_REPLY_BYTES = 16 };

/* Free it with cluster_fates_free, which takes NULL too. */
ClusterFates *cluster_fates_new(uint64_t clusters);
void cluster_fates_free(ClusterFates *fates);

bool cluster_is_cancelled(const ClusterFates *fates, uint64_t cluster);
/* For each of its blocks, as that starts. Returns false if the cluster was cancelled first. */
bool cluster_try_start(ClusterFates *fates, uint64_t cluster);

#endif

/* Blocks that run together, and reach each other's shared memory. */
#ifndef SMSIM_EXEC_CLUSTER_H
#define SMSIM_EXEC_CLUSTER_H

#include "isa/exec/state.h"

struct ExecCluster {
    ExecBlock *blocks[MAX_CLUSTER_BLOCKS]; /* by rank; NULL once freed */
    uint32_t running;                      /* masks of ranks */
    uint32_t arrived;
    uint32_t phase;
};

/* The block of that rank, or NULL if there is none or it has ended. Without timing, a block lasts as long as
 * its cluster: it may have run to its end while, on hardware, it would still be at work. */
static inline ExecBlock *cluster_block(ExecBlock *own, uint64_t rank)
{
    if (rank == own->rank)
        return own;
    if (!own->cluster || rank >= MAX_CLUSTER_BLOCKS)
        return NULL;
    return !own->is_timed || own->cluster->running >> rank & 1 ? own->cluster->blocks[rank] : NULL;
}

/* A cluster's blocks join in order of rank, before any of them runs. The first sets *open. */
void cluster_join(const ExecLaunch *launch, ExecCluster **open, ExecBlock *block);
void cluster_leave(ExecBlock *block);
/* Call this when one of the block's warps has ended. */
void cluster_count_arrivals(ExecBlock *block);

#endif

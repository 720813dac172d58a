#include "isa/exec/launch_control.h"

#include "base/map.h"
#include "isa/exec/bulk.h"
#include "isa/exec/coordinates.h"

/* Clusters are cancelled in order, so those before `first_open` that did not start were cancelled. */
struct ClusterFates {
    uint64_t count;
    uint64_t first_open;
    Map started;
};

ClusterFates *cluster_fates_new(uint64_t clusters)
{
    ClusterFates *fates = alloc_zeroed(1, sizeof *fates);
    fates->count = clusters;
    return fates;
}

void cluster_fates_free(ClusterFates *fates)
{
    if (fates)
        map_free(&fates->started);
    free(fates);
}

bool cluster_is_cancelled(const ClusterFates *fates, uint64_t cluster)
{
    return cluster < fates->first_open && !map_get(&fates->started, cluster);
}

bool cluster_try_start(ClusterFates *fates, uint64_t cluster)
{
    if (cluster_is_cancelled(fates, cluster))
        return false;
    *map_slot(&fates->started, cluster) = 1;
    return true;
}

/* The reply is laid out as ptxas's code for query_cancel reads it. */
static void cancel_next(const ExecWarp *warp, uint32_t reply[CANCEL_REPLY_BYTES / 4])
{
    const ExecLaunch *launch = warp->launch;
    ClusterFates *fates = warp->block->is_timed ? launch->fates : NULL;
    while (fates && fates->first_open < fates->count && map_get(&fates->started, fates->first_open))
        fates->first_open++;
    if (!fates || fates->first_open == fates->count)
        return;
    uint32_t clusters[3], id[3];
    for (int axis = 0; axis < 3; axis++)
        clusters[axis] = launch->grid[axis] / launch->cluster[axis];
    split_number(fates->first_open++, clusters, id);
    reply[0] = id[0] * launch->cluster[0];
    reply[1] = id[1] * launch->cluster[1] | id[2] * launch->cluster[2] << 16;
    reply[2] = 1;
}

/* The sources are where the reply goes, and the mbarrier. */
static void run_try_cancel(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    (void)lanes;
    uint32_t reply[CANCEL_REPLY_BYTES / 4] = {0};
    cancel_next(warp, reply);
    BulkTransfer transfer = {.shared_bytes = sizeof reply,
                             .mbarrier = uniform_word(warp, in, 1, 0) & SHARED_OFFSET_MASK,
                             .ranks = in->flags ? low_bits(max_u32(warp->launch->cluster_blocks, 1))
                                                : bit(warp->block->rank)};
    EACH_OF (rank, transfer.ranks) {
        Access to = {SPACE_SHARED, rank << RANK_SHIFT | (uniform_word(warp, in, 0, 0) & SHARED_OFFSET_MASK),
                     sizeof reply, true, true};
        uint8_t *place = bulk_locate(warp, in, to, sizeof reply);
        Delivery *delivery = delivery_new(1, sizeof reply);
        if (place)
            delivery_add(delivery, place, memcpy(delivery->buffer, reply, sizeof reply), sizeof reply);
        bulk_send(warp, in, &transfer, (uint32_t)rank, delivery);
    }
    report_operands(warp, transfer.mbarrier, transfer.ranks);
}

static void decode_try_cancel(Decoder *d)
{
    d->in->flags = (uint32_t)take_choice(d, "SELFCAST|BROADCAST", -1);
    take_register_block(d, "", 1, "");
    take_register_block(d, "", 1, "");
    d->in->run = run_try_cancel;
}

const OpcodeRow launch_control_opcodes[] = {{"UGETNEXTWORKID", decode_try_cancel}, {0}};

#include "sim/model/sm/tma.h"

#include "sim/model/sm/cluster.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/mbarrier.h"
#include "sim/model/sm/warp.h"

#include <math.h>
#include <string.h>

struct BulkCopy {
    BulkTransfer what;
    Warp *warp; /* which stays resident until the transfer is done */
    const TimedInstr *instr;
    uint16_t group_slot;
    bool blocks_warp;
    uint32_t next;
    Eviction eviction;
    Cycle issued;
    Cycle start;
    Cycle landed;
    uint64_t row[BULK_OUTER_AXES];
    uint64_t row_done_bytes;
    uint32_t unfinished; /* its replies, and one more while it is in the queue */
};

void tma_free(Tma *tma)
{
    free(tma->transfers);
    free(tma->pool.order);
}

static void schedule(Sm *sm, Cycle earliest)
{
    Tma *tma = &sm->tma;
    bool can_send = tma->queued && sm->l1.transfer_requests < sm->config->tma_max_pending_requests;
    tma->next_cycle =
        can_send ? max_u64(max_u64(earliest, tma->transfers[tma->first].start),
                           max_u64(port_free_cycle(&tma->requests), port_free_cycle(&sm->l1.out_port)))
                 : NEVER;
    sm_expect_arrival(sm, tma->next_cycle);
}

void tma_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const GpuConfig *config = sm->config;
    Tma *tma = &sm->tma;
    if (pool_is_full(&tma->pool))
        tma->transfers = pool_grow(&tma->pool, tma->transfers, sizeof(BulkCopy));
    uint32_t index = pool_take(&tma->pool);
    BulkCopy *transfer = &tma->transfers[index];
    *transfer = (BulkCopy){.warp = warp,
                           .instr = warp->instr,
                           .group_slot = dependences_await_result(warp),
                           .blocks_warp = tma->queued >= config->tma_queue_entries,
                           .start = port_reserve(&tma->setup, now, ticks_of(config->tma_interval_cycles)) +
                                    config->tma_latency_cycles,
                           .issued = now,
                           .unfinished = 1};
    memcpy(&transfer->what, step->addresses, sizeof transfer->what);
    transfer->eviction = marked_eviction(transfer->what.global);
    transfer->what.global = address_without_marks(transfer->what.global) + warp->block->launch->address_base;
    if (transfer->blocks_warp)
        warp_block(warp, STALL_MIO_THROTTLE);
    *(tma->queued++ ? &tma->transfers[tma->last].next : &tma->first) = index;
    tma->last = index;
    schedule(sm, now + 1);
}

static void finish_part(Sm *sm, uint32_t index, Cycle done, Cycle now)
{
    BulkCopy *transfer = &sm->tma.transfers[index];
    transfer->landed = max_u64(transfer->landed, done);
    if (--transfer->unfinished)
        return;
    Block *block = transfer->warp->block;
    bool came_from_l2 = transfer->instr->sass->async == ASYNC_BULK_LOAD;
    for (uint64_t ranks = transfer->what.ranks; ranks;) {
        uint32_t rank = take_lowest_bit(&ranks);
        mbarrier_tell(sm, block, bulk_told_rank(&transfer->what, rank),
                      transfer->what.mbarrier & SHARED_OFFSET_MASK,
                      transfer->landed +
                          (came_from_l2 && rank != block->rank ? sm->config->cluster_multicast_cycles : 0),
                      now);
    }
    pool_return(&sm->tma.pool, index);
    warp_complete_copy(transfer->warp, transfer->issued, transfer->landed);
    dependences_deliver_result(transfer->warp, transfer->instr, transfer->group_slot, transfer->landed);
    warp_observe_result(sm, transfer->warp, transfer->instr, NEVER, transfer->landed);
    warp_wake(sm, transfer->warp, PARKED_ON_MEMORY, now, now);
}

/* Returns when the line has been read from shared memory, or written to it. */
static Cycle pass_through_shared(Sm *sm, Cycle now)
{
    port_reserve(sm_shared_stage(sm), now, sm->shared_pass_time);
    return port_free_cycle(sm_shared_stage(sm));
}

void tma_receive(Sm *sm, const Pending *request, Cycle ready, Cycle now)
{
    sm->l1.transfer_requests--;
    if (request->position != NO_POSITION)
        finish_part(sm, request->position,
                    request->sectors ? max_u64(ready, pass_through_shared(sm, now)) : now, now);
    schedule(sm, now);
}

/* Takes the next line's part of the present row. */
static LineAccess take_line(BulkCopy *transfer)
{
    const BulkTransfer *what = &transfer->what;
    uint64_t address = what->global + transfer->row_done_bytes;
    for (size_t axis = 0; axis < BULK_OUTER_AXES; axis++)
        address += transfer->row[axis] * what->strides[axis];
    uint32_t first = address % LINE_BYTES,
             end = first + (uint32_t)min_u64(what->row_bytes - transfer->row_done_bytes, LINE_BYTES - first);
    LineAccess access = {.line = address / LINE_BYTES, .updates = 1};
    for (uint32_t sector = first / SECTOR_BYTES; sector * SECTOR_BYTES < end; sector++) {
        uint32_t start = sector * SECTOR_BYTES;
        access.bytes[sector] = (uint32_t)(low_bits(min_u32(end - start, SECTOR_BYTES)) &
                                          ~low_bits(max_u32(first, start) - start));
        access.sectors |= (uint8_t)bit(sector);
    }
    transfer->row_done_bytes += end - first;
    for (size_t axis = 0; axis < BULK_OUTER_AXES && transfer->row_done_bytes == what->row_bytes; axis++) {
        transfer->row[axis] = transfer->row[axis] + 1 < what->counts[axis] ? transfer->row[axis] + 1 : 0;
        if (transfer->row[axis])
            transfer->row_done_bytes = 0;
    }
    return access;
}

static void request_line(Sm *sm, uint32_t index, Cycle now)
{
    BulkCopy *transfer = &sm->tma.transfers[index];
    SassAsync async = transfer->instr->sass->async;
    AccessKind kind = async == ASYNC_BULK_STORE    ? ACCESS_STORE
                      : async == ASYNC_BULK_REDUCE ? ACCESS_REDUCTION
                                                   : ACCESS_LOAD;
    LineAccess access = take_line(transfer);
    uint32_t id = l1_send(&sm->l1, transfer->warp->block->launch, &access, kind,
                          kind == ACCESS_LOAD ? now : pass_through_shared(sm, now));
    sm->l1.outbox[sm->l1.outbox_count - 1].eviction = transfer->eviction;
    Pending *request = &sm->l1.pendings[id];
    request->requester = FOR_TRANSFER;
    /* A store's group ends when it has read shared memory, which is all that most programs wait for. */
    request->position = kind == ACCESS_LOAD ? index : NO_POSITION;
    request->sectors = async == ASYNC_BULK_LOAD ? request->sectors : 0;
    sm->l1.transfer_requests++;
    transfer->unfinished += kind == ACCESS_LOAD;
    double row_cycles = transfer->what.row_bytes <= LINE_BYTES ? sm->config->tma_row_cycles : 0;
    port_reserve(&sm->tma.requests, now, ticks_of(fmax(sm->config->tma_request_cycles, row_cycles)));
}

static void admit_next(Sm *sm, Cycle now)
{
    Tma *tma = &sm->tma;
    for (uint32_t left = tma->queued, index = tma->first; left--; index = tma->transfers[index].next) {
        if (tma->transfers[index].blocks_warp) {
            tma->transfers[index].blocks_warp = false;
            warp_unblock(sm, tma->transfers[index].warp, now, now);
            return;
        }
    }
}

void tma_step(Sm *sm, Cycle now)
{
    Tma *tma = &sm->tma;
    uint32_t index = tma->first;
    BulkCopy *transfer = &tma->transfers[index];
    if (transfer->row_done_bytes < transfer->what.row_bytes)
        request_line(sm, index, now);
    if (transfer->row_done_bytes == transfer->what.row_bytes) {
        bool goes_to_peer = transfer->instr->sass->async == ASYNC_BULK_TO_PEER;
        admit_next(sm, now);
        tma->first = transfer->next;
        tma->queued--;
        finish_part(sm, index, goes_to_peer ? cluster_carry(sm, transfer->what.shared_bytes, now) : now, now);
    }
    schedule(sm, now);
}

/* Asynchronous copies. One writes its words as it starts, and they may not be used until a warp has waited.
 */
#include "isa/exec/bulk.h"
#include "isa/exec/check/check_state.h"
#include "isa/exec/launch_control.h"

static void add(Destinations *list, Destination destination)
{
    Destination *last = list->count ? &list->all[list->count - 1] : NULL;
    if (last && last->group == destination.group &&
        last->first_word + last->words == destination.first_word) {
        last->words += destination.words;
        return;
    }
    list->all = alloc_reserve(list->all, &list->capacity, list->count + 1, sizeof destination);
    list->all[list->count++] = destination;
}

static void start(Step *step, size_t lane, CheckedBlock *owner, Destinations *list, uint64_t address,
                  uint64_t bytes)
{
    Destination destination = {(uint32_t)(address & SHARED_OFFSET_MASK) / WORD_BYTES,
                               (uint32_t)(bytes / WORD_BYTES),
                               step->exec->copies.closed_groups[GROUP_OF_COPIES]};
    for (uint32_t i = 0; i < destination.words; i++)
        accesses_write_word(step, owner, destination.first_word + i, touch_of(step, lane, TOUCH_COPYING),
                            NULL);
    add(list, destination);
}

/* With a time, the words count as written then. */
static void end(CheckedBlock *block, const Destination *destination, uint32_t time)
{
    for (uint32_t i = 0; i < destination->words; i++) {
        WordWrites *writes = sparse_make(&block->shared.writes, destination->first_word + i, sizeof *writes);
        if (writes->latest.kind != TOUCH_COPYING)
            continue;
        writes->latest.kind = TOUCH_COPIED;
        writes->latest.time = time ? time : writes->latest.time;
    }
}

void copies_check_start(Step *step)
{
    Addresses to;
    compute_addresses(step->exec, &step->in->shared_address, step->lanes, &to);
    EACH_OF (lane, step->lanes)
        start(step, lane, step->block, &step->warp->copies, to.at[lane], step->in->bytes);
}

void copies_end_awaited(Step *step)
{
    Destinations *copies = &step->warp->copies;
    size_t ended = 0;
    for (; ended < copies->count &&
           copies->all[ended].group < step->exec->copies.awaited_groups[GROUP_OF_COPIES];
         ended++)
        end(step->block, &copies->all[ended], step->launch->now);
    copies->count -= ended;
    if (ended)
        memmove(copies->all, copies->all + ended, copies->count * sizeof *copies->all);
}

void copies_hand_to_mbarrier(Step *step)
{
    Addresses addresses;
    compute_addresses(step->exec, &step->in->address, step->lanes, &addresses);
    const Destinations *copies = &step->warp->copies;
    uint64_t previous = UINT64_MAX;
    EACH_OF (lane, step->lanes) {
        uint32_t offset = addresses.at[lane] & SHARED_OFFSET_MASK;
        if (offset == previous)
            continue;
        previous = offset;
        CheckedMbarrier *mbarrier = checked_mbarrier(step->block, offset);
        for (size_t i = 0; i < copies->count; i++)
            add(&mbarrier->copies, copies->all[i]);
        order_release(step, &mbarrier->released);
        /* Before Hopper, a wait is a loop of plain loads. */
        for (uint32_t i = 0; i < sizeof(uint64_t) / WORD_BYTES; i++)
            accesses_write_word(step, step->block, offset / WORD_BYTES + i,
                                touch_of(step, lane, TOUCH_SIGNAL), NULL);
    }
    step->warp->copies.count = 0;
}

void copies_end_at_mbarrier(Step *step, uint32_t offset)
{
    CheckedMbarrier *mbarrier = checked_mbarrier(step->block, offset);
    for (size_t i = 0; i < mbarrier->copies.count; i++)
        end(step->block, &mbarrier->copies.all[i], 0);
    mbarrier->copies.count = 0;
    order_acquire(step, &mbarrier->released);
}

static void start_in_block(Step *step, size_t lane, uint64_t rank, uint64_t address, uint64_t bytes,
                           uint64_t mbarrier_offset)
{
    ExecBlock *exec = cluster_block(step->exec->block, rank);
    if (!exec)
        return;
    CheckedBlock *owner = checked_block(exec, step->exec->launch);
    CheckedMbarrier *mbarrier = checked_mbarrier(owner, mbarrier_offset & SHARED_OFFSET_MASK);
    start(step, lane, owner, &mbarrier->copies, address, bytes);
    if (owner == step->block)
        order_release(step, &mbarrier->released);
    else
        order_publish(step, true);
}

static void note_rows_written(const Step *step, const BulkTransfer *transfer)
{
    uint64_t rows = 1;
    for (size_t axis = 0; axis < BULK_OUTER_AXES; axis++)
        rows *= transfer->counts[axis];
    for (uint64_t row = 0; transfer->row_bytes && row < rows; row++) {
        uint64_t address = transfer->global, rest = row;
        for (size_t axis = 0; axis < BULK_OUTER_AXES; rest /= transfer->counts[axis++])
            address += rest % transfer->counts[axis] * transfer->strides[axis];
        check_note_written(step->launch->checker, &step->exec->launch->device->memory, address,
                           transfer->row_bytes);
    }
}

void copies_check_bulk(Step *step)
{
    if (!step->exec->outcome.is_transfer || step->exec->launch->device->fault.status)
        return;
    BulkTransfer transfer;
    memcpy(&transfer, step->exec->outcome.values, sizeof transfer);
    if (step->sass->async == ASYNC_BULK_STORE || step->sass->async == ASYNC_BULK_REDUCE) {
        note_rows_written(step, &transfer);
        return;
    }
    EACH_OF (rank, transfer.ranks) {
        /* Data for the other block of a pair is read by tcgen05 alone, whose reads are not followed. */
        if (bulk_told_rank(&transfer, (uint32_t)rank) == rank)
            start_in_block(step, lowest_bit(step->lanes), rank, uniform_word(step->exec, step->in, 0, 0),
                           transfer.shared_bytes, transfer.mbarrier);
    }
}

void copies_check_reply(Step *step)
{
    const ExecOutcome *outcome = &step->exec->outcome;
    uint32_t bytes = step->sass->async == ASYNC_CANCEL_CLUSTER ? CANCEL_REPLY_BYTES : 0;
    EACH_OF (rank, outcome->has_values && !step->exec->launch->device->fault.status ? outcome->values[1] : 0)
        start_in_block(step, lowest_bit(step->lanes), rank, uniform_word(step->exec, step->in, 0, 0), bytes,
                       outcome->values[0]);
}

void copies_check_fill(Step *step)
{
    const ExecOutcome *outcome = &step->exec->outcome;
    for (uint64_t at = 0; outcome->has_values && at < outcome->values[0]; at += WORD_BYTES)
        accesses_write_word(step, step->block, (outcome->values[1] + at) / WORD_BYTES,
                            touch_of(step, lowest_bit(step->lanes), TOUCH_WRITE), &(uint32_t){0});
}

void copies_check_remote_store(Step *step)
{
    Addresses pairs;
    compute_addresses(step->exec, &step->in->address, step->lanes, &pairs);
    EACH_OF (lane, step->in->value == PLAIN_COPY ? step->lanes : 0)
        start_in_block(step, lane, (uint32_t)pairs.at[lane] >> RANK_SHIFT, pairs.at[lane], step->in->bytes,
                       pairs.at[lane] >> 32);
}

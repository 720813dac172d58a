#include "isa/exec/deliveries.h"

#include "isa/exec/memory_log.h"

Delivery *delivery_new(size_t most_moves, size_t buffer_bytes)
{
    Delivery *delivery = alloc_uninitialised(1, sizeof *delivery + most_moves * sizeof(Move) + buffer_bytes);
    *delivery = (Delivery){
        .due = UINT64_MAX, .how.operation = EXCH, .buffer = (uint8_t *)(delivery->moves + most_moves)};
    return delivery;
}

static void hold_back(WriteBuffer *writes, const Move *move, Update how)
{
    if (how.operation == EXCH) {
        write_buffer_store(writes, move->to, move->from, move->bytes);
        return;
    }
    Reduction reduction = {0, how.element_bytes, (uint8_t)how.operation, (uint8_t)how.type, how.flushes};
    for (uint32_t at = 0; at < move->bytes; at += how.element_bytes) {
        memcpy(&reduction.operand, move->from + at, how.element_bytes);
        write_buffer_reduce(writes, move->to + at, reduction);
    }
}

void delivery_complete(Delivery *delivery, const ExecWarp *warp)
{
    if (!delivery)
        return;
    bool is_global = warp && delivery->kind == GROUP_OF_BULK_STORES;
    if (delivery->scattered.lanes)
        packed_scatter(&delivery->scattered, delivery->buffer);
    for (const Move *move = delivery->moves; move < delivery->moves + delivery->count; move++) {
        if (is_global && warp->launch->writes)
            hold_back(warp->launch->writes, move, delivery->how);
        else if (is_global && warp->block->log)
            memcpy(memory_log_write(warp->block->log, move->to, move->bytes, delivery->how), move->from,
                   move->bytes);
        else if (delivery->how.operation == EXCH)
            memmove(move->to, move->from, move->bytes);
        else
            range_update(move->to, move->bytes, delivery->how, move->from, NULL);
    }
    free(delivery);
}

void deliveries_join_group(ExecWarp *warp, Delivery *delivery, SassGroup kind)
{
    WarpCopies *copies = &warp->copies;
    delivery->issued = warp->cycle;
    delivery->serial = copies->made++;
    delivery->kind = kind;
    delivery->group = copies->closed_groups[kind];
    *(copies->first ? &copies->last->next : &copies->first) = delivery;
    copies->last = delivery;
}

void deliveries_set_due(ExecWarp *warp, uint64_t issued, uint64_t due)
{
    for (Delivery *delivery = warp->copies.first; delivery; delivery = delivery->next) {
        if (delivery->issued == issued) {
            delivery->due = due;
            warp->block->first_due = min_u64(warp->block->first_due, due);
            return;
        }
    }
}

/* What has landed: copies that are due by `cycle`, and those of one kind from before a group or a serial. */
typedef struct {
    uint64_t cycle;
    SassGroup kind;
    uint32_t group;
    uint32_t serial;
} Landed;

/* Returns when the first of the others is due. */
static uint64_t complete(ExecWarp *warp, Landed landed)
{
    uint64_t first_due = UINT64_MAX;
    warp->copies.last = NULL;
    for (Delivery **link = &warp->copies.first, *delivery; (delivery = *link);) {
        if (delivery->due <= landed.cycle ||
            (delivery->kind == landed.kind &&
             (delivery->group < landed.group || delivery->serial < landed.serial))) {
            *link = delivery->next;
            delivery_complete(delivery, warp);
        } else {
            first_due = min_u64(first_due, delivery->due);
            warp->copies.last = delivery;
            link = &delivery->next;
        }
    }
    return first_due;
}

void deliveries_complete_due(ExecBlock *block, uint64_t cycle)
{
    block->first_due = UINT64_MAX;
    for (uint32_t i = 0; i < block->warp_count; i++)
        block->first_due = min_u64(block->first_due, complete(&block->warps[i], (Landed){.cycle = cycle}));
}

void deliveries_complete_before(ExecWarp *warp, SassGroup kind, uint32_t serial)
{
    complete(warp, (Landed){.kind = kind, .serial = serial});
}

void deliveries_complete_groups(ExecWarp *warp, SassGroup kind, uint32_t groups_left)
{
    uint32_t closed = warp->copies.closed_groups[kind];
    complete(warp, (Landed){.kind = kind, .group = closed - min_u32(closed, groups_left)});
}

void deliveries_finish(ExecBlock *block)
{
    for (uint32_t i = 0; i < block->warp_count; i++) {
        if (block->warps[i].copies.first)
            complete(&block->warps[i], (Landed){.cycle = UINT64_MAX});
    }
    for (size_t i = 0; i < block->update_count; i++)
        free(block->updates[i].data);
}

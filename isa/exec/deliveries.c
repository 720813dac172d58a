#include "isa/exec/deliveries.h"

Delivery *delivery_new(size_t most_moves, size_t buffer_bytes)
{
    Delivery *delivery = alloc_uninitialised(1, sizeof *delivery + most_moves * sizeof(Move) + buffer_bytes);
    *delivery = (Delivery){
        .due = UINT64_MAX, .how.operation = EXCH, .buffer = (uint8_t *)(delivery->moves + most_moves)};
    return delivery;
}

static void reduce(const Delivery *delivery, const Move *move, WriteBuffer *writes)
{
    Update how = delivery->how;
    Reduction reduction = {0, (uint8_t)delivery->element_bytes, (uint8_t)how.operation, (uint8_t)how.type,
                           how.flushes};
    for (uint32_t at = 0; at < move->bytes; at += delivery->element_bytes) {
        memcpy(&reduction.operand, move->from + at, delivery->element_bytes);
        if (writes)
            write_buffer_reduce(writes, move->to + at, reduction);
        else
            reduction_apply(reduction, move->to + at);
    }
}

static void complete_through(Delivery *delivery, WriteBuffer *writes)
{
    for (uint32_t i = 0; delivery && i < delivery->count; i++) {
        const Move *move = &delivery->moves[i];
        if (delivery->how.operation != EXCH)
            reduce(delivery, move, writes);
        else if (writes)
            write_buffer_store(writes, move->to, move->from, move->bytes);
        else
            memmove(move->to, move->from, move->bytes);
    }
    free(delivery);
}

void delivery_complete(Delivery *delivery)
{
    complete_through(delivery, NULL);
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
            complete_through(delivery, delivery->kind == GROUP_OF_BULK_STORES ? warp->launch->writes : NULL);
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
    for (uint32_t i = 0; i < block->warp_count; i++)
        complete(&block->warps[i], (Landed){.cycle = UINT64_MAX});
    for (size_t i = 0; i < block->update_count; i++)
        free(block->updates[i].data);
}

/* Data that an asynchronous copy has yet to write. It lands when the timing model says that the copy is
 * complete, or when the program has waited for it, whichever is first. Until then its destination keeps the
 * old values. */
#ifndef SMSIM_EXEC_DELIVERIES_H
#define SMSIM_EXEC_DELIVERIES_H

#include "isa/exec/update.h"
#include "isa/exec/write_buffer.h"

typedef struct {
    uint8_t *to;
    const uint8_t *from;
    uint32_t bytes;
} Move;

struct Delivery {
    Delivery *next;
    uint64_t issued; /* cycles */
    uint64_t due;
    uint32_t serial; /* among its warp's */
    uint32_t group;
    SassGroup kind;
    Update how;
    LanePlaces scattered; /* if it has lanes, where the packed data in `buffer` goes */
    uint32_t count;
    uint8_t *buffer; /* for what it has read already */
    Move moves[];
};

/* A plain copy, until `how` is changed. Free it with free(). */
Delivery *delivery_new(size_t most_moves, size_t buffer_bytes);

static inline void delivery_add(Delivery *delivery, uint8_t *to, const uint8_t *from, uint32_t bytes)
{
    Move *last = delivery->count ? &delivery->moves[delivery->count - 1] : NULL;
    if (!last || last->to + last->bytes != to || last->from + last->bytes != from) {
        last = &delivery->moves[delivery->count++];
        last->to = to;
        last->from = from;
        last->bytes = 0;
    }
    last->bytes += bytes;
}

/* Writes the data and frees the delivery, which may be NULL. `warp` is needed only for global memory. */
void delivery_complete(Delivery *delivery, const ExecWarp *warp);

/* Adds it to the warp's open group of that kind. */
void deliveries_join_group(ExecWarp *warp, Delivery *delivery, SassGroup kind);
/* The copy that the warp issued in that cycle lands in cycle `due`. */
void deliveries_set_due(ExecWarp *warp, uint64_t issued, uint64_t due);
/* Call this before a warp of the block runs in a cycle from block->first_due on. */
void deliveries_complete_due(ExecBlock *block, uint64_t cycle);
/* The warp's copies from before it had made `serial` of them. */
void deliveries_complete_before(ExecWarp *warp, SassGroup kind, uint32_t serial);
/* All closed groups but the latest few. */
void deliveries_complete_groups(ExecWarp *warp, SassGroup kind, uint32_t groups_left);
/* For a block that ends. */
void deliveries_finish(ExecBlock *block);

#endif

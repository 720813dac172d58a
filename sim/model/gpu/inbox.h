/* Replies, blocks and releases on their way to an SM. They wait here, as another thread may be running the
 * SM. */
#ifndef SMSIM_GPU_INBOX_H
#define SMSIM_GPU_INBOX_H

#include "sim/model/sm/sm.h"

/* The block that it is for may end before the SM takes it, and a later one may then have the same address. */
typedef struct {
    Due due;
    Cycle block_start;
} PostedDue;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) Cycle earliest; /* NEVER if empty */
    uint64_t *replies;                         /* as l1_reply makes them */
    size_t reply_count;
    size_t reply_capacity;
    Block *blocks; /* in order of start */
    Block *last_block;
    Cycle latest_start; /* of any block so far */
    PostedDue *dues;
    size_t due_count;
    size_t due_capacity;
} Inbox;

static inline void inbox_add_reply(Inbox *inbox, uint32_t request, Cycle cycle)
{
    inbox->replies =
        alloc_reserve(inbox->replies, &inbox->reply_capacity, inbox->reply_count + 1, sizeof(uint64_t));
    inbox->replies[inbox->reply_count++] = l1_reply(request, cycle);
    inbox->earliest = min_u64(inbox->earliest, cycle);
}

static inline void inbox_add_block(Inbox *inbox, Block *block)
{
    *(inbox->blocks ? &inbox->last_block->next : &inbox->blocks) = block;
    inbox->last_block = block;
    inbox->earliest = min_u64(inbox->earliest, block->start);
}

static inline void inbox_add_due(Inbox *inbox, Due due)
{
    inbox->dues = alloc_reserve(inbox->dues, &inbox->due_capacity, inbox->due_count + 1, sizeof(PostedDue));
    inbox->dues[inbox->due_count++] = (PostedDue){due, due.block ? due.block->start : 0};
    inbox->earliest = min_u64(inbox->earliest, due.cycle);
}

static inline bool due_is_for_one_of(const PostedDue *posted, const Block *blocks)
{
    while (blocks && blocks != posted->due.block)
        blocks = blocks->next;
    return blocks && blocks->start == posted->block_start;
}

static inline void block_prefetch(const Block *block)
{
    uint32_t warps = block->launch->block_warps;
    prefetch_bytes(block, offsetof(Block, warps) + warps * sizeof(Warp *));
    for (uint32_t i = 0; i < warps; i++)
        __builtin_prefetch(block->trace->warps[i]);
}

static inline void inbox_empty_into(Inbox *inbox, Sm *sm)
{
    if (inbox->earliest == NEVER)
        return;
    /* Another core may have written all this. */
    prefetch_bytes(inbox->replies, inbox->reply_count * sizeof(uint64_t));
    for (const Block *block = inbox->blocks; block; block = block == inbox->last_block ? NULL : block->next)
        block_prefetch(block);
    for (size_t i = 0; i < inbox->reply_count; i++)
        l1_expect_reply(&sm->l1, inbox->replies[i]);
    if (inbox->blocks)
        sm_add_blocks(sm, inbox->blocks, inbox->last_block);
    for (size_t i = 0; i < inbox->due_count; i++) {
        const PostedDue *posted = &inbox->dues[i];
        if (!posted->due.block || due_is_for_one_of(posted, sm->resident) ||
            due_is_for_one_of(posted, sm->arriving))
            sm_add_due(sm, posted->due);
    }
    sm_expect_arrival(sm, inbox->earliest);
    inbox->earliest = NEVER;
    inbox->reply_count = inbox->due_count = 0;
    inbox->blocks = NULL;
}

#endif

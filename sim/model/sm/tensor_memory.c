#include "sim/model/sm/tensor_memory.h"

#include "sim/model/sm/warp.h"

static void set_columns(Sm *sm, Block *block, uint32_t columns, Cycle now)
{
    sm_counters(sm, block)->tensor_memory_column_cycles += ((now - block->columns_since) * block->columns)
                                                           << block->claims_for_pair;
    sm->claimed_columns += columns - block->columns;
    block->columns = columns;
    block->columns_since = now;
}

/* A block that is alone always gets its columns, so that a what-if with too few of them still ends. */
static void grant_claims(Sm *sm, Cycle now)
{
    for (Block *block = sm->resident; block; block = block->next) {
        bool fits = sm->claimed_columns + block->wanted_columns <= sm->config->tcgen05_memory_columns ||
                    sm->claimed_columns == block->columns;
        if (!block->waiting_for_columns || !fits)
            continue;
        set_columns(sm, block, block->columns + block->wanted_columns, now);
        block->wanted_columns = 0;
        while (block->waiting_for_columns)
            warp_unblock(sm, block->warps[take_lowest_bit(&block->waiting_for_columns)], now + 1, now);
    }
}

static void relinquish(Sm *sm, Block *block, Cycle now)
{
    if (block->may_claim_columns && sm->arriving && sm->arriving->start <= now)
        sm_expect_arrival(sm, now + 1);
    block->may_claim_columns = false;
}

void tensor_memory_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    Block *block = warp->block;
    const SassInstr *sass = warp->instr->sass;
    uint32_t columns =
        step->form == ADDRESSES_STRIDED ? (uint32_t)min_u64(step->addresses[0], UINT16_MAX) : 0;
    if (sass->async == ASYNC_RELINQUISH) {
        relinquish(sm, block, now);
    } else if (sass->async == ASYNC_FREE_COLUMNS) {
        set_columns(sm, block, block->columns - min_u32(block->columns, columns), now);
    } else if (columns) {
        block->claims_for_pair = sass->on_pair;
        block->wanted_columns += columns;
        block->waiting_for_columns |= bit(warp->index);
        warp_block(warp, STALL_SLEEPING);
    }
    grant_claims(sm, now);
}

void tensor_memory_leave(Sm *sm, Block *block, Cycle now)
{
    relinquish(sm, block, now);
    set_columns(sm, block, 0, now);
    grant_claims(sm, now);
}

/* A cluster's blocks must all run at once. */
bool tensor_memory_lets_start(const Sm *sm, const Block *block)
{
    for (const Block *other = sm->resident; other; other = other->next) {
        if (other->may_claim_columns && (!other->cluster || other->cluster != block->cluster))
            return false;
    }
    return true;
}

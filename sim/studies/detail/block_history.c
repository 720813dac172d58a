#include "sim/studies/detail/block_history.h"

#include "base/alloc.h"

enum { RUNS_WANTED = 4096 };

void block_history_init(BlockHistory *history, uint64_t grid_blocks)
{
    *history = (BlockHistory){
        .blocks_per_run = (uint32_t)min_u64((grid_blocks + RUNS_WANTED - 1) / RUNS_WANTED, UINT32_MAX)};
}

static uint64_t key_of(uint32_t sm, uint32_t slot)
{
    return (uint64_t)sm << 32 | slot;
}

/* Picks the block slot that came free most recently before this block's start. That way the chart uses no
 * more slots than the SM did. */
static BlockRun *predecessor(const BlockHistory *history, uint32_t sm, Cycle start, uint32_t *slot)
{
    BlockRun *best = NULL;
    for (uint32_t latest = 0; (latest = map_get(&history->latest_run, key_of(sm, *slot))); ++*slot) {
        BlockRun *run = &history->runs[latest - 1];
        best = run->end <= start && (!best || run->end > best->end) ? run : best;
    }
    *slot = best ? best->slot : *slot;
    return best;
}

void block_history_add(BlockHistory *history, uint32_t sm, Cycle start, Cycle end)
{
    uint32_t slot = 0;
    BlockRun *before = predecessor(history, sm, start, &slot);
    if (before && before->blocks < history->blocks_per_run) {
        before->blocks++;
        before->end = end;
        return;
    }
    history->runs = alloc_reserve(history->runs, &history->capacity, history->count + 1, sizeof(BlockRun));
    history->runs[history->count++] = (BlockRun){sm, slot, 1, start, end};
    *map_slot(&history->latest_run, key_of(sm, slot)) = (uint32_t)history->count;
}

void block_history_free(BlockHistory *history)
{
    free(history->runs);
    map_free(&history->latest_run);
}

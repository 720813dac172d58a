#include "sim/engine/host_prefetch.h"

enum { MOST_WARPS = 128, MOST_REPLIES = 256, MOST_CODE_LINES = 32, STREAM_BYTES = 2 * CACHE_LINE_BYTES };

/* The warps that are likely to run in the window. */
typedef struct {
    const Warp *items[MOST_WARPS];
    uint32_t count;
} Warps;

static IN_LINE void add_warp(Warps *warps, const Warp *warp)
{
    prefetch_bytes(warps->items[warps->count++] = warp, offsetof(Warp, copies_landed));
}

/* Follows each due reply to its load and its warp. There is a loop for each pointer, so that the host's
 * misses within a loop overlap. */
static IN_LINE void prefetch_for_replies(const L1 *l1, Cycle end, Warps *warps)
{
    const Pending *due[MOST_REPLIES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < l1->reply_count && count < MOST_REPLIES; i++) {
        if (l1->replies[i] < l1_reply(0, end))
            __builtin_prefetch(due[count++] = &l1->pendings[l1->replies[i] & low_bits(REQUEST_ID_BITS)]);
    }
    const Load *loads[MOST_REPLIES];
    uint32_t load_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (due[i]->load == NO_INDEX)
            continue;
        __builtin_prefetch(loads[load_count++] = &l1->loads[due[i]->load]);
        if (due[i]->position != NO_POSITION)
            __builtin_prefetch(l1_line_at(l1, due[i]->position));
    }
    for (uint32_t i = 0; i < load_count && warps->count < MOST_WARPS; i++) {
        if (i == 0 || loads[i]->warp != loads[i - 1]->warp)
            add_warp(warps, loads[i]->warp);
    }
}

static IN_LINE void prefetch_subcore(const Subcore *subcore)
{
    prefetch_bytes(subcore, offsetof(Subcore, lineup.planes[1]));
    __builtin_prefetch(&subcore->registers);
    prefetch_bytes(&subcore->shared_queue, CACHE_LINE_BYTES + 1);
    prefetch_bytes(&subcore->global_queue, CACHE_LINE_BYTES + 1);
}

static IN_LINE void prefetch_lines(const TimedCache *cache)
{
    prefetch_bytes(cache->lines, min_u32(cache->line_count, MOST_CODE_LINES) * sizeof(TimedLine));
}

VECTORISED static void prefetch_all(const Sm *sm, Cycle end)
{
    const Subcore *subcores_end = sm->subcores + sm->subcore_count;
    for (const Subcore *subcore = sm->subcores; subcore < subcores_end; subcore++)
        prefetch_subcore(subcore);
    Warps warps;
    warps.count = 0;
    prefetch_for_replies(&sm->l1, end, &warps);
    for (const Subcore *subcore = sm->subcores; subcore < subcores_end; subcore++) {
        prefetch_lines(&subcore->l0);
        prefetch_lines(&subcore->operand_constants);
        for (uint64_t due = lineup_members(&subcore->lineup) | subcore->exiting;
             due && warps.count < MOST_WARPS;)
            add_warp(&warps, &subcore->warps[take_lowest_bit(&due)]);
    }
    prefetch_lines(&sm->load_constants);
    prefetch_bytes(sm->l1.tags.set_ends, sm->l1.tags.sets.value * sizeof(uint32_t));
    for (uint32_t i = 0; i < warps.count; i++) {
        __builtin_prefetch(warps.items[i]->stream);
        __builtin_prefetch(warps.items[i]->slots);
    }
    for (uint32_t i = 0; i < warps.count; i++)
        prefetch_bytes(warps.items[i]->stream->cursor, STREAM_BYTES);
}

OUT_OF_LINE void sm_prefetch(const Sm *sm, Cycle end)
{
    prefetch_all(sm, end);
}

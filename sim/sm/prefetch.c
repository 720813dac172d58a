#include "sim/sm/prefetch.h"

enum { MOST_WARPS = 128, MOST_REPLIES = 256 };

/* Each loop here reads what the one before it asked for. */
static IN_LINE void prefetch_for_replies(const L1 *l1, Cycle end)
{
    const Pending *due[MOST_REPLIES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < l1->reply_count && count < MOST_REPLIES; i++) {
        if (l1->replies[i] < l1_reply(0, end))
            __builtin_prefetch(due[count++] = &l1->pendings[l1->replies[i] & low_bits(REQUEST_ID_BITS)]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (due[i]->first_waiter == NO_INDEX)
            continue;
        __builtin_prefetch(&l1->waiters[due[i]->first_waiter]);
        if (due[i]->position != NO_POSITION)
            __builtin_prefetch(l1_line_at(l1, due[i]->position));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (due[i]->first_waiter != NO_INDEX)
            __builtin_prefetch(&l1->loads[l1->waiters[due[i]->first_waiter].load]);
    }
}

void sm_prefetch(const Sm *sm, Cycle end)
{
    const Warp *warps[MOST_WARPS];
    uint32_t count = 0;
    for (const Subcore *subcore = sm->subcores; subcore < sm->subcores + sm->subcore_count; subcore++) {
        prefetch_bytes(subcore, sizeof *subcore);
        for (uint64_t occupied = subcore->occupied; occupied && count < MOST_WARPS; count++) {
            warps[count] = &subcore->warps[take_lowest_bit(&occupied)];
            prefetch_bytes(warps[count], offsetof(Warp, memory_started));
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(warps[i]->stream);
        __builtin_prefetch(warps[i]->slots);
    }
    prefetch_for_replies(&sm->l1, end);
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(warps[i]->stream->cursor);
}

#include "sim/model/sm/scheduler.h"

/* Ranks go by age, from the oldest unless the policy prefers the youngest. */
void scheduler_add_warp(Subcore *subcore, const GpuConfig *config, uint32_t position)
{
    lineup_add_rank(&subcore->lineup, position,
                    scheduler_is_greedy(config) && config->sm_scheduler_policy == POLICY_GREEDY_YOUNGEST);
}

void scheduler_remove_warp(Subcore *subcore, uint32_t position)
{
    lineup_remove_rank(&subcore->lineup, position);
    subcore->active &= ~bit(position);
}

static uint32_t oldest(const Subcore *subcore, uint64_t warps)
{
    uint32_t best = take_lowest_bit(&warps);
    while (warps) {
        uint32_t position = take_lowest_bit(&warps);
        if (lineup_rank(&subcore->lineup, position) < lineup_rank(&subcore->lineup, best))
            best = position;
    }
    return best;
}

static uint32_t next_in_turn(const Subcore *subcore, uint64_t warps)
{
    uint64_t later = warps & ~low_bits(subcore->last_position + 1);
    return lowest_bit(later ? later : warps);
}

/* Round robin within a small active set. A warp leaves it when it parks, and the oldest ready one takes its
 * place. */
static uint32_t two_level(Subcore *subcore, uint32_t active_warps, uint64_t eligible, Cycle now)
{
    uint64_t ready = lineup_ready(&subcore->lineup, now);
    while (ready & ~subcore->active && (uint32_t)__builtin_popcountll(subcore->active) < active_warps)
        subcore->active |= bit(oldest(subcore, ready & ~subcore->active));
    return eligible & subcore->active ? next_in_turn(subcore, eligible & subcore->active) : NO_WARP;
}

static uint32_t ask_user(const Sm *sm, const Subcore *subcore, uint64_t eligible, Cycle now)
{
    uint64_t ranks = 0;
    uint8_t by_rank[MAX_SUBCORE_WARPS];
    while (eligible) {
        uint32_t position = take_lowest_bit(&eligible), rank = lineup_rank(&subcore->lineup, position);
        ranks |= bit(rank);
        by_rank[rank] = (uint8_t)position;
    }
    SmsimWarp warps[MAX_SUBCORE_WARPS];
    size_t count = 0;
    while (ranks) {
        const Warp *warp = &subcore->warps[by_rank[take_lowest_bit(&ranks)]];
        warps[count++] = (SmsimWarp){.block = warp->block->number,
                                     .warp = warp->index,
                                     .place = warp->position,
                                     .pc = warp->instr->pc,
                                     .pipe = pipe_name(warp->instr->pipe),
                                     .ready_since = warp->charged_until,
                                     .loads_in_flight = warp->loads_in_flight,
                                     .issued_last = warp->position == subcore->last_position};
    }
    SmsimIssue issue = {
        .cycle = now, .sm = sm->index, .subcore = subcore->index, .warps = warps, .count = count};
    return count
               ? warps[min_u64(sm->config->scheduler(sm->config->scheduler_context, &issue), count - 1)].place
               : NO_WARP;
}

OUT_OF_LINE uint32_t scheduler_pick(const Sm *sm, Subcore *subcore, uint64_t eligible, Cycle now)
{
    if (sm->config->scheduler)
        return ask_user(sm, subcore, eligible, now);
    switch (sm->config->sm_scheduler_policy) {
    case POLICY_TWO_LEVEL: return two_level(subcore, sm->config->sm_active_warps, eligible, now);
    default: return next_in_turn(subcore, eligible);
    }
}

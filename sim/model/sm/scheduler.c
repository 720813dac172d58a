#include "sim/model/sm/scheduler.h"

/* Of two warps that wake together: the older block's, and within a block the younger. */
static bool goes_before(const Warp *warp, const Warp *other)
{
    int32_t block_order = (int32_t)((other->serial - other->index) - (warp->serial - warp->index));
    return block_order > 0 || (block_order == 0 && warp->index > other->index);
}

static void rank_as_just_awake(Warp *warp, Cycle now)
{
    Lineup *lineup = &warp->subcore->lineup;
    uint32_t outranked = 0;
    for (; outranked < lineup->ranked_warps; outranked++) {
        const Warp *other =
            &warp->subcore->warps[lineup_ranking(lineup)[lineup->ranked_warps - outranked - 1]];
        if (other->awake_since != now || !goes_before(warp, other))
            break;
    }
    warp->awake_since = now;
    lineup_add_rank(lineup, warp->position, outranked);
}

static bool prefers(const Sm *sm, uint32_t policy)
{
    return sm->shape.is_greedy && sm->config->sm_scheduler_policy == policy;
}

/* Ranks go from the oldest warp to the youngest, unless a greedy policy prefers another order. */
void scheduler_add_warp(const Sm *sm, Warp *warp, Cycle now)
{
    Lineup *lineup = &warp->subcore->lineup;
    if (prefers(sm, POLICY_GREEDY_LONGEST_AWAKE))
        rank_as_just_awake(warp, now);
    else
        lineup_add_rank(lineup, warp->position,
                        prefers(sm, POLICY_GREEDY_YOUNGEST) ? lineup->ranked_warps : 0);
}

void scheduler_wake_warp(const Sm *sm, Warp *warp, Cycle now)
{
    if (!prefers(sm, POLICY_GREEDY_LONGEST_AWAKE))
        return;
    lineup_remove_rank(&warp->subcore->lineup, warp->position);
    rank_as_just_awake(warp, now);
}

void scheduler_remove_warp(Subcore *subcore, uint32_t position)
{
    lineup_remove_rank(&subcore->lineup, position);
    subcore->suspended |= bit(position);
}

/* Lists the warps that could issue now, oldest first, and returns their number. */
static size_t list_eligible(const Subcore *subcore, Cycle now, SmsimWarp *warps)
{
    const Lineup *lineup = &subcore->lineup;
    uint64_t ranks = 0;
    for (uint64_t eligible = lineup_eligible(lineup, now); eligible;)
        ranks |= bit(lineup_rank(lineup, take_lowest_bit(&eligible)));
    size_t count = 0;
    while (ranks) {
        const Warp *warp = &subcore->warps[lineup_ranking(lineup)[take_lowest_bit(&ranks)]];
        warps[count++] = (SmsimWarp){.block = warp->block->number,
                                     .warp = warp->index,
                                     .place = warp->position,
                                     .pc = warp->instr->pc,
                                     .pipe = pipe_name(warp->instr->pipe),
                                     .ready_since = warp->charged_until,
                                     .loads_in_flight = warp->loads_in_flight,
                                     .issued_last = warp->position == lineup_last_warp(lineup)};
    }
    return count;
}

static size_t ask_built_in(const Sm *sm, Subcore *subcore, const SmsimIssue *issue)
{
    double active_warps = sm->config->sm_active_warps;
    SmsimUnit unit = {.state = &subcore->scheduler_state,
                      .parameters = &active_warps,
                      .kind = SMSIM_SM,
                      .index = sm->index};
    return warp_scheduler_hook(sm->config->sm_scheduler_policy)(&unit, issue);
}

Warp *scheduler_ask_policy(Sm *sm, Subcore *subcore, Cycle now)
{
    const Lineup *lineup = &subcore->lineup;
    SmsimWarp warps[MAX_SUBCORE_WARPS];
    SmsimIssue issue = {.cycle = now,
                        .sm = sm->index,
                        .subcore = subcore->index,
                        .warps = warps,
                        .count = list_eligible(subcore, now, warps),
                        .resident_places = subcore->occupied,
                        .ready_places = lineup_ready(lineup, now),
                        .parked_places = subcore->occupied & ~subcore->exiting & ~lineup_members(lineup),
                        .suspended_places = subcore->suspended,
                        .places_by_age = lineup_ranking(lineup),
                        .last_place = lineup_last_warp(lineup),
                        .last_yielded = lineup->greedy >= NO_WARP};
    subcore->suspended = 0;
    bool is_plugged_in = policy_is_set(sm->config, HOOK_WARP_SCHEDULER);
    size_t choice =
        is_plugged_in ? policy_schedule_warp(sm->policies, &issue) : ask_built_in(sm, subcore, &issue);
    if (choice == SMSIM_ISSUE_NOTHING)
        return NULL;
    Warp *selected = &subcore->warps[warps[choice].place];
    if (is_plugged_in)
        policy_charge(sm->policies, sm_counters(sm, selected->block));
    return selected;
}

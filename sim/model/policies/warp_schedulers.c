#include "sim/model/policies/warp_schedulers.h"

/* The warp that issued last goes on for as long as it can, unless its instruction asked to yield. */
static size_t greedy_or(const SmsimIssue *issue, size_t otherwise)
{
    for (size_t i = 0; i < issue->count && !issue->last_yielded; i++) {
        if (issue->warps[i].issued_last)
            return i;
    }
    return otherwise;
}

static size_t greedy_then_youngest(SmsimUnit *unit, const SmsimIssue *issue)
{
    (void)unit;
    return greedy_or(issue, issue->count - 1);
}

static size_t greedy_then_oldest(SmsimUnit *unit, const SmsimIssue *issue)
{
    (void)unit;
    return greedy_or(issue, 0);
}

/* The first warp, of those in `places`, that comes after the one that issued last. */
static size_t next_in_turn(const SmsimIssue *issue, uint64_t places)
{
    size_t best = SMSIM_ISSUE_NOTHING;
    uint32_t least_distance = MAX_SUBCORE_WARPS;
    for (size_t i = 0; i < issue->count; i++) {
        uint32_t place = issue->warps[i].place,
                 distance = (place - issue->last_place - 1) % MAX_SUBCORE_WARPS;
        if (places & bit(place) && distance < least_distance) {
            least_distance = distance;
            best = i;
        }
    }
    return best;
}

static size_t loose_round_robin(SmsimUnit *unit, const SmsimIssue *issue)
{
    (void)unit;
    return next_in_turn(issue, issue->resident_places);
}

/* Round robin within a small active set. A warp leaves it when it parks, and the oldest ready one takes its
 * place. */
static size_t two_level(SmsimUnit *unit, const SmsimIssue *issue)
{
    WarpSchedulerState *state = unit->state;
    uint64_t active = state->active_places & ~issue->suspended_places;
    for (const uint8_t *place = issue->places_by_age;
         issue->ready_places & ~active && __builtin_popcountll(active) < unit->parameters[0]; place++)
        active |= issue->ready_places & bit(*place);
    state->active_places = active;
    return next_in_turn(issue, active);
}

SmsimScheduleHook warp_scheduler_hook(uint32_t policy)
{
    static const SmsimScheduleHook hooks[] = {[POLICY_GREEDY_YOUNGEST] = greedy_then_youngest,
                                              [POLICY_GREEDY_OLDEST] = greedy_then_oldest,
                                              [POLICY_ROUND_ROBIN] = loose_round_robin,
                                              [POLICY_TWO_LEVEL] = two_level};
    return hooks[policy];
}

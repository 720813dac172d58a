#include "sim/engine/sm_loop.h"

#include "sim/model/sm/subcore.h"

#include <string.h>

static IN_LINE Moment first_moment(const Sm *sm, const SmShape *shape)
{
    Moment first = sm->limit;
    for (uint32_t i = 0; i < shape->subcores; i++)
        first = min_u64(first, sm->subcores[i].next_moment);
    return first;
}

/* Runs the sub-core until something else is due. What that is gets worked out before the sub-core's turn, so
 * that the host can overlap the two. */
static IN_LINE void run_subcore(Sm *sm, Subcore *subcore, const SmShape *shape, Moment moment)
{
    Moment following = sm->limit;
    const Subcore *other = subcore;
    for (uint32_t i = 1; i < shape->subcores; i++) {
        other = other->next_in_turn;
        following = min_u64(following, other->next_moment);
    }
    sm->following = following;
    do {
        sm->latest_cycle = moment / MOMENTS_PER_CYCLE;
        Cycle next = subcore_run_cycle(sm, subcore, shape, sm->latest_cycle);
        subcore->next_moment = moment = subcore_moment(subcore, next);
        sm->steps++;
    } while (moment < sm->following);
}

static IN_LINE uint64_t advance(Sm *sm, const SmShape *shape, Cycle end)
{
    sm->steps = 0;
    sm->window_end = end;
    for (sm->following = LOOK_AGAIN;;) {
        Moment moment = sm->following;
        Subcore *subcore = sm->by_turn[moment % MOMENTS_PER_CYCLE];
        if (!RARELY(!subcore)) {
            run_subcore(sm, subcore, shape, moment);
            continue;
        }
        if (moment != LOOK_AGAIN) {
            if (moment >= sm->window_end * MOMENTS_PER_CYCLE)
                break;
            sm_take_arrivals(sm, sm->latest_cycle = moment / MOMENTS_PER_CYCLE);
            sm->steps++;
        }
        sm->limit = min_u64(sm->next_arrival, sm->window_end) * MOMENTS_PER_CYCLE;
        sm->following = first_moment(sm, shape);
    }
    sm->limit = NEVER;
    Cycle issue = first_moment(sm, shape) / MOMENTS_PER_CYCLE;
    sm->next_cycle = min_u64(sm->next_arrival, issue == NEVER / MOMENTS_PER_CYCLE ? NEVER : issue);
    return sm->steps;
}

/* For each of the usual shapes, the compiler builds the model's source again with that shape as a constant.
 * It can then leave out the tests and loops for what such an SM lacks. */
#define FOUR_SUBCORES .subcores = 4, .lineup_planes = 1, .issue_cycles = 1
static const SmShape since_volta = {FOUR_SUBCORES, .bank_pairs = 1, .dispatch_units = 1, .is_greedy = true};
static const SmShape since_volta_with_policy = {FOUR_SUBCORES, .bank_pairs = 1, .dispatch_units = 1};
static const SmShape maxwell_and_pascal = {FOUR_SUBCORES, .bank_pairs = 2, .dispatch_units = 2,
                                           .is_greedy = true};

VECTORISED static uint64_t advance_since_volta(Sm *sm, Cycle end)
{
    return advance(sm, &since_volta, end);
}

VECTORISED static uint64_t advance_since_volta_with_policy(Sm *sm, Cycle end)
{
    return advance(sm, &since_volta_with_policy, end);
}

VECTORISED static uint64_t advance_maxwell_and_pascal(Sm *sm, Cycle end)
{
    return advance(sm, &maxwell_and_pascal, end);
}

VECTORISED static uint64_t advance_any_shape(Sm *sm, Cycle end)
{
    SmShape shape = sm->shape;
    shape.is_observed = sm->observer != NULL;
    return advance(sm, &shape, end);
}

static bool has_shape(const Sm *sm, const SmShape *shape)
{
    return !sm->observer && memcmp(&sm->shape, shape, sizeof *shape) == 0;
}

OUT_OF_LINE uint64_t sm_advance(Sm *sm, Cycle end)
{
    if (has_shape(sm, &since_volta))
        return advance_since_volta(sm, end);
    if (has_shape(sm, &since_volta_with_policy))
        return advance_since_volta_with_policy(sm, end);
    return has_shape(sm, &maxwell_and_pascal) ? advance_maxwell_and_pascal(sm, end)
                                              : advance_any_shape(sm, end);
}

#include "sim/engine/sm_loop.h"

#include "sim/model/sm/subcore.h"

#include <string.h>

/* Volta and its successors share one shape. The compiler builds the model's source a second time with this
 * shape as a constant, and so leaves out the tests and loops for what such an SM lacks. */
static const SmShape usual_shape = {.subcores = 4,
                                    .lineup_planes = 1,
                                    .bank_pairs = 1,
                                    .dispatch_units = 1,
                                    .issue_cycles = 1,
                                    .is_greedy = true};

static IN_LINE Moment first_subcore_moment(const Sm *sm, const SmShape *shape, Moment first)
{
    for (uint32_t i = 0; i < shape->subcores; i++)
        first = min_u64(first, sm->moments[i]);
    return first;
}

/* Runs sub-cores until `limit`, or until something changes what is due. Whose turn follows a sub-core's is
 * worked out before that turn, so that the host can overlap the two. */
static IN_LINE uint64_t run_subcores(Sm *sm, const SmShape *shape, Moment limit)
{
    uint64_t steps = 0;
    for (Moment moment = first_subcore_moment(sm, shape, limit);; moment = sm->following) {
        uint32_t index = moment_subcore(moment);
        if (RARELY(index >= shape->subcores))
            return steps;
        Subcore *subcore = &sm->subcores[index];
        sm->moments[index] = NEVER;
        sm->following = first_subcore_moment(sm, shape, limit);
        do {
            sm->latest_cycle = moment_cycle(moment);
            sm->moments[index] = moment =
                moment_of(subcore_run_cycle(sm, subcore, shape, sm->latest_cycle), index);
            steps++;
        } while (moment < sm->following);
    }
}

static IN_LINE uint64_t advance(Sm *sm, const SmShape *shape, Cycle end)
{
    for (uint64_t steps = 0;; steps++) {
        Cycle issue = moment_cycle(first_subcore_moment(sm, shape, NEVER));
        Cycle next = min_u64(sm->next_arrival, issue < NO_ISSUE ? issue : NEVER);
        if (next >= end) {
            sm->next_cycle = next;
            return steps;
        }
        if (next == sm->next_arrival)
            sm_take_arrivals(sm, sm->latest_cycle = next);
        else
            steps += run_subcores(sm, shape, min_u64(sm->next_arrival, end) * MOMENTS_PER_CYCLE);
    }
}

VECTORISED static uint64_t advance_usual_shape(Sm *sm, Cycle end)
{
    return advance(sm, &usual_shape, end);
}

VECTORISED static uint64_t advance_any_shape(Sm *sm, Cycle end)
{
    SmShape shape = sm->shape;
    shape.is_observed = sm->observer != NULL;
    return advance(sm, &shape, end);
}

OUT_OF_LINE uint64_t sm_advance(Sm *sm, Cycle end)
{
    bool is_usual = !sm->observer && memcmp(&sm->shape, &usual_shape, sizeof usual_shape) == 0;
    return is_usual ? advance_usual_shape(sm, end) : advance_any_shape(sm, end);
}

#include "sim/model/sm/saturation.h"

#include "sim/model/sm/subcore.h"

/* When the unit itself has room for another of the sub-core's instructions. */
static Cycle unit_free_cycle(const Sm *sm, const Subcore *subcore, GateId gate)
{
    IssueRoute route = unit_behind(gate, sm->config).route;
    if (route == ROUTE_LSU)
        return subcore->global_queue.leaves[subcore->global_queue.oldest];
    bool is_shared = route == ROUTE_SHARED_PIPE || route == ROUTE_TEXTURE;
    return port_free_cycle(is_shared ? &sm->shared_units[gate] : &subcore->pipes[gate]);
}

void saturation_update_gates(Sm *sm, Cycle now)
{
    if (!sm->saturated)
        return;
    sm->saturated = l1_is_saturated(&sm->l1, sm->config);
    if (sm->saturated && sm->has_closed_gates)
        return;
    sm->has_closed_gates = sm->saturated;
    Cycle soonest = sm->saturated ? NEVER : now;
    for (Subcore *subcore = sm->subcores; subcore < sm->subcores + sm->subcore_count; subcore++) {
#define UNIT(id, name, pipe, throttle, route, sends_requests)                                                \
    if (sends_requests)                                                                                      \
        lineup_set_gate(&subcore->lineup, GATE_##id,                                                         \
                        max_u64(soonest, unit_free_cycle(sm, subcore, GATE_##id)));
#define WORK(...)
#include "sim/model/sm/units.def"
#undef UNIT
#undef WORK
        lineup_choose_again(&subcore->lineup);
        subcore_reschedule(sm, subcore);
    }
}

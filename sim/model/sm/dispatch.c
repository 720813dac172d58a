#include "sim/model/sm/dispatch.h"

#include "sim/model/sm/constant.h"
#include "sim/model/sm/effects.h"
#include "sim/model/sm/lsu.h"
#include "sim/model/sm/operands.h"
#include "sim/model/sm/pipes.h"
#include "sim/model/sm/texture.h"
#include "sim/model/sm/warp.h"
#include "sim/model/sm/warpgroup.h"

typedef struct {
    Cycle start; /* in its pipe, or in its unit's queue */
    Cycle operands_late_cycles;
} Dispatched;

static IN_LINE Dispatched send_to_pipe(Sm *sm, Subcore *subcore, const SmShape *shape, Warp *warp,
                                       const uint64_t *words, bool is_shared, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    Cycle late = operands_read(sm, subcore, shape, warp, now), start = now + late;
    if (is_shared)
        start = pipes_enter_shared(sm, subcore, instr, now) + late;
    else
        pipes_enter_own(subcore, shape, instr, now);
    if (instr->effects)
        effects_apply(sm, warp, words, start, now);
    return (Dispatched){start, late};
}

OUT_OF_LINE static void send_to_other_queue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    if (warp->instr->route == ROUTE_CONSTANT)
        constant_issue_load(sm, warp, step, now);
    else if (warp->instr->route == ROUTE_TEXTURE)
        texture_issue(sm, warp, step, now);
    else if (step->lanes)
        warpgroup_issue_product(sm, warp, now);
}

static IN_LINE Dispatched send(Sm *sm, Subcore *subcore, const SmShape *shape, Warp *warp,
                               const uint64_t *words, Cycle now)
{
    if (!RARELY(warp->instr->route != ROUTE_PIPE))
        return send_to_pipe(sm, subcore, shape, warp, words, false, now);
    if (RARELY(warp->instr->route == ROUTE_SHARED_PIPE))
        return send_to_pipe(sm, subcore, shape, warp, words, true, now);
    if (shape->has_register_hook)
        operands_read_through_hook(sm, warp, now);
    WarpStep step = step_view(words);
    if (warp->instr->route == ROUTE_LSU)
        lsu_issue(sm, warp, &step, now);
    else
        send_to_other_queue(sm, warp, &step, now);
    return (Dispatched){now, 0};
}

/* Like send, and also gives the observer the instruction's unit, timing and traffic. */
OUT_OF_LINE static void send_observed(Sm *sm, Subcore *subcore, Warp *warp, const uint64_t *words, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    const Traffic *after = &sm_counts(sm, instr)->traffic;
    Traffic before = *after;
    bool takes_light_half = instr->may_take_light && port_free_cycle(&subcore->light_half) <= now;
    subcore->result_ready = subcore->sources_read = 0;
    Dispatched dispatched = send(sm, subcore, &sm->shape, warp, words, now);
    if (instr->route <= ROUTE_SHARED_PIPE && !subcore->result_ready)
        subcore->result_ready = dispatched.start + instr->latency_cycles;

    const Queue *queue = instr->gate == GATE_SHARED ? &subcore->shared_queue : &subcore->global_queue;
    Execution execution = {
        .step = step_view(words),
        .gate = takes_light_half ? instr->gate : (GateId)instr->heavy_gate,
        .start = instr->route == ROUTE_LSU ? queue_newest(queue, sm->config->lsu_queue_entries) - 1
                                           : dispatched.start,
        .sources_read = subcore->sources_read,
        .operands_late_cycles = (uint32_t)dispatched.operands_late_cycles,
        .traffic = {after->passes - before.passes, after->conflicts - before.conflicts,
                    after->sectors - before.sectors, after->excess_sectors - before.excess_sectors,
                    after->l2_sectors - before.l2_sectors},
    };
    warp_send_event(
        sm, warp,
        (Event){
            .kind = EVENT_ISSUE, .cycle = now, .end_cycle = subcore->result_ready, .execution = &execution});
}

void dispatch(Sm *sm, Subcore *subcore, const SmShape *shape, Warp *warp, Cycle now)
{
    uint64_t room[STEP_MAX_WORDS];
    const uint64_t *words = warp_stream_take(warp->stream, now, room);
    InstrCounts *counts = sm_counts(sm, warp->instr);
    counts->executed++;
    counts->thread_executed += (uint64_t)__builtin_popcountll(step_lanes(*words));
    if (shape->is_observed)
        send_observed(sm, subcore, warp, words, now);
    else
        send(sm, subcore, shape, warp, words, now);
}

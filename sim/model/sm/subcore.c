#include "sim/model/sm/subcore.h"

#include "base/vectorised.h"
#include "sim/model/sm/async.h"
#include "sim/model/sm/barrier.h"
#include "sim/model/sm/constant.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/grid_signals.h"
#include "sim/model/sm/lsu.h"
#include "sim/model/sm/pipes.h"
#include "sim/model/sm/scheduler.h"
#include "sim/model/sm/texture.h"
#include "sim/model/sm/waiting.h"
#include "sim/model/sm/warp.h"
#include "sim/model/sm/warpgroup.h"

bool subcore_design_is_plain(const GpuConfig *config)
{
    return config->sm_schedulers == PLAIN_SUBCORES &&
           config_max_warps(config) <= PLAIN_SUBCORES * ROW_WARPS && register_file_pairs(config) == 1 &&
           scheduler_is_greedy(config) && config->sm_dispatch_units == 1 && config->sm_issue_cycles == 1 &&
           !config->sm_operand_collectors;
}

static inline uint32_t planes_of(const Subcore *subcore, bool is_plain)
{
    return is_plain ? 1 : subcore->lineup.plane_count;
}

/* Returns NO_WARP if none can issue. */
static IN_LINE uint32_t choose_warp(const Sm *sm, Subcore *subcore, Cycle now, bool is_plain)
{
    Lineup *lineup = &subcore->lineup;
    uint64_t ready = !is_plain && sm->observer ? lineup_ready(lineup, now) : 0;
    uint32_t chosen = subcore->next_choice;
    if (!is_plain && !scheduler_is_greedy(sm->config)) {
        uint64_t eligible = lineup_eligible(lineup, now);
        chosen = eligible ? scheduler_pick(sm, subcore, eligible, now) : NO_WARP;
    }
    lineup_advance(lineup, planes_of(subcore, is_plain), now + 1);
    if (ready)
        waiting_observe(sm, subcore, chosen == NO_WARP ? ready : ready & ~bit(chosen), now);
    return chosen;
}

static void hold(Warp *warp, Cycle until, Stall stall)
{
    warp->hold_until = until;
    warp->hold_stall = stall;
}

OUT_OF_LINE static void synchronise(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    switch (instr->class) {
    case SASS_BARRIER: barrier_arrive(sm, warp, step, now); break;
    case SASS_HOPPER_ASYNC: async_issue(sm, warp, step, now); break;
    case SASS_SLEEP:
        hold(warp,
             now + (step->form == ADDRESSES_STRIDED ? pipes_sleep_cycles(sm->config, step->addresses[0])
                                                    : instr->latency_cycles),
             STALL_SLEEPING);
        break;
    case SASS_FENCE:
        hold(warp, max_u64(now, warp->memory_started) + instr->latency_cycles, STALL_MEMBAR);
        warp->fencing = instr->sass->memory.whole_gpu;
        break;
    default: break;
    }
    if (instr->sass->memory.invalidates_l1)
        l1_invalidate(&sm->l1);
}

OUT_OF_LINE static void dispatch_to_own_unit(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    if (warp->instr->gate == GATE_CONSTANT)
        constant_issue_load(sm, warp, step, now);
    else if (warp->instr->gate == GATE_TEXTURE)
        texture_issue(sm, warp, step, now);
    else if (step->lanes)
        warpgroup_issue_product(sm, warp, now);
}

static IN_LINE void take_effect(Sm *sm, Warp *warp, const uint64_t *words, Cycle start, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    dependences_hold_result(warp, start + instr->latency_cycles);
    if (instr->releases.count)
        dependences_hold_sources(warp,
                                 start + min_u32(instr->latency_cycles, sm->config->lsu_release_cycles));
    if (instr->gate == GATE_ADU && step_lanes(*words)) {
        WarpStep step = step_view(words);
        synchronise(sm, warp, &step, now);
    } else if (instr->class == SASS_ASYNC_COMMIT && step_lanes(*words)) {
        warp->open_groups[COPY_RING + instr->sass->group]++;
    } else if (RARELY(instr->signal)) {
        grid_signal_issue(sm, warp, words, now);
    }
}

/* Returns when it starts in its pipe, or `now` for a unit with a queue. `late` of that wait is for its
 * operands. */
static IN_LINE Cycle execute(Sm *sm, Subcore *subcore, Warp *warp, const uint64_t *words, Cycle now,
                             Cycle *late, bool is_plain)
{
    const TimedInstr *instr = warp->instr;
    if (instr->route >= ROUTE_LSU) {
        WarpStep step = step_view(words);
        (instr->route == ROUTE_LSU ? lsu_issue : dispatch_to_own_unit)(sm, warp, &step, now);
        return now;
    }
    *late = register_file_read(&subcore->registers, is_plain ? 1 : register_file_pairs(sm->config), instr,
                               warp->position, now);
    Cycle held = !is_plain && sm->config->sm_operand_collectors
                     ? register_file_collect(&subcore->registers, sm->config, *late, now)
                     : *late;
    if (RARELY(held))
        lineup_close_dispatch(&subcore->lineup, now + 1 + held);
    Cycle start = pipes_enter(sm, subcore, instr, now, is_plain) + *late;
    if (instr->has_effects || !is_plain)
        take_effect(sm, warp, words, start, now);
    return start;
}

static __attribute__((noinline, cold)) void execute_observed(Sm *sm, Subcore *subcore, Warp *warp,
                                                             const uint64_t *words, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    const Traffic *after = &sm_counts(sm, warp->instr)->traffic;
    Traffic before = *after;
    Ticks heavy_before = subcore->pipes[GATE_FMA_HEAVY].free_at;
    Cycle late = 0;
    subcore->result_ready = subcore->sources_read = 0;
    Cycle start = execute(sm, subcore, warp, words, now, &late, false);
    const Queue *queue = instr->gate == GATE_SHARED ? &subcore->shared_queue : &subcore->global_queue;
    Execution execution = {
        .step = step_view(words),
        .gate = subcore->pipes[GATE_FMA_HEAVY].free_at == heavy_before ? instr->gate : GATE_FMA_HEAVY,
        .start = instr->pipe == PIPE_LSU ? queue_newest(queue, sm->config->lsu_queue_entries) - 1 : start,
        .sources_read = subcore->sources_read,
        .operands_late_cycles = (uint32_t)late,
        .traffic = {after->passes - before.passes, after->conflicts - before.conflicts,
                    after->sectors - before.sectors, after->excess_sectors - before.excess_sectors,
                    after->l2_sectors - before.l2_sectors},
    };
    warp_send_event(
        sm, warp,
        (Event){
            .kind = EVENT_ISSUE, .cycle = now, .end_cycle = subcore->result_ready, .execution = &execution});
}

static IN_LINE void dispatch(Sm *sm, Subcore *subcore, Warp *warp, Cycle now, bool is_plain)
{
    uint64_t room[STEP_MAX_WORDS];
    const uint64_t *words = warp_stream_take(warp->stream, now, room);
    InstrCounts *counts = sm_counts(sm, warp->instr);
    counts->executed++;
    counts->thread_executed += bit_count(step_lanes(*words));
    subcore->lineup.greedy = (uint16_t)(warp->position + warp->instr->yield);
    Cycle late = 0;
    if (!is_plain && sm->observer)
        execute_observed(sm, subcore, warp, words, now);
    else
        execute(sm, subcore, warp, words, now, &late, is_plain);
}

/* A second dispatch unit takes the same warp's next instruction, if nothing at all holds it back. */
static bool can_pair(const Sm *sm, const Subcore *subcore, const Warp *warp, const TimedInstr *first,
                     Cycle now)
{
    GateId gate = warp->instr->gate;
    return warp->earliest <= now && !warp->exiting && subcore->lineup.dispatch_opens <= now &&
           subcore->lineup.gate_opens[gate] < now + sm->config->sm_issue_cycles &&
           !(sm->saturated && (gate == GATE_GLOBAL || gate == GATE_CONSTANT || gate == GATE_TEXTURE)) &&
           (first->pipe != PIPE_LSU || warp->instr->pipe != PIPE_LSU) &&
           (first->gate != GATE_CONSTANT || warp->instr->gate != GATE_CONSTANT);
}

/* Returns false if the warp has parked. */
static IN_LINE bool issue(Sm *sm, Subcore *subcore, Warp *warp, Cycle now, bool is_plain)
{
    if (!is_plain)
        subcore->last_position = warp->position;
    warp->charged_until = now + 1;
    if (!is_plain && sm->observer)
        warp_observe_state(sm, warp, now, now + 1, STALL_SELECTED);
    bool goes_on = true;
    for (uint32_t units = is_plain ? 1 : sm->config->sm_dispatch_units; units--;) {
        const TimedInstr *instr = warp->instr;
        dispatch(sm, subcore, warp, now, is_plain);
        goes_on = warp_advance(sm, warp, now, !is_plain && sm->observer);
        if (!goes_on || !units || !can_pair(sm, subcore, warp, instr, now))
            break;
    }
    if (!is_plain && sm->config->sm_issue_cycles > 1)
        lineup_close_dispatch(&subcore->lineup, now + sm->config->sm_issue_cycles);
    return goes_on;
}

void subcore_step(Sm *sm, Subcore *subcore, Cycle now, bool is_plain)
{
    Lineup *lineup = &subcore->lineup;
    uint32_t planes = planes_of(subcore, is_plain);
    bool is_observed = !is_plain && sm->observer;
    if (RARELY(now >= subcore->horizon)) {
        waiting_pass_horizon(sm, subcore, now);
        subcore->next_choice = lineup_choose(lineup, planes, lineup_offset(lineup, now));
    }
    uint32_t position = choose_warp(sm, subcore, now, is_plain);
    if (!RARELY(position == NO_WARP)) {
        position %= is_plain ? ROW_WARPS : MAX_SUBCORE_WARPS;
        Warp *warp = &subcore->warps[position];
        sm_counts(sm, warp->instr)->stalls[STALL_SELECTED]++;
        waiting_charge(sm, warp->instr, lineup_delays(lineup, position), now - warp->charged_until);
        uint16_t ready = NO_OFFSET;
        if (issue(sm, subcore, warp, now, is_plain)) {
            if (RARELY(warp->exiting))
                waiting_add_exit(subcore, warp);
            else
                ready = lineup_offset(lineup, warp->charged_until);
        }
        lineup_join(lineup, planes, position, (uint16_t)warp->instr->gate, ready);
    }
    waiting_find_next(sm, subcore, planes, is_observed);
}

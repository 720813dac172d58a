#include "sim/model/sm/effects.h"

#include "sim/model/sm/async.h"
#include "sim/model/sm/barrier.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/grid_signals.h"
#include "sim/model/sm/pipes.h"
#include "sim/model/sm/warp.h"

enum {
    HOLDS_RESULT = 1 << 0,
    HOLDS_SOURCES = 1 << 1,
    HOLDS_DISPATCH = 1 << 2,
    /* The rest need an active lane. */
    ARRIVES_AT_BARRIER = 1 << 3,
    IS_ASYNC = 1 << 4,
    SLEEPS = 1 << 5,
    FENCES = 1 << 6,
    INVALIDATES_L1 = 1 << 7,
    COMMITS_GROUP = 1 << 8,
    SIGNALS_GRID = 1 << 9,
    HOLDS_LIGHT_HALF = 1 << 10
};

EffectSet effects_of(const TimedInstr *instr, const GpuConfig *config)
{
    static const EffectSet of_class[SASS_CLASS_COUNT] = {[SASS_BARRIER] = ARRIVES_AT_BARRIER,
                                                         [SASS_HOPPER_ASYNC] = IS_ASYNC,
                                                         [SASS_SLEEP] = SLEEPS,
                                                         [SASS_FENCE] = FENCES,
                                                         [SASS_ASYNC_COMMIT] = COMMITS_GROUP};
    bool holds_result =
        instr->writes.count || instr->ring != NO_RING || instr->result_stall == STALL_LONG_SCOREBOARD;
    bool is_wide_imad = instr->class == SASS_IMAD && instr->sass->gives_upper_half;
    return (EffectSet)(of_class[instr->class] | (holds_result ? HOLDS_RESULT : 0) |
                       (instr->releases.count ? HOLDS_SOURCES : 0) |
                       (is_wide_imad && config->sm_wide_imad_issue_cycles > 1 ? HOLDS_DISPATCH : 0) |
                       (instr->gate == GATE_ADU && instr->sass->memory.invalidates_l1 ? INVALIDATES_L1 : 0) |
                       (instr->signal ? SIGNALS_GRID : 0) |
                       (units_takes_both_halves(instr->sass, config) ? HOLDS_LIGHT_HALF : 0));
}

bool effects_can_hold_warp(const TimedInstr *instr)
{
    return instr->effects & (ARRIVES_AT_BARRIER | IS_ASYNC | SLEEPS | FENCES | SIGNALS_GRID);
}

/* A sleep whose time is in a register has it in its step. */
static uint32_t sleep_cycles(const Sm *sm, const TimedInstr *instr, const WarpStep *step)
{
    return step->form == ADDRESSES_STRIDED ? units_sleep_cycles(sm->config, step->addresses[0])
                                           : instr->latency_cycles;
}

OUT_OF_LINE static void apply_to_other_units(Sm *sm, Warp *warp, const uint64_t *words, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    EffectSet effects = instr->effects;
    WarpStep step = step_view(words);
    if (effects & ARRIVES_AT_BARRIER)
        barrier_arrive(sm, warp, &step, now);
    if (effects & IS_ASYNC)
        async_issue(sm, warp, &step, now);
    if (effects & SLEEPS)
        warp_hold(warp, now + sleep_cycles(sm, instr, &step), STALL_SLEEPING);
    if (effects & FENCES) {
        warp_hold(warp, max_u64(now, warp->memory_started) + instr->latency_cycles, STALL_MEMBAR);
        warp->fencing = instr->sass->memory.whole_gpu;
    }
    if (effects & INVALIDATES_L1)
        l1_invalidate(&sm->l1);
    if (effects & COMMITS_GROUP)
        warp->open_groups[COPY_RING + instr->sass->group]++;
    if (effects & HOLDS_LIGHT_HALF)
        pipes_hold_light_half(warp->subcore, instr, now);
    if (effects & SIGNALS_GRID)
        grid_signal_issue(sm, warp, words, now);
}

void effects_apply(Sm *sm, Warp *warp, const uint64_t *words, Cycle start, Cycle now)
{
    const TimedInstr *instr = warp->instr;
    if (instr->effects & HOLDS_RESULT)
        dependences_hold_result(warp, start + instr->latency_cycles);
    if (instr->effects & HOLDS_SOURCES)
        dependences_hold_sources(warp,
                                 start + min_u32(instr->latency_cycles, sm->config->lsu_release_cycles));
    if (instr->effects & HOLDS_DISPATCH)
        lineup_close_dispatch(&warp->subcore->lineup, sm->shape.lineup_planes,
                              now + sm->config->sm_wide_imad_issue_cycles);
    if (instr->effects & ~(HOLDS_RESULT | HOLDS_SOURCES | HOLDS_DISPATCH) && step_lanes(*words))
        apply_to_other_units(sm, warp, words, now);
}

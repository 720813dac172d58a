/* Entering an execution pipe. A pipe is a port with a next-free time, and its gate is closed until then. */
#ifndef SMSIM_SM_PIPES_H
#define SMSIM_SM_PIPES_H

#include "sim/model/sm/sm.h"

/* FP32 takes the light half of a split pipe if that is free, which leaves the heavy one to the instructions
 * that need it. Any other pipe counts as a heavy half, so that one path serves them all. */
static IN_LINE void pipes_enter_own(Subcore *subcore, const SmShape *shape, const TimedInstr *instr,
                                    Cycle now)
{
    size_t gate = instr->heavy_gate;
    Port light = subcore->light_half, heavy = subcore->pipes[gate];
    /* Both halves are booked, one of them for no time, as the host would mispredict a choice. */
    bool takes_light = instr->may_take_light & (light.free_at < (now + 1) * TICKS_PER_CYCLE);
    Ticks light_time = instr->interval & -(Ticks)takes_light;
    port_reserve(&light, now, light_time);
    port_reserve(&heavy, now, instr->interval - light_time);
    subcore->light_half = light;
    subcore->pipes[gate] = heavy;

    /* A pipe that is free again by the next cycle can also take this cycle's second instruction. */
    Cycle opens = port_free_cycle(&heavy);
    lineup_delay_gate(&subcore->lineup, shape->lineup_planes, gate,
                      shape->dispatch_units > 1 && opens == now + 1 ? now : opens);
    Cycle either_free = min_u64(opens, port_free_cycle(&light));
    if (RARELY(either_free > now + 1) && gate == GATE_FMA_HEAVY)
        subcore_close_gate(subcore, GATE_FMA, now, either_free);
}

/* For an instruction that has entered the heavy half, and needs the light one too. */
static inline void pipes_hold_light_half(Subcore *subcore, const TimedInstr *instr, Cycle now)
{
    port_reserve(&subcore->light_half, now, instr->interval);
    subcore_close_gate(
        subcore, GATE_FMA, now,
        min_u64(port_free_cycle(&subcore->light_half), port_free_cycle(&subcore->pipes[GATE_FMA_HEAVY])));
}

/* Each sub-core can have one instruction waiting for a unit that they share. Returns when it starts there. */
static inline Cycle pipes_enter_shared(Sm *sm, Subcore *subcore, const TimedInstr *instr, Cycle now)
{
    Port *unit = &sm->shared_units[instr->gate];
    Cycle start = port_reserve(unit, now, instr->interval);
    subcore_close_gate(subcore, instr->gate, now, port_free_cycle(unit));
    return start;
}

#endif

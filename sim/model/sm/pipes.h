/* Entering an execution pipe. A pipe is a port with a next-free time, and its gate is closed until then. */
#ifndef SMSIM_SM_PIPES_H
#define SMSIM_SM_PIPES_H

#include "sim/model/sm/sm.h"

/* FP32 prefers the light half of a split pipe, which leaves the heavy one to the instructions that need it.
 * An unsplit pipe counts as a heavy half with no light one, so that one path serves every pipe. */
static IN_LINE void pipes_enter_own(Subcore *subcore, const SmShape *shape, const TimedInstr *instr,
                                    Cycle now)
{
    uint32_t heavy_gate = instr->heavy_gate, preferred = instr->gate;
    uint32_t is_free = -(uint32_t)(subcore->pipes[preferred].free_at < (now + 1) * TICKS_PER_CYCLE);
    port_reserve(&subcore->pipes[heavy_gate ^ ((heavy_gate ^ preferred) & is_free)], now, instr->interval);

    Cycle heavy_free = port_free_cycle(&subcore->pipes[heavy_gate]);
    Cycle either_free = min_u64(heavy_free, port_free_cycle(&subcore->pipes[instr->light_gate]));
    /* A pipe that is free again by the next cycle can also take this cycle's second instruction. */
    bool stays_open = heavy_free < now + shape->dispatch_units;
    lineup_delay_gate(&subcore->lineup, shape->lineup_planes, (uint16_t)heavy_gate,
                      stays_open ? now : heavy_free);
    if (RARELY(either_free > now + 1))
        subcore_close_gate(subcore, GATE_FMA, now, either_free);
}

/* Each sub-core can have one instruction waiting for a unit that they share. Returns when it starts there. */
static inline Cycle pipes_enter_shared(Sm *sm, Subcore *subcore, const TimedInstr *instr, Cycle now)
{
    Port *unit = &sm->shared_units[instr->gate];
    Cycle start = port_reserve(unit, now, instr->interval);
    subcore_close_gate(subcore, instr->gate, now, port_free_cycle(unit));
    return start;
}

/* Returns when the instruction starts to execute. */
static IN_LINE Cycle pipes_enter(Sm *sm, Subcore *subcore, const SmShape *shape, const TimedInstr *instr,
                                 Cycle now)
{
    if (RARELY(instr->route == ROUTE_SHARED_PIPE))
        return pipes_enter_shared(sm, subcore, instr, now);
    pipes_enter_own(subcore, shape, instr, now);
    return now;
}

#endif

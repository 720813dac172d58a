/* Entering an execution pipe. A pipe is a port with a next-free time, and its gate is closed until then. */
#ifndef SMSIM_SM_PIPES_H
#define SMSIM_SM_PIPES_H

#include "sim/model/sm/sm.h"

/* FP32 takes the light half of a split pipe if that is free, which leaves the heavy one to the instructions
 * that need it. Any other pipe counts as a heavy half with no light one, so that one path serves them all. */
static IN_LINE void pipes_enter_own(Subcore *subcore, const SmShape *shape, const TimedInstr *instr,
                                    Cycle now)
{
    size_t heavy_gate = instr->heavy_gate, light_gate = instr->light_gate;
    /* A mask, as the host would mispredict a branch. */
    size_t takes_light = -(size_t)(subcore->pipes[light_gate].free_at < (now + 1) * TICKS_PER_CYCLE);
    port_reserve(&subcore->pipes[heavy_gate ^ ((heavy_gate ^ light_gate) & takes_light)], now,
                 instr->interval);

    /* A pipe that is free again by the next cycle can also take this cycle's second instruction. */
    Cycle opens = max_u64(now, port_free_cycle(&subcore->pipes[heavy_gate]));
    lineup_delay_gate(&subcore->lineup, shape->lineup_planes, heavy_gate,
                      shape->dispatch_units > 1 && opens == now + 1 ? now : opens);
    Port either_half = {min_u64(subcore->pipes[GATE_FMA].free_at, subcore->pipes[GATE_FMA_HEAVY].free_at)};
    if (RARELY(port_free_cycle(&either_half) > now + 1))
        subcore_close_gate(subcore, GATE_FMA, now, port_free_cycle(&either_half));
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

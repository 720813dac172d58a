/* The execution pipes: which one an instruction takes, and what taking it does. */
#ifndef SMSIM_SM_PIPES_H
#define SMSIM_SM_PIPES_H

#include "sim/model/sm/sm.h"

/* What the GPU would need to run the instruction at all, or NULL. */
const char *pipes_missing_unit(const SassInstr *sass, const GpuConfig *config);
/* Sets the instruction's gate, pipe, interval, latency and result stall. */
void pipes_bind(TimedInstr *instr, const GpuConfig *config);
/* The share of a sub-core's time that one such instruction takes from its whole pipe. */
Ticks pipes_busy_time(const TimedInstr *instr, const GpuConfig *config);

uint32_t pipes_sleep_cycles(const GpuConfig *config, uint64_t ns);

/* FP32 prefers the light half, which leaves the heavy one to the instructions that need it. Any other pipe is
 * taken for a heavy half, as the host would mispredict a branch. */
static IN_LINE void pipes_enter_own(Subcore *subcore, const TimedInstr *instr, Cycle now, bool is_plain)
{
    Port *heavy = &subcore->pipes[instr->heavy_gate];
    uint32_t is_free = -(uint32_t)(subcore->pipes[instr->gate].free_at < (now + 1) * TICKS_PER_CYCLE);
    port_reserve(&subcore->pipes[instr->heavy_gate ^ ((instr->heavy_gate ^ instr->gate) & is_free)], now,
                 instr->interval);
    /* Only a second dispatch unit can tell a gate that opens in the next cycle from one that is open. */
    if (is_plain)
        lineup_delay_gate(&subcore->lineup, 1, instr->heavy_gate, max_u64(now, port_free_cycle(heavy)));
    else
        subcore_close_gate(subcore, (GateId)instr->heavy_gate, now, port_free_cycle(heavy));
    Port either = {min_u64(subcore->pipes[instr->light_gate].free_at, heavy->free_at)};
    if (RARELY(port_free_cycle(&either) > now + 1))
        subcore_close_gate(subcore, GATE_FMA, now, port_free_cycle(&either));
}

/* These return when the instruction starts to execute. Each sub-core can have one instruction waiting for a
 * unit that they share. */
static inline Cycle pipes_enter_unit(Port *unit, Subcore *subcore, const TimedInstr *instr, Cycle now)
{
    Cycle start = port_reserve(unit, now, instr->interval);
    subcore_close_gate(subcore, instr->gate, now, port_free_cycle(unit));
    return start;
}

static IN_LINE Cycle pipes_enter(Sm *sm, Subcore *subcore, const TimedInstr *instr, Cycle now, bool is_plain)
{
    if (RARELY(instr->route == ROUTE_SHARED_PIPE))
        return pipes_enter_unit(&sm->fp64_unit, subcore, instr, now);
    pipes_enter_own(subcore, instr, now, is_plain);
    return now;
}

#endif

/* Reading an instruction's operands as it is dispatched: from the reuse cache, from a plug-in's register
 * cache, or from the banks. */
#ifndef SMSIM_SM_OPERANDS_H
#define SMSIM_SM_OPERANDS_H

#include "sim/model/sm/sm.h"

/* For warp->instr, on any route. Returns by how many cycles its operands are late. */
Cycle operands_read_through_hook(Sm *sm, Warp *warp, Cycle now);

/* For warp->instr, on its way to a pipe. Late operands hold up the dispatch unit, unless the instruction can
 * wait for them in an operand collector. Returns by how many cycles they are late. */
static IN_LINE Cycle operands_read(Sm *sm, Subcore *subcore, const SmShape *shape, Warp *warp, Cycle now)
{
    RegisterFile *file = &subcore->registers;
    Cycle late = shape->has_register_hook
                     ? operands_read_through_hook(sm, warp, now)
                     : register_file_read(file, shape->bank_pairs, warp->instr, warp->reuse_owner, now);
    Cycle held =
        shape->operand_collectors ? register_file_collect(file, shape->operand_collectors, late, now) : late;
    if (RARELY(held))
        lineup_close_dispatch(&subcore->lineup, shape->lineup_planes,
                              now + min_u64(1 + held, MAX_HOLD_CYCLES));
    return late;
}

#endif

/* What an instruction in a pipe does besides taking the pipe's time. Most do nothing more. */
#ifndef SMSIM_SM_EFFECTS_H
#define SMSIM_SM_EFFECTS_H

#include "sim/model/sm/sm.h"

EffectSet effects_of(const TimedInstr *instr, const GpuConfig *config);
/* Whether they can make the warp wait, through warp_hold or warp_block. */
bool effects_can_hold_warp(const TimedInstr *instr);
/* For warp->instr, which issues now with these words of its stream, and starts to execute at `start`. */
void effects_apply(Sm *sm, Warp *warp, const uint64_t *words, Cycle start, Cycle now);

#endif

/* L2 cache policies. They change no value, so they only mark the addresses that the timing model is given. */
#ifndef SMSIM_EXEC_CACHE_POLICY_H
#define SMSIM_EXEC_CACHE_POLICY_H

#include "isa/exec/state.h"

/* Sets each instruction's policy_register. */
void cache_policy_find_registers(ExecProgram *program);
/* Marks the addresses in warp->outcome. */
void cache_policy_mark(ExecWarp *warp, uint32_t policy);

#endif

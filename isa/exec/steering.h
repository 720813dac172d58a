/* What can make a kernel take another path, or touch other addresses, when its warps run in another order. */
#ifndef SMSIM_EXEC_STEERING_H
#define SMSIM_EXEC_STEERING_H

#include "isa/exec/program.h"

/* For a decoded program. Sets `traits` and the fields after it. */
void steering_analyse(ExecProgram *program);
/* Adds the TRAIT_REACHES ones, which only a kernel that depends on timing needs. */
void steering_trace_results(ExecProgram *program);
/* Whether it is an atomic with a result in a register. */
bool steering_returns_old_value(const SassInstr *sass);

#endif

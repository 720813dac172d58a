/* A try_wait does not stop its warp: only an instruction that needs its predicate waits. Pipelines use that
 * to look at the next stage while they start this one's work. smsim needs the predicate at issue, so such a
 * try_wait answers at once, as a test does, and the wait that follows a failure holds the warp. */
#ifndef SMSIM_EXEC_PEEKS_H
#define SMSIM_EXEC_PEEKS_H

#include "isa/exec/program.h"

void peeks_make_tests(ExecProgram *program);

#endif

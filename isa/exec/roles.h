/* What the loop of untimed execution must know about each instruction. Most need nothing but their `run`. */
#ifndef SMSIM_EXEC_ROLES_H
#define SMSIM_EXEC_ROLES_H

#include "isa/exec/program.h"

/* Sets each instruction's `roles` and `plain_run`. The program's traits must be known. */
void roles_assign(ExecProgram *program);

#endif

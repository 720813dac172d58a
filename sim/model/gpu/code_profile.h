/* Where in its code a finished launch spent its time. */
#ifndef SMSIM_GPU_CODE_PROFILE_H
#define SMSIM_GPU_CODE_PROFILE_H

#include "sim/model/sm/timed_program.h"
#include "sim/model/stats/result.h"

/* Keeps every source line, and either all instructions or the most stalled. */
void code_profile_keep(KernelResult *result, const TimedProgram *program, bool all);

#endif

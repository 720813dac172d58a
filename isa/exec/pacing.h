/* How far a warp may execute ahead of the timing model, and how its kernel may share global memory. */
#ifndef SMSIM_EXEC_PACING_H
#define SMSIM_EXEC_PACING_H

#include "isa/exec/program.h"

/* Kinds of instruction. A warp has a set of kinds that it executes only when the model issues them. */
enum {
    PACE_ANY = 1,
    PACE_TIMED = 2, /* always in that set */
    PACE_READS_SHARED = 4,
    PACE_WRITES_SHARED = 8,
    PACE_WRITES_GLOBAL = 16
};

struct InstrPace {
    uint8_t kinds;
    uint8_t keeps; /* after the instruction, the warp's set is (set & keeps) | adds */
    uint8_t adds;
};

/* For a program whose traits and scope are known. Sets `paces`, `writes_can_wait` and `changes_device`. */
void pacing_analyse(ExecProgram *program);

#endif

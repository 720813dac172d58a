/* Stall counts for a GPU whose pipes are not those that the code was compiled for.
 *
 * The order of the instructions and their control bits stay. Only the waits that a changed key affects move:
 *   - a stall count that waits for a result or a pipe that has become quicker is cut by as much;
 *   - a result that has become slower holds its register, as on a scoreboard, and its readers wait for it;
 *   - a pipe that has become slower needs nothing here, as a busy pipe holds up the next instruction anyway.
 */
#ifndef SMSIM_SM_RETIMING_H
#define SMSIM_SM_RETIMING_H

#include "isa/sass/program.h"
#include "sim/model/config/gpu_config.h"

typedef struct {
    uint32_t gap_cycles;  /* from its issue to that of the warp's next instruction */
    uint32_t held_cycles; /* how long it holds its results; 0 if the stall counts cover them */
} RetimedInstr;

typedef struct {
    bool is_held[SASS_REGISTER_COUNT]; /* by some instruction */
    uint32_t count;
    RetimedInstr instrs[];
} Retiming;

/* For a whole program with control bits or with Kepler's control words. Free the result with free(). */
Retiming *retiming_new(const SassProgram *program, const GpuConfig *compiled_for, const GpuConfig *config);

#endif

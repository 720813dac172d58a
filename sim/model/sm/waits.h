/* What a warp itself can wait for between two issues. waits.c has the list. */
#ifndef SMSIM_SM_WAITS_H
#define SMSIM_SM_WAITS_H

#include "sim/model/sm/sm.h"

/* The waits that lie between two instructions of a warp. `issued` is NULL at the warp's start, and `next` at
 * its end. */
WaitSet waits_between(const TimedInstr *issued, const TimedInstr *next, const GpuConfig *config);

/* Takes the waits in order and charges their cycles, so that the warp is ready at warp->charged_until.
 * Returns false if it has parked at one whose end is not known yet; warp->waits_left is then that one and the
 * rest. */
bool waits_take(Sm *sm, Warp *warp, const TimedInstr *issued, WaitSet waits, Cycle now, bool is_observed);

#endif

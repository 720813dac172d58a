/* Runs an SM through a window. It jumps from one thing that happens to the next, so idle cycles cost nothing.
 */
#ifndef SMSIM_ENGINE_SM_LOOP_H
#define SMSIM_ENGINE_SM_LOOP_H

#include "sim/model/sm/sm.h"

/* Runs every cycle before `end`. Returns how many steps that took. */
uint64_t sm_advance(Sm *sm, Cycle end);

#endif

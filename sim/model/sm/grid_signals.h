/* What warps have to do with other kernels: programmatic dependent launch, and launches from the device. */
#ifndef SMSIM_SM_GRID_SIGNALS_H
#define SMSIM_SM_GRID_SIGNALS_H

#include "sim/model/sm/sm.h"

GridSignal grid_signal_of(const SassInstr *sass);
void grid_signal_issue(Sm *sm, Warp *warp, const uint64_t *words, Cycle now);
/* The kernels that this launch started ahead of have finished. */
void grid_signal_release(Sm *sm, uint32_t launch, Cycle now);

#endif

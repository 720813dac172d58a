/* --sample: leaves blocks, SMs and launches out of the simulation, and makes up the estimate for them.
 * Kernels then run one at a time, on one thread. sim/engine/sampling/ decides what can be left out. */
#ifndef SMSIM_ENGINE_SAMPLING_H
#define SMSIM_ENGINE_SAMPLING_H

#include "sim/model/gpu/gpu.h"

/* Returns true if the launch needs no simulation, and has its end. */
bool sampling_skips_launch(Gpu *gpu, KernelRun *run, Cycle now);
/* After a block is sent, and before the next is read. */
void sampling_note_dispatch(Gpu *gpu, KernelRun *run, uint32_t sm, Cycle now);
/* Between windows. */
void sampling_check(Gpu *gpu, Cycle now);
/* To add to the launch's end. */
Cycle sampling_skipped_cycles(const KernelRun *run);
/* These two go around the closing of a launch. */
void sampling_scale_counts(KernelRun *run);
void sampling_end_launch(Gpu *gpu, KernelRun *run);

#endif

/* Which SMs a launch's next block may use: those of its die, or its input's part of a shared GPU. */
#ifndef SMSIM_GPU_CONFINEMENT_H
#define SMSIM_GPU_CONFINEMENT_H

#include "sim/model/gpu/gpu.h"

Confinement confinement_of(const Gpu *gpu, const KernelRun *run);
/* Call it for each launch as it is admitted. */
void confinement_admit(Gpu *gpu, const KernelRun *run);

#endif

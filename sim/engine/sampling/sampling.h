/* --sample: leaves blocks, SMs and launches out of the simulation, and makes up the estimate for them.
 * Kernels then run one at a time, on one thread. sim/engine/sampling/ decides what can be left out. */
#ifndef SMSIM_ENGINE_SAMPLING_H
#define SMSIM_ENGINE_SAMPLING_H

#include "sim/model/gpu/gpu.h"

Sampler *sampling_new(void);
void sampling_free(Sampler *sampler);

#endif

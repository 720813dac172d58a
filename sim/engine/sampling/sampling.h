/* --sample: simulates a part of each launch, and estimates the rest. A launch is first surveyed (survey.h),
 * and then gets the first of these that suits it:
 *
 *     repeats.h       launches with like work have been simulated, so this one is not
 *     long_blocks.h   even a few waves are too costly, so one SM stands for all
 *     waves.h         stretches of its waves are simulated
 *     notice.h        it is simulated whole, and the user is told if that will take long */
#ifndef SMSIM_SAMPLING_SAMPLING_H
#define SMSIM_SAMPLING_SAMPLING_H

#include "sim/model/gpu/sampler.h"

Sampler *sampling_new(void);
void sampling_free(Sampler *sampler);

#endif

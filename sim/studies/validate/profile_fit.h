/* Whether a profiled launch is of the GPU and the size that smsim simulates. What a profile does not say
 * fits. */
#ifndef SMSIM_VALIDATE_PROFILE_FIT_H
#define SMSIM_VALIDATE_PROFILE_FIT_H

#include "sim/model/config/config.h"
#include "sim/studies/validate/profile.h"
#include "traces/stream.h"

/* Drops the launches that ran on another GPU, and refuses a profile that has no others. */
bool profile_keep_gpu(Profile *profile, const Config *config, const char *path, Warnings *warnings,
                      SmsimError *error);

bool profiled_size_fits(const ProfiledLaunch *launch, const Kernel *kernel);
/* Such as "k has 64 x 64 x 1 blocks of 256 threads there, and ... here". The caller frees it. */
char *profiled_size_contrast(const ProfiledLaunch *launch, const Kernel *kernel);

#endif

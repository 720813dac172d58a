/* A .cu file comes with no build command, so it is linked to whichever of the usual libraries it calls. */
#ifndef SMSIM_CUDA_USUAL_LIBRARIES_H
#define SMSIM_CUDA_USUAL_LIBRARIES_H

#include "base/error.h"

#define USUAL_LIBRARIES "usual"

/* Fills `folder` for nvcc's -isystem and -L, after which -l with that name does it. `runtime` is the folder
 * of the stand-ins, or NULL. `release` is nvcc's. */
bool usual_libraries_offer(const char *folder, const char *runtime, uint32_t release, SmsimError *error);

#endif

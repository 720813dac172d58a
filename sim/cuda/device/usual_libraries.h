/* A .cu file comes with no build command, so it is linked to whichever of the usual libraries it calls. */
#ifndef SMSIM_CUDA_USUAL_LIBRARIES_H
#define SMSIM_CUDA_USUAL_LIBRARIES_H

#include "base/error.h"

#define USUAL_LIBRARIES "usual"

/* Fills `folder` with headers and libraries. Give it to nvcc with -isystem and -L, and link with -l and
 * USUAL_LIBRARIES. `runtime` is the folder of the stand-ins, or NULL. `release` is nvcc's major version. */
bool usual_libraries_offer(const char *folder, const char *runtime, uint32_t release, SmsimError *error);

#endif

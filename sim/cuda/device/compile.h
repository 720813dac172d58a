#ifndef SMSIM_CUDA_COMPILE_H
#define SMSIM_CUDA_COMPILE_H

#include "base/error.h"

/* Builds a .cu file into a program in `folder`. Returns its path, which the caller frees, or NULL. */
char *compile_source(const char *source, uint32_t sm_version, const char *folder, const SmsimOptions *options,
                     SmsimError *error);

#endif

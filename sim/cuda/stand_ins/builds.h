/* The open kernels are compiled at first use, and kept in the cache. */
#ifndef SMSIM_CUDA_STAND_INS_BUILDS_H
#define SMSIM_CUDA_STAND_INS_BUILDS_H

#include "base/bytes.h"
#include "sim/cuda/stand_ins/plans.h"

#define OPEN_KERNEL_NAME "open_kernel"

/* `caller` is for errors. The caller frees cubin->data. */
bool open_kernel_build(const OpenKernel *kernel, uint32_t sm_version, const char *caller, Bytes *cubin,
                       SmsimError *error);

#endif

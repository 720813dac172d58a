/* The SM resources that a kernel needs, and how many of its blocks and clusters fit. */
#ifndef SMSIM_CUDA_DEVICE_KERNEL_LIMITS_H
#define SMSIM_CUDA_DEVICE_KERNEL_LIMITS_H

#include "sim/cuda/device/code.h"

/* The launch's sizes and attributes as a Kernel, without a name or a source of steps. */
Kernel function_kernel(const Function *function, const LaunchShape *shape);
/* The room for dynamic shared memory: the limit in the device's `attribute`, less the kernel's static shared
 * memory. */
uint32_t function_shared_left(const Session *session, const Function *function, int attribute);
uint32_t function_blocks_per_sm(const Session *session, const Function *function, const LaunchShape *shape);
uint32_t function_clusters_at_once(const Session *session, const Function *function,
                                   const LaunchShape *shape);
/* The kernel's attributes, without those that the program has set, which the driver keeps. */
KernelInfo function_info(const Session *session, const Function *function);

#endif

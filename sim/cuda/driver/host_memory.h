/* Host memory that the device can reach: pinned when it is allocated, or registered later. */
#ifndef SMSIM_CUDA_DRIVER_HOST_MEMORY_H
#define SMSIM_CUDA_DRIVER_HOST_MEMORY_H

#include "sim/cuda/driver/buffers.h"

enum { REGISTERED_READ_ONLY = 8 };

/* The device address of a registered host address, or 0 if the registration has not been moved to the
 * device. */
uint64_t registration_on_device(const Buffer *registration, uint64_t host_address);
/* Like registration_on_device, but first moves the registration to the device if need be. */
CudaStatus registration_share(uint64_t host_address, uint64_t *address);
CudaStatus registration_end(uint64_t start);

#endif

/* Functions that run in stream order, one at a time, on a thread of the driver's own. They take no simulated
 * time, and may send more work. */
#ifndef SMSIM_CUDA_DRIVER_HOST_CALLS_H
#define SMSIM_CUDA_DRIVER_HOST_CALLS_H

#include "sim/cuda/driver/streams.h"

typedef void (*StreamCallback)(Stream *stream, CudaStatus status, void *data);

/* The command finishes when the function has returned. After a failed assertion it is not called. */
CudaStatus host_send(const HostWork *work, Order order, uint64_t *command);

/* Adds a marker that does not finish until it is released. */
CudaStatus command_hold(Order order, uint64_t *command);
/* Releases a held command. It then still waits for the commands in `after`, which may have been added later
 * than it. */
CudaStatus command_release(uint64_t command, const After *after, uint32_t after_count);

CudaStatus cuLaunchHostFunc(Stream *stream, void (*function)(void *), void *data);
CudaStatus cuStreamAddCallback(Stream *stream, StreamCallback function, void *data, unsigned flags);

#endif

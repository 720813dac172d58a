/* Memory and events that one process opens by a handle from another. */
#ifndef SMSIM_CUDA_DRIVER_INTERPROCESS_H
#define SMSIM_CUDA_DRIVER_INTERPROCESS_H

#include "sim/cuda/driver/events.h"

/* CUipcMemHandle and CUipcEventHandle */
typedef struct {
    char bytes[64];
} IpcHandle;

CudaStatus cuIpcGetMemHandle(IpcHandle *handle, uint64_t address);
CudaStatus cuIpcOpenMemHandle_v2(uint64_t *address, IpcHandle handle, unsigned flags);
CudaStatus cuIpcCloseMemHandle(uint64_t address);
CudaStatus cuIpcGetEventHandle(IpcHandle *handle, Event *event);
CudaStatus cuIpcOpenEventHandle(Event **event, IpcHandle handle);

#endif

#include "sim/cuda/driver/interprocess.h"

#include "sim/cuda/runtime/runtime.h"

/* clang-format off */
SAME_AS(cudaIpcGetMemHandle, cuIpcGetMemHandle, (IpcHandle *handle, uint64_t address), handle, address)
SAME_AS(cudaIpcOpenMemHandle, cuIpcOpenMemHandle_v2, (uint64_t *address, IpcHandle handle, unsigned flags),
        address, handle, flags)
SAME_AS(cudaIpcCloseMemHandle, cuIpcCloseMemHandle, (uint64_t address), address)
SAME_AS(cudaIpcGetEventHandle, cuIpcGetEventHandle, (IpcHandle *handle, Event *event), handle, event)
SAME_AS(cudaIpcOpenEventHandle, cuIpcOpenEventHandle, (Event **event, IpcHandle handle), event, handle)
/* clang-format on */

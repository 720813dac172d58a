/* Every process has the device's memory at the same addresses, so a handle need only hold an address. */
#include "sim/cuda/driver/interprocess.h"

#include "sim/cuda/driver/memory.h"

#include <unistd.h>

enum { MEMORY_MARK = 0x4d637049, EVENT_MARK = 0x45637049, LAZY_PEER_ACCESS = 1 };

typedef struct {
    uint32_t mark;
    pid_t exporter;
    uint64_t address;
} Shared;

static CudaStatus give_handle(IpcHandle *handle, uint32_t mark, uint64_t address)
{
    IpcHandle made = {{0}};
    memcpy(made.bytes, &(Shared){mark, getpid(), address}, sizeof(Shared));
    return GIVE(handle, made);
}

/* As on hardware, a process cannot open its own handle. */
static CudaStatus read_handle(IpcHandle handle, uint32_t mark, uint64_t *address)
{
    Shared shared;
    memcpy(&shared, handle.bytes, sizeof shared);
    if (context_check())
        return context_check();
    if (shared.mark != mark || buffer_describe(shared.address).kind != KIND_DEVICE)
        return CUDA_INVALID_HANDLE;
    return shared.exporter == getpid() ? CUDA_INVALID_CONTEXT : GIVE(address, shared.address);
}

CudaStatus cuIpcGetMemHandle(IpcHandle *handle, uint64_t address)
{
    if (context_check())
        return context_check();
    Buffer buffer = buffer_at(address);
    return buffer.use == BUFFER_ALLOCATED && buffer.kind == KIND_DEVICE
               ? give_handle(handle, MEMORY_MARK, buffer.run.address)
               : CUDA_INVALID_VALUE;
}

CudaStatus cuIpcOpenMemHandle_v2(uint64_t *address, IpcHandle handle, unsigned flags)
{
    return flags > LAZY_PEER_ACCESS ? CUDA_INVALID_VALUE : read_handle(handle, MEMORY_MARK, address);
}

ALSO_NAMED(cuIpcOpenMemHandle, cuIpcOpenMemHandle_v2);

CudaStatus cuIpcCloseMemHandle(uint64_t address)
{
    CudaStatus status = smsim_is_device_address(pointer_to(address)) ? context_check() : CUDA_INVALID_VALUE;
    return status ? status : smsim_synchronize();
}

/* The event's record moves to the device's memory, and stays there for as long as the context. */
CudaStatus cuIpcGetEventHandle(IpcHandle *handle, Event *event)
{
    CudaStatus status = event_check(event);
    if (status || !(event->flags & EVENT_INTERPROCESS))
        return status ? status : CUDA_INVALID_VALUE;
    if (!event->shared_address) {
        status = memory_allocate(&event->shared_address, sizeof(After), KIND_DEVICE, 0);
        if (status)
            return status;
        event->recorded = memcpy(smsim_device_bytes(event->shared_address), event->recorded, sizeof(After));
    }
    return give_handle(handle, EVENT_MARK, event->shared_address);
}

CudaStatus cuIpcOpenEventHandle(Event **event, IpcHandle handle)
{
    uint64_t address = 0;
    CudaStatus status = read_handle(handle, EVENT_MARK, &address);
    status = status ? status : cuEventCreate(event, EVENT_INTERPROCESS | EVENT_WITHOUT_TIMING);
    if (status)
        return status;
    (*event)->shared_address = address;
    (*event)->recorded = (After *)smsim_device_bytes(address);
    return CUDA_SUCCESS;
}

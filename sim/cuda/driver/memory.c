#include "sim/cuda/driver/memory.h"

#include "sim/cuda/driver/arrays.h"
#include "sim/cuda/driver/capture.h"
#include "sim/cuda/driver/host_memory.h"
#include "sim/cuda/driver/managed.h"
#include "sim/cuda/driver/pools.h"
#include "sim/cuda/driver/streams.h"

CudaStatus memory_check_call(void)
{
    CudaStatus status = context_check();
    return status ? status : capture_check_unsafe_call();
}

static bool is_open_to_host(const Buffer *buffer)
{
    return buffer->kind != KIND_DEVICE && buffer->use == BUFFER_ALLOCATED;
}

static void expose(const Buffer *buffer, bool exposed)
{
    smsim_clock_stop();
    smsim_expose_to_host(buffer->run.address, buffer->run.bytes, exposed);
    smsim_clock_start();
}

CudaStatus memory_free_buffer(const Buffer *buffer)
{
    if (is_open_to_host(buffer)) {
        smsim_synchronize(); /* a host function may still use it */
        expose(buffer, false);
    }
    CudaStatus status =
        smsim_call((RuntimeRequest){.kind = REQUEST_FREE, .value = buffer->run.address}, NULL);
    if (buffer->use == BUFFER_OF_ARRAY)
        array_forget(buffer->owner);
    return status;
}

/* If memory runs out, the pools give back what they do not use, and the request is tried again. */
static CudaStatus ask_for_memory(RuntimeRequest request, RuntimeReply *reply)
{
    CudaStatus status = smsim_call(request, reply);
    return status == CUDA_OUT_OF_MEMORY && pools_give_way() ? smsim_call(request, reply) : status;
}

CudaStatus memory_allocate_buffer(Buffer *buffer)
{
    RuntimeReply reply;
    CudaStatus status = ask_for_memory(
        (RuntimeRequest){.kind = REQUEST_ALLOCATE, .id = buffer->kind, .value = buffer->run.bytes}, &reply);
    if (status)
        return status;
    buffer->run.address = reply.value;
    buffer->context = context_current();
    status = buffer_add(*buffer);
    if (status)
        smsim_call((RuntimeRequest){.kind = REQUEST_FREE, .value = reply.value}, NULL);
    else if (is_open_to_host(buffer))
        expose(buffer, true);
    return status;
}

CudaStatus memory_allocate(uint64_t *address, size_t bytes, uint32_t kind, unsigned flags)
{
    Buffer buffer = {{0, bytes}, BUFFER_ALLOCATED, kind, .flags = flags};
    CudaStatus status = address && bytes ? memory_allocate_buffer(&buffer) : CUDA_INVALID_VALUE;
    if (address)
        *address = status ? 0 : buffer.run.address;
    if (!status && kind == KIND_MANAGED)
        managed_note_allocation();
    return status;
}

CudaStatus memory_free(uint64_t address)
{
    Buffer buffer;
    return buffer_take(address, BUFFER_ALLOCATED, &buffer) ? memory_free_buffer(&buffer) : CUDA_INVALID_VALUE;
}

uint32_t smsim_memory_kind(uint64_t address)
{
    return buffer_describe(address).kind;
}

void memory_end_context(const Context *context)
{
    size_t count = 0;
    Buffer *owned = buffers_of(context, &count);
    for (Buffer *buffer = owned; buffer < owned + count; buffer++) {
        if (buffer->use == BUFFER_REGISTERED)
            registration_end(buffer->run.address);
        else if (buffer->use != BUFFER_OF_REGISTRATION &&
                 buffer_take(buffer->run.address, buffer->use, buffer))
            memory_free_buffer(buffer);
    }
    free(owned);
}

CudaStatus range_reserve(uint64_t *address, size_t bytes)
{
    return range_reserve_aligned(address, bytes, 1);
}

CudaStatus range_reserve_aligned(uint64_t *address, size_t bytes, size_t alignment)
{
    RuntimeReply reply;
    CudaStatus status = ask_for_memory(
        (RuntimeRequest){.kind = REQUEST_RESERVE, .id = (uint32_t)__builtin_ctzl(alignment), .value = bytes},
        &reply);
    *address = reply.value;
    return status;
}

CudaStatus range_back(uint64_t address, size_t bytes)
{
    return smsim_call_with((RuntimeRequest){.kind = REQUEST_BACK, .payload_bytes = sizeof(AddressRun)},
                           &(AddressRun){address, bytes}, NULL, NULL);
}

CudaStatus range_release(uint64_t address, Order order, uint64_t *command)
{
    return smsim_send_command((RuntimeRequest){.kind = REQUEST_UNBACK, .value = address, .order = order},
                              NULL, command);
}

CudaStatus range_unreserve(uint64_t address)
{
    return smsim_call((RuntimeRequest){.kind = REQUEST_UNRESERVE, .value = address}, NULL);
}

CudaStatus memory_charge(int64_t bytes)
{
    return ask_for_memory((RuntimeRequest){.kind = REQUEST_CHARGE, .value = (uint64_t)bytes}, NULL);
}

CudaStatus memory_alias(AddressRun pages, uint64_t home)
{
    RuntimeRequest request = {.kind = REQUEST_ALIAS, .value = home, .payload_bytes = sizeof pages};
    CudaStatus status = smsim_call_with(request, &pages, NULL, NULL);
    if (status)
        return status;
    return smsim_map_device_pages(smsim_device_bytes(pages.address), pages.bytes, home) ? CUDA_SUCCESS
                                                                                        : CUDA_OUT_OF_MEMORY;
}

CudaStatus cuMemAlloc_v2(uint64_t *address, size_t bytes)
{
    CudaStatus status = memory_check_call();
    return status ? status : memory_allocate(address, bytes, KIND_DEVICE, 0);
}

CudaStatus cuMemAllocPitch_v2(uint64_t *address, size_t *pitch, size_t width, size_t height,
                              unsigned element_bytes)
{
    if (!pitch || (element_bytes != 4 && element_bytes != 8 && element_bytes != 16))
        return CUDA_INVALID_VALUE;
    size_t bytes = 0;
    *pitch = round_up(width, PITCH_ALIGNMENT);
    return *pitch < width || __builtin_mul_overflow(*pitch, height, &bytes) ? CUDA_OUT_OF_MEMORY
                                                                            : cuMemAlloc_v2(address, bytes);
}

CudaStatus cuMemFree_v2(uint64_t address)
{
    CudaStatus status = address ? memory_check_call() : context_check();
    if (status || !address || graph_memory_free(address, &status))
        return status;
    Buffer buffer = buffer_at(address);
    if (buffer.use == BUFFER_POOLED)
        return pool_free_now(address);
    return buffer.kind == KIND_PINNED ? CUDA_INVALID_VALUE : memory_free(address);
}

CudaStatus cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    RuntimeReply reply;
    CudaStatus status = context_check();
    status = status ? status : smsim_call((RuntimeRequest){.kind = REQUEST_FREE_BYTES}, &reply);
    if (!status && free_bytes)
        *free_bytes = reply.bytes;
    if (!status && total_bytes)
        *total_bytes = smsim_device()->total_bytes;
    return status;
}

/* The one device, and its settings. */
#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/devices.h"
#include "sim/cuda/driver/functions.h"
#include "sim/cuda/runtime/resources.h"
#include "sim/cuda/runtime/runtime.h"

enum { FLAGS_ARE_VALID = 1 };

/* Asking about the device makes no context. */
#define ASKS_DEVICE(name, call, ...)                                                                         \
    CudaStatus name(__VA_ARGS__)                                                                             \
    {                                                                                                        \
        cuInit(0);                                                                                           \
        return noted(call);                                                                                  \
    }

static CudaStatus check_ordinal(int ordinal)
{
    return ordinal ? CUDA_INVALID_DEVICE : CUDA_SUCCESS;
}

static CudaStatus check_ordinals(const int *ordinals, int count)
{
    return count < 0 || count > 1 || (count && !ordinals) ? CUDA_INVALID_VALUE
                                                          : check_ordinal(count ? ordinals[0] : 0);
}

static CudaStatus widest_texture(size_t *width, const ChannelDescription *description, int ordinal)
{
    unsigned format = 0, channels = 0;
    CudaStatus status =
        description ? format_of_channels(*description, &format, &channels) : CUDA_INVALID_VALUE;
    return status ? status : cuDeviceGetTexture1DLinearMaxWidth(width, format, channels, ordinal);
}

/* The flags of the current context. Without one, those of the primary context, even if it is not active
 * yet. */
static CudaStatus get_flags(unsigned *flags)
{
    unsigned own = 0;
    if (cuCtxGetFlags(&own))
        cuDevicePrimaryCtxGetState(0, &own, &(int){0});
    return GIVE(flags, own | CONTEXT_MAPS_HOST_MEMORY);
}

/* clang-format off */
ASKS_DEVICE(cudaSetDevice, ordinal ? CUDA_INVALID_DEVICE : smsim_choose_primary_context(), int ordinal)
ASKS_DEVICE(cudaGetDeviceCount, GIVE(count, 1), int *count)
ASKS_DEVICE(cudaGetDevice, GIVE(ordinal, 0), int *ordinal)
ASKS_DEVICE(cudaChooseDevice, wishes ? GIVE(ordinal, 0) : CUDA_INVALID_VALUE, int *ordinal, const void *wishes)
ASKS_DEVICE(cudaSetValidDevices, check_ordinals(ordinals, count), const int *ordinals, int count)
ASKS_DEVICE(cudaDeviceGetAttribute, cuDeviceGetAttribute(value, attribute, ordinal),
            int *value, int attribute, int ordinal)
ASKS_DEVICE(cudaDeviceGetPCIBusId, cuDeviceGetPCIBusId(text, room, ordinal), char *text, int room, int ordinal)
ASKS_DEVICE(cudaDeviceGetByPCIBusId, cuDeviceGetByPCIBusId(ordinal, text), int *ordinal, const char *text)
ASKS_DEVICE(cudaDeviceGetTexture1DLinearMaxWidth, widest_texture(width, description, ordinal),
            size_t *width, const ChannelDescription *description, int ordinal)
ASKS_DEVICE(cudaDeviceGetHostAtomicCapabilities,
            cuDeviceGetHostAtomicCapabilities(capabilities, operations, count, ordinal),
            unsigned *capabilities, const unsigned *operations, unsigned count, int ordinal)
ASKS_DEVICE(cudaDeviceCanAccessPeer, cuDeviceCanAccessPeer(can, ordinal, peer), int *can, int ordinal, int peer)
ASKS_DEVICE(cudaDeviceGetP2PAttribute, cuDeviceGetP2PAttribute(value, attribute, from, to),
            int *value, int attribute, int from, int to)
ASKS_DEVICE(cudaSetDeviceFlags, cuDevicePrimaryCtxSetFlags_v2(0, flags), unsigned flags)
ASKS_DEVICE(cudaGetDeviceFlags, get_flags(flags), unsigned *flags)
SAME_AS(cudaDeviceSetLimit, cuCtxSetLimit, (unsigned limit, size_t value), limit, value)
SAME_AS(cudaDeviceGetLimit, cuCtxGetLimit, (size_t *value, unsigned limit), value, limit)
/* clang-format on */

/* A device is not its own peer. */
CudaStatus cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    (void)peer;
    return noted(flags ? CUDA_INVALID_VALUE : CUDA_INVALID_DEVICE);
}

CudaStatus cudaDeviceDisablePeerAccess(int peer)
{
    return noted(peer ? CUDA_INVALID_DEVICE : CUDA_PEER_ACCESS_NOT_ENABLED);
}

CudaStatus cudaInitDevice(int ordinal, unsigned chosen, unsigned flags)
{
    CudaStatus status = ordinal ? noted(CUDA_INVALID_DEVICE) : smsim_enter_runtime();
    return status || !(flags & FLAGS_ARE_VALID) ? status : cudaSetDeviceFlags(chosen);
}

SAME_AS(cudaDeviceSetCacheConfig, cuCtxSetCacheConfig, (int cache), cache)
SAME_AS(cudaDeviceGetCacheConfig, cuCtxGetCacheConfig, (int *cache), cache)
SAME_AS(cudaDeviceSetSharedMemConfig, cuCtxSetSharedMemConfig, (int bank_size), bank_size)
SAME_AS(cudaDeviceGetSharedMemConfig, cuCtxGetSharedMemConfig, (int *bank_size), bank_size)

CudaStatus cudaDeviceReset(void)
{
    cuInit(0);
    return noted(cuDevicePrimaryCtxReset_v2(0));
}

ALSO_NAMED(cudaThreadExit, cudaDeviceReset);
ALSO_NAMED(cudaThreadSetLimit, cudaDeviceSetLimit);
ALSO_NAMED(cudaThreadGetLimit, cudaDeviceGetLimit);
ALSO_NAMED(cudaThreadSetCacheConfig, cudaDeviceSetCacheConfig);
ALSO_NAMED(cudaThreadGetCacheConfig, cudaDeviceGetCacheConfig);

CudaStatus cudaThreadSynchronize(void)
{
    return cudaDeviceSynchronize();
}

/* These do nothing, as on hardware when no profiler is attached. */
CudaStatus cudaProfilerStart(void)
{
    return noted(smsim_enter_runtime());
}

ALSO_NAMED(cudaProfilerStop, cudaProfilerStart);

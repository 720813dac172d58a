/* Launches, and questions about kernels. */
#include "sim/cuda/driver/functions.h"
#include "sim/cuda/driver/modules.h"
#include "sim/cuda/runtime/runtime.h"

enum { CONFIGURATION_DEPTH = 16, FUNCTION_ATTRIBUTES_BYTES = 144 };

/* A stack of <<<...>>> configurations, as evaluating a launch's arguments may itself launch a kernel. */
static _Thread_local LaunchConfiguration configurations[CONFIGURATION_DEPTH];
static _Thread_local size_t configuration_count;

static CudaStatus find_kernel(const void *handle, Function **kernel)
{
    CudaStatus status = smsim_enter_runtime();
    return status ? status : smsim_function_find(handle, kernel);
}

/* A runtime call that is a driver's call about `kernel`, which the program names by `function`. */
#define ABOUT_KERNEL(name, parameters, driver_call)                                                          \
    CudaStatus name parameters                                                                               \
    {                                                                                                        \
        Function *kernel = NULL;                                                                             \
        CudaStatus status = find_kernel(function, &kernel);                                                  \
        return noted(status ? status : (driver_call));                                                       \
    }

WITH_PER_THREAD_VARIANT(cudaLaunchKernelExC, _ptsz,
                        (const LaunchConfiguration *how, const void *function, void **arguments), how,
                        function, arguments)
{
    Function *kernel = NULL;
    CudaStatus status = how ? find_kernel(function, &kernel) : CUDA_INVALID_VALUE;
    return noted(status ? status : smsim_launch(kernel, how, arguments, NULL));
}

#define LAUNCH_PARAMETERS                                                                                    \
    (const void *function, Dim3 grid, Dim3 block, void **arguments, size_t shared_bytes, Stream *stream)
#define LAUNCH_ARGUMENTS function, grid, block, arguments, shared_bytes, stream

WITH_PER_THREAD_VARIANT(cudaLaunchKernel, _ptsz, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
{
    return cudaLaunchKernelExC(&(LaunchConfiguration){grid, block, shared_bytes, stream, NULL, 0}, function,
                               arguments);
}

WITH_PER_THREAD_VARIANT(cudaLaunchCooperativeKernel, _ptsz, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
{
    LaunchAttribute together = {LAUNCH_COOPERATIVE, {.number = 1}};
    return cudaLaunchKernelExC(&(LaunchConfiguration){grid, block, shared_bytes, stream, &together, 1},
                               function, arguments);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are nvcc's */
WITH_PER_THREAD_VARIANT(__cudaLaunchKernel, _ptsz, LAUNCH_PARAMETERS, LAUNCH_ARGUMENTS)
{
    return cudaLaunchKernel(LAUNCH_ARGUMENTS);
}

unsigned __cudaPushCallConfiguration(Dim3 grid, Dim3 block, size_t shared_bytes, Stream *stream)
{
    if (configuration_count == CONFIGURATION_DEPTH)
        return noted(CUDA_INVALID_CONFIGURATION);
    configurations[configuration_count++] = (LaunchConfiguration){grid, block, shared_bytes, stream, NULL, 0};
    return 0;
}

CudaStatus __cudaPopCallConfiguration(Dim3 *grid, Dim3 *block, size_t *shared_bytes, Stream **stream)
{
    if (configuration_count == 0)
        return noted(CUDA_MISSING_CONFIGURATION);
    const LaunchConfiguration *how = &configurations[--configuration_count];
    *grid = how->grid;
    *block = how->block;
    *shared_bytes = how->shared_bytes;
    *stream = how->stream;
    return CUDA_SUCCESS;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static CudaStatus give_attributes(void *attributes, Function *kernel)
{
    KernelInfo info;
    CudaStatus status = attributes ? smsim_function_attributes(kernel, &info) : CUDA_INVALID_VALUE;
    if (!status)
        memcpy(memset(attributes, 0, FUNCTION_ATTRIBUTES_BYTES), &info, sizeof info);
    return status;
}

ABOUT_KERNEL(cudaGetKernel, (Function * *result, const void *function), GIVE(result, kernel))
ABOUT_KERNEL(cudaGetFuncBySymbol, (Function * *result, const void *function), GIVE(result, kernel))
ABOUT_KERNEL(cudaFuncGetAttributes, (void *attributes, const void *function),
             give_attributes(attributes, kernel))
ABOUT_KERNEL(cudaFuncSetAttribute, (const void *function, int attribute, int value),
             cuFuncSetAttribute(kernel, attribute, value))
ABOUT_KERNEL(cudaKernelSetAttributeForDevice, (const void *function, int attribute, int value, int device),
             cuKernelSetAttribute(attribute, value, kernel, device))
ABOUT_KERNEL(cudaFuncSetCacheConfig, (const void *function, int cache), cuFuncSetCacheConfig(kernel, cache))
ABOUT_KERNEL(cudaFuncSetSharedMemConfig, (const void *function, int bank_size),
             cuFuncSetSharedMemConfig(kernel, bank_size))
ABOUT_KERNEL(cudaFuncGetName, (const char **name, const void *function), cuFuncGetName(name, kernel))
ABOUT_KERNEL(cudaFuncGetParamInfo, (const void *function, size_t index, size_t *offset, size_t *bytes),
             cuFuncGetParamInfo(kernel, index, offset, bytes))

ABOUT_KERNEL(cudaOccupancyMaxActiveClusters,
             (int *clusters, const void *function, const LaunchConfiguration *how),
             cuOccupancyMaxActiveClusters(clusters, kernel, how))
ABOUT_KERNEL(cudaOccupancyMaxPotentialClusterSize,
             (int *blocks, const void *function, const LaunchConfiguration *how),
             cuOccupancyMaxPotentialClusterSize(blocks, kernel, how))
ABOUT_KERNEL(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
             (int *blocks, const void *function, int threads, size_t shared_bytes),
             cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared_bytes, 0))
ABOUT_KERNEL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
             (int *blocks, const void *function, int threads, size_t shared_bytes, unsigned flags),
             cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads, shared_bytes,
                                                                  flags))
ABOUT_KERNEL(cudaOccupancyAvailableDynamicSMemPerBlock,
             (size_t * shared_bytes, const void *function, int blocks, int threads),
             cuOccupancyAvailableDynamicSMemPerBlock(shared_bytes, kernel, blocks, threads))

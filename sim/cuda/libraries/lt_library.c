/* cuBLASLt's handle and settings. No call reads the handle, so a cuBLAS handle works in its place, as it does
 * with NVIDIA's library. */
#include "sim/cuda/libraries/blas_types.h"

#include <stdatomic.h>

static atomic_size_t heuristics_capacity = 8192;

BlasStatus cublasLtCreate(void **handle)
{
    if (!handle)
        return BLAS_INVALID_VALUE;
    if (smsim_enter_runtime())
        return BLAS_NOT_INITIALIZED;
    *handle = malloc(1);
    return *handle ? BLAS_SUCCESS : BLAS_ALLOC_FAILED;
}

BlasStatus cublasLtDestroy(void *handle)
{
    BlasStatus status = handle ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED;
    free(handle);
    return status;
}

const char *cublasLtGetStatusName(BlasStatus status)
{
    return blas_status_name(status);
}

const char *cublasLtGetStatusString(BlasStatus status)
{
    return blas_status_words(status);
}

BlasStatus cublasLtHeuristicsCacheSetCapacity(size_t capacity)
{
    heuristics_capacity = capacity;
    return BLAS_SUCCESS;
}

BlasStatus cublasLtHeuristicsCacheGetCapacity(size_t *capacity)
{
    if (capacity)
        *capacity = heuristics_capacity;
    return capacity ? BLAS_SUCCESS : BLAS_INVALID_VALUE;
}

/* These ignore their argument and log nothing: smsim's own result lists every call. */
#define LOGGER(name)                                                                                         \
    BlasStatus cublasLtLogger##name(void)                                                                    \
    {                                                                                                        \
        return BLAS_SUCCESS;                                                                                 \
    }

LOGGER(SetCallback)
LOGGER(SetFile)
LOGGER(OpenFile)
LOGGER(SetLevel)
LOGGER(SetMask)
LOGGER(ForceDisable)

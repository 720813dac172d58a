/* Allocation. */
#include "sim/cuda/driver/memory_calls.h"
#include "sim/cuda/runtime/geometry.h"

enum { TYPE_MANAGED = 3, WIDEST_ELEMENT_BYTES = 16 };

/* cudaPointerAttributes */
typedef struct {
    int type;
    int device;
    void *on_device;
    void *on_host;
#if CUDA_RELEASE >= 13
    long reserved[8];
#endif
} PointerAttributes;

/* Allocating 0 bytes succeeds in the runtime, but is an error in the driver. */
static CudaStatus allocate(void **pointer, size_t bytes)
{
    return bytes ? cuMemAlloc_v2((uint64_t *)pointer, bytes) : GIVE(pointer, NULL);
}

static CudaStatus allocate_rows(void **pointer, size_t *pitch, size_t width, size_t height)
{
    if (width && height)
        return cuMemAllocPitch_v2((uint64_t *)pointer, pitch, width, height, WIDEST_ELEMENT_BYTES);
    return pitch ? (*pitch = 0, allocate(pointer, 0)) : CUDA_INVALID_VALUE;
}

static CudaStatus allocate_slices(PitchedPointer *pitched, Extent3 extent)
{
    size_t rows = 0;
    if (!pitched || __builtin_mul_overflow(extent.height, extent.depth, &rows))
        return pitched ? CUDA_OUT_OF_MEMORY : CUDA_INVALID_VALUE;
    *pitched = (PitchedPointer){.width = extent.width, .height = extent.height};
    return allocate_rows(&pitched->pointer, &pitched->pitch, extent.width, rows);
}

static CudaStatus describe(PointerAttributes *attributes, const void *pointer)
{
    static const unsigned asked[] = {POINTER_MEMORY_TYPE, POINTER_DEVICE, POINTER_ON_DEVICE, POINTER_ON_HOST,
                                     POINTER_IS_MANAGED};
    if (!attributes)
        return CUDA_INVALID_VALUE;
    int is_managed = 0;
    *attributes = (PointerAttributes){0};
    void *values[] = {&attributes->type, &attributes->device, &attributes->on_device, &attributes->on_host,
                      &is_managed};
    CudaStatus status =
        cuPointerGetAttributes(sizeof asked / sizeof *asked, asked, values, (uint64_t)pointer);
    if (is_managed)
        attributes->type = TYPE_MANAGED;
    else if (!attributes->type)
        attributes->on_host = pointer_to((uint64_t)pointer);
    return status;
}

/* clang-format off */
SAME_AS(cudaMalloc, allocate, (void **pointer, size_t bytes), pointer, bytes)
SAME_AS(cudaMallocPitch, allocate_rows, (void **pointer, size_t *pitch, size_t width, size_t height),
        pointer, pitch, width, height)
SAME_AS(cudaMalloc3D, allocate_slices, (PitchedPointer *pitched, Extent3 extent), pitched, extent)
SAME_AS(cudaFree, cuMemFree_v2, (void *pointer), (uint64_t)pointer)
SAME_AS(cudaMemGetInfo, cuMemGetInfo_v2, (size_t *free_bytes, size_t *total_bytes), free_bytes, total_bytes)
SAME_AS(cudaPointerGetAttributes, describe, (PointerAttributes *attributes, const void *pointer),
        attributes, pointer)
SAME_AS(cudaHostAlloc, cuMemHostAlloc, (void **pointer, size_t bytes, unsigned flags), pointer, bytes, flags)
SAME_AS(cudaMallocHost, cuMemHostAlloc, (void **pointer, size_t bytes), pointer, bytes, 0)
SAME_AS(cudaFreeHost, cuMemFreeHost, (void *pointer), pointer)
SAME_AS(cudaHostGetFlags, cuMemHostGetFlags, (unsigned *flags, const void *pointer), flags, pointer)
SAME_AS(cudaHostRegister, cuMemHostRegister_v2, (void *start, size_t bytes, unsigned flags), start, bytes, flags)
SAME_AS(cudaHostUnregister, cuMemHostUnregister, (void *start), start)
SAME_AS(cudaHostGetDevicePointer, cuMemHostGetDevicePointer_v2,
        (const void **pointer, const uint8_t *host, unsigned flags), (uint64_t *)pointer, host, flags)
/* clang-format on */

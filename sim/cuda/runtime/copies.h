/* The runtime's descriptions of copies, and their conversion to and from the driver's. */
#ifndef SMSIM_CUDA_RUNTIME_COPIES_H
#define SMSIM_CUDA_RUNTIME_COPIES_H

#include "sim/cuda/runtime/geometry.h"

/* cudaMemcpyKind */
enum { COPY_HOST_TO_HOST, COPY_HOST_TO_DEVICE, COPY_DEVICE_TO_HOST, COPY_DEVICE_TO_DEVICE, COPY_INFERRED };

typedef struct {
    Array *array;
    Position3 position;
    PitchedPointer memory;
} RuntimeCopySide;

/* cudaMemcpy3DParms */
typedef struct {
    RuntimeCopySide from, to;
    Extent3 extent;
    unsigned direction;
} RuntimeCopy;

/* None of these sets the error that cudaGetLastError returns. */
CudaStatus copy_work_of(const RuntimeCopy *copy, CopyWork *work);
RuntimeCopy copy_of_work(const CopyWork *work);
CudaStatus copy_work_of_bytes(void *to, const void *from, size_t bytes, unsigned direction, CopyWork *work);
CudaStatus copy_work_to_symbol(const void *variable, const void *from, size_t bytes, size_t offset,
                               unsigned direction, CopyWork *work);
CudaStatus copy_work_from_symbol(void *to, const void *variable, size_t bytes, size_t offset,
                                 unsigned direction, CopyWork *work);

#endif

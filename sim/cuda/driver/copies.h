/* The driver's copies and fills that the runtime and the libraries make. */
#ifndef SMSIM_CUDA_DRIVER_COPIES_H
#define SMSIM_CUDA_DRIVER_COPIES_H

#include "sim/cuda/driver/memory_calls.h"
#include "sim/cuda/driver/streams.h"

enum { LARGEST_PITCH = INT32_MAX };

/* For adding a stream to a list of parameters. */
#define UNWRAPPED(...) __VA_ARGS__

/* `host_waits` is true for the plain form and false for the Async one. CUDA's rules may override it, by the
 * kinds of memory. */
CudaStatus smsim_copy(const CopyWork *copy, Stream *stream, bool host_waits);
CudaStatus smsim_fill(const FillWork *fill, Stream *stream, bool host_waits);

/* One side of a copy of plain bytes. */
static inline CopySide side_at(uint64_t address, unsigned memory_type)
{
    return memory_type == MEMORY_TYPE_HOST
               ? (CopySide){.memory_type = memory_type, .host = pointer_to(address)}
               : (CopySide){.memory_type = memory_type, .device = address};
}

/* The runtime's structures are the same. */
typedef struct CopyAttributes CopyAttributes;
typedef struct BatchedCopy BatchedCopy;
CudaStatus cuMemcpyBatchAsync(const uint64_t *to, const uint64_t *from, const size_t *sizes, size_t count,
                              const CopyAttributes *attributes, const size_t *first_copies,
                              size_t attribute_count, size_t *failed, Stream *stream);
CudaStatus cuMemcpy3DBatchAsync(size_t count, const BatchedCopy *copies, size_t *failed,
                                unsigned long long flags, Stream *stream);

#endif

/* The driver's calls for managed memory and for persisting lines of L2. */
#ifndef SMSIM_CUDA_DRIVER_MANAGED_CALLS_H
#define SMSIM_CUDA_DRIVER_MANAGED_CALLS_H

#include "sim/cuda/driver/connection.h"

/* CUmemLocation */
typedef struct {
    int type;
    int id;
} ManagedLocation;

CudaStatus cuMemAllocManaged(uint64_t *address, size_t bytes, unsigned flags);
CudaStatus cuStreamAttachMemAsync(Stream *stream, uint64_t address, size_t bytes, unsigned flags);
CudaStatus cuMemAdvise(uint64_t address, size_t bytes, unsigned advice, int ordinal);
CudaStatus cuMemAdvise_v2(uint64_t address, size_t bytes, unsigned advice, ManagedLocation location);
CudaStatus cuMemRangeGetAttribute(void *data, size_t size, unsigned attribute, uint64_t address,
                                  size_t bytes);
CudaStatus cuMemRangeGetAttributes(void **data, const size_t *sizes, const unsigned *attributes, size_t count,
                                   uint64_t address, size_t bytes);
CudaStatus cuMemPrefetchAsync(uint64_t address, size_t bytes, int ordinal, Stream *stream);
CudaStatus cuMemPrefetchAsync_v2(uint64_t address, size_t bytes, ManagedLocation to, unsigned flags,
                                 Stream *stream);

#define DISCARD_BATCH_PARAMETERS                                                                             \
    (const uint64_t *addresses, const size_t *sizes, size_t count, unsigned long long flags, Stream *stream)
#define DISCARD_BATCH_ARGUMENTS addresses, sizes, count, flags, stream
/* locations[i] applies from range firsts[i] up to range firsts[i + 1]. */
#define PREFETCH_BATCH_PARAMETERS                                                                            \
    (const uint64_t *addresses, const size_t *sizes, size_t count, const ManagedLocation *locations,         \
     const size_t *firsts, size_t location_count, unsigned long long flags, Stream *stream)
#define PREFETCH_BATCH_ARGUMENTS addresses, sizes, count, locations, firsts, location_count, flags, stream
CudaStatus cuMemDiscardBatchAsync DISCARD_BATCH_PARAMETERS;
CudaStatus cuMemPrefetchBatchAsync PREFETCH_BATCH_PARAMETERS;
CudaStatus cuMemDiscardAndPrefetchBatchAsync PREFETCH_BATCH_PARAMETERS;

CudaStatus cuCtxResetPersistingL2Cache(void);

#endif

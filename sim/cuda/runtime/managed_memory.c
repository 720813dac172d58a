/* Managed memory, and persisting lines of L2. The runtime's pointers are passed on unchanged as the driver's
 * addresses. */
#include "sim/cuda/driver/managed_calls.h"
#include "sim/cuda/runtime/runtime.h"

SAME_AS(cudaMallocManaged, cuMemAllocManaged, (uint64_t * address, size_t bytes, unsigned flags), address,
        bytes, flags)
SAME_AS_WITH_VARIANT(cudaStreamAttachMemAsync, _ptsz, cuStreamAttachMemAsync,
                     (Stream * stream, uint64_t address, size_t bytes, unsigned flags), stream, address,
                     bytes, flags)
SAME_AS(cudaMemRangeGetAttribute, cuMemRangeGetAttribute,
        (void *data, size_t size, unsigned attribute, uint64_t address, size_t bytes), data, size, attribute,
        address, bytes)
SAME_AS(cudaMemRangeGetAttributes, cuMemRangeGetAttributes,
        (void **data, const size_t *sizes, const unsigned *attributes, size_t count, uint64_t address,
         size_t bytes),
        data, sizes, attributes, count, address, bytes)
SAME_AS(cudaCtxResetPersistingL2Cache, cuCtxResetPersistingL2Cache, (void), )

#define WITH_LOCATIONS(advise, prefetch)                                                                     \
    SAME_AS(advise, cuMemAdvise_v2,                                                                          \
            (uint64_t address, size_t bytes, unsigned advice, ManagedLocation location), address, bytes,     \
            advice, location)                                                                                \
    SAME_AS_WITH_VARIANT(                                                                                    \
        prefetch, _ptsz, cuMemPrefetchAsync_v2,                                                              \
        (uint64_t address, size_t bytes, ManagedLocation to, unsigned flags, Stream *stream), address,       \
        bytes, to, flags, stream)

#if CUDA_RELEASE >= 13
WITH_LOCATIONS(cudaMemAdvise, cudaMemPrefetchAsync)
SAME_AS_WITH_VARIANT(cudaMemDiscardBatchAsync, _ptsz, cuMemDiscardBatchAsync, DISCARD_BATCH_PARAMETERS,
                     DISCARD_BATCH_ARGUMENTS)
SAME_AS_WITH_VARIANT(cudaMemPrefetchBatchAsync, _ptsz, cuMemPrefetchBatchAsync, PREFETCH_BATCH_PARAMETERS,
                     PREFETCH_BATCH_ARGUMENTS)
SAME_AS_WITH_VARIANT(cudaMemDiscardAndPrefetchBatchAsync, _ptsz, cuMemDiscardAndPrefetchBatchAsync,
                     PREFETCH_BATCH_PARAMETERS, PREFETCH_BATCH_ARGUMENTS)
#else
WITH_LOCATIONS(cudaMemAdvise_v2, cudaMemPrefetchAsync_v2)
SAME_AS(cudaMemAdvise, cuMemAdvise, (uint64_t address, size_t bytes, unsigned advice, int ordinal), address,
        bytes, advice, ordinal)
SAME_AS_WITH_VARIANT(cudaMemPrefetchAsync, _ptsz, cuMemPrefetchAsync,
                     (uint64_t address, size_t bytes, int ordinal, Stream *stream), address, bytes, ordinal,
                     stream)
#endif

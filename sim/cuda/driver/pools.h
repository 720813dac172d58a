/* Stream-ordered allocation. */
#ifndef SMSIM_CUDA_DRIVER_POOLS_H
#define SMSIM_CUDA_DRIVER_POOLS_H

#include "sim/cuda/driver/placement.h"

typedef struct Pool Pool;

/* The start of CUmemPoolProps. */
typedef struct {
    Placement placement;
    const void *windows_security;
    size_t most_bytes;
} PoolProperties;

/* Call this when the host has waited for a stream, an event or the context. Pools then give back what they
 * hold above their release thresholds. */
void pools_after_wait(void);
/* Call this when the device is out of memory. It waits for the device, has the pools give back all unused
 * memory, and returns whether there was any. */
bool pools_give_way(void);
/* For cuMemFree. */
CudaStatus pool_free_now(uint64_t address);
unsigned pool_handle_types(const Pool *pool);

CudaStatus cuMemAllocAsync(uint64_t *address, size_t bytes, Stream *stream);
CudaStatus cuMemAllocFromPoolAsync(uint64_t *address, size_t bytes, Pool *pool, Stream *stream);
CudaStatus cuMemFreeAsync(uint64_t address, Stream *stream);
CudaStatus cuMemPoolCreate(Pool **pool, const PoolProperties *properties);
CudaStatus cuMemPoolDestroy(Pool *pool);
CudaStatus cuMemPoolTrimTo(Pool *pool, size_t kept_bytes);
CudaStatus cuMemPoolSetAttribute(Pool *pool, int attribute, const void *value);
CudaStatus cuMemPoolGetAttribute(Pool *pool, int attribute, void *value);
CudaStatus cuMemPoolSetAccess(Pool *pool, const AccessRight *rights, size_t count);
CudaStatus cuMemPoolGetAccess(unsigned *access, Pool *pool, const MemoryPlace *place);
CudaStatus cuDeviceGetDefaultMemPool(Pool **pool, int device);
CudaStatus cuDeviceGetMemPool(Pool **pool, int device);
CudaStatus cuDeviceSetMemPool(int device, Pool *pool);
CudaStatus cuMemGetDefaultMemPool(Pool **pool, const MemoryPlace *place, unsigned type);
CudaStatus cuMemGetMemPool(Pool **pool, const MemoryPlace *place, unsigned type);
CudaStatus cuMemSetMemPool(const MemoryPlace *place, unsigned type, Pool *pool);

#endif

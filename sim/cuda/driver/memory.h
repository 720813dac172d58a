/* Allocation. */
#ifndef SMSIM_CUDA_DRIVER_MEMORY_H
#define SMSIM_CUDA_DRIVER_MEMORY_H

#include "sim/cuda/driver/buffers.h"
#include "sim/cuda/driver/memory_calls.h"

/* Allocates memory of a KIND_ for the current context. Pinned and managed memory becomes accessible to the
 * host. The caller must have checked the context and the captures; see memory_check_call. */
CudaStatus memory_allocate(uint64_t *address, size_t bytes, uint32_t kind, unsigned flags);
/* Like memory_allocate, for a buffer of any use. It fills in the buffer's address and context. */
CudaStatus memory_allocate_buffer(Buffer *buffer);
/* Frees a buffer that has been taken out of the table. */
CudaStatus memory_free_buffer(const Buffer *buffer);
/* Waits until the device is idle, and then frees the memory. */
CudaStatus memory_free(uint64_t address);
void memory_end_context(const Context *context);

/* Addresses that are set aside, for a graph's allocation. They take no memory, and cannot be used, until they
 * are backed. */
CudaStatus range_reserve(uint64_t *address, size_t bytes);
CudaStatus range_reserve_aligned(uint64_t *address, size_t bytes, size_t alignment);
/* Makes the first `bytes` of the range usable, until the command that range_release adds has finished.
 * Backings and releases are counted, so a range may be backed again before its last release has finished. */
CudaStatus range_back(uint64_t address, size_t bytes);
CudaStatus range_release(uint64_t address, Order order, uint64_t *command);
/* Gives up the addresses once every release has finished. The caller does not wait for that. */
CudaStatus range_unreserve(uint64_t address);
/* Subtracts from the device's free memory, or adds to it if `bytes` is negative. range_back does not do
 * this. */
CudaStatus memory_charge(int64_t bytes);

/* Maps the memory at `home` over whole pages, both in the program and in smsim. A `home` of the pages' own
 * address undoes that. */
CudaStatus memory_alias(AddressRun pages, uint64_t home);
/* The checks that come first in a call that allocates or frees outside stream order. */
CudaStatus memory_check_call(void);

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

#endif

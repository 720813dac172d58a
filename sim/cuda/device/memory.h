/* The program's allocations. */
#ifndef SMSIM_CUDA_DEVICE_MEMORY_H
#define SMSIM_CUDA_DEVICE_MEMORY_H

#include "isa/exec/device_memory.h"
#include "sim/cuda/device/session.h"

typedef struct {
    uint64_t charged_bytes; /* memory held by pools, graphs and mappings */
} MemoryState;

/* The allocation's KIND_ of requests/memory.h; KIND_NONE for NULL. */
uint32_t memory_kind_of(const Allocation *allocation);
/* For cudaDeviceReset: releases all but reservations and what a module owns. */
void memory_reset(Session *session);
/* When the program has gone: releases its reservations too. */
void memory_forget(Session *session);

#endif

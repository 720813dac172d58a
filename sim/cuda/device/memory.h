/* The program's allocations. */
#ifndef SMSIM_CUDA_DEVICE_MEMORY_H
#define SMSIM_CUDA_DEVICE_MEMORY_H

#include "base/map.h"
#include "isa/exec/device_memory.h"
#include "sim/cuda/device/session.h"

typedef struct {
    uint64_t charged_bytes;     /* memory held by pools, graphs and mappings */
    uint64_t *charged_to_peers; /* its split, by a process's number */
    size_t peer_count;
    Map owners; /* by address: the process that made an allocation or a reservation */
} MemoryState;

/* The allocation's KIND_ of requests/memory.h; KIND_NONE for NULL. */
uint32_t memory_kind_of(const Allocation *allocation);
uint64_t memory_taken_bytes(const Session *session);
/* For cudaDeviceReset: releases all that the process has, but for reservations and what a module owns. */
void memory_reset(Session *session);
/* Releases all that belongs to the processes that have gone. */
void memory_drop_orphans(Session *session);
/* When the program has gone: releases its reservations too. */
void memory_forget(Session *session);

#endif

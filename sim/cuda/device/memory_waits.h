/* Streams that wait for a word of memory, or write one. */
#ifndef SMSIM_CUDA_DEVICE_MEMORY_WAITS_H
#define SMSIM_CUDA_DEVICE_MEMORY_WAITS_H

#include "sim/cuda/device/session.h"
#include "sim/cuda/requests/commands.h"

typedef struct {
    MemoryOperation operation;
    size_t held; /* the held command to release, from 1 */
} MemoryWait;

/* The waits that their streams have reached. */
typedef struct {
    MemoryWait *all;
    size_t count;
    size_t capacity;
} MemoryWaits;

/* Releases the waits whose condition is now met. Returns whether there were any. */
bool memory_waits_release(Session *session);

#endif

/* The table of all the ranges that the program has allocated, registered or reserved. */
#ifndef SMSIM_CUDA_DRIVER_BUFFERS_H
#define SMSIM_CUDA_DRIVER_BUFFERS_H

#include "sim/cuda/driver/contexts.h"

typedef enum {
    BUFFER_NONE,
    BUFFER_ALLOCATED,
    BUFFER_OF_ARRAY,   /* its owner is the Array, or the first level */
    BUFFER_REGISTERED, /* registered host memory, at the host's addresses */
    /* Registered memory at the device's addresses. Its owner is the first host page. */
    BUFFER_OF_REGISTRATION,
    BUFFER_POOLED,   /* its owner is the Pool */
    BUFFER_RESERVED, /* its owner is the AddressSpace */
    BUFFER_UNLISTED  /* known only to smsim: a variable, a kernel's malloc or a graph's allocation */
} BufferUse;

typedef struct {
    AddressRun run;
    BufferUse use;
    uint32_t kind;
    unsigned flags;
    bool syncs_memory_operations;
    unsigned long long id;
    Context *context; /* its owner; NULL if it outlives every context */
    void *owner;
    uint64_t device_pages; /* where a registration's pages are on the device; 0 until the program asks */
} Buffer;

/* Fails with CUDA_ALREADY_REGISTERED if it overlaps another. */
CudaStatus buffer_add(Buffer buffer);
/* A buffer that overlaps the range, or NULL. Hold the lock while using it. */
Buffer *buffer_over(uint64_t address, uint64_t bytes);
/* A copy of the buffer that holds the address. Its `use` is BUFFER_NONE if there is none. */
Buffer buffer_at(uint64_t address);
/* Like buffer_at, but asks smsim about an address that is not in the table. */
Buffer buffer_describe(uint64_t address);
/* Removes the buffer that starts at the address, if it has this use. */
bool buffer_take(uint64_t address, BufferUse use, Buffer *taken);
/* Copies of all that the context owns, for the caller to free. */
Buffer *buffers_of(const Context *context, size_t *count);

#endif

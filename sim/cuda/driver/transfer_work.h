/* Copies, fills and migrations, from when the program describes them until they are sent. */
#ifndef SMSIM_CUDA_DRIVER_TRANSFER_WORK_H
#define SMSIM_CUDA_DRIVER_TRANSFER_WORK_H

#include "sim/cuda/driver/connection.h"

typedef struct Array Array;

typedef struct {
    size_t x_bytes, y, z, level;
    unsigned memory_type;
    void *host;
    uint64_t device;
    Array *array;
    void *reserved;
    size_t pitch, height;
} CopySide;

/* CUDA_MEMCPY3D */
typedef struct {
    CopySide from, to;
    size_t width_bytes, height, depth;
} CopyWork;

/* CUDA_MEMSET_NODE_PARAMS */
typedef struct {
    uint64_t to;
    size_t pitch;
    unsigned value;
    unsigned element_bytes;
    size_t width, height;
} FillWork;

/* These check the work without sending it. */
CudaStatus copy_check(const CopyWork *copy);
CudaStatus fill_check(const FillWork *fill);
/* With order.in_graph the host never waits, and pageable memory is read or written when the copy has its
 * turn. `command` gets the last command that they make. */
CudaStatus copy_send(const CopyWork *copy, Order order, uint64_t *command);
CudaStatus fill_send(const FillWork *fill, Order order, uint64_t *command);

#endif

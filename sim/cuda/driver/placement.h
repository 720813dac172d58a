/* Where the memory of a pool or of a mapping lies, and who may use it. */
#ifndef SMSIM_CUDA_DRIVER_PLACEMENT_H
#define SMSIM_CUDA_DRIVER_PLACEMENT_H

#include "sim/cuda/driver/contexts.h"

enum { PLACE_DEVICE = 1, PLACE_KINDS = 5, ALLOCATION_PINNED = 1, ALLOCATION_MANAGED = 2 };
enum { ACCESS_NONE = 0, ACCESS_READ = 1, ACCESS_READ_WRITE = 3 };

/* CUmemLocation */
typedef struct {
    unsigned type;
    int id;
} MemoryPlace;

/* How both CUmemPoolProps and CUmemAllocationProp start. */
typedef struct {
    unsigned type;
    unsigned handle_types;
    MemoryPlace place;
} Placement;

/* CUmemAccessDesc */
typedef struct {
    MemoryPlace place;
    unsigned access;
} AccessRight;

/* These accept only the device's own memory. */
CudaStatus place_check(const MemoryPlace *place);
CudaStatus placement_check(const Placement *placement);
/* `access` gets the last item's access, and is unchanged if the list is empty. */
CudaStatus rights_check(const AccessRight *rights, size_t count, unsigned *access);

#endif

#include "sim/cuda/driver/placement.h"

enum { POSIX_DESCRIPTOR = 1 };

CudaStatus place_check(const MemoryPlace *place)
{
    if (!place || place->type - 1 >= PLACE_KINDS - 1)
        return CUDA_INVALID_VALUE;
    return place->type == PLACE_DEVICE ? device_check(place->id)
                                       : smsim_unsupported("a pool or a mapping of the host's memory");
}

/* A POSIX descriptor is accepted as the handle type, as allocators ask for one in case they share the memory
 * later. They also probe the other types, so those fail without a warning. */
CudaStatus placement_check(const Placement *placement)
{
    if (placement && placement->type == ALLOCATION_MANAGED)
        return smsim_unsupported("a pool of managed memory");
    if (!placement || placement->type != ALLOCATION_PINNED)
        return CUDA_INVALID_VALUE;
    return placement->handle_types > POSIX_DESCRIPTOR ? CUDA_NOT_SUPPORTED : place_check(&placement->place);
}

CudaStatus rights_check(const AccessRight *rights, size_t count, unsigned *access)
{
    CudaStatus status = rights || !count ? CUDA_SUCCESS : CUDA_INVALID_VALUE;
    for (size_t i = 0; !status && i < count; i++) {
        *access = rights[i].access;
        bool is_valid = *access <= ACCESS_READ || *access == ACCESS_READ_WRITE;
        status = is_valid ? place_check(&rights[i].place) : CUDA_INVALID_VALUE;
    }
    return status;
}

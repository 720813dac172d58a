/* What the stand-ins for cuBLAS, cuBLASLt and cuRAND share. They check a call and describe it, and smsim does
 * the rest. */
#ifndef SMSIM_CUDA_LIBRARIES_CALLS_H
#define SMSIM_CUDA_LIBRARIES_CALLS_H

#include "sim/cuda/driver/contexts.h"
#include "sim/cuda/driver/copies.h"
#include "sim/cuda/library_call.h"

/* Puts the call in the stream, or in the graph that captures it. */
CudaStatus call_submit(const char *name, LibraryCall call, Stream *stream);

/* The compute capability, such as 80 for an A100. */
uint32_t device_sm_version(void);

/* For a libraryPropertyType. `version` has the major, minor and patch numbers. */
bool give_property(const int version[3], unsigned property, int *value);

/* A view that gives the same number for every element. */
static inline View scalar_view(const void *address, DataType type)
{
    return (View){.address = (uintptr_t)address, .type = (uint8_t)type};
}

#endif

/* The runtime's descriptions of texels and of what a texture or a surface lies on. */
#ifndef SMSIM_CUDA_RUNTIME_RESOURCES_H
#define SMSIM_CUDA_RUNTIME_RESOURCES_H

#include "sim/cuda/driver/textures.h"

/* cudaChannelFormatDesc */
typedef struct {
    int bits[4];
    int kind;
} ChannelDescription;

/* cudaResourceDesc */
typedef struct {
    unsigned kind;
    void *pointer;
    ChannelDescription format;
    size_t width, height, pitch;
} RuntimeResource;

/* These do not set the error that cudaGetLastError returns. */
CudaStatus format_of_channels(ChannelDescription description, unsigned *format, unsigned *channels);
ChannelDescription channels_of_format(unsigned format, unsigned channels);
CudaStatus resource_to_driver(const RuntimeResource *given, Resource *resource);
RuntimeResource resource_from_driver(const Resource *resource);

#endif

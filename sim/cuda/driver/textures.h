/* Texture objects, and what surface objects share with them. */
#ifndef SMSIM_CUDA_DRIVER_TEXTURES_H
#define SMSIM_CUDA_DRIVER_TEXTURES_H

#include "sim/cuda/driver/arrays.h"

enum { RESOURCE_ARRAY, RESOURCE_MIPMAPS, RESOURCE_LINEAR, RESOURCE_PITCHED };

/* CUDA_RESOURCE_DESC */
typedef struct {
    unsigned kind;
    union {
        Array *array;
        MipmappedArray *mipmaps;
        uint64_t address;
    };
    unsigned format, channels;
    size_t width; /* in bytes, for linear memory */
    size_t height;
    size_t pitch;
    int reserved[22];
    unsigned flags;
} Resource;

enum {
    SAMPLING_READS_INTEGERS = 1,
    SAMPLING_NORMALISES_COORDINATES = 2,
    SAMPLING_SRGB = 0x10,
    SAMPLING_FULLY_TRILINEAR = 0x20,
    SAMPLING_SEAMLESS = 0x40
};

/* CUDA_TEXTURE_DESC */
typedef struct {
    uint32_t modes[TEXTURE_AXES];
    unsigned filters;
    unsigned flags;
    unsigned most_anisotropy;
    unsigned filters_levels;
    float level_bias, least_level, greatest_level;
    float border[4];
    int reserved[12];
} Sampling;

/* cudaResourceViewDesc, with which CUDA_RESOURCE_VIEW_DESC starts. */
typedef struct {
    unsigned format;
    size_t width, height, depth;
    unsigned first_level, last_level, first_layer, last_layer;
} View;

typedef struct {
    View view;
    unsigned reserved[16];
} PaddedView;

/* Checks the array's handle, and fills in the object's geometry, its format and TEXTURE_MAGIC. */
CudaStatus texture_describe_array(const Array *array, TextureObject *object);
/* Stores a texture or surface object in device memory, for the current context. Its bytes must start with a
 * magic number. */
CudaStatus object_store(uint64_t *handle, const void *object, size_t bytes);
/* NULL if the handle is not that of an object with this magic. */
const void *object_find(uint64_t handle, uint32_t magic);
/* For a handle that object_find has accepted. */
CudaStatus object_destroy(uint64_t handle);

CudaStatus cuTexObjectCreate(uint64_t *handle, const Resource *resource, const Sampling *sampling,
                             const PaddedView *view);
CudaStatus cuTexObjectDestroy(uint64_t handle);
CudaStatus cuTexObjectGetResourceDesc(Resource *resource, uint64_t handle);
CudaStatus cuTexObjectGetTextureDesc(Sampling *sampling, uint64_t handle);
CudaStatus cuTexObjectGetResourceViewDesc(PaddedView *view, uint64_t handle);

#endif

/* An array is rows of texels in device memory. */
#ifndef SMSIM_CUDA_DRIVER_ARRAYS_H
#define SMSIM_CUDA_DRIVER_ARRAYS_H

#include "isa/exec/texture_object.h"
#include "sim/cuda/driver/contexts.h"
#include "sim/cuda/driver/handles.h"
#include "sim/cuda/driver/transfer_work.h"

enum { ARRAY_LAYERED = 1, ARRAY_FOR_SURFACES = 2, ARRAY_CUBEMAP = 4, ARRAY_FOR_GATHERS = 8 };

/* CUarray_format. The integer formats of 16 and 32 bits are those of 8 bits plus 1 and plus 2. */
enum { FORMAT_U8 = 1, FORMAT_S8 = 8, FORMAT_HALF = 0x10, FORMAT_FLOAT = 0x20 };
enum { FORMAT_FIRST_NORMALISED = 0xc0, NORMALISED_FORMATS = 12 };

/* CUDA_ARRAY3D_DESCRIPTOR. An axis that the array lacks has a size of 0. */
typedef struct {
    size_t width, height, depth;
    unsigned format; /* a CUarray_format */
    unsigned channels;
    unsigned flags;
} ArrayShape;

typedef struct {
    uint32_t channels;
    uint32_t channel_bytes;
    uint32_t kind; /* a CHANNEL_ */
    bool is_normalised;
} TexelFormat;

typedef struct MipmappedArray MipmappedArray;

struct Array {
    Handle handle;
    ArrayShape shape;
    TexelFormat texel;
    size_t texel_bytes;
    uint64_t address;
    size_t pitch;
    size_t layer_rows;     /* a layer's rows, rounded up to whole tiles */
    MipmappedArray *whole; /* the mipmapped array that this is a level of, or NULL */
};

struct MipmappedArray {
    Array levels[TEXTURE_MAX_LEVELS]; /* must be first, as array_forget frees this address */
    uint32_t level_count;
    Handle handle;
};

/* Whether the handle names an array that has not been destroyed. */
bool smsim_is_array(const Array *array);
bool smsim_is_mipmapped_array(const MipmappedArray *array);
/* The result has 0 channels if a texture cannot have the format. */
TexelFormat smsim_texel_format(unsigned format, unsigned channels);
/* Frees the array's handles, once its device memory has been freed. For a mipmapped array, pass the first
 * level. */
void array_forget(Array *array);

CudaStatus cuArray3DCreate_v2(Array **array, const ArrayShape *shape);
CudaStatus cuArray3DGetDescriptor_v2(ArrayShape *shape, const Array *array);
CudaStatus cuArrayDestroy(Array *array);
CudaStatus cuMipmappedArrayCreate(MipmappedArray **array, const ArrayShape *shape, unsigned level_count);
CudaStatus cuMipmappedArrayGetLevel(Array **level, MipmappedArray *array, unsigned number);
CudaStatus cuMipmappedArrayDestroy(MipmappedArray *array);

static inline size_t at_least_one(size_t size)
{
    return size ? size : 1;
}

#endif

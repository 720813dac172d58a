/* Texture objects. */
#include "sim/cuda/runtime/resources.h"
#include "sim/cuda/runtime/runtime.h"

/* cudaTextureDesc */
typedef struct {
    uint32_t modes[TEXTURE_AXES];
    unsigned filters;
    unsigned normalises_values;
    unsigned is_srgb;
    float border[4];
    unsigned normalises_coordinates;
    unsigned most_anisotropy;
    unsigned filters_levels;
    float level_bias, least_level, greatest_level;
    unsigned is_fully_trilinear;
    unsigned is_seamless;
} RuntimeSampling;

/* What the two structures have under the same names. */
#define COPY_SHARED_FIELDS(to, from)                                                                         \
    do {                                                                                                     \
        memcpy((to)->modes, (from)->modes, sizeof(to)->modes);                                               \
        memcpy((to)->border, (from)->border, sizeof(to)->border);                                            \
        (to)->filters = (from)->filters;                                                                     \
        (to)->most_anisotropy = (from)->most_anisotropy;                                                     \
        (to)->filters_levels = (from)->filters_levels;                                                       \
        (to)->level_bias = (from)->level_bias;                                                               \
        (to)->least_level = (from)->least_level;                                                             \
        (to)->greatest_level = (from)->greatest_level;                                                       \
    } while (0)

/* The result has 0 channels if the resource is invalid. The driver reports that error afterwards. */
static TexelFormat texels_of(const Resource *resource)
{
    Array *array = resource->array;
    ArrayShape shape = {.format = resource->format, .channels = resource->channels};
    if (resource->kind == RESOURCE_MIPMAPS)
        cuMipmappedArrayGetLevel(&array, resource->mipmaps, 0);
    if (resource->kind < RESOURCE_LINEAR)
        cuArray3DGetDescriptor_v2(&shape, array);
    return smsim_texel_format(shape.format, shape.channels);
}

/* Checks the combinations for which the runtime has error codes that the driver lacks. */
static CudaStatus check_sampling(const RuntimeSampling *given, const Resource *resource)
{
    TexelFormat texel = texels_of(resource);
    if (given->normalises_values && texel.channel_bytes == 4)
        return CUDA_INVALID_NORMALISATION;
    bool reads_integers =
        texel.channels && texel.kind != CHANNEL_FLOAT && !texel.is_normalised && !given->normalises_values;
    return given->filters && resource->kind != RESOURCE_LINEAR && reads_integers ? CUDA_INVALID_FILTER
                                                                                 : CUDA_SUCCESS;
}

static CudaStatus create(uint64_t *handle, const RuntimeResource *place, const RuntimeSampling *given,
                         const View *view)
{
    Resource resource;
    CudaStatus status = given ? resource_to_driver(place, &resource) : CUDA_INVALID_VALUE;
    if (status)
        return status;
    Sampling sampling = {.flags = (given->normalises_values ? 0U : SAMPLING_READS_INTEGERS) |
                                  (given->normalises_coordinates ? SAMPLING_NORMALISES_COORDINATES : 0U) |
                                  (given->is_srgb ? SAMPLING_SRGB : 0U) |
                                  (given->is_fully_trilinear ? SAMPLING_FULLY_TRILINEAR : 0U) |
                                  (given->is_seamless ? SAMPLING_SEAMLESS : 0U)};
    COPY_SHARED_FIELDS(&sampling, given);
    status = view ? CUDA_SUCCESS : check_sampling(given, &resource);
    return status
               ? status
               : cuTexObjectCreate(handle, &resource, &sampling, view ? &(PaddedView){.view = *view} : NULL);
}

static CudaStatus get_resource(RuntimeResource *place, uint64_t handle)
{
    Resource resource;
    CudaStatus status = cuTexObjectGetResourceDesc(&resource, handle);
    return status ? status : GIVE(place, resource_from_driver(&resource));
}

static CudaStatus get_sampling(RuntimeSampling *out, uint64_t handle)
{
    Sampling sampling;
    CudaStatus status = out ? cuTexObjectGetTextureDesc(&sampling, handle) : CUDA_INVALID_VALUE;
    if (status)
        return status;
    *out = (RuntimeSampling){.normalises_values = !(sampling.flags & SAMPLING_READS_INTEGERS),
                             .is_srgb = !!(sampling.flags & SAMPLING_SRGB),
                             .normalises_coordinates = !!(sampling.flags & SAMPLING_NORMALISES_COORDINATES),
                             .is_fully_trilinear = !!(sampling.flags & SAMPLING_FULLY_TRILINEAR),
                             .is_seamless = !!(sampling.flags & SAMPLING_SEAMLESS)};
    COPY_SHARED_FIELDS(out, &sampling);
    return CUDA_SUCCESS;
}

static CudaStatus get_view(View *view, uint64_t handle)
{
    PaddedView padded;
    CudaStatus status = cuTexObjectGetResourceViewDesc(&padded, handle);
    return status ? status : GIVE(view, padded.view);
}

/* clang-format off */
SAME_AS(cudaCreateTextureObject, create,
        (uint64_t *handle, const RuntimeResource *place, const RuntimeSampling *sampling, const View *view),
        handle, place, sampling, view)
SAME_AS(cudaDestroyTextureObject, cuTexObjectDestroy, (uint64_t handle), handle)
SAME_AS(cudaGetTextureObjectResourceDesc, get_resource, (RuntimeResource *place, uint64_t handle), place, handle)
SAME_AS(cudaGetTextureObjectTextureDesc, get_sampling, (RuntimeSampling *sampling, uint64_t handle),
        sampling, handle)
SAME_AS(cudaGetTextureObjectResourceViewDesc, get_view, (View *view, uint64_t handle), view, handle)
/* clang-format on */

#include "sim/cuda/driver/textures.h"

#include "sim/cuda/driver/memory.h"

enum { ROW_ALIGNMENT = 32, UNCOMPRESSED_VIEWS = 24 };

/* The executor reads the first fields. The rest is kept for the program's queries. */
typedef struct {
    TextureObject object;
    TextureDetail detail;
    Resource resource;
    Sampling sampling;
    PaddedView view;
    bool has_view;
} Texture;

static uint64_t address_of(uint64_t handle)
{
    return smsim_device()->memory_start + (handle - 1) * TEXTURE_HANDLE_UNIT;
}

CudaStatus object_store(uint64_t *handle, const void *object, size_t bytes)
{
    uint64_t address = 0;
    CudaStatus status = memory_allocate(&address, bytes, KIND_DEVICE, 0);
    if (status)
        return status;
    memcpy(smsim_device_bytes(address), object, bytes);
    *handle = (address - smsim_device()->memory_start) / TEXTURE_HANDLE_UNIT + 1;
    return CUDA_SUCCESS;
}

const void *object_find(uint64_t handle, uint32_t magic)
{
    const uint8_t *object = handle - 1 < smsim_device()->memory_span_bytes / TEXTURE_HANDLE_UNIT
                                ? smsim_device_bytes(address_of(handle))
                                : NULL;
    return object && memcmp(object, &magic, sizeof magic) == 0 ? object : NULL;
}

CudaStatus object_destroy(uint64_t handle)
{
    return memory_free(address_of(handle));
}

static TextureLevel level_of(const Array *array)
{
    const ArrayShape *shape = &array->shape;
    return (TextureLevel){array->address,
                          array->pitch,
                          array->pitch * array->layer_rows,
                          {(uint32_t)shape->width, (uint32_t)at_least_one(shape->height),
                           (uint32_t)at_least_one(shape->depth)}};
}

static TextureObject object_of(TexelFormat texel, TextureLevel level, bool is_array)
{
    return (TextureObject){TEXTURE_MAGIC,        texel.channels,
                           texel.channel_bytes,  texel.kind,
                           level.address,        level.pitch,
                           level.layer_bytes,    {level.sizes[0], level.sizes[1], level.sizes[2]},
                           .is_array = is_array, .normalises_values = texel.is_normalised};
}

CudaStatus texture_describe_array(const Array *array, TextureObject *object)
{
    if (!smsim_is_array(array))
        return CUDA_INVALID_HANDLE;
    *object = object_of(array->texel, level_of(array), true);
    return CUDA_SUCCESS;
}

static CudaStatus describe_memory(Texture *texture)
{
    const Resource *resource = &texture->resource;
    TexelFormat texel = smsim_texel_format(resource->format, resource->channels);
    size_t texel_bytes = (size_t)texel.channels * texel.channel_bytes;
    if (!texel_bytes || texture->has_view)
        return CUDA_INVALID_VALUE;
    bool is_pitched = resource->kind == RESOURCE_PITCHED;
    size_t width = is_pitched ? resource->width : resource->width / texel_bytes;
    size_t height = is_pitched ? resource->height : 1;
    TextureLevel level = {
        resource->address, is_pitched ? resource->pitch : 0, 0, {(uint32_t)width, (uint32_t)height, 1}};
    texture->object = object_of(texel, level, false);
    texture->detail = (TextureDetail){.level_count = 1, .levels = {level}};
    return width - 1 < INT32_MAX && height - 1 < INT32_MAX &&
                   smsim_is_device_address(pointer_to(level.address)) && level.address % texel_bytes == 0 &&
                   level.pitch % ROW_ALIGNMENT == 0
               ? CUDA_SUCCESS
               : CUDA_INVALID_VALUE;
}

/* CUresourceViewFormat counts, from 1, through 1, 2 and 4 channels of each of these formats. */
static TexelFormat format_of_view(unsigned view_format)
{
    static const unsigned formats[] = {FORMAT_U8,     FORMAT_S8,     FORMAT_U8 + 1, FORMAT_S8 + 1,
                                       FORMAT_U8 + 2, FORMAT_S8 + 2, FORMAT_HALF,   FORMAT_FLOAT};
    return smsim_texel_format(formats[(view_format - 1) / 3], 1U << (view_format - 1) % 3);
}

/* A view picks levels and layers, and may read the texels in another format of the same size. */
static CudaStatus describe_levels(Texture *texture, const Array *levels, uint32_t count)
{
    const ArrayShape *shape = &levels->shape;
    bool is_layered = shape->flags & ARRAY_LAYERED;
    uint32_t faces = shape->flags & ARRAY_CUBEMAP ? CUBE_FACES : 1;
    uint32_t layers = is_layered ? (uint32_t)shape->depth / faces : 1;
    View view = texture->has_view
                    ? texture->view.view
                    : (View){0, shape->width, shape->height, shape->depth, 0, count - 1, 0, layers - 1};
    if (view.format > UNCOMPRESSED_VIEWS)
        return smsim_unsupported("a view of compressed texels");
    TexelFormat texel = view.format ? format_of_view(view.format) : levels->texel;
    if ((size_t)texel.channels * texel.channel_bytes != levels->texel_bytes || view.width != shape->width ||
        at_least_one(view.height) != at_least_one(shape->height) || view.first_level > view.last_level ||
        view.last_level >= count || view.first_layer > view.last_layer || view.last_layer >= layers)
        return CUDA_INVALID_VALUE;
    TextureDetail *detail = &texture->detail;
    *detail = (TextureDetail){.level_count = view.last_level - view.first_level + 1, .is_cubemap = faces > 1};
    for (uint32_t i = 0; i < detail->level_count; i++) {
        TextureLevel *level = &detail->levels[i];
        *level = level_of(&levels[view.first_level + i]);
        level->address += level->layer_bytes * faces * view.first_layer;
        level->sizes[2] = is_layered ? (view.last_layer - view.first_layer + 1) * faces : level->sizes[2];
    }
    texture->object = object_of(texel, detail->levels[0], true);
    /* tex1D is compiled as a 2D fetch. Clamp the second axis, or a fetch would blend in the border beyond the
     * only row. */
    memcpy(texture->object.modes, texture->sampling.modes, sizeof texture->object.modes);
    if (!shape->height)
        texture->object.modes[1] = ADDRESS_CLAMP;
    return CUDA_SUCCESS;
}

static CudaStatus describe_texels(Texture *texture)
{
    const Resource *resource = &texture->resource;
    if (resource->kind == RESOURCE_ARRAY)
        return smsim_is_array(resource->array) ? describe_levels(texture, resource->array, 1)
                                               : CUDA_INVALID_VALUE;
    if (resource->kind == RESOURCE_MIPMAPS)
        return smsim_is_mipmapped_array(resource->mipmaps)
                   ? describe_levels(texture, resource->mipmaps->levels, resource->mipmaps->level_count)
                   : CUDA_INVALID_VALUE;
    CudaStatus status = resource->kind <= RESOURCE_PITCHED ? describe_memory(texture) : CUDA_INVALID_VALUE;
    memcpy(texture->object.modes, texture->sampling.modes, sizeof texture->object.modes);
    return status;
}

static CudaStatus describe_sampling(Texture *texture)
{
    const Sampling *sampling = &texture->sampling;
    TextureObject *object = &texture->object;
    TextureDetail *detail = &texture->detail;
    bool is_linear = texture->resource.kind == RESOURCE_LINEAR;
    memcpy(object->border, sampling->border, sizeof object->border);
    object->filters = sampling->filters && !is_linear;
    object->normalises_coordinates = sampling->flags & SAMPLING_NORMALISES_COORDINATES && !is_linear;
    object->normalises_values |= !(sampling->flags & SAMPLING_READS_INTEGERS) &&
                                 object->kind != CHANNEL_FLOAT && object->channel_bytes < 4;
    detail->level_bias = sampling->level_bias;
    detail->least_level = sampling->least_level;
    detail->greatest_level = sampling->greatest_level;
    detail->filters_levels = sampling->filters_levels;
    detail->is_seamless = sampling->flags & SAMPLING_SEAMLESS;
    detail->is_srgb = sampling->flags & SAMPLING_SRGB;
    if (detail->is_srgb || detail->is_cubemap || texture->resource.kind == RESOURCE_MIPMAPS)
        object->magic = DETAILED_TEXTURE_MAGIC;
    bool has_modes = (object->modes[0] | object->modes[1] | object->modes[2]) <= ADDRESS_BORDER;
    return has_modes && (!object->filters || object->kind == CHANNEL_FLOAT || object->normalises_values)
               ? CUDA_SUCCESS
               : CUDA_INVALID_VALUE;
}

CudaStatus cuTexObjectCreate(uint64_t *handle, const Resource *resource, const Sampling *sampling,
                             const PaddedView *view)
{
    CudaStatus status = handle && resource && sampling ? context_check() : CUDA_INVALID_VALUE;
    if (status)
        return status;
    Texture texture = {.resource = *resource, .sampling = *sampling, .has_view = view != NULL};
    if (view)
        texture.view = *view;
    status = describe_texels(&texture);
    status = status ? status : describe_sampling(&texture);
    return status ? status : object_store(handle, &texture, sizeof texture);
}

/* NULL if the handle is not a texture object. */
static const Texture *texture_of(uint64_t handle)
{
    const Texture *texture = object_find(handle, TEXTURE_MAGIC);
    return texture ? texture : object_find(handle, DETAILED_TEXTURE_MAGIC);
}

CudaStatus cuTexObjectDestroy(uint64_t handle)
{
    CudaStatus status = context_check();
    return status || !handle ? status : texture_of(handle) ? object_destroy(handle) : CUDA_INVALID_VALUE;
}

CudaStatus cuTexObjectGetResourceDesc(Resource *resource, uint64_t handle)
{
    const Texture *texture = texture_of(handle);
    return texture ? GIVE(resource, texture->resource) : CUDA_INVALID_VALUE;
}

CudaStatus cuTexObjectGetTextureDesc(Sampling *sampling, uint64_t handle)
{
    const Texture *texture = texture_of(handle);
    return texture ? GIVE(sampling, texture->sampling) : CUDA_INVALID_VALUE;
}

CudaStatus cuTexObjectGetResourceViewDesc(PaddedView *view, uint64_t handle)
{
    const Texture *texture = texture_of(handle);
    return texture && texture->has_view ? GIVE(view, texture->view) : CUDA_INVALID_VALUE;
}

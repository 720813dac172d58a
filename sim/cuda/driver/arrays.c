#include "sim/cuda/driver/arrays.h"

#include "sim/cuda/driver/memory.h"

enum { LARGEST_SIZE = 1 << 17, ALL_ARRAY_FLAGS = 0x1ff, ARRAY_SPARSE = 0x40, ARRAY_MAPPED_LATER = 0x80 };

/* CUDA_ARRAY_DESCRIPTOR */
typedef struct {
    size_t width, height;
    unsigned format, channels;
} FlatShape;

bool smsim_is_array(const Array *array)
{
    return handle_object(array, HANDLE_ARRAY);
}

bool smsim_is_mipmapped_array(const MipmappedArray *array)
{
    return handle_object(array, HANDLE_MIPMAPPED_ARRAY);
}

TexelFormat smsim_texel_format(unsigned format, unsigned channels)
{
    /* The normalised formats count through 1, 2 or 4 channels, then 8 or 16 bits, then unsigned or signed. */
    unsigned normalised = format - FORMAT_FIRST_NORMALISED;
    TexelFormat texel = {0};
    if (format - FORMAT_U8 < 3)
        texel = (TexelFormat){channels, 1U << (format - FORMAT_U8), CHANNEL_UNSIGNED, false};
    else if (format - FORMAT_S8 < 3)
        texel = (TexelFormat){channels, 1U << (format - FORMAT_S8), CHANNEL_SIGNED, false};
    else if (format == FORMAT_HALF || format == FORMAT_FLOAT)
        texel = (TexelFormat){channels, format == FORMAT_HALF ? 2 : 4, CHANNEL_FLOAT, false};
    else if (normalised < NORMALISED_FORMATS && channels == 1U << normalised % 3)
        texel = (TexelFormat){channels, 1 + normalised / 3 % 2,
                              normalised / 6 ? CHANNEL_SIGNED : CHANNEL_UNSIGNED, true};
    return channels == 1 || channels == 2 || channels == 4 ? texel : (TexelFormat){0};
}

static CudaStatus check_shape(const ArrayShape *shape)
{
    if (!shape || shape->width - 1 >= LARGEST_SIZE || shape->height > LARGEST_SIZE ||
        shape->depth > LARGEST_SIZE || shape->flags > ALL_ARRAY_FLAGS)
        return CUDA_INVALID_VALUE;
    if (shape->flags & (ARRAY_SPARSE | ARRAY_MAPPED_LATER))
        return smsim_unsupported("an array that is sparse, or mapped later");
    if (shape->format > FORMAT_FLOAT && shape->format - FORMAT_FIRST_NORMALISED >= NORMALISED_FORMATS)
        return smsim_unsupported("an array of compressed, packed or video texels");
    bool is_layered = shape->flags & ARRAY_LAYERED;
    bool has_axes = is_layered ? shape->depth != 0 : shape->height || !shape->depth;
    bool has_faces = shape->width == shape->height &&
                     (is_layered ? shape->depth % CUBE_FACES == 0 : shape->depth == CUBE_FACES);
    return has_axes && (has_faces || !(shape->flags & ARRAY_CUBEMAP)) &&
                   smsim_texel_format(shape->format, shape->channels).channels
               ? memory_check_call()
               : CUDA_INVALID_VALUE;
}

static bool has_depth_of_texels(const ArrayShape *shape)
{
    return !(shape->flags & (ARRAY_LAYERED | ARRAY_CUBEMAP));
}

static size_t halved(size_t size, unsigned times)
{
    return size ? at_least_one(size >> times) : 0;
}

static Array level_of(ArrayShape shape, unsigned level)
{
    shape.width = halved(shape.width, level);
    shape.height = halved(shape.height, level);
    shape.depth = halved(shape.depth, has_depth_of_texels(&shape) ? level : 0);
    TexelFormat texel = smsim_texel_format(shape.format, shape.channels);
    size_t texel_bytes = (size_t)texel.channels * texel.channel_bytes;
    return (Array){.shape = shape,
                   .texel = texel,
                   .texel_bytes = texel_bytes,
                   .pitch = round_up(shape.width * texel_bytes, PITCH_ALIGNMENT),
                   .layer_rows = shape.height > 1 ? round_up(shape.height, TILE_ROWS) : 1};
}

void array_forget(Array *array)
{
    MipmappedArray *whole = array->whole;
    for (uint32_t i = 0; i < (whole ? whole->level_count : 1); i++)
        handle_remove(&array[i].handle);
    if (whole)
        handle_remove(&whole->handle);
    free(array);
}

/* All levels share one allocation. On a failure this frees the array. */
static CudaStatus make_levels(Array *levels, unsigned count, const ArrayShape *shape, MipmappedArray *whole)
{
    Buffer buffer = {.use = BUFFER_OF_ARRAY, .kind = KIND_DEVICE, .owner = levels};
    if (whole)
        handle_add(&whole->handle, whole, HANDLE_MIPMAPPED_ARRAY, whole);
    for (unsigned i = 0; i < count; i++) {
        Array *level = &levels[i];
        *level = level_of(*shape, i);
        level->whole = whole;
        level->address = buffer.run.bytes;
        buffer.run.bytes += level->pitch * level->layer_rows * at_least_one(level->shape.depth);
        handle_add(&level->handle, level, HANDLE_ARRAY, level);
    }
    CudaStatus status = memory_allocate_buffer(&buffer);
    for (unsigned i = 0; i < count; i++)
        levels[i].address += buffer.run.address;
    if (status)
        array_forget(levels);
    return status;
}

CudaStatus cuArray3DCreate_v2(Array **array, const ArrayShape *shape)
{
    CudaStatus status = array ? check_shape(shape) : CUDA_INVALID_VALUE;
    Array *made = status ? NULL : malloc(sizeof *made);
    if (!made)
        return status ? status : CUDA_OUT_OF_MEMORY;
    status = make_levels(made, 1, shape, NULL);
    return status ? status : GIVE(array, made);
}

CudaStatus cuArrayCreate_v2(Array **array, const FlatShape *flat)
{
    return flat ? cuArray3DCreate_v2(
                      array, &(ArrayShape){flat->width, flat->height, 0, flat->format, flat->channels, 0})
                : CUDA_INVALID_VALUE;
}

/* The count of levels is brought within what the sizes allow. */
CudaStatus cuMipmappedArrayCreate(MipmappedArray **array, const ArrayShape *shape, unsigned level_count)
{
    CudaStatus status = array ? check_shape(shape) : CUDA_INVALID_VALUE;
    MipmappedArray *made = status ? NULL : calloc(1, sizeof *made);
    if (!made)
        return status ? status : CUDA_OUT_OF_MEMORY;
    size_t sizes = shape->width | shape->height | (has_depth_of_texels(shape) ? shape->depth : 0);
    unsigned most = 64 - (unsigned)__builtin_clzl(sizes);
    made->level_count = level_count > most ? most : level_count ? level_count : 1;
    status = make_levels(made->levels, made->level_count, shape, made);
    return status ? status : GIVE(array, made);
}

CudaStatus cuMipmappedArrayGetLevel(Array **level, MipmappedArray *array, unsigned number)
{
    if (!smsim_is_mipmapped_array(array))
        return CUDA_INVALID_HANDLE;
    return number < array->level_count ? GIVE(level, &array->levels[number]) : CUDA_INVALID_VALUE;
}

static CudaStatus destroy(const Array *first_level)
{
    Buffer buffer;
    CudaStatus status = memory_check_call();
    if (status)
        return status;
    return buffer_take(first_level->address, BUFFER_OF_ARRAY, &buffer) ? memory_free_buffer(&buffer)
                                                                       : CUDA_INVALID_HANDLE;
}

/* Destroying one level of a mipmapped array does nothing. Levels are freed with the whole array. */
CudaStatus cuArrayDestroy(Array *array)
{
    return !smsim_is_array(array) ? CUDA_INVALID_HANDLE : array->whole ? CUDA_SUCCESS : destroy(array);
}

CudaStatus cuMipmappedArrayDestroy(MipmappedArray *array)
{
    return smsim_is_mipmapped_array(array) ? destroy(array->levels) : CUDA_INVALID_HANDLE;
}

CudaStatus cuArray3DGetDescriptor_v2(ArrayShape *shape, const Array *array)
{
    return smsim_is_array(array) ? GIVE(shape, array->shape) : CUDA_INVALID_HANDLE;
}

CudaStatus cuArrayGetDescriptor_v2(FlatShape *flat, const Array *array)
{
    ArrayShape shape;
    CudaStatus status = cuArray3DGetDescriptor_v2(&shape, array);
    if (status || shape.depth)
        return status ? status : CUDA_INVALID_VALUE;
    return GIVE(flat, ((FlatShape){shape.width, shape.height, shape.format, shape.channels}));
}

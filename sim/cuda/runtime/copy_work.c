#include "sim/cuda/driver/arrays.h"
#include "sim/cuda/driver/copies.h"
#include "sim/cuda/runtime/copies.h"

/* `bit` is the bit of a cudaMemcpyKind that puts this side on the device. */
static unsigned memory_type_of(unsigned direction, unsigned bit)
{
    return direction == COPY_INFERRED ? MEMORY_TYPE_UNIFIED
           : direction & bit          ? MEMORY_TYPE_DEVICE
                                      : MEMORY_TYPE_HOST;
}

/* 0 for no array. */
static size_t texel_bytes_of(const Array *array)
{
    return array && smsim_is_array(array) ? array->texel_bytes : 0;
}

static CudaStatus side_of(const RuntimeCopySide *given, unsigned memory_type, const CopyWork *work,
                          CopySide *side)
{
    if (!given->array == !given->memory.pointer)
        return CUDA_INVALID_VALUE;
    *side = given->array ? (CopySide){.memory_type = MEMORY_TYPE_ARRAY, .array = given->array}
                         : side_at((uint64_t)given->memory.pointer, memory_type);
    side->x_bytes = given->position.x * at_least_one(texel_bytes_of(given->array));
    side->y = given->position.y;
    side->z = given->position.z;
    if (given->array)
        return CUDA_SUCCESS;
    side->pitch = given->memory.pitch;
    side->height = given->memory.height;
    bool has_rows = work->height > 1 || work->depth > 1;
    return has_rows && (work->width_bytes > side->pitch || side->pitch > LARGEST_PITCH) ? CUDA_INVALID_PITCH
                                                                                        : CUDA_SUCCESS;
}

/* An array's positions are in texels, and so is the width of a copy that involves one. */
CudaStatus copy_work_of(const RuntimeCopy *copy, CopyWork *work)
{
    if (!copy || copy->direction > COPY_INFERRED)
        return copy ? CUDA_INVALID_DIRECTION : CUDA_INVALID_VALUE;
    size_t to_bytes = texel_bytes_of(copy->to.array), from_bytes = texel_bytes_of(copy->from.array);
    if (to_bytes && from_bytes && to_bytes != from_bytes)
        return CUDA_INVALID_VALUE;
    *work = (CopyWork){.width_bytes = copy->extent.width * at_least_one(to_bytes | from_bytes),
                       .height = copy->extent.height,
                       .depth = copy->extent.depth};
    if (!work->width_bytes || !work->height || !work->depth)
        return CUDA_SUCCESS;
    CudaStatus status =
        side_of(&copy->to, memory_type_of(copy->direction, COPY_HOST_TO_DEVICE), work, &work->to);
    return status ? status
                  : side_of(&copy->from, memory_type_of(copy->direction, COPY_DEVICE_TO_HOST), work,
                            &work->from);
}

static Array *array_of(const CopySide *side)
{
    return side->memory_type == MEMORY_TYPE_ARRAY ? side->array : NULL;
}

static RuntimeCopySide runtime_side_of(const CopySide *side, const CopyWork *work)
{
    RuntimeCopySide given = {.array = array_of(side), .position = {side->x_bytes, side->y, side->z}};
    given.position.x /= at_least_one(texel_bytes_of(given.array));
    if (!given.array)
        given.memory =
            (PitchedPointer){side->memory_type == MEMORY_TYPE_HOST ? side->host : pointer_to(side->device),
                             side->pitch, work->width_bytes, side->height};
    return given;
}

RuntimeCopy copy_of_work(const CopyWork *work)
{
    unsigned to = work->to.memory_type, from = work->from.memory_type;
    size_t texel_bytes = texel_bytes_of(array_of(&work->to) ? work->to.array : array_of(&work->from));
    return (RuntimeCopy){runtime_side_of(&work->from, work),
                         runtime_side_of(&work->to, work),
                         {work->width_bytes / at_least_one(texel_bytes), work->height, work->depth},
                         to == MEMORY_TYPE_UNIFIED || from == MEMORY_TYPE_UNIFIED
                             ? COPY_INFERRED
                             : (to != MEMORY_TYPE_HOST ? COPY_HOST_TO_DEVICE : 0U) |
                                   (from != MEMORY_TYPE_HOST ? COPY_DEVICE_TO_HOST : 0U)};
}

CudaStatus copy_work_of_bytes(void *to, const void *from, size_t bytes, unsigned direction, CopyWork *work)
{
    *work = (CopyWork){side_at((uint64_t)from, memory_type_of(direction, COPY_DEVICE_TO_HOST)),
                       side_at((uint64_t)to, memory_type_of(direction, COPY_HOST_TO_DEVICE)), bytes, 1, 1};
    return direction > COPY_INFERRED ? CUDA_INVALID_DIRECTION : CUDA_SUCCESS;
}

CudaStatus copy_work_to_symbol(const void *variable, const void *from, size_t bytes, size_t offset,
                               unsigned direction, CopyWork *work)
{
    if (direction == COPY_HOST_TO_HOST || direction == COPY_DEVICE_TO_HOST)
        return CUDA_INVALID_DIRECTION;
    void *to = NULL;
    CudaStatus status = variable_address(variable, offset, bytes, &to);
    return status ? status : copy_work_of_bytes(to, from, bytes, direction, work);
}

CudaStatus copy_work_from_symbol(void *to, const void *variable, size_t bytes, size_t offset,
                                 unsigned direction, CopyWork *work)
{
    if (direction == COPY_HOST_TO_HOST || direction == COPY_HOST_TO_DEVICE)
        return CUDA_INVALID_DIRECTION;
    void *from = NULL;
    CudaStatus status = variable_address(variable, offset, bytes, &from);
    return status ? status : copy_work_of_bytes(to, from, bytes, direction, work);
}

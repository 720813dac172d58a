/* The runtime's many forms of copies and fills. Each is turned into the driver's CopyWork or FillWork. */
#include "sim/cuda/runtime/copies.h"

#include "sim/cuda/driver/arrays.h"
#include "sim/cuda/driver/copies.h"

typedef struct {
    RuntimeCopySide side;
    int ordinal;
} PeerSide;

/* cudaMemcpy3DPeerParms */
typedef struct {
    PeerSide from, to;
    Extent3 extent;
} PeerCopy;

/* Where and how a copy or a fill is to be sent. */
typedef struct {
    Stream *stream;
    bool host_waits;
} Sending;

static CudaStatus send_copy(CudaStatus status, const CopyWork *work, Sending how)
{
    return status ? status : smsim_copy(work, how.stream, how.host_waits);
}

static CudaStatus copy_bytes(void *to, const void *from, size_t bytes, unsigned direction, Sending how)
{
    CopyWork work;
    return send_copy(copy_work_of_bytes(to, from, bytes, direction, &work), &work, how);
}

static CudaStatus copy_slices(const RuntimeCopy *copy, Sending how)
{
    CopyWork work;
    return send_copy(copy_work_of(copy, &work), &work, how);
}

static CudaStatus copy_to_symbol(const void *variable, const void *from, size_t bytes, size_t offset,
                                 unsigned direction, Sending how)
{
    CopyWork work;
    return send_copy(copy_work_to_symbol(variable, from, bytes, offset, direction, &work), &work, how);
}

static CudaStatus copy_from_symbol(void *to, const void *variable, size_t bytes, size_t offset,
                                   unsigned direction, Sending how)
{
    CopyWork work;
    return send_copy(copy_work_from_symbol(to, variable, bytes, offset, direction, &work), &work, how);
}

static CudaStatus copy_between_devices(void *to, int to_ordinal, const void *from, int from_ordinal,
                                       size_t bytes, Sending how)
{
    return to_ordinal || from_ordinal ? CUDA_INVALID_DEVICE
                                      : copy_bytes(to, from, bytes, COPY_DEVICE_TO_DEVICE, how);
}

static CudaStatus slices_between_devices(const PeerCopy *copy, Sending how)
{
    if (!copy || copy->to.ordinal || copy->from.ordinal)
        return copy ? CUDA_INVALID_DEVICE : CUDA_INVALID_VALUE;
    return copy_slices(&(RuntimeCopy){copy->from.side, copy->to.side, copy->extent, COPY_DEVICE_TO_DEVICE},
                       how);
}

/* One side of a copy of rows: memory with a pitch, or a place in an array, whose x is in bytes. */
typedef struct {
    const void *pointer;
    size_t pitch;
    Array *array;
    size_t x, y;
} Corner;

static Corner in_memory(const void *pointer, size_t pitch)
{
    return (Corner){.pointer = pointer, .pitch = pitch};
}

/* An array's own pitch is used, so this one only has to pass the checks. */
static Corner in_array(Array *array, size_t x, size_t y)
{
    return (Corner){.pitch = LARGEST_PITCH, .array = array, .x = x, .y = y};
}

static void put_at(CopySide *side, Corner corner)
{
    side->pitch = corner.pitch;
    if (corner.array)
        *side = (CopySide){corner.x, corner.y, .memory_type = MEMORY_TYPE_ARRAY, .array = corner.array};
}

static CudaStatus copy_rows(Corner to, Corner from, size_t width, size_t height, unsigned direction,
                            Sending how)
{
    CopyWork work;
    CudaStatus status =
        copy_work_of_bytes(pointer_to((uint64_t)to.pointer), from.pointer, width, direction, &work);
    bool is_too_far = height > 1 && (to.pitch > LARGEST_PITCH || from.pitch > LARGEST_PITCH);
    if (!status && (width > to.pitch || width > from.pitch || is_too_far))
        return CUDA_INVALID_PITCH;
    put_at(&work.to, to);
    put_at(&work.from, from);
    work.height = height;
    return send_copy(status, &work, how);
}

/* The bytes to the end of the corner's row. */
static size_t left_in_row(Corner corner)
{
    if (!corner.array)
        return SIZE_MAX;
    size_t row_bytes =
        smsim_is_array(corner.array) ? corner.array->shape.width * corner.array->texel_bytes : 0;
    return corner.x < row_bytes ? row_bytes - corner.x : 0;
}

static void advance(Corner *corner, size_t width, size_t rows)
{
    bool ends_row = width == left_in_row(*corner);
    if (corner->pointer)
        corner->pointer = (const uint8_t *)corner->pointer + width * rows;
    corner->x = ends_row ? 0 : corner->x + width;
    corner->y += ends_row ? rows : 0;
}

static bool is_whole_row(Corner corner, size_t width)
{
    return !corner.array || (!corner.x && left_in_row(corner) == width);
}

/* A linear copy to or from an array, which continues from the end of one row at the start of the next. */
static CudaStatus copy_through_rows(Corner to, Corner from, size_t bytes, unsigned direction, Sending how)
{
    CudaStatus status = CUDA_SUCCESS;
    while (!status && bytes) {
        size_t width = left_in_row(to) < left_in_row(from) ? left_in_row(to) : left_in_row(from);
        width = width < bytes ? width : bytes;
        if (!width)
            return CUDA_INVALID_VALUE;
        size_t rows = is_whole_row(to, width) && is_whole_row(from, width) ? bytes / width : 1;
        to.pitch = from.pitch = width;
        status = copy_rows(to, from, width, rows, direction, how);
        advance(&to, width, rows);
        advance(&from, width, rows);
        bytes -= width * rows;
    }
    return status;
}

static CudaStatus fill_rows(void *to, size_t pitch, int value, size_t width, size_t height, Sending how)
{
    FillWork fill = {(uint64_t)to, pitch, (uint8_t)value, 1, width, height};
    return width <= pitch || !height ? smsim_fill(&fill, how.stream, how.host_waits) : CUDA_INVALID_VALUE;
}

static CudaStatus fill_bytes(void *to, int value, size_t bytes, Sending how)
{
    return fill_rows(to, bytes, value, bytes, 1, how);
}

static CudaStatus fill_slices(PitchedPointer to, int value, Extent3 extent, Sending how)
{
    size_t rows = 0;
    if (extent.height == to.height && !__builtin_mul_overflow(extent.height, extent.depth, &rows))
        return fill_rows(to.pointer, to.pitch, value, extent.width, rows, how);
    CudaStatus status = CUDA_SUCCESS;
    for (size_t z = 0; !status && z < extent.depth; z++)
        status = fill_rows((uint8_t *)to.pointer + z * to.height * to.pitch, to.pitch, value, extent.width,
                           extent.height, how);
    return status;
}

/* `call` sends its work as the variable `how` says. Each copy has a form that waits, most also have an Async
 * form that takes a stream, and each of those has a per-thread variant. */
#define FORM(name, suffix, sending, call, parameters, ...)                                                   \
    WITH_PER_THREAD_VARIANT(name, suffix, parameters, __VA_ARGS__)                                           \
    {                                                                                                        \
        Sending how = {UNWRAPPED sending};                                                                   \
        smsim_enter_runtime();                                                                               \
        return noted(call);                                                                                  \
    }
#define PLAIN_FORM(name, ...) FORM(name, _ptds, (NULL, true), __VA_ARGS__)
#define ALL_FORMS(name, call, parameters, ...)                                                               \
    PLAIN_FORM(name, call, parameters, __VA_ARGS__)                                                          \
    FORM(name##Async, _ptsz, (stream, false), call, (UNWRAPPED parameters, Stream * stream), __VA_ARGS__,    \
         stream)

/* clang-format off */
ALL_FORMS(cudaMemcpy, copy_bytes(to, from, bytes, direction, how),
          (void *to, const void *from, size_t bytes, unsigned direction), to, from, bytes, direction)
ALL_FORMS(cudaMemcpy2D,
          copy_rows(in_memory(to, to_pitch), in_memory(from, from_pitch), width, height, direction, how),
          (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
           unsigned direction),
          to, to_pitch, from, from_pitch, width, height, direction)
ALL_FORMS(cudaMemcpy3D, copy_slices(copy, how), (const RuntimeCopy *copy), copy)
ALL_FORMS(cudaMemcpy2DToArray, copy_rows(in_array(to, x, y), in_memory(from, pitch), width, height, direction, how),
          (Array *to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
           unsigned direction),
          to, x, y, from, pitch, width, height, direction)
ALL_FORMS(cudaMemcpy2DFromArray,
          copy_rows(in_memory(to, pitch), in_array(from, x, y), width, height, direction, how),
          (void *to, size_t pitch, Array *from, size_t x, size_t y, size_t width, size_t height,
           unsigned direction),
          to, pitch, from, x, y, width, height, direction)
PLAIN_FORM(cudaMemcpy2DArrayToArray,
           copy_rows(in_array(to, to_x, to_y), in_array(from, x, y), width, height, direction, how),
           (Array *to, size_t to_x, size_t to_y, Array *from, size_t x, size_t y, size_t width, size_t height,
            unsigned direction),
           to, to_x, to_y, from, x, y, width, height, direction)
ALL_FORMS(cudaMemcpyToArray, copy_through_rows(in_array(to, x, y), in_memory(from, 0), bytes, direction, how),
          (Array *to, size_t x, size_t y, const void *from, size_t bytes, unsigned direction),
          to, x, y, from, bytes, direction)
ALL_FORMS(cudaMemcpyFromArray, copy_through_rows(in_memory(to, 0), in_array(from, x, y), bytes, direction, how),
          (void *to, Array *from, size_t x, size_t y, size_t bytes, unsigned direction),
          to, from, x, y, bytes, direction)
PLAIN_FORM(cudaMemcpyArrayToArray,
           copy_through_rows(in_array(to, to_x, to_y), in_array(from, x, y), bytes, direction, how),
           (Array *to, size_t to_x, size_t to_y, Array *from, size_t x, size_t y, size_t bytes,
            unsigned direction),
           to, to_x, to_y, from, x, y, bytes, direction)
ALL_FORMS(cudaMemcpyToSymbol, copy_to_symbol(variable, from, bytes, offset, direction, how),
          (const void *variable, const void *from, size_t bytes, size_t offset, unsigned direction),
          variable, from, bytes, offset, direction)
ALL_FORMS(cudaMemcpyFromSymbol, copy_from_symbol(to, variable, bytes, offset, direction, how),
          (void *to, const void *variable, size_t bytes, size_t offset, unsigned direction),
          to, variable, bytes, offset, direction)
ALL_FORMS(cudaMemcpyPeer, copy_between_devices(to, to_ordinal, from, from_ordinal, bytes, how),
          (void *to, int to_ordinal, const void *from, int from_ordinal, size_t bytes),
          to, to_ordinal, from, from_ordinal, bytes)
ALL_FORMS(cudaMemcpy3DPeer, slices_between_devices(copy, how), (const PeerCopy *copy), copy)
ALL_FORMS(cudaMemset, fill_bytes(to, value, bytes, how), (void *to, int value, size_t bytes), to, value, bytes)
ALL_FORMS(cudaMemset2D, fill_rows(to, pitch, value, width, height, how),
          (void *to, size_t pitch, int value, size_t width, size_t height), to, pitch, value, width, height)
ALL_FORMS(cudaMemset3D, fill_slices(to, value, extent, how), (PitchedPointer to, int value, Extent3 extent),
          to, value, extent)

/* CUDA 13 no longer says which copy of a batch failed. */
#if CUDA_RELEASE >= 13
#define FAILED_PARAMETER
#define FAILED_ARGUMENT
static size_t *const failed = NULL;
#else
#define FAILED_PARAMETER size_t *failed,
#define FAILED_ARGUMENT failed,
#endif

WITH_PER_THREAD_VARIANT(cudaMemcpyBatchAsync, _ptsz,
                        (const uint64_t *to, const uint64_t *from, const size_t *sizes, size_t count,
                         const CopyAttributes *attributes, const size_t *first_copies, size_t attribute_count,
                         FAILED_PARAMETER Stream *stream),
                        to, from, sizes, count, attributes, first_copies, attribute_count, FAILED_ARGUMENT stream)
{
    smsim_enter_runtime();
    return noted(
        cuMemcpyBatchAsync(to, from, sizes, count, attributes, first_copies, attribute_count, failed, stream));
}

WITH_PER_THREAD_VARIANT(cudaMemcpy3DBatchAsync, _ptsz,
                        (size_t count, const BatchedCopy *copies, FAILED_PARAMETER unsigned long long flags,
                         Stream *stream),
                        count, copies, FAILED_ARGUMENT flags, stream)
{
    smsim_enter_runtime();
    return noted(cuMemcpy3DBatchAsync(count, copies, failed, flags, stream));
}
/* clang-format on */

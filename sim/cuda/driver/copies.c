/* The driver's many forms of copies and fills. Each is turned into a CopyWork or a FillWork. */
#include "sim/cuda/driver/copies.h"

typedef struct {
    size_t x_bytes, y;
    unsigned memory_type;
    void *host;
    uint64_t device;
    Array *array;
    size_t pitch;
} FlatSide;

/* CUDA_MEMCPY2D */
typedef struct {
    FlatSide from, to;
    size_t width_bytes, height;
} FlatCopy;

CudaStatus smsim_copy(const CopyWork *copy, Stream *stream, bool host_waits)
{
    CudaStatus status = copy ? context_check() : CUDA_INVALID_VALUE;
    if (status || !copy->width_bytes || !copy->height || !copy->depth)
        return status ? status : smsim_stream_check(stream);
    status = copy_check(copy);
    return status ? status : smsim_stream_submit(stream, &(Work){WORK_COPY, .copy = *copy}, host_waits);
}

CudaStatus smsim_fill(const FillWork *fill, Stream *stream, bool host_waits)
{
    CudaStatus status = context_check();
    if (status || !fill->width || !fill->height)
        return status ? status : smsim_stream_check(stream);
    status = fill_check(fill);
    return status ? status : smsim_stream_submit(stream, &(Work){WORK_FILL, .fill = *fill}, host_waits);
}

static CopySide side_of(const FlatSide *flat)
{
    return (CopySide){flat->x_bytes,
                      flat->y,
                      .memory_type = flat->memory_type,
                      .host = flat->host,
                      .device = flat->device,
                      .array = flat->array,
                      .pitch = flat->pitch};
}

static CudaStatus copy_flat(const FlatCopy *flat, Stream *stream, bool host_waits)
{
    if (!flat)
        return CUDA_INVALID_VALUE;
    CopyWork copy = {side_of(&flat->from), side_of(&flat->to), flat->width_bytes, flat->height, 1};
    return smsim_copy(&copy, stream, host_waits);
}

/* A peer copy has the layout of a plain copy, with its two contexts in the reserved fields. */
static CudaStatus copy_across(const CopyWork *given, Stream *stream, bool host_waits)
{
    if (!given)
        return CUDA_INVALID_VALUE;
    CopyWork copy = *given;
    CudaStatus status = context_check_named(copy.to.reserved);
    status = status ? status : context_check_named(copy.from.reserved);
    copy.to.reserved = copy.from.reserved = NULL;
    return status ? status : smsim_copy(&copy, stream, host_waits);
}

static CudaStatus copy_bytes(CopySide to, CopySide from, size_t bytes, Stream *stream, bool host_waits)
{
    return smsim_copy(&(CopyWork){from, to, bytes, 1, 1}, stream, host_waits);
}

static CudaStatus copy_between_contexts(uint64_t to, Context *to_context, uint64_t from,
                                        Context *from_context, size_t bytes, Stream *stream, bool host_waits)
{
    CopyWork copy = {side_at(from, MEMORY_TYPE_DEVICE), side_at(to, MEMORY_TYPE_DEVICE), bytes, 1, 1};
    copy.to.reserved = to_context;
    copy.from.reserved = from_context;
    return copy_across(&copy, stream, host_waits);
}

static CudaStatus fill_rows(unsigned element_bytes, uint64_t to, size_t pitch, unsigned value, size_t width,
                            size_t height, Stream *stream, bool host_waits)
{
    return smsim_fill(&(FillWork){to, pitch, value, element_bytes, width, height}, stream, host_waits);
}

/* Each copy and fill comes in a form that waits and one that takes a stream, and each of those in a
 * per-thread variant. `function` takes the arguments, the stream, and whether it is the form that waits. */
#define APPLIED(function, ...) function(__VA_ARGS__)
#define FORM_THAT_WAITS(name, function, parameters, ...)                                                     \
    WITH_PER_THREAD_VARIANT(name, _ptds, parameters, __VA_ARGS__)                                            \
    {                                                                                                        \
        return APPLIED(function, __VA_ARGS__, NULL, true);                                                   \
    }
#define BOTH_FORMS(name, async_name, function, parameters, ...)                                              \
    FORM_THAT_WAITS(name, function, parameters, __VA_ARGS__)                                                 \
    WITH_PER_THREAD_VARIANT(async_name, _ptsz, (UNWRAPPED parameters, Stream * stream), __VA_ARGS__, stream) \
    {                                                                                                        \
        return APPLIED(function, __VA_ARGS__, stream, false);                                                \
    }

/* clang-format off */
#define ANY(address) side_at(address, MEMORY_TYPE_UNIFIED)
#define DEVICE(address) side_at(address, MEMORY_TYPE_DEVICE)
#define HOST(address) side_at(address, MEMORY_TYPE_HOST)
#define ARRAY(handle, offset) (CopySide){offset, .memory_type = MEMORY_TYPE_ARRAY, .array = (handle)}
#define ANY_TO_ANY(to, from, ...) copy_bytes(ANY(to), ANY(from), __VA_ARGS__)
#define HOST_TO_DEVICE(to, from, ...) copy_bytes(DEVICE(to), HOST(from), __VA_ARGS__)
#define DEVICE_TO_HOST(to, from, ...) copy_bytes(HOST(to), DEVICE(from), __VA_ARGS__)
#define DEVICE_TO_DEVICE(to, from, ...) copy_bytes(DEVICE(to), DEVICE(from), __VA_ARGS__)
#define ANY_TO_ARRAY(to, x, from, ...) copy_bytes(ARRAY(to, x), ANY(from), __VA_ARGS__)
#define ARRAY_TO_ANY(to, from, x, ...) copy_bytes(ANY(to), ARRAY(from, x), __VA_ARGS__)
#define ARRAY_TO_ARRAY(to, to_x, from, x, ...) copy_bytes(ARRAY(to, to_x), ARRAY(from, x), __VA_ARGS__)
#define PLAIN (uint64_t to, uint64_t from, size_t bytes)
#define TO_ARRAY (Array *to, size_t x, uint64_t from, size_t bytes)
#define FROM_ARRAY (uint64_t to, Array *from, size_t x, size_t bytes)

BOTH_FORMS(cuMemcpy, cuMemcpyAsync, ANY_TO_ANY, PLAIN, to, from, bytes)
BOTH_FORMS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, HOST_TO_DEVICE, PLAIN, to, from, bytes)
BOTH_FORMS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, DEVICE_TO_HOST, PLAIN, to, from, bytes)
BOTH_FORMS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, DEVICE_TO_DEVICE, PLAIN, to, from, bytes)
BOTH_FORMS(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, ANY_TO_ARRAY, TO_ARRAY, to, x, from, bytes)
BOTH_FORMS(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, ARRAY_TO_ANY, FROM_ARRAY, to, from, x, bytes)
FORM_THAT_WAITS(cuMemcpyDtoA_v2, ANY_TO_ARRAY, TO_ARRAY, to, x, from, bytes)
FORM_THAT_WAITS(cuMemcpyAtoD_v2, ARRAY_TO_ANY, FROM_ARRAY, to, from, x, bytes)
FORM_THAT_WAITS(cuMemcpyAtoA_v2, ARRAY_TO_ARRAY, (Array *to, size_t to_x, Array *from, size_t x, size_t bytes),
                to, to_x, from, x, bytes)
BOTH_FORMS(cuMemcpyPeer, cuMemcpyPeerAsync, copy_between_contexts,
           (uint64_t to, Context *to_context, uint64_t from, Context *from_context, size_t bytes),
           to, to_context, from, from_context, bytes)
BOTH_FORMS(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, copy_flat, (const FlatCopy *copy), copy)
FORM_THAT_WAITS(cuMemcpy2DUnaligned_v2, copy_flat, (const FlatCopy *copy), copy)
BOTH_FORMS(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, smsim_copy, (const CopyWork *copy), copy)
BOTH_FORMS(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, copy_across, (const CopyWork *copy), copy)

#define FILL_ROW(to, value, width, ...) fill_rows(sizeof(value), to, 0, value, width, 1, __VA_ARGS__)
#define FILL_ROWS(to, pitch, value, ...) fill_rows(sizeof(value), to, pitch, value, __VA_ARGS__)
#define FILLS_OF(bits)                                                                                       \
    BOTH_FORMS(cuMemsetD##bits##_v2, cuMemsetD##bits##Async, FILL_ROW,                                       \
               (uint64_t to, uint##bits##_t value, size_t width), to, value, width)                          \
    BOTH_FORMS(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async, FILL_ROWS,                                  \
               (uint64_t to, size_t pitch, uint##bits##_t value, size_t width, size_t height),               \
               to, pitch, value, width, height)
FILLS_OF(8)
FILLS_OF(16)
FILLS_OF(32)
/* clang-format on */

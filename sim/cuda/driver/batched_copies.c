/* Batched copies. The whole batch is checked before any copy is sent. */
#include "sim/cuda/driver/arrays.h"
#include "sim/cuda/driver/copies.h"
#include "sim/cuda/driver/placement.h"

enum { READ_IN_STREAM_ORDER = 1, READ_DURING_CALL, READ_AT_ANY_TIME, LEGACY_STREAM = 1 };
enum { OPERAND_POINTER = 1, OPERAND_ARRAY };

/* CUmemcpyAttributes */
struct CopyAttributes {
    unsigned source_order;
    MemoryPlace hints[2];
    unsigned flags;
};

/* CUmemcpy3DOperand. Its sizes are in elements. */
typedef struct {
    unsigned type;
    union {
        struct {
            uint64_t address;
            size_t row_length, layer_height;
            MemoryPlace hint;
        };
        struct {
            Array *array;
            size_t x, y, z;
        };
    };
} Operand;

/* CUDA_MEMCPY3D_BATCH_OP */
struct BatchedCopy {
    Operand from, to;
    size_t width, height, depth;
    unsigned source_order;
    unsigned flags;
};

typedef struct {
    CopyWork work;
    unsigned source_order;
} Planned;

/* Frees the list. */
static CudaStatus send_batch(Planned *copies, size_t count, size_t *failed, Stream *stream)
{
    bool is_legacy = (uintptr_t)stream == LEGACY_STREAM || (!stream && !smsim_null_stream_is_per_thread);
    CudaStatus status = !count || is_legacy ? CUDA_INVALID_VALUE
                        : copies            ? context_check()
                                            : CUDA_OUT_OF_MEMORY;
    size_t culprit = SIZE_MAX;
    for (size_t i = 0; !status && i < count; i++) {
        status =
            copies[i].source_order - 1 < READ_AT_ANY_TIME ? copy_check(&copies[i].work) : CUDA_INVALID_VALUE;
        culprit = status ? i : culprit;
    }
    bool must_wait = false;
    for (size_t i = 0; !status && i < count; i++) {
        const CopySide *from = &copies[i].work.from;
        must_wait |= copies[i].source_order == READ_DURING_CALL &&
                     (from->array || smsim_memory_kind(from->device) != KIND_NONE);
        status = smsim_copy(&copies[i].work, stream, false);
        culprit = status ? i : culprit;
    }
    if (failed)
        *failed = culprit;
    free(copies);
    return !status && must_wait ? cuStreamSynchronize(stream) : status;
}

WITH_PER_THREAD_VARIANT(cuMemcpyBatchAsync, _ptsz,
                        (const uint64_t *to, const uint64_t *from, const size_t *sizes, size_t count,
                         const CopyAttributes *attributes, const size_t *first_copies, size_t attribute_count,
                         size_t *failed, Stream *stream),
                        to, from, sizes, count, attributes, first_copies, attribute_count, failed, stream)
{
    if (!to || !from || !sizes || !attributes || !first_copies || attribute_count - 1 >= count ||
        *first_copies)
        return send_batch(NULL, 0, failed, stream);
    Planned *copies = calloc(count, sizeof *copies);
    for (size_t i = 0, set = 0; copies && i < count; i++) {
        set += set + 1 < attribute_count && first_copies[set + 1] == i;
        copies[i] = (Planned){
            {side_at(from[i], MEMORY_TYPE_UNIFIED), side_at(to[i], MEMORY_TYPE_UNIFIED), sizes[i], 1, 1},
            attributes[set].source_order};
    }
    return send_batch(copies, count, failed, stream);
}

WITH_PER_THREAD_VARIANT(cuMemcpyBatchAsync_v2, _ptsz,
                        (const uint64_t *to, const uint64_t *from, const size_t *sizes, size_t count,
                         const CopyAttributes *attributes, const size_t *first_copies, size_t attribute_count,
                         Stream *stream),
                        to, from, sizes, count, attributes, first_copies, attribute_count, stream)
{
    return cuMemcpyBatchAsync(to, from, sizes, count, attributes, first_copies, attribute_count, NULL,
                              stream);
}

/* The size of the operand's texels, or 0 if it is not an array. */
static size_t texel_bytes_of(const Operand *operand)
{
    return operand->type == OPERAND_ARRAY && smsim_is_array(operand->array) ? operand->array->texel_bytes : 0;
}

static CopySide side_of(const Operand *operand, size_t element_bytes)
{
    if (operand->type == OPERAND_ARRAY)
        return (CopySide){operand->x * element_bytes, operand->y, operand->z,
                          .memory_type = MEMORY_TYPE_ARRAY, .array = operand->array};
    return (CopySide){.memory_type = operand->type == OPERAND_POINTER ? MEMORY_TYPE_UNIFIED : 0,
                      .device = operand->address,
                      .pitch = operand->row_length * element_bytes,
                      .height = operand->layer_height};
}

/* An invalid copy gets a source_order of 0, which send_batch refuses. */
static Planned plan(const BatchedCopy *copy)
{
    size_t to_bytes = texel_bytes_of(&copy->to), from_bytes = texel_bytes_of(&copy->from);
    size_t bytes = at_least_one(to_bytes ? to_bytes : from_bytes);
    bool is_valid = copy->width && copy->height && copy->depth && (!from_bytes || from_bytes == bytes);
    return (Planned){{side_of(&copy->from, bytes), side_of(&copy->to, bytes), copy->width * bytes,
                      copy->height, copy->depth},
                     is_valid ? copy->source_order : 0};
}

WITH_PER_THREAD_VARIANT(cuMemcpy3DBatchAsync, _ptsz,
                        (size_t count, const BatchedCopy *copies, size_t *failed, unsigned long long flags,
                         Stream *stream),
                        count, copies, failed, flags, stream)
{
    if (!copies || flags || !count)
        return send_batch(NULL, 0, failed, stream);
    Planned *planned = calloc(count, sizeof *planned);
    for (size_t i = 0; planned && i < count; i++)
        planned[i] = plan(&copies[i]);
    return send_batch(planned, count, failed, stream);
}

WITH_PER_THREAD_VARIANT(cuMemcpy3DBatchAsync_v2, _ptsz,
                        (size_t count, const BatchedCopy *copies, unsigned long long flags, Stream *stream),
                        count, copies, flags, stream)
{
    return cuMemcpy3DBatchAsync(count, copies, NULL, flags, stream);
}

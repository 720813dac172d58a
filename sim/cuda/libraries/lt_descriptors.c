#include "sim/cuda/libraries/lt_descriptors.h"

enum { OPAQUE_BYTES = 64, MATMUL_OPAQUE_BYTES = 256, OLDEST_MATMUL_OPAQUE_BYTES = 184 };
_Static_assert(sizeof(MatrixLayout) <= OPAQUE_BYTES && sizeof(MatmulPreference) <= OPAQUE_BYTES &&
                   sizeof(MatmulDesc) <= OLDEST_MATMUL_OPAQUE_BYTES,
               "the sizes of the opaque types");

typedef struct {
    void *at; /* NULL if there is no such attribute */
    size_t bytes;
} Field;

BlasStatus give_attribute(const void *value, size_t bytes, void *buffer, size_t room, size_t *written)
{
    if (!value || (room ? !buffer || room < bytes : !written))
        return BLAS_INVALID_VALUE;
    if (room)
        memcpy(buffer, value, bytes);
    if (written)
        *written = bytes;
    return BLAS_SUCCESS;
}

static BlasStatus take_attribute(Field field, const void *buffer, size_t bytes)
{
    if (!field.at || !buffer || bytes != field.bytes)
        return BLAS_INVALID_VALUE;
    memcpy(field.at, buffer, bytes);
    return BLAS_SUCCESS;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these take types */
#define CASE(number, Type, name)                                                                             \
    case number:                                                                                             \
        return (Field){(void *)&descriptor->name, sizeof(Type)};
#define ACCESSORS(Descriptor, ATTRIBUTES)                                                                    \
    static Field field_of_##Descriptor(Descriptor *descriptor, int attribute)                                \
    {                                                                                                        \
        switch (descriptor ? attribute : -1) {                                                               \
            ATTRIBUTES(CASE)                                                                                 \
        default: return (Field){0};                                                                          \
        }                                                                                                    \
    }                                                                                                        \
    BlasStatus cublasLt##Descriptor##SetAttribute(Descriptor *descriptor, int attribute, const void *buffer, \
                                                  size_t bytes)                                              \
    {                                                                                                        \
        return take_attribute(field_of_##Descriptor(descriptor, attribute), buffer, bytes);                  \
    }                                                                                                        \
    BlasStatus cublasLt##Descriptor##GetAttribute(Descriptor *descriptor, int attribute, void *buffer,       \
                                                  size_t room, size_t *written)                              \
    {                                                                                                        \
        Field field = field_of_##Descriptor(descriptor, attribute);                                          \
        return give_attribute(field.at, field.bytes, buffer, room, written);                                 \
    }

/* Defines the calls that create, initialise and destroy a descriptor. `parameters` are the extra parameters
 * of its Create call, each after a comma. The remaining arguments initialise its fields. */
#define LIFE(Descriptor, opaque_bytes, parameters, ...)                                                      \
    BlasStatus cublasLt##Descriptor##Init_internal(Descriptor *descriptor,                                   \
                                                   size_t bytes UNWRAPPED parameters)                        \
    {                                                                                                        \
        if (!descriptor || bytes < sizeof *descriptor)                                                       \
            return descriptor ? BLAS_ALLOC_FAILED : BLAS_INVALID_VALUE;                                      \
        *descriptor = (Descriptor){__VA_ARGS__};                                                             \
        return BLAS_SUCCESS;                                                                                 \
    }                                                                                                        \
    BlasStatus cublasLt##Descriptor##Create(Descriptor **descriptor UNWRAPPED parameters)                    \
    {                                                                                                        \
        if (!descriptor || !(*descriptor = calloc(1, opaque_bytes)))                                         \
            return descriptor ? BLAS_ALLOC_FAILED : BLAS_INVALID_VALUE;                                      \
        **descriptor = (Descriptor){__VA_ARGS__};                                                            \
        return BLAS_SUCCESS;                                                                                 \
    }                                                                                                        \
    BlasStatus cublasLt##Descriptor##Destroy(Descriptor *descriptor)                                         \
    {                                                                                                        \
        free(descriptor);                                                                                    \
        return BLAS_SUCCESS;                                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ACCESSORS(MatrixLayout, LAYOUT_ATTRIBUTES)
ACCESSORS(MatmulDesc, MATMUL_ATTRIBUTES)
ACCESSORS(MatrixTransformDesc, TRANSFORM_ATTRIBUTES)
ACCESSORS(MatmulPreference, PREFERENCE_ATTRIBUTES)
ACCESSORS(MatmulAlgoConfig, ALGORITHM_ATTRIBUTES)

LIFE(MatrixLayout, OPAQUE_BYTES, (, DataType type, uint64_t rows, uint64_t columns, int64_t leading),
     .type = type, .rows = rows, .columns = columns, .leading = leading, .batch = 1)
LIFE(MatmulDesc, MATMUL_OPAQUE_BYTES, (, ComputeType compute, DataType scale_type), .compute = compute,
     .scale_type = scale_type, .fill = FILL_FULL, .epilogue = 1, .aux_type = -1, .bias_type = -1)
LIFE(MatrixTransformDesc, OPAQUE_BYTES, (, DataType scale_type), .scale_type = scale_type)
LIFE(MatmulPreference, OPAQUE_BYTES, (), .implementations = UINT64_MAX, .reductions = 7, .a_alignment = 256,
     .b_alignment = 256, .c_alignment = 256, .d_alignment = 256)

/* cuBLASLt's descriptors. A program may keep one in its own storage, so each must fit in the opaque type of
 * NVIDIA's header. Each list gives an attribute's number, type and field. */
#ifndef SMSIM_CUDA_LIBRARIES_LT_DESCRIPTORS_H
#define SMSIM_CUDA_LIBRARIES_LT_DESCRIPTORS_H

#include "sim/cuda/libraries/blas_types.h"

#define LAYOUT_ATTRIBUTES(X)                                                                                 \
    X(0, uint32_t, type)                                                                                     \
    X(1, uint32_t, order)                                                                                    \
    X(2, uint64_t, rows)                                                                                     \
    X(3, uint64_t, columns)                                                                                  \
    X(4, int64_t, leading)                                                                                   \
    X(6, int64_t, batch_stride)                                                                              \
    X(7, int64_t, plane_offset)                                                                              \
    X(5, int32_t, batch)                                                                                     \
    X(8, uint32_t, is_pointer_array)

#define MATMUL_ATTRIBUTES(X)                                                                                 \
    X(8, const void *, bias)                                                                                 \
    X(10, int64_t, bias_stride)                                                                              \
    X(11, const void *, aux)                                                                                 \
    X(12, int64_t, aux_leading)                                                                              \
    X(13, int64_t, aux_stride)                                                                               \
    X(14, int64_t, alpha_stride)                                                                             \
    X(17, const void *, a_scale)                                                                             \
    X(18, const void *, b_scale)                                                                             \
    X(19, const void *, c_scale)                                                                             \
    X(20, const void *, d_scale)                                                                             \
    X(21, const void *, d_largest)                                                                           \
    X(23, const void *, aux_scale)                                                                           \
    X(24, const void *, aux_largest)                                                                         \
    X(0, uint32_t, compute)                                                                                  \
    X(1, uint32_t, scale_type)                                                                               \
    X(2, uint32_t, pointer_mode)                                                                             \
    X(3, uint32_t, on_a)                                                                                     \
    X(4, uint32_t, on_b)                                                                                     \
    X(5, uint32_t, on_c)                                                                                     \
    X(6, uint32_t, fill)                                                                                     \
    X(7, uint32_t, epilogue)                                                                                 \
    X(15, int32_t, sm_count_target)                                                                          \
    X(22, int32_t, aux_type)                                                                                 \
    X(26, int32_t, bias_type)                                                                                \
    X(31, uint32_t, a_scale_mode)                                                                            \
    X(32, uint32_t, b_scale_mode)                                                                            \
    X(33, uint32_t, c_scale_mode)                                                                            \
    X(34, uint32_t, d_scale_mode)                                                                            \
    X(35, uint32_t, aux_scale_mode)                                                                          \
    X(25, int8_t, sums_fast)

#define TRANSFORM_ATTRIBUTES(X)                                                                              \
    X(0, uint32_t, scale_type)                                                                               \
    X(1, uint32_t, pointer_mode)                                                                             \
    X(2, uint32_t, on_a)                                                                                     \
    X(3, uint32_t, on_b)

/* Every product runs here with no workspace and at any alignment, so these are only kept to be read back. */
#define PREFERENCE_ATTRIBUTES(X)                                                                             \
    X(1, uint64_t, workspace_bytes)                                                                          \
    X(12, uint64_t, implementations)                                                                         \
    X(0, uint32_t, search_mode)                                                                              \
    X(3, uint32_t, reductions)                                                                               \
    X(5, uint32_t, a_alignment)                                                                              \
    X(6, uint32_t, b_alignment)                                                                              \
    X(7, uint32_t, c_alignment)                                                                              \
    X(8, uint32_t, d_alignment)                                                                              \
    X(9, float, most_waves)

#define ALGORITHM_ATTRIBUTES(X)                                                                              \
    X(0, int32_t, id)                                                                                        \
    X(1, uint32_t, tile)                                                                                     \
    X(2, int32_t, splits)                                                                                    \
    X(3, uint32_t, reduction)                                                                                \
    X(4, uint32_t, swizzling)                                                                                \
    X(5, uint32_t, option)                                                                                   \
    X(6, uint32_t, stages)                                                                                   \
    X(7, uint16_t, inner_shape)                                                                              \
    X(8, uint16_t, cluster_shape)

#define FIELD(number, Type, name) Type name;
typedef struct {
    LAYOUT_ATTRIBUTES(FIELD)
} MatrixLayout;

typedef struct {
    MATMUL_ATTRIBUTES(FIELD)
} MatmulDesc;

typedef struct {
    TRANSFORM_ATTRIBUTES(FIELD)
} MatrixTransformDesc;

typedef struct {
    PREFERENCE_ATTRIBUTES(FIELD)
} MatmulPreference;

typedef struct {
    ALGORITHM_ATTRIBUTES(FIELD)
} MatmulAlgoConfig;
#undef FIELD

/* Returns an attribute's value to the program. Without a buffer, it gives only the size. */
BlasStatus give_attribute(const void *value, size_t bytes, void *buffer, size_t room, size_t *written);

typedef struct {
    const MatmulDesc *how;
    const MatrixLayout *a, *b, *c, *d;
} Matmul;

/* Checks the sizes and the types, and fills in the call except for its addresses, alpha and beta. */
BlasStatus matmul_describe(Matmul matmul, LibraryCall *call);

#endif

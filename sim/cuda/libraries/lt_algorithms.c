/* There is one algorithm, which does every product. */
#include "sim/cuda/libraries/lt_descriptors.h"

typedef union {
    uint64_t opaque[8];
    MatmulAlgoConfig config;
} Algorithm;

/* cublasLtMatmulHeuristicResult_t */
typedef struct {
    Algorithm algorithm;
    size_t workspace_bytes;
    BlasStatus status;
    float waves;
    int reserved[4];
} Heuristic;

static const Algorithm the_algorithm = {.config.splits = 1};

static BlasStatus check(const void *handle, Matmul matmul)
{
    LibraryCall call;
    return handle ? matmul_describe(matmul, &call) : BLAS_NOT_INITIALIZED;
}

#define LAYOUTS const MatrixLayout *a, const MatrixLayout *b, const MatrixLayout *c, const MatrixLayout *d

BlasStatus cublasLtMatmulAlgoGetHeuristic(const void *handle, const MatmulDesc *how, LAYOUTS,
                                          const MatmulPreference *preference, int wanted, Heuristic *results,
                                          int *count)
{
    if (!preference || wanted <= 0 || !results || !count)
        return BLAS_INVALID_VALUE;
    BlasStatus status = check(handle, (Matmul){how, a, b, c, d});
    for (int i = 0; i < wanted; i++)
        results[i] = (Heuristic){the_algorithm, .status = i ? BLAS_NOT_SUPPORTED : status, .waves = 1};
    *count = !status;
    return status;
}

BlasStatus cublasLtMatmulAlgoCheck(const void *handle, const MatmulDesc *how, LAYOUTS,
                                   const Algorithm *algorithm, Heuristic *result)
{
    if (!algorithm || !result)
        return BLAS_INVALID_VALUE;
    *result = (Heuristic){result->algorithm, .status = check(handle, (Matmul){how, a, b, c, d}), .waves = 1};
    return result->status;
}

#define TYPES ComputeType compute, DataType scale, DataType a, DataType b, DataType c, DataType d

static bool has_product(TYPES)
{
    (void)scale, (void)b, (void)c;
    return math_of_product(compute, a, d, &(Math){0});
}

BlasStatus cublasLtMatmulAlgoGetIds(const void *handle, TYPES, int wanted, int *ids, int *count)
{
    if (!handle || wanted <= 0 || !ids || !count)
        return handle ? BLAS_INVALID_VALUE : BLAS_NOT_INITIALIZED;
    ids[0] = 0;
    *count = has_product(compute, scale, a, b, c, d);
    return BLAS_SUCCESS;
}

/* Programs may ask for one of NVIDIA's algorithms by an id that they found by tuning, so every id is
 * accepted. */
BlasStatus cublasLtMatmulAlgoInit(const void *handle, TYPES, int id, Algorithm *algorithm)
{
    if (!handle || !algorithm || id < 0)
        return handle ? BLAS_INVALID_VALUE : BLAS_NOT_INITIALIZED;
    *algorithm = the_algorithm;
    algorithm->config.id = id;
    return has_product(compute, scale, a, b, c, d) ? BLAS_SUCCESS : BLAS_NOT_SUPPORTED;
}

BlasStatus cublasLtMatmulAlgoCapGetAttribute(const Algorithm *algorithm, unsigned attribute, void *buffer,
                                             size_t room, size_t *written)
{
    enum { STRIDED = 3, OUT_OF_PLACE, FILL_MODES, TILES, ORDERS = 10, POINTER_MODES, EPILOGUES, STAGES };
    enum { NUMERICAL_FLAGS = 15, ALIGNMENTS, POINTER_ARRAYS = 21, CAPABILITIES = 23 };
    static const uint64_t values[CAPABILITIES] = {[STRIDED] = 1,
                                                  [OUT_OF_PLACE] = 1,
                                                  [FILL_MODES] = 1,
                                                  [ORDERS] = 1,
                                                  [POINTER_MODES] = 0x1f,
                                                  [EPILOGUES] = 0x3ff,
                                                  [ALIGNMENTS] = 1,
                                                  1,
                                                  1,
                                                  1,
                                                  [POINTER_ARRAYS] = 1};
    if (!algorithm || attribute >= CAPABILITIES)
        return BLAS_INVALID_VALUE;
    size_t bytes = attribute == TILES || attribute == STAGES ? 0 : attribute == NUMERICAL_FLAGS ? 8 : 4;
    return give_attribute(&values[attribute], bytes, buffer, room, written);
}

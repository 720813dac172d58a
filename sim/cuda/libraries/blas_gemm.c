/* The GEMM family. */
#include "sim/cuda/libraries/blas_handle.h"

typedef struct {
    Operation on_a, on_b;
    Size m, n, k;
    const void *alpha, *beta;
    Given a, b, c;
    Size batch;
    ComputeType compute;
} Gemm;

/* Before CUDA 11 this argument was a data type, and programs in C still pass one. */
static ComputeType compute_type_of(unsigned type)
{
    switch (real_type_of(type)) {
    case R_32F: return COMPUTE_32F;
    case R_64F: return COMPUTE_64F;
    case R_16F: return COMPUTE_16F;
    case R_32I: return COMPUTE_32I;
    default: return type;
    }
}

/* Applies the handle's math mode. A matrix-vector product does not use tensor cores, so it keeps full
 * FP32. */
static ComputeType with_math_mode(const BlasHandle *handle, const Gemm *gemm)
{
    int mode = handle->math_mode & MATH_MODE_BITS;
    ComputeType compute = compute_type_of(gemm->compute);
    if (compute != COMPUTE_32F || gemm->m == 1 || gemm->n == 1)
        return compute;
    return mode == MATH_MODE_TF32   ? COMPUTE_32F_FAST_TF32
           : mode == MATH_MODE_FP16 ? COMPUTE_32F_FAST_16F
                                    : compute;
}

static Draft draft_gemm(const char *name, BlasHandle *handle, Gemm gemm)
{
    Draft draft = draft_begin(name, handle, CALL_PRODUCT, gemm.m, gemm.n, gemm.k);
    LibraryCall *call = &draft.call;
    draft_set_batch(&draft, gemm.batch);
    call->a = draft_matrix(&draft, gemm.a, gemm.on_a, call->m, call->k);
    call->b = draft_matrix(&draft, gemm.b, gemm.on_b, call->k, call->n);
    call->c = call->d = draft_matrix(&draft, gemm.c, OP_N, call->m, call->n);
    if (draft.status)
        return draft;
    ComputeType compute = with_math_mode(handle, &gemm);
    Math math = MATH_FP32;
    draft_check(&draft,
                gemm.a.type == gemm.b.type && !data_is_fp8(gemm.a.type) &&
                    math_of_product(compute, gemm.a.type, gemm.c.type, &math),
                BLAS_NOT_SUPPORTED);
    call->math = math;
    call->alpha = draft_factor(&draft, gemm.alpha, scale_type_of(compute, gemm.c.type));
    call->beta = draft_factor(&draft, gemm.beta, scale_type_of(compute, gemm.c.type));
    return draft;
}

static BlasStatus multiply(const char *name, BlasHandle *handle, Gemm gemm)
{
    Draft draft = draft_gemm(name, handle, gemm);
    return draft_submit(&draft);
}

#define HEAD BlasHandle *handle, Operation on_a, Operation on_b, Size m, Size n, Size k, const void *alpha
#define GEMM(...) multiply(__func__, handle, (Gemm){on_a, on_b, m, n, k, alpha, beta, __VA_ARGS__})

#define SINGLE(name, type)                                                                                   \
    BlasStatus ROUTINE(name)(HEAD, const void *a, Size lda, const void *b, Size ldb, const void *beta,       \
                             void *c, Size ldc)                                                              \
    {                                                                                                        \
        return GEMM(ONE(a, type, lda), ONE(b, type, ldb), ONE(c, type, ldc), 1, compute_type_of(type));      \
    }
#define BATCHES(stem, type)                                                                                  \
    BlasStatus ROUTINE(stem##Batched)(HEAD, const void *a, Size lda, const void *b, Size ldb,                \
                                      const void *beta, void *c, Size ldc, Size batch)                       \
    {                                                                                                        \
        return GEMM(LISTED(a, type, lda), LISTED(b, type, ldb), LISTED(c, type, ldc), batch,                 \
                    compute_type_of(type));                                                                  \
    }                                                                                                        \
    BlasStatus ROUTINE(stem##StridedBatched)(HEAD, const void *a, Size lda, long long a_stride,              \
                                             const void *b, Size ldb, long long b_stride, const void *beta,  \
                                             void *c, Size ldc, long long c_stride, Size batch)              \
    {                                                                                                        \
        return GEMM(STRIDED(a, type, lda, a_stride), STRIDED(b, type, ldb, b_stride),                        \
                    STRIDED(c, type, ldc, c_stride), batch, compute_type_of(type));                          \
    }
#define TYPED(letter, type) SINGLE(letter##gemm_v2, type) BATCHES(letter##gemm, type)

BLAS_TYPES(TYPED)
SINGLE(Hgemm, R_16F)
BATCHES(Hgemm, R_16F)
SINGLE(Cgemm3m, C_32F)
SINGLE(Zgemm3m, C_64F)
BATCHES(Cgemm3m, C_32F)

#define TYPED_OPERANDS                                                                                       \
    const void *a, DataType a_type, Size lda, const void *b, DataType b_type, Size ldb, const void *beta,    \
        void *c, DataType c_type, Size ldc
#define IN_FP32(name)                                                                                        \
    BlasStatus ROUTINE(name)(HEAD, TYPED_OPERANDS)                                                           \
    {                                                                                                        \
        return GEMM(ONE(a, a_type, lda), ONE(b, b_type, ldb), ONE(c, c_type, ldc), 1, COMPUTE_32F);          \
    }

IN_FP32(SgemmEx)
IN_FP32(CgemmEx)
IN_FP32(Cgemm3mEx)

/* The algorithm is a hint, and the stand-in chooses its own. */
BlasStatus ROUTINE(GemmEx)(HEAD, TYPED_OPERANDS, ComputeType compute, int algorithm)
{
    (void)algorithm;
    return GEMM(ONE(a, a_type, lda), ONE(b, b_type, ldb), ONE(c, c_type, ldc), 1, compute);
}

BlasStatus ROUTINE(GemmBatchedEx)(HEAD, TYPED_OPERANDS, Size batch, ComputeType compute, int algorithm)
{
    (void)algorithm;
    return GEMM(LISTED(a, a_type, lda), LISTED(b, b_type, ldb), LISTED(c, c_type, ldc), batch, compute);
}

BlasStatus ROUTINE(GemmStridedBatchedEx)(HEAD, const void *a, DataType a_type, Size lda, long long a_stride,
                                         const void *b, DataType b_type, Size ldb, long long b_stride,
                                         const void *beta, void *c, DataType c_type, Size ldc,
                                         long long c_stride, Size batch, ComputeType compute, int algorithm)
{
    (void)algorithm;
    return GEMM(STRIDED(a, a_type, lda, a_stride), STRIDED(b, b_type, ldb, b_stride),
                STRIDED(c, c_type, ldc, c_stride), batch, compute);
}

/* The arguments of a grouped GEMM. The lists of matrices are in device memory. The other arrays are in host
 * memory, with an entry for each group. */
typedef struct {
    const Operation *on_a, *on_b;
    const Size *m, *n, *k;
    const char *alpha, *beta;
    const void *const *a, *const *b, *const *c;
    DataType a_type, b_type, c_type;
    const Size *lda, *ldb, *ldc;
    Size count;
    const Size *sizes;
    ComputeType compute;
} Groups;

static Draft draft_group(const char *name, BlasHandle *handle, const Groups *all, size_t i, size_t first)
{
    size_t scale = i * data_bits(scale_type_of(compute_type_of(all->compute), all->c_type)) / 8;
    return draft_gemm(name, handle,
                      (Gemm){all->on_a[i], all->on_b[i], all->m[i], all->n[i], all->k[i], all->alpha + scale,
                             all->beta + scale, LISTED(all->a + first, all->a_type, all->lda[i]),
                             LISTED(all->b + first, all->b_type, all->ldb[i]),
                             LISTED(all->c + first, all->c_type, all->ldc[i]), all->sizes[i], all->compute});
}

/* Each group is a launch. A first pass checks all groups, so nothing is launched unless all are valid. */
static BlasStatus multiply_groups(const char *name, BlasHandle *handle, Groups all)
{
    if (!handle || all.count <= 0)
        return !handle ? BLAS_NOT_INITIALIZED : all.count ? BLAS_INVALID_VALUE : BLAS_SUCCESS;
    if (!all.on_a || !all.on_b || !all.m || !all.n || !all.k || !all.alpha || !all.beta || !all.lda ||
        !all.ldb || !all.ldc || !all.sizes)
        return BLAS_INVALID_VALUE;
    BlasStatus status = handle->pointer_mode == POINTERS_ON_HOST ? BLAS_SUCCESS : BLAS_NOT_SUPPORTED;
    for (int submits = 0; submits < 2; submits++) {
        for (size_t i = 0, first = 0; i < (size_t)all.count && !status; first += (size_t)all.sizes[i++]) {
            Draft draft = draft_group(name, handle, &all, i, first);
            status = submits ? draft_submit(&draft) : draft.status;
        }
    }
    return status;
}

#define GROUPS_HEAD                                                                                          \
    BlasHandle *handle, const Operation *on_a, const Operation *on_b, const Size *m, const Size *n,          \
        const Size *k, const void *alpha
#define GROUPS(a_type, b_type, c_type, compute)                                                              \
    multiply_groups(__func__, handle,                                                                        \
                    (Groups){on_a, on_b, m, n, k, alpha, beta, a, b, c, a_type, b_type, c_type, lda, ldb,    \
                             ldc, count, sizes, compute})
#define GROUPED(letter, type)                                                                                \
    BlasStatus ROUTINE(letter##gemmGroupedBatched)(                                                          \
        GROUPS_HEAD, const void *a, const Size *lda, const void *b, const Size *ldb, const void *beta,       \
        const void *c, const Size *ldc, Size count, const Size *sizes)                                       \
    {                                                                                                        \
        return GROUPS(type, type, type, compute_type_of(type));                                              \
    }

REAL_TYPES(GROUPED)

BlasStatus ROUTINE(GemmGroupedBatchedEx)(GROUPS_HEAD, const void *a, DataType a_type, const Size *lda,
                                         const void *b, DataType b_type, const Size *ldb, const void *beta,
                                         const void *c, DataType c_type, const Size *ldc, Size count,
                                         const Size *sizes, ComputeType compute)
{
    return GROUPS(a_type, b_type, c_type, compute);
}

/* The commonest calls of the legacy API in cublas.h. It has one implicit handle, takes scalars by value, and
 * keeps the last error for a later query. */
#include "sim/cuda/libraries/blas_handle.h"

static BlasHandle handle;
static _Thread_local BlasStatus last_error;

BlasStatus cublasInit(void)
{
    return smsim_enter_runtime() ? BLAS_NOT_INITIALIZED : BLAS_SUCCESS;
}

BlasStatus cublasShutdown(void)
{
    if (handle.scratch)
        cuMemFree_v2(handle.scratch);
    handle = (BlasHandle){0};
    return BLAS_SUCCESS;
}

BlasStatus cublasGetError(void)
{
    BlasStatus status = last_error;
    last_error = BLAS_SUCCESS;
    return status;
}

BlasStatus cublasAlloc(int count, int element_bytes, uint64_t *address)
{
    if (count <= 0 || element_bytes <= 0)
        return BLAS_INVALID_VALUE;
    return cublasInit() || cuMemAlloc_v2(address, (size_t)count * (size_t)element_bytes) ? BLAS_ALLOC_FAILED
                                                                                         : BLAS_SUCCESS;
}

BlasStatus cublasFree(uint64_t address)
{
    return address && (cublasInit() || cuMemFree_v2(address)) ? BLAS_INTERNAL_ERROR : BLAS_SUCCESS;
}

BlasStatus cublasSetKernelStream(Stream *stream)
{
    handle.stream = stream;
    return BLAS_SUCCESS;
}

/* A letter other than N, T or C gives an invalid operation, which the checks then refuse. */
static Operation operation_of(char letter)
{
    static const char letters[] = "NnTtCc";
    return (Operation)((strchrnul(letters, letter) - letters) / 2);
}

static void note(BlasStatus status)
{
    last_error = status ? status : last_error;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): Real and Result are types */
#define REDUCTION(name, Result)                                                                              \
    BlasStatus cublas##name##_v2(BlasHandle *, int, void *, int, void *);                                    \
    Result cublas##name(int n, void *x, int incx)                                                            \
    {                                                                                                        \
        Result result = 0;                                                                                   \
        note(cublas##name##_v2(&handle, n, x, incx, &result));                                               \
        return result;                                                                                       \
    }
#define ROUTINES(L, l, Real)                                                                                 \
    BlasStatus cublas##L##gemm_v2(BlasHandle *, Operation, Operation, int, int, int, const void *,           \
                                  const void *, int, const void *, int, const void *, void *, int);          \
    void cublas##L##gemm(char on_a, char on_b, int m, int n, int k, Real alpha, const void *a, int lda,      \
                         const void *b, int ldb, Real beta, void *c, int ldc)                                \
    {                                                                                                        \
        note(cublas##L##gemm_v2(&handle, operation_of(on_a), operation_of(on_b), m, n, k, &alpha, a, lda, b, \
                                ldb, &beta, c, ldc));                                                        \
    }                                                                                                        \
    BlasStatus cublas##L##gemv_v2(BlasHandle *, Operation, int, int, const void *, const void *, int,        \
                                  const void *, int, const void *, void *, int);                             \
    void cublas##L##gemv(char on_a, int m, int n, Real alpha, const void *a, int lda, const void *x,         \
                         int incx, Real beta, void *y, int incy)                                             \
    {                                                                                                        \
        note(                                                                                                \
            cublas##L##gemv_v2(&handle, operation_of(on_a), m, n, &alpha, a, lda, x, incx, &beta, y, incy)); \
    }                                                                                                        \
    BlasStatus cublas##L##axpy_v2(BlasHandle *, int, const void *, const void *, int, void *, int);          \
    void cublas##L##axpy(int n, Real alpha, const void *x, int incx, void *y, int incy)                      \
    {                                                                                                        \
        note(cublas##L##axpy_v2(&handle, n, &alpha, x, incx, y, incy));                                      \
    }                                                                                                        \
    BlasStatus cublas##L##scal_v2(BlasHandle *, int, const void *, void *, int);                             \
    void cublas##L##scal(int n, Real alpha, void *x, int incx)                                               \
    {                                                                                                        \
        note(cublas##L##scal_v2(&handle, n, &alpha, x, incx));                                               \
    }                                                                                                        \
    BlasStatus cublas##L##copy_v2(BlasHandle *, int, void *, int, void *, int);                              \
    void cublas##L##copy(int n, void *x, int incx, void *y, int incy)                                        \
    {                                                                                                        \
        note(cublas##L##copy_v2(&handle, n, x, incx, y, incy));                                              \
    }                                                                                                        \
    BlasStatus cublas##L##dot_v2(BlasHandle *, int, void *, int, void *, int, void *);                       \
    Real cublas##L##dot(int n, void *x, int incx, void *y, int incy)                                         \
    {                                                                                                        \
        Real result = 0;                                                                                     \
        note(cublas##L##dot_v2(&handle, n, x, incx, y, incy, &result));                                      \
        return result;                                                                                       \
    }                                                                                                        \
    REDUCTION(L##nrm2, Real)                                                                                 \
    REDUCTION(L##asum, Real)                                                                                 \
    REDUCTION(I##l##amax, int)
/* NOLINTEND(bugprone-macro-parentheses) */

ROUTINES(S, s, float)
ROUTINES(D, d, double)

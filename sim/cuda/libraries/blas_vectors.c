/* Level 1 routines. As in BLAS, a count below 1 does nothing. So does an increment below 1, in a routine that
 * takes a single vector. */
#include "sim/cuda/libraries/blas_handle.h"

enum { RESULT_BYTES = 16 };
#define INDEX_TYPE (sizeof(Size) == 8 ? R_64I : R_32I)

static Draft draft_vectors(const char *name, BlasHandle *handle, CallKind kind, Size n, Given x, Given y)
{
    Draft draft = draft_begin(name, handle, kind, n > 0 ? n : 0, 1, 0);
    draft.call.a = draft_vector(&draft, x, draft.call.m);
    draft.call.b = draft.call.c = draft.call.d = draft_vector(&draft, y, draft.call.m);
    return draft;
}

static BlasStatus axpy(const char *name, BlasHandle *handle, Size n, Given alpha, Given x, Given y)
{
    Draft draft = draft_vectors(name, handle, CALL_SUM, n, x, y);
    draft.call.alpha = draft_factor(&draft, alpha.address, alpha.type);
    draft.call.beta.real = 1;
    return draft_submit(&draft);
}

static BlasStatus scal(const char *name, BlasHandle *handle, Size n, Given alpha, Given x)
{
    Draft draft = draft_vectors(name, handle, CALL_SUM, x.leading > 0 ? n : 0, x, x);
    draft.call.alpha = draft_factor(&draft, alpha.address, alpha.type);
    return draft_submit(&draft);
}

static BlasStatus move(const char *name, BlasHandle *handle, CallKind kind, Size n, Given x, Given y)
{
    Draft draft = draft_vectors(name, handle, kind, n, x, y);
    draft_check(&draft, x.type == y.type, BLAS_NOT_SUPPORTED);
    return draft_submit(&draft);
}

static BlasStatus rot(const char *name, BlasHandle *handle, Size n, Given x, Given y, const void *cosine,
                      Given sine)
{
    Draft draft = draft_vectors(name, handle, CALL_ROTATE, n, x, y);
    draft.call.alpha = draft_factor(&draft, cosine, real_type_of(sine.type));
    draft.call.beta = draft_factor(&draft, sine.address, sine.type);
    return draft_submit(&draft);
}

static BlasStatus give_zero(const BlasHandle *handle, void *result, size_t bytes)
{
    if (handle->pointer_mode == POINTERS_ON_HOST) {
        memset(result, 0, bytes);
        return BLAS_SUCCESS;
    }
    FillWork fill = {
        .to = (uintptr_t)result, .pitch = bytes, .element_bytes = 1, .width = bytes, .height = 1};
    return smsim_enter_runtime() || smsim_fill(&fill, handle->stream, false) ? BLAS_EXECUTION_FAILED
                                                                             : BLAS_SUCCESS;
}

/* If the result goes to host memory, the host waits for it. */
static BlasStatus reduce(Draft draft, void *result, DataType type)
{
    BlasHandle *handle = draft.handle;
    size_t bytes = data_bits(type) / 8;
    draft_check(&draft, bytes, BLAS_NOT_SUPPORTED);
    draft_check(&draft, result, BLAS_INVALID_VALUE);
    if (draft.status || !draft.call.m)
        return draft.status ? draft.status : give_zero(handle, result, bytes);
    bool is_for_host = handle->pointer_mode == POINTERS_ON_HOST;
    if (is_for_host && !handle->scratch &&
        (smsim_enter_runtime() || cuMemAlloc_v2(&handle->scratch, RESULT_BYTES)))
        return BLAS_ALLOC_FAILED;
    draft.call.d = scalar_view(is_for_host ? pointer_to(handle->scratch) : result, type);
    BlasStatus status = draft_submit(&draft);
    if (status || !is_for_host)
        return status;
    CopyWork copy = {side_at(handle->scratch, MEMORY_TYPE_DEVICE),
                     side_at((uintptr_t)result, MEMORY_TYPE_UNIFIED), bytes, 1, 1};
    return smsim_copy(&copy, handle->stream, true) ? BLAS_EXECUTION_FAILED : BLAS_SUCCESS;
}

static BlasStatus dot(const char *name, BlasHandle *handle, Size n, Given x, Operation on_x, Given y,
                      void *result, DataType type)
{
    Draft draft = draft_vectors(name, handle, CALL_DOT, n, x, y);
    draft.call.a = view_after(draft.call.a, on_x);
    return reduce(draft, result, type);
}

#define X_HEAD BlasHandle *handle, Size n, void *x, Size incx
#define XY_HEAD X_HEAD, void *y, Size incy
#define X_EX_HEAD BlasHandle *handle, Size n, void *x, DataType x_type, Size incx
#define XY_EX_HEAD X_EX_HEAD, void *y, DataType y_type, Size incy
#define X_AND_Y(type) ONE(x, type, incx), ONE(y, type, incy)
#define TYPED_X_AND_Y ONE(x, x_type, incx), ONE(y, y_type, incy)
#define REDUCE(kind, type, result_type)                                                                      \
    reduce(draft_vectors(__func__, handle, kind, incx > 0 ? n : 0, ONE(x, type, incx), ONE(x, type, incx)),  \
           result, result_type)

#define REDUCTION(name, kind, type, result_type)                                                             \
    BlasStatus ROUTINE(name##_v2)(X_HEAD, void *result)                                                      \
    {                                                                                                        \
        return REDUCE(kind, type, result_type);                                                              \
    }
#define REDUCTIONS(norm_letters, letter, type)                                                               \
    REDUCTION(norm_letters##nrm2, CALL_NORM, type, real_type_of(type))                                       \
    REDUCTION(norm_letters##asum, CALL_ABSOLUTE_SUM, type, real_type_of(type))                               \
    REDUCTION(I##letter##amax, CALL_FIND_LARGEST, type, INDEX_TYPE)                                          \
    REDUCTION(I##letter##amin, CALL_FIND_SMALLEST, type, INDEX_TYPE)

REDUCTIONS(S, s, R_32F)
REDUCTIONS(D, d, R_64F)
REDUCTIONS(Sc, c, C_32F)
REDUCTIONS(Dz, z, C_64F)

#define DOT(name, type, on_x)                                                                                \
    BlasStatus ROUTINE(name##_v2)(XY_HEAD, void *result)                                                     \
    {                                                                                                        \
        return dot(__func__, handle, n, ONE(x, type, incx), on_x, ONE(y, type, incy), result, type);         \
    }

DOT(Sdot, R_32F, OP_N)
DOT(Ddot, R_64F, OP_N)
DOT(Cdotu, C_32F, OP_N)
DOT(Zdotu, C_64F, OP_N)
DOT(Cdotc, C_32F, OP_CONJUGATE)
DOT(Zdotc, C_64F, OP_CONJUGATE)

#define SCALINGS(letters, type, scale_type)                                                                  \
    BlasStatus ROUTINE(letters##scal_v2)(BlasHandle * handle, Size n, const void *alpha, void *x, Size incx) \
    {                                                                                                        \
        return scal(__func__, handle, n, ONE(alpha, scale_type, 0), ONE(x, type, incx));                     \
    }                                                                                                        \
    BlasStatus ROUTINE(letters##rot_v2)(XY_HEAD, const void *cosine, const void *sine)                       \
    {                                                                                                        \
        return rot(__func__, handle, n, X_AND_Y(type), cosine, ONE(sine, scale_type, 0));                    \
    }
#define PAIRS(letter, type)                                                                                  \
    BlasStatus ROUTINE(letter##axpy_v2)(BlasHandle * handle, Size n, const void *alpha, const void *x,       \
                                        Size incx, void *y, Size incy)                                       \
    {                                                                                                        \
        return axpy(__func__, handle, n, ONE(alpha, type, 0), X_AND_Y(type));                                \
    }                                                                                                        \
    BlasStatus ROUTINE(letter##copy_v2)(XY_HEAD)                                                             \
    {                                                                                                        \
        return move(__func__, handle, CALL_COPY, n, X_AND_Y(type));                                          \
    }                                                                                                        \
    BlasStatus ROUTINE(letter##swap_v2)(XY_HEAD)                                                             \
    {                                                                                                        \
        return move(__func__, handle, CALL_SWAP, n, X_AND_Y(type));                                          \
    }                                                                                                        \
    SCALINGS(letter, type, type)

BLAS_TYPES(PAIRS)
SCALINGS(Cs, C_32F, R_32F)
SCALINGS(Zd, C_64F, R_64F)

/* The last argument of the Ex forms is the type to compute in. It is ignored, as FP64 is at least as precise
 * as any. */
#define EXECUTION __attribute__((unused)) DataType execution

BlasStatus ROUTINE(AxpyEx)(BlasHandle *handle, Size n, const void *alpha, DataType alpha_type, const void *x,
                           DataType x_type, Size incx, void *y, DataType y_type, Size incy, EXECUTION)
{
    return axpy(__func__, handle, n, ONE(alpha, alpha_type, 0), TYPED_X_AND_Y);
}

BlasStatus ROUTINE(ScalEx)(BlasHandle *handle, Size n, const void *alpha, DataType alpha_type, void *x,
                           DataType x_type, Size incx, EXECUTION)
{
    return scal(__func__, handle, n, ONE(alpha, alpha_type, 0), ONE(x, x_type, incx));
}

BlasStatus ROUTINE(CopyEx)(XY_EX_HEAD)
{
    return move(__func__, handle, CALL_COPY, n, TYPED_X_AND_Y);
}

BlasStatus ROUTINE(SwapEx)(XY_EX_HEAD)
{
    return move(__func__, handle, CALL_SWAP, n, TYPED_X_AND_Y);
}

BlasStatus ROUTINE(RotEx)(XY_EX_HEAD, const void *cosine, const void *sine, DataType type, EXECUTION)
{
    return rot(__func__, handle, n, TYPED_X_AND_Y, cosine, ONE(sine, type, 0));
}

BlasStatus ROUTINE(DotEx)(XY_EX_HEAD, void *result, DataType type, EXECUTION)
{
    return dot(__func__, handle, n, ONE(x, x_type, incx), OP_N, ONE(y, y_type, incy), result, type);
}

BlasStatus ROUTINE(DotcEx)(XY_EX_HEAD, void *result, DataType type, EXECUTION)
{
    return dot(__func__, handle, n, ONE(x, x_type, incx), OP_CONJUGATE, ONE(y, y_type, incy), result, type);
}

BlasStatus ROUTINE(Nrm2Ex)(X_EX_HEAD, void *result, DataType type, EXECUTION)
{
    return REDUCE(CALL_NORM, x_type, type);
}

BlasStatus ROUTINE(AsumEx)(X_EX_HEAD, void *result, DataType type, EXECUTION)
{
    return REDUCE(CALL_ABSOLUTE_SUM, x_type, type);
}

BlasStatus ROUTINE(IamaxEx)(X_EX_HEAD, void *result)
{
    return REDUCE(CALL_FIND_LARGEST, x_type, INDEX_TYPE);
}

BlasStatus ROUTINE(IaminEx)(X_EX_HEAD, void *result)
{
    return REDUCE(CALL_FIND_SMALLEST, x_type, INDEX_TYPE);
}

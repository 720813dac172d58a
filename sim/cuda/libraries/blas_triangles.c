/* Routines on matrices of which one triangle is stored: symmetric, Hermitian and triangular ones. */
#include "sim/cuda/libraries/blas_handle.h"

/* Turns a product with A on the right into one with A on the left, by transposing every operand. */
static void transpose_call(LibraryCall *call)
{
    uint64_t m = call->m;
    call->m = call->n;
    call->n = m;
    call->a = view_transposed(call->a);
    call->b = view_transposed(call->b);
    call->c = view_transposed(call->c);
    call->d = view_transposed(call->d);
}

static Draft draft_sided(const char *name, BlasHandle *handle, CallKind kind, unsigned side, Size m, Size n,
                         Given b, Given c)
{
    Draft draft = draft_begin(name, handle, kind, m, n, side == SIDE_LEFT ? m : n);
    LibraryCall *call = &draft.call;
    draft_check(&draft, side <= SIDE_RIGHT, BLAS_INVALID_VALUE);
    call->math = math_of_type(c.type);
    call->b = draft_matrix(&draft, b, OP_N, call->m, call->n);
    call->c = call->d = draft_matrix(&draft, c, OP_N, call->m, call->n);
    return draft;
}

static Draft draft_with_vectors(const char *name, BlasHandle *handle, CallKind kind, Size n, Given x, Given y)
{
    Draft draft = draft_begin(name, handle, kind, n, 1, n);
    LibraryCall *call = &draft.call;
    draft_check(&draft, x.leading && y.leading, BLAS_INVALID_VALUE);
    call->math = math_of_type(x.type);
    call->b = draft_vector(&draft, x, call->m);
    call->c = call->d = draft_vector(&draft, y, call->m);
    return draft;
}

static BlasStatus submit_symmetric(Draft draft, unsigned side, FillMode fill, Rest rest, const void *alpha,
                                   Given a, const void *beta)
{
    draft.call.a = draft_triangle(&draft, a, draft.call.k, fill, rest);
    draft.call.alpha = draft_factor(&draft, alpha, a.type);
    draft.call.beta = draft_factor(&draft, beta, a.type);
    if (side == SIDE_RIGHT)
        transpose_call(&draft.call);
    return draft_submit(&draft);
}

typedef struct {
    FillMode fill;
    Operation operation;
    unsigned has_unit_diagonal;
    Given given;
} Triangle;

/* `alpha` is NULL for the level 2 routines, which have none. */
static BlasStatus submit_triangular(Draft draft, unsigned side, Triangle a, const void *const *alpha,
                                    Size batch)
{
    LibraryCall *call = &draft.call;
    draft_set_batch(&draft, batch);
    draft_check(&draft, a.operation <= OP_C && a.has_unit_diagonal <= 1, BLAS_INVALID_VALUE);
    call->a = view_after(draft_triangle(&draft, a.given, call->k, a.fill, REST_ZERO), a.operation);
    call->a.has_unit_diagonal = (uint8_t)a.has_unit_diagonal;
    call->alpha = alpha ? draft_factor(&draft, *alpha, a.given.type) : (Factor){.real = 1};
    if (side == SIDE_RIGHT)
        transpose_call(call);
    return draft_submit(&draft);
}

#define SYMMETRIC(stem, type, rest)                                                                          \
    BlasStatus ROUTINE(stem##mm_v2)(BlasHandle * handle, unsigned side, FillMode fill, Size m, Size n,       \
                                    const void *alpha, const void *a, Size lda, const void *b, Size ldb,     \
                                    const void *beta, void *c, Size ldc)                                     \
    {                                                                                                        \
        return submit_symmetric(                                                                             \
            draft_sided(__func__, handle, CALL_PRODUCT, side, m, n, ONE(b, type, ldb), ONE(c, type, ldc)),   \
            side, fill, rest, alpha, ONE(a, type, lda), beta);                                               \
    }                                                                                                        \
    BlasStatus ROUTINE(stem##mv_v2)(BlasHandle * handle, FillMode fill, Size n, const void *alpha,           \
                                    const void *a, Size lda, const void *x, Size incx, const void *beta,     \
                                    void *y, Size incy)                                                      \
    {                                                                                                        \
        return submit_symmetric(                                                                             \
            draft_with_vectors(__func__, handle, CALL_PRODUCT, n, ONE(x, type, incx), ONE(y, type, incy)),   \
            SIDE_LEFT, fill, rest, alpha, ONE(a, type, lda), beta);                                          \
    }

#define TRIANGLE_HEAD                                                                                        \
    BlasHandle *handle, unsigned side, FillMode fill, Operation operation, unsigned unit, Size m, Size n,    \
        const void *alpha, const void *a, Size lda, void *b, Size ldb
#define WITH_MATRIX(kind, FORM, type, c, ldc, batch)                                                         \
    submit_triangular(                                                                                       \
        draft_sided(__func__, handle, kind, side, m, n, FORM(b, type, ldb), FORM(c, type, ldc)), side,       \
        (Triangle){fill, operation, unit, FORM(a, type, lda)}, &alpha, batch)
#define WITH_VECTOR(name, kind, type)                                                                        \
    BlasStatus ROUTINE(name)(BlasHandle * handle, FillMode fill, Operation operation, unsigned unit, Size n, \
                             const void *a, Size lda, void *x, Size incx)                                    \
    {                                                                                                        \
        return submit_triangular(                                                                            \
            draft_with_vectors(__func__, handle, kind, n, ONE(x, type, incx), ONE(x, type, incx)),           \
            SIDE_LEFT, (Triangle){fill, operation, unit, ONE(a, type, lda)}, NULL, 1);                       \
    }
#define TRIANGULAR(letter, type)                                                                             \
    BlasStatus ROUTINE(letter##trmm_v2)(TRIANGLE_HEAD, void *c, Size ldc)                                    \
    {                                                                                                        \
        return WITH_MATRIX(CALL_PRODUCT, ONE, type, c, ldc, 1);                                              \
    }                                                                                                        \
    BlasStatus ROUTINE(letter##trsm_v2)(TRIANGLE_HEAD)                                                       \
    {                                                                                                        \
        return WITH_MATRIX(CALL_SOLVE, ONE, type, b, ldb, 1);                                                \
    }                                                                                                        \
    BlasStatus ROUTINE(letter##trsmBatched)(TRIANGLE_HEAD, Size batch)                                       \
    {                                                                                                        \
        return WITH_MATRIX(CALL_SOLVE, LISTED, type, b, ldb, batch);                                         \
    }                                                                                                        \
    WITH_VECTOR(letter##trmv_v2, CALL_PRODUCT, type)                                                         \
    WITH_VECTOR(letter##trsv_v2, CALL_SOLVE, type)

BLAS_TYPES(TRIANGULAR)

/* The update C = alpha A B' + beta C of one triangle of C. A rank-2k update also adds alpha B A'. */
typedef struct {
    FillMode fill;
    Rest rest;
    bool has_rank_two;
    bool has_real_alpha;
    const void *alpha;
    Given c;
} Update;

/* `beta` is NULL for 1. A Hermitian update's second term has alpha's conjugate. */
static BlasStatus submit_update(Draft draft, Update update, View a, View b, const void *const *beta)
{
    LibraryCall *call = &draft.call;
    bool is_hermitian = update.rest == REST_CONJUGATED;
    DataType type = update.c.type;
    call->math = math_of_type(type);
    call->a = a;
    call->b = view_after(b, is_hermitian ? OP_C : OP_T);
    call->c = call->d = draft_triangle(&draft, update.c, call->m, update.fill, update.rest);
    call->alpha = draft_factor(&draft, update.alpha, update.has_real_alpha ? real_type_of(type) : type);
    call->beta =
        beta ? draft_factor(&draft, *beta, is_hermitian ? real_type_of(type) : type) : (Factor){.real = 1};
    BlasStatus status = draft_submit(&draft);
    if (status || !update.has_rank_two)
        return status;
    call->a = b;
    call->b = view_after(a, is_hermitian ? OP_C : OP_T);
    call->alpha.view.is_conjugated = is_hermitian;
    call->alpha.imaginary *= is_hermitian ? -1 : 1;
    call->beta = (Factor){.real = 1};
    return draft_submit(&draft);
}

static BlasStatus update_by_matrices(const char *name, BlasHandle *handle, Update update, Operation operation,
                                     Size n, Size k, Given a, Given b, const void *beta)
{
    Draft draft = draft_begin(name, handle, CALL_PRODUCT, n, n, k);
    draft_check(&draft,
                !data_is_complex(a.type) || operation != (update.rest == REST_CONJUGATED ? OP_T : OP_C),
                BLAS_INVALID_VALUE);
    View left = draft_matrix(&draft, a, operation, draft.call.m, draft.call.k);
    View right = draft_matrix(&draft, b, operation, draft.call.m, draft.call.k);
    return submit_update(draft, update, left, right, &beta);
}

static BlasStatus update_by_vectors(const char *name, BlasHandle *handle, Update update, Size n, Given x,
                                    Given y)
{
    Draft draft = draft_begin(name, handle, CALL_PRODUCT, n, n, 1);
    draft_check(&draft, x.leading && y.leading, BLAS_INVALID_VALUE);
    View left = draft_vector(&draft, x, draft.call.m), right = draft_vector(&draft, y, draft.call.m);
    return submit_update(draft, update, left, right, NULL);
}

#define UPDATE_HEAD                                                                                          \
    BlasHandle *handle, FillMode fill, Operation operation, Size n, Size k, const void *alpha,               \
        const void *a, Size lda
#define UPDATE_OF(type, rest, has_rank_two, is_of_one)                                                       \
    (Update)                                                                                                 \
    {                                                                                                        \
        fill, rest, has_rank_two, (is_of_one) && (rest) == REST_CONJUGATED, alpha, ONE(c, type, ldc)         \
    }
#define BY_TWO_MATRICES(name, type, rest, has_rank_two)                                                      \
    BlasStatus ROUTINE(name)(UPDATE_HEAD, const void *b, Size ldb, const void *beta, void *c, Size ldc)      \
    {                                                                                                        \
        return update_by_matrices(__func__, handle, UPDATE_OF(type, rest, has_rank_two, false), operation,   \
                                  n, k, ONE(a, type, lda), ONE(b, type, ldb), beta);                         \
    }
#define UPDATES(stem, type, rest)                                                                            \
    BlasStatus ROUTINE(stem##rk_v2)(UPDATE_HEAD, const void *beta, void *c, Size ldc)                        \
    {                                                                                                        \
        return update_by_matrices(__func__, handle, UPDATE_OF(type, rest, false, true), operation, n, k,     \
                                  ONE(a, type, lda), ONE(a, type, lda), beta);                               \
    }                                                                                                        \
    BY_TWO_MATRICES(stem##rkx, type, rest, false)                                                            \
    BY_TWO_MATRICES(stem##r2k_v2, type, rest, true)                                                          \
    BlasStatus ROUTINE(stem##r_v2)(BlasHandle * handle, FillMode fill, Size n, const void *alpha,            \
                                   const void *x, Size incx, void *c, Size ldc)                              \
    {                                                                                                        \
        return update_by_vectors(__func__, handle, UPDATE_OF(type, rest, false, true), n,                    \
                                 ONE(x, type, incx), ONE(x, type, incx));                                    \
    }                                                                                                        \
    BlasStatus ROUTINE(stem##r2_v2)(BlasHandle * handle, FillMode fill, Size n, const void *alpha,           \
                                    const void *x, Size incx, const void *y, Size incy, void *c, Size ldc)   \
    {                                                                                                        \
        return update_by_vectors(__func__, handle, UPDATE_OF(type, rest, true, false), n,                    \
                                 ONE(x, type, incx), ONE(y, type, incy));                                    \
    }

#define MIRRORED(letter, type)                                                                               \
    SYMMETRIC(letter##sy, type, REST_MIRRORED) UPDATES(letter##sy, type, REST_MIRRORED)
#define HERMITIAN(letter, type)                                                                              \
    SYMMETRIC(letter##he, type, REST_CONJUGATED) UPDATES(letter##he, type, REST_CONJUGATED)

BLAS_TYPES(MIRRORED)
COMPLEX_TYPES(HERMITIAN)

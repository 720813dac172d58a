/* The batched LU factorisation, and what uses its factors. */
#include "sim/cuda/libraries/blas_handle.h"

/* `info` is in device memory, with a number for each matrix. */
static Draft draft_factors(const char *name, BlasHandle *handle, CallKind kind, int n, int columns, Given a,
                           Operation operation, const int *pivots, Given result, const int *info, int batch)
{
    Draft draft = draft_begin(name, handle, kind, n, columns, 0);
    LibraryCall *call = &draft.call;
    draft_set_batch(&draft, batch);
    call->math = math_of_type(a.type);
    call->a = draft_matrix(&draft, a, operation, call->m, call->m);
    call->b = draft_vector(&draft, STRIDED(pivots, R_32I, 1, n), call->m);
    call->c = draft_vector(&draft, STRIDED(info, R_32I, 1, 1), 1);
    call->d = draft_matrix(&draft, result, OP_N, call->m, call->n);
    return draft;
}

static BlasStatus submit(Draft draft)
{
    return draft_submit(&draft);
}

/* Here `info` is in host memory. It gets minus the position of the first wrong argument, or 0. */
static BlasStatus solve(const char *name, BlasHandle *handle, Operation operation, int n, int columns,
                        Given a, const int *pivots, Given b, int *info, int batch)
{
    if (!info)
        return BLAS_INVALID_VALUE;
    int least = n > 1 ? n : 1;
    const bool is_wrong[] = {operation > OP_C,  n < 0, columns < 0, false,
                             a.leading < least, false, false,       b.leading < least};
    *info = 0;
    for (int place = (int)sizeof is_wrong; place; place--)
        *info = is_wrong[place - 1] ? -place : *info;
    return submit(
        draft_factors(name, handle, CALL_SOLVE_FACTORED, n, columns, a, operation, pivots, b, NULL, batch));
}

#define FACTORS(letter, type)                                                                                \
    BlasStatus cublas##letter##getrfBatched(BlasHandle *handle, int n, const void *a, int lda,               \
                                            const int *pivots, const int *info, int batch)                   \
    {                                                                                                        \
        return submit(draft_factors(__func__, handle, CALL_FACTOR, n, n, LISTED(a, type, lda), OP_N, pivots, \
                                    LISTED(a, type, lda), info, batch));                                     \
    }                                                                                                        \
    BlasStatus cublas##letter##getriBatched(BlasHandle *handle, int n, const void *a, int lda,               \
                                            const int *pivots, const void *c, int ldc, const int *info,      \
                                            int batch)                                                       \
    {                                                                                                        \
        return submit(draft_factors(__func__, handle, CALL_INVERT_FACTORED, n, n, LISTED(a, type, lda),      \
                                    OP_N, pivots, LISTED(c, type, ldc), info, batch));                       \
    }                                                                                                        \
    BlasStatus cublas##letter##matinvBatched(BlasHandle *handle, int n, const void *a, int lda,              \
                                             const void *c, int ldc, const int *info, int batch)             \
    {                                                                                                        \
        return submit(draft_factors(__func__, handle, CALL_INVERT, n, n, LISTED(a, type, lda), OP_N, NULL,   \
                                    LISTED(c, type, ldc), info, batch));                                     \
    }                                                                                                        \
    BlasStatus cublas##letter##getrsBatched(BlasHandle *handle, Operation operation, int n, int columns,     \
                                            const void *a, int lda, const int *pivots, const void *b,        \
                                            int ldb, int *info, int batch)                                   \
    {                                                                                                        \
        return solve(__func__, handle, operation, n, columns, LISTED(a, type, lda), pivots,                  \
                     LISTED(b, type, ldb), info, batch);                                                     \
    }

BLAS_TYPES(FACTORS)

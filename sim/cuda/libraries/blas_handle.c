#include "sim/cuda/libraries/blas_handle.h"

#include <limits.h>

enum { WORKSPACE_ALIGNMENT = 256, LAST_MATH_MODE = 31 };

BlasStatus cublasCreate_v2(BlasHandle **handle)
{
    if (!handle)
        return BLAS_INVALID_VALUE;
    if (smsim_enter_runtime())
        return BLAS_NOT_INITIALIZED;
    *handle = calloc(1, sizeof **handle);
    return *handle ? BLAS_SUCCESS : BLAS_ALLOC_FAILED;
}

BlasStatus cublasDestroy_v2(BlasHandle *handle)
{
    if (!handle)
        return BLAS_NOT_INITIALIZED;
    if (handle->scratch && !smsim_enter_runtime())
        cuMemFree_v2(handle->scratch);
    free(handle);
    return BLAS_SUCCESS;
}

#define SETTING(name, Type, field, is_valid)                                                                 \
    BlasStatus cublasSet##name(BlasHandle *handle, Type value)                                               \
    {                                                                                                        \
        if (!handle || !(is_valid))                                                                          \
            return handle ? BLAS_INVALID_VALUE : BLAS_NOT_INITIALIZED;                                       \
        handle->field = value;                                                                               \
        return BLAS_SUCCESS;                                                                                 \
    }                                                                                                        \
    BlasStatus cublasGet##name(const BlasHandle *handle, __typeof__(Type) *value)                            \
    {                                                                                                        \
        if (!handle || !value)                                                                               \
            return handle ? BLAS_INVALID_VALUE : BLAS_NOT_INITIALIZED;                                       \
        *value = handle->field;                                                                              \
        return BLAS_SUCCESS;                                                                                 \
    }

SETTING(Stream_v2, Stream *, stream, true)
SETTING(PointerMode_v2, int, pointer_mode, value == POINTERS_ON_HOST || value == POINTERS_ON_DEVICE)
SETTING(MathMode, int, math_mode, value >= 0 && value <= LAST_MATH_MODE)
SETTING(AtomicsMode, int, atomics_mode, value == 0 || value == 1)
SETTING(SmCountTarget, int, sm_count_target, value >= 0)
SETTING(EmulationStrategy, int, emulation_strategy, value >= 0 && value <= 2)

/* No routine here needs a workspace, so it is only checked. */
BlasStatus cublasSetWorkspace_v2(const BlasHandle *handle, const void *workspace, size_t bytes)
{
    (void)bytes;
    if (!handle)
        return BLAS_NOT_INITIALIZED;
    return (uintptr_t)workspace % WORKSPACE_ALIGNMENT ? BLAS_INVALID_VALUE : BLAS_SUCCESS;
}

/* Logs nothing: smsim's own result lists every call. */
BlasStatus cublasLoggerConfigure(int is_on, int to_output, int to_errors, const char *file)
{
    (void)is_on, (void)to_output, (void)to_errors, (void)file;
    return BLAS_SUCCESS;
}

const char *cublasGetStatusName(BlasStatus status)
{
    return blas_status_name(status);
}

const char *cublasGetStatusString(BlasStatus status)
{
    return blas_status_words(status);
}

void draft_check(Draft *draft, bool holds, BlasStatus otherwise)
{
    if (!holds && !draft->status)
        draft->status = otherwise;
}

Draft draft_begin(const char *name, BlasHandle *handle, CallKind kind, int64_t m, int64_t n, int64_t k)
{
    Draft draft = {name,
                   handle,
                   handle ? BLAS_SUCCESS : BLAS_NOT_INITIALIZED,
                   {.kind = kind, .m = (uint64_t)m, .n = (uint64_t)n, .k = (uint64_t)k, .batch = 1}};
    draft_check(&draft, m >= 0 && n >= 0 && k >= 0, BLAS_INVALID_VALUE);
    return draft;
}

void draft_set_batch(Draft *draft, int64_t count)
{
    draft_check(draft, count >= 0, BLAS_INVALID_VALUE);
    draft->call.batch = (uint64_t)count;
}

Factor draft_factor(Draft *draft, const void *number, DataType type)
{
    Factor factor = {0};
    if (!draft->status && draft->call.m && draft->call.n)
        draft_check(draft,
                    factor_of(number, type, draft->handle->pointer_mode == POINTERS_ON_DEVICE, &factor),
                    BLAS_INVALID_VALUE);
    return factor;
}

static View in_batch(Draft *draft, View view, Given given)
{
    draft_check(draft, data_bits(given.type) >= CHAR_BIT, BLAS_NOT_SUPPORTED);
    view.batch_step = given.stride;
    view.is_pointer_array = given.is_pointer_array;
    return view;
}

View draft_matrix(Draft *draft, Given given, Operation operation, uint64_t rows, uint64_t columns)
{
    draft_check(draft,
                operation <= OP_C && given.leading >= 1 &&
                    (uint64_t)given.leading >= (operation ? columns : rows),
                BLAS_INVALID_VALUE);
    return in_batch(draft, view_after(view_of_matrix(given.address, given.type, given.leading), operation),
                    given);
}

View draft_vector(Draft *draft, Given given, uint64_t count)
{
    draft_check(draft, !given.is_pointer_array || given.leading >= 0, BLAS_NOT_SUPPORTED);
    return in_batch(draft, view_of_vector(given.address, given.type, (int64_t)count, given.leading), given);
}

View draft_triangle(Draft *draft, Given given, uint64_t size, FillMode fill, Rest rest)
{
    draft_check(draft, fill <= FILL_UPPER, BLAS_INVALID_VALUE);
    View view = draft_matrix(draft, given, OP_N, size, size);
    view.part = (uint8_t)part_of(fill);
    view.rest = (uint8_t)rest;
    return view;
}

BlasStatus draft_submit(const Draft *draft)
{
    return draft->status ? draft->status : blas_submit(draft->name, draft->call, draft->handle->stream);
}

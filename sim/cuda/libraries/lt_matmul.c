/* cublasLtMatmul and cublasLtMatrixTransform. */
#include "sim/cuda/libraries/lt_descriptors.h"

enum { ORDER_BY_COLUMNS, ORDER_BY_ROWS, NO_EPILOGUE = 1 };
enum { SCALE_SCALAR = 0, SCALE_VECTOR = 3 };
enum { BOTH_ON_HOST, BOTH_ON_DEVICE, BOTH_VECTORS, ALPHA_VECTOR_BETA_ZERO, ALPHA_VECTOR_BETA_ON_HOST };

static uint64_t least_leading(const MatrixLayout *layout)
{
    uint64_t tile_rows = layout->order == TILING_COL32 ? 1 : layout->order == TILING_COL4_4R2_8C ? 8 : 32;
    if (layout->order <= ORDER_BY_ROWS)
        return layout->order == ORDER_BY_ROWS ? layout->columns : layout->rows;
    return (layout->rows + tile_rows - 1) / tile_rows * tile_rows * 32;
}

static uint64_t columns_after(const MatrixLayout *layout, uint32_t operation)
{
    return operation == OP_T || operation == OP_C ? layout->rows : layout->columns;
}

/* An operand with a batch count of 1 is used for every product of the batch. */
static BlasStatus view_of_layout(const MatrixLayout *layout, uint32_t operation, uint64_t rows,
                                 uint64_t columns, uint64_t batch, View *view)
{
    if (!layout || operation > OP_CONJUGATE || layout->order > TILING_COL32_2R_4R4 || layout->leading < 0 ||
        (uint64_t)layout->leading < least_leading(layout) || columns_after(layout, operation) != columns ||
        layout->rows + layout->columns != rows + columns || layout->batch < 0 ||
        ((uint64_t)layout->batch != batch && (layout->batch != 1 || layout->is_pointer_array)))
        return BLAS_INVALID_VALUE;
    if (data_bits(layout->type) < 8 || layout->plane_offset)
        return BLAS_NOT_SUPPORTED;
    *view = view_of_matrix(NULL, layout->type, layout->leading);
    *view = layout->order == ORDER_BY_ROWS ? view_transposed(*view) : *view;
    view->tiling = (uint8_t)(layout->order > ORDER_BY_ROWS ? layout->order : TILING_NONE);
    view->batch_step = layout->batch > 1 ? layout->batch_stride : 0;
    view->is_pointer_array = layout->is_pointer_array != 0;
    *view = view_after(*view, operation);
    return BLAS_SUCCESS;
}

static View view_of_column(const void *address, DataType type, int64_t batch_step)
{
    View view = view_of_vector(address, type, 0, 1);
    view.batch_step = batch_step;
    return view;
}

static bool is_epilogue(uint32_t steps)
{
    uint32_t forward = steps & ~(uint32_t)(EPILOGUE_BIAS | EPILOGUE_AUX);
    uint32_t backward = steps & ~(uint32_t)EPILOGUE_BIAS_GRADIENT;
    return steps == NO_EPILOGUE || steps == EPILOGUE_BIAS || steps == EPILOGUE_SUMS_A ||
           steps == EPILOGUE_SUMS_B || forward == EPILOGUE_RELU || forward == EPILOGUE_GELU ||
           backward == (EPILOGUE_RELU_GRADIENT | EPILOGUE_AUX) ||
           backward == (EPILOGUE_GELU_GRADIENT | EPILOGUE_AUX);
}

static DataType default_bias_type(const LibraryCall *call)
{
    if (data_is_fp8(call->a.type))
        return call->c.type == R_16F ? R_16F : R_16BF;
    return call->d.type == R_8I ? R_32F : call->d.type;
}

static BlasStatus describe_epilogue(const MatmulDesc *how, LibraryCall *call)
{
    Epilogue *after = &call->epilogue;
    DataType scale = real_type_of(how->scale_type);
    after->steps = how->epilogue & ~(uint32_t)NO_EPILOGUE;
    after->bias = view_of_column(
        how->bias, how->bias_type < 0 ? default_bias_type(call) : (DataType)how->bias_type, how->bias_stride);
    DataType aux_type = after->steps & (EPILOGUE_RELU | EPILOGUE_RELU_GRADIENT) ? R_BIT
                        : how->aux_type < 0                                     ? call->d.type
                                                                                : (DataType)how->aux_type;
    after->aux = view_of_matrix(how->aux, aux_type, how->aux_leading);
    after->aux.batch_step = how->aux_stride;
    after->a_scale = how->a_scale_mode ? view_of_column(how->a_scale, scale, (int64_t)call->m)
                                       : scalar_view(how->a_scale, scale);
    after->b_scale = how->b_scale_mode
                         ? view_transposed(view_of_column(how->b_scale, scale, (int64_t)call->n))
                         : scalar_view(how->b_scale, scale);
    after->c_scale = scalar_view(how->c_scale, scale);
    after->d_scale = scalar_view(how->d_scale, scale);
    after->aux_scale = scalar_view(how->aux_scale, scale);
    after->d_largest = scalar_view(how->d_largest, R_32F);
    after->aux_largest = scalar_view(how->aux_largest, R_32F);
    if (!is_epilogue(how->epilogue) || (after->steps & EPILOGUE_AUX && how->aux_leading < (int64_t)call->m))
        return BLAS_INVALID_VALUE;
    return (after->steps && data_is_complex(call->d.type)) || how->bias_type >= R_BIT ||
                   how->aux_type >= R_BIT || !data_bits(after->bias.type) || !data_bits(aux_type)
               ? BLAS_NOT_SUPPORTED
               : BLAS_SUCCESS;
}

static bool has_types(const MatmulDesc *how, LibraryCall *call)
{
    Math math = MATH_FP32;
    bool has_fp8 = data_is_fp8(call->a.type) && data_is_fp8(call->b.type);
    bool exists = (call->a.type == call->b.type || has_fp8) &&
                  (call->c.type == call->d.type || (has_fp8 && data_is_fp8(call->d.type))) &&
                  math_of_product(how->compute, call->a.type, call->d.type, &math);
    call->math = math;
    return exists && (how->scale_type == scale_type_of(how->compute, call->d.type) ||
                      (math == MATH_INT8 && how->scale_type == R_32F));
}

BlasStatus matmul_describe(Matmul matmul, LibraryCall *call)
{
    const MatmulDesc *how = matmul.how;
    if (!how || !matmul.a || !matmul.d || how->pointer_mode > ALPHA_VECTOR_BETA_ON_HOST ||
        how->fill > FILL_FULL)
        return BLAS_INVALID_VALUE;
    *call = (LibraryCall){.kind = CALL_PRODUCT,
                          .m = matmul.d->rows,
                          .n = matmul.d->columns,
                          .k = columns_after(matmul.a, how->on_a),
                          .batch = (uint64_t)matmul.d->batch};
    BlasStatus status = view_of_layout(matmul.a, how->on_a, call->m, call->k, call->batch, &call->a);
    status = status ? status : view_of_layout(matmul.b, how->on_b, call->k, call->n, call->batch, &call->b);
    status = status ? status
                    : view_of_layout(matmul.c ? matmul.c : matmul.d, how->on_c, call->m, call->n, call->batch,
                                     &call->c);
    status = status ? status : view_of_layout(matmul.d, OP_N, call->m, call->n, call->batch, &call->d);
    call->d.part = (uint8_t)part_of(how->fill);
    if (status || !has_types(how, call))
        return status ? status : BLAS_NOT_SUPPORTED;
    if ((how->a_scale_mode != SCALE_SCALAR && how->a_scale_mode != SCALE_VECTOR) ||
        (how->b_scale_mode != SCALE_SCALAR && how->b_scale_mode != SCALE_VECTOR) || how->c_scale_mode ||
        how->d_scale_mode || how->aux_scale_mode) {
        smsim_unsupported("cublasLtMatmul with scales by block");
        return BLAS_NOT_SUPPORTED;
    }
    return describe_epilogue(how, call);
}

static bool take_factors(LibraryCall *call, uint32_t mode, DataType type, const void *alpha, const void *beta)
{
    bool are_there = factor_of(alpha, type, mode != BOTH_ON_HOST, &call->alpha) &&
                     (mode == ALPHA_VECTOR_BETA_ZERO ||
                      factor_of(beta, type, mode == BOTH_ON_DEVICE || mode == BOTH_VECTORS, &call->beta));
    call->alpha.view.row_step = mode >= BOTH_VECTORS;
    call->beta.view.row_step = mode == BOTH_VECTORS;
    return are_there;
}

BlasStatus cublasLtMatmul(const void *handle, const MatmulDesc *how, const void *alpha, const void *a,
                          const MatrixLayout *a_layout, const void *b, const MatrixLayout *b_layout,
                          const void *beta, const void *c, const MatrixLayout *c_layout, void *d,
                          const MatrixLayout *d_layout, const void *algorithm, const void *workspace,
                          size_t workspace_bytes, Stream *stream)
{
    (void)algorithm, (void)workspace, (void)workspace_bytes;
    LibraryCall call;
    BlasStatus status = handle ? matmul_describe((Matmul){how, a_layout, b_layout, c_layout, d_layout}, &call)
                               : BLAS_NOT_INITIALIZED;
    if (status || !take_factors(&call, how->pointer_mode, how->scale_type, alpha, beta))
        return status ? status : BLAS_INVALID_VALUE;
    call.alpha.view.batch_step = how->pointer_mode >= BOTH_VECTORS ? how->alpha_stride : 0;
    call.a.address = (uintptr_t)a;
    call.b.address = (uintptr_t)b;
    call.c.address = (uintptr_t)c;
    call.d.address = (uintptr_t)d;
    /* A null bias adds nothing. */
    if (!how->bias)
        call.epilogue.steps &= ~(uint32_t)EPILOGUE_BIAS;
    return blas_submit(__func__, call, stream);
}

BlasStatus cublasLtMatrixTransform(const void *handle, const MatrixTransformDesc *how, const void *alpha,
                                   const void *a, const MatrixLayout *a_layout, const void *beta,
                                   const void *b, const MatrixLayout *b_layout, void *c,
                                   const MatrixLayout *c_layout, Stream *stream)
{
    if (!handle || !how || !c_layout || how->pointer_mode > BOTH_ON_DEVICE)
        return handle ? BLAS_INVALID_VALUE : BLAS_NOT_INITIALIZED;
    LibraryCall call = {
        .kind = CALL_SUM, .m = c_layout->rows, .n = c_layout->columns, .batch = (uint64_t)c_layout->batch};
    BlasStatus status = view_of_layout(c_layout, OP_N, call.m, call.n, call.batch, &call.d);
    if (a && !status)
        status = factor_of(alpha, how->scale_type, how->pointer_mode, &call.alpha)
                     ? view_of_layout(a_layout, how->on_a, call.m, call.n, call.batch, &call.a)
                     : BLAS_INVALID_VALUE;
    if (b && !status)
        status = factor_of(beta, how->scale_type, how->pointer_mode, &call.beta)
                     ? view_of_layout(b_layout, how->on_b, call.m, call.n, call.batch, &call.c)
                     : BLAS_INVALID_VALUE;
    call.a.address = (uintptr_t)a;
    call.c.address = (uintptr_t)b;
    call.d.address = (uintptr_t)c;
    return status ? status : blas_submit(__func__, call, stream);
}

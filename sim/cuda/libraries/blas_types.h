/* What cuBLAS and cuBLASLt share: statuses, compute types, and matrices as BLAS gives them. */
#ifndef SMSIM_CUDA_LIBRARIES_BLAS_TYPES_H
#define SMSIM_CUDA_LIBRARIES_BLAS_TYPES_H

#include "sim/cuda/libraries/calls.h"

typedef enum {
    BLAS_SUCCESS = 0,
    BLAS_NOT_INITIALIZED = 1,
    BLAS_ALLOC_FAILED = 3,
    BLAS_INVALID_VALUE = 7,
    BLAS_ARCH_MISMATCH = 8,
    BLAS_MAPPING_ERROR = 11,
    BLAS_EXECUTION_FAILED = 13,
    BLAS_INTERNAL_ERROR = 14,
    BLAS_NOT_SUPPORTED = 15,
    BLAS_LICENSE_ERROR = 16
} BlasStatus;

typedef enum { OP_N, OP_T, OP_C, OP_CONJUGATE } Operation;
typedef enum { FILL_LOWER, FILL_UPPER, FILL_FULL } FillMode;

typedef enum {
    COMPUTE_16F = 64,
    COMPUTE_16F_PEDANTIC = 65,
    COMPUTE_32F = 68,
    COMPUTE_32F_PEDANTIC = 69,
    COMPUTE_64F = 70,
    COMPUTE_64F_PEDANTIC = 71,
    COMPUTE_32I = 72,
    COMPUTE_32I_PEDANTIC = 73,
    COMPUTE_32F_FAST_16F = 74,
    COMPUTE_32F_FAST_16BF = 75,
    COMPUTE_32F_FAST_TF32 = 77,
    COMPUTE_32F_EMULATED = 78,
    COMPUTE_64F_EMULATED = 79
} ComputeType;

const char *blas_status_name(BlasStatus status);
const char *blas_status_words(BlasStatus status);
/* A call whose result has no elements is not launched. */
BlasStatus blas_submit(const char *name, LibraryCall call, Stream *stream);

/* The arithmetic that this GPU uses for a product of these types. False if cuBLAS has no such product. */
bool math_of_product(ComputeType compute, DataType operands, DataType result, Math *math);
/* For the routines whose operands all have one type. */
Math math_of_type(DataType type);
/* The type of alpha and beta. */
DataType scale_type_of(ComputeType compute, DataType result);
DataType real_type_of(DataType type);

/* False if `number` is NULL, or if alpha and beta cannot have this type. */
bool factor_of(const void *number, DataType type, bool is_on_device, Factor *factor);

View view_of_matrix(const void *address, DataType type, int64_t leading);
View view_after(View view, Operation operation);
/* With a negative increment, the first element is the last in memory. */
View view_of_vector(const void *address, DataType type, int64_t count, int64_t increment);

static inline Part part_of(FillMode fill)
{
    return fill == FILL_FULL ? PART_WHOLE : fill == FILL_LOWER ? PART_LOWER : PART_UPPER;
}

/* Defines a function that stops the program, with an error that names the function. */
#define UNSUPPORTED(library, name)                                                                           \
    void name(void)                                                                                          \
    {                                                                                                        \
        smsim_stop_at_call(library, #name);                                                                  \
    }

#endif

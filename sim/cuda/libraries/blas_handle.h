/* A cuBLAS handle, and what its routines share. A routine's `name` becomes the name of its launch in
 * results. */
#ifndef SMSIM_CUDA_LIBRARIES_BLAS_HANDLE_H
#define SMSIM_CUDA_LIBRARIES_BLAS_HANDLE_H

#include "sim/cuda/libraries/blas_types.h"

enum { POINTERS_ON_HOST, POINTERS_ON_DEVICE };
enum { MATH_MODE_FP16 = 1, MATH_MODE_PEDANTIC, MATH_MODE_TF32, MATH_MODE_BITS = 15 };
enum { SIDE_LEFT, SIDE_RIGHT };

typedef struct {
    Stream *stream;
    int pointer_mode;
    int math_mode;
    /* These change no result here, and are kept to be read back. */
    int atomics_mode;
    int sm_count_target;
    int emulation_strategy;
    uint64_t scratch; /* for a result on its way to the host */
} BlasHandle;

#ifdef HAS_WIDE_SIZES
typedef int64_t Size;
#define ROUTINE(name) cublas##name##_64
#else
typedef int Size;
#define ROUTINE(name) cublas##name
#endif

#define REAL_TYPES(X) X(S, R_32F) X(D, R_64F)
#define COMPLEX_TYPES(X) X(C, C_32F) X(Z, C_64F)
#define BLAS_TYPES(X) REAL_TYPES(X) COMPLEX_TYPES(X)

/* A matrix, or a batch of matrices, as the program passes it to a routine. */
typedef struct {
    const void *address;
    DataType type;
    int64_t leading; /* the leading dimension, or a vector's increment */
    long long stride;
    bool is_pointer_array;
} Given;

#define ONE(address, type, leading) ((Given){address, type, leading, 0, false})
#define STRIDED(address, type, leading, stride) ((Given){address, type, leading, stride, false})
#define LISTED(address, type, leading) ((Given){address, type, leading, 0, true})

/* A LibraryCall that is being built while its arguments are checked. `status` keeps the first error. */
typedef struct {
    const char *name;
    BlasHandle *handle;
    BlasStatus status;
    LibraryCall call;
} Draft;

Draft draft_begin(const char *name, BlasHandle *handle, CallKind kind, int64_t m, int64_t n, int64_t k);
void draft_check(Draft *draft, bool holds, BlasStatus otherwise);
void draft_set_batch(Draft *draft, int64_t count);
Factor draft_factor(Draft *draft, const void *number, DataType type);
/* `rows` and `columns` are the sizes after the operation, such as a transpose. */
View draft_matrix(Draft *draft, Given given, Operation operation, uint64_t rows, uint64_t columns);
View draft_vector(Draft *draft, Given given, uint64_t count);
/* A square matrix of which only the triangle `fill` is stored. */
View draft_triangle(Draft *draft, Given given, uint64_t size, FillMode fill, Rest rest);
BlasStatus draft_submit(const Draft *draft);

#endif

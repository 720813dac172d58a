/* A call to cuBLAS, cuBLASLt or cuRAND as plain data. It is the one parameter of a launch, so a graph can
 * hold it. smsim computes its values when that launch ends. */
#ifndef SMSIM_CUDA_LIBRARY_CALL_H
#define SMSIM_CUDA_LIBRARY_CALL_H

#include <stdbool.h>
#include <stdint.h>

/* cudaDataType */
typedef enum {
    R_32F = 0,
    R_64F = 1,
    R_16F = 2,
    R_8I = 3,
    C_32F = 4,
    C_64F = 5,
    C_16F = 6,
    C_8I = 7,
    R_8U = 8,
    R_32I = 10,
    R_16BF = 14,
    R_64I = 24,
    R_E4M3 = 28,
    R_E5M2 = 29,
    R_BIT = 63 /* not one of CUDA's; for ReLU's mask */
} DataType;

/* 0 for a type that the stand-ins lack. */
static inline uint32_t data_bits(uint32_t type)
{
    static const uint8_t bits[R_BIT + 1] = {
        [R_32F] = 32,  [R_64F] = 64, [R_16F] = 16, [R_8I] = 8,   [C_32F] = 64,
        [C_64F] = 128, [C_16F] = 32, [C_8I] = 16,  [R_8U] = 8,   [R_32I] = 32,
        [R_16BF] = 16, [R_64I] = 64, [R_E4M3] = 8, [R_E5M2] = 8, [R_BIT] = 1};
    return type <= R_BIT ? bits[type] : 0;
}

static inline bool data_is_complex(uint32_t type)
{
    return type >= C_32F && type <= C_8I;
}

static inline bool data_is_fp8(uint32_t type)
{
    return type == R_E4M3 || type == R_E5M2;
}

/* The triangle that is stored. */
typedef enum { PART_WHOLE, PART_LOWER, PART_UPPER } Part;
/* How the triangle that is not stored is read. */
typedef enum { REST_ZERO, REST_MIRRORED, REST_CONJUGATED } Rest;
/* cuBLASLt's orders for IMMA, in which groups of 32 columns are `column_step` apart. */
typedef enum { TILING_NONE, TILING_COL32 = 2, TILING_COL4_4R2_8C, TILING_COL32_2R_4R4 } Tiling;

/* A batch of matrices in device memory. A vector is one column, and a step of 0 repeats an element. */
typedef struct {
    uint64_t address; /* 0 if there is none */
    int64_t row_step; /* in elements */
    int64_t column_step;
    int64_t batch_step;
    uint8_t type;
    uint8_t part;
    uint8_t rest;
    uint8_t tiling;
    uint8_t has_unit_diagonal;
    uint8_t is_conjugated;
    uint8_t has_transposed_tiles;
    uint8_t is_pointer_array; /* `address` points to a list of the matrices' addresses */
} View;

static inline View view_transposed(View view)
{
    View turned = view;
    turned.row_step = view.tiling ? view.row_step : view.column_step;
    turned.column_step = view.tiling ? view.column_step : view.row_step;
    turned.part = view.part == PART_WHOLE ? PART_WHOLE : view.part == PART_LOWER ? PART_UPPER : PART_LOWER;
    turned.has_transposed_tiles = view.tiling && !view.has_transposed_tiles;
    return turned;
}

/* A factor such as alpha. It is `real` and `imaginary`, unless the view has an address; the view then gives a
 * factor for each element of the result. */
typedef struct {
    View view;
    double real, imaginary;
} Factor;

/* The precision in which a product's elements are multiplied. The sums are FP32, unless the name says
 * otherwise. */
typedef enum {
    MATH_FP32,
    MATH_FP64,
    MATH_TF32,
    MATH_FP16,
    MATH_FP16_SUMS,
    MATH_BF16,
    MATH_INT8, /* 32-bit sums */
    MATH_FP8,
    MATH_COMPLEX32,
    MATH_COMPLEX64,
    MATH_KINDS
} Math;

/* D is m by n. */
typedef enum {
    CALL_PRODUCT, /* D = epilogue(alpha A B + beta C), where A is m by k */
    CALL_SUM,     /* D = alpha A + beta C */
    CALL_COPY,    /* D = A, bit for bit */
    CALL_SWAP,    /* of A and D */
    CALL_ROTATE,  /* of A and D, by the cosine alpha and the sine beta */
    CALL_DOT,     /* this and the next four reduce the m elements of A to one in D */
    CALL_NORM,
    CALL_ABSOLUTE_SUM,
    CALL_FIND_LARGEST,
    CALL_FIND_SMALLEST,
    CALL_SOLVE,  /* D = alpha A^-1 D, where A is triangular */
    CALL_FACTOR, /* D is replaced by its LU factors; B gets the pivots, and C the index of a zero pivot */
    CALL_SOLVE_FACTORED, /* D = M^-1 D, where M has the LU factors A and the pivots B */
    CALL_INVERT_FACTORED,
    CALL_INVERT, /* D = A^-1; C gets the index of a zero pivot */
    CALL_RANDOM, /* D gets m numbers */
    CALL_KINDS
} CallKind;

/* The bits of cublasLtEpilogue_t. */
enum {
    EPILOGUE_RELU = 2,
    EPILOGUE_BIAS = 4,
    EPILOGUE_RELU_GRADIENT = 8,
    EPILOGUE_BIAS_GRADIENT = 16,
    EPILOGUE_GELU = 32,
    EPILOGUE_GELU_GRADIENT = 64,
    EPILOGUE_AUX = 128,
    EPILOGUE_SUMS_A = 256,
    EPILOGUE_SUMS_B = 512
};

/* Scales without an address are 1. */
typedef struct {
    uint32_t steps;
    View bias, aux;
    View a_scale, b_scale, c_scale, d_scale, aux_scale;
    View d_largest, aux_largest;
} Epilogue;

typedef enum {
    GENERATOR_XORWOW,
    GENERATOR_MRG32K3A,
    GENERATOR_PHILOX,
    GENERATOR_SOBOL32,
    GENERATOR_SOBOL64,
    GENERATOR_KINDS
} GeneratorKind;

typedef enum { DRAW_BITS, DRAW_UNIFORM, DRAW_NORMAL, DRAW_LOG_NORMAL, DRAW_POISSON, DRAW_KINDS } Distribution;

typedef struct {
    uint32_t generator;
    uint32_t distribution;
    uint32_t subsequences; /* or a quasirandom generator's dimensions */
    uint8_t is_scrambled;
    uint8_t is_wide; /* its results have 64 bits */
    /* Incremented whenever the program changes a setting such as the seed or the offset. A generator's state
     * that has another value is initialised again. */
    uint64_t setting;
    uint64_t seed;
    uint64_t offset;
    double mean, deviation; /* Poisson's mean is its lambda */
} RandomDraws;

typedef struct {
    char name[48];
    uint32_t kind;
    uint32_t math;
    uint64_t m, n, k, batch;
    View a, b, c, d; /* a random call has its generator's state at C */
    Factor alpha, beta;
    Epilogue epilogue;
    RandomDraws random;
} LibraryCall;

#endif

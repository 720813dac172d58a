/* A tensor core's floating-point dot product, bit for bit as MMA-Sim (Xie et al., arXiv:2511.10909) models
 * it.
 *
 * It adds a block of products and the sum so far in one step. The products are exact and are not normalised.
 * Every term is aligned to the largest exponent and cut to a fixed number of fraction bits. Their exact sum
 * is then cut to FP32, or rounded to the nearest FP16. */
#ifndef SMSIM_EXEC_OPS_DOT_PRODUCT_H
#define SMSIM_EXEC_OPS_DOT_PRODUCT_H

#include "isa/exec/lanes.h"

typedef enum {
    FP16,
    BF16,
    TF32,
    FP64,
    U8,
    S8,
    U4,
    S4,
    BIT,
    FP32,
    INT32,
    E4M3,
    E5M2,
    E2M3,
    E3M2,
    E2M1
} Element;
static const uint8_t element_bits[] = {16, 16, 32, 64, 8, 8, 4, 4, 1, 32, 32, 8, 8, 6, 6, 4};

/* This many dot products are worked out side by side. Kept as a loop, they become one vector. */
enum { COLUMNS = 8 };
#define EACH_COLUMN(j) _Pragma("GCC unroll 1") for (size_t j = 0; j < COLUMNS; j++)

typedef struct {
    uint32_t block;         /* products in one step */
    int32_t fraction_bits;  /* of the aligned terms */
    int32_t least_exponent; /* that they are aligned to */
    uint32_t kept_bits;     /* of an FP32 sum */
} Adder;

/* `sm_version` is the GPU's, whatever the code was compiled for. */
static inline Adder adder_of(uint32_t sm_version, Element factor, Element addend, uint32_t depth)
{
    static const struct {
        uint32_t first_sm, block_bits;
        int32_t fraction_bits, least_fp32_exponent, least_fp16_exponent;
    } generations[] = {{90, 256, 25, -133, -21}, {75, 128, 24, -132, -21}, {0, 64, 23, -131, -20}};
    enum { FP8_FRACTION_BITS = 13 };
    size_t i = 0;
    while (sm_version < generations[i].first_sm)
        i++;
    bool is_fp8 = element_bits[factor] == 8;
    return (Adder){min_u32(generations[i].block_bits / element_bits[factor], depth),
                   is_fp8 ? FP8_FRACTION_BITS : generations[i].fraction_bits,
                   addend == FP16 ? generations[i].least_fp16_exponent : generations[i].least_fp32_exponent,
                   is_fp8 ? UINT32_MAX << (23 - FP8_FRACTION_BITS) : UINT32_MAX};
}

/* A product with a zero gets an exponent below all others, and one with an infinity or a NaN above them. */
enum { ZERO_EXPONENT = -1000, NOT_FINITE_EXPONENT = 4000, LARGEST_FINITE_EXPONENT = 1000 };

typedef struct {
    float significand; /* with its sign; below 1 if it is subnormal */
    int32_t exponent;
} Term;

ALWAYS_INLINE Term term_of(Element type, uint32_t bits)
{
    uint32_t width = element_bits[type];
    uint32_t exponent_bits = type == E4M3 ? 4 : type == FP16 || type == E5M2 ? 5 : 8;
    uint32_t fraction_bits = width - 1 - exponent_bits, all_ones = UINT32_MAX >> (33 - width);
    int32_t magnitude = (int32_t)(bits & (type == TF32 ? 0x7fffe000 : all_ones));
    int32_t field = magnitude >> fraction_bits;
    field = field > 1 ? field : 1;
    float significand = (float)(magnitude - ((field - 1) << fraction_bits)) / (float)(1 << fraction_bits);
    /* E4M3 has one NaN, and no infinity. */
    int32_t first_not_finite =
        (int32_t)(type == E4M3 ? all_ones : all_ones >> fraction_bits << fraction_bits);
    bool is_finite = magnitude < first_not_finite;
    uint32_t not_finite = choose(type != E4M3 && magnitude == first_not_finite, 0x7f800000, FP32_NAN);
    int32_t exponent = magnitude ? field - (1 << (exponent_bits - 1)) + 1 : ZERO_EXPONENT;
    return (Term){
        float_of_bits(choose(is_finite, bits_of_float(significand), not_finite) | bits >> (width - 1) << 31),
        is_finite ? exponent : NOT_FINITE_EXPONENT};
}

/* Where a block's factors are. The k-th product of column j is that of b[b_rows[k] * COLUMNS + j] and a[k]
 * or, if each column has an A of its own, a[k * COLUMNS + j]. */
typedef struct {
    const float *a, *b;
    const int32_t *a_exponents, *b_exponents;
    const uint8_t *b_rows;
    bool a_has_columns;
} Factors;

/* Compilers do not reliably find these vectors in the loops over a block, which are most of a product's cost.
 */
typedef float FloatColumns __attribute__((vector_size(COLUMNS * 4), aligned(4), may_alias));
typedef int32_t IntColumns __attribute__((vector_size(COLUMNS * 4), aligned(4), may_alias));

typedef struct {
    FloatColumns significands;
    IntColumns exponents;
} Terms;

ALWAYS_INLINE void multiply_factors(const Factors *f, size_t k, Terms *products)
{
    size_t row = f->b_rows[k] * (size_t)COLUMNS;
    *products = (Terms){*(const FloatColumns *)&f->b[row], *(const IntColumns *)&f->b_exponents[row]};
    if (f->a_has_columns) {
        products->significands *= *(const FloatColumns *)&f->a[k * COLUMNS];
        products->exponents += *(const IntColumns *)&f->a_exponents[k * COLUMNS];
    } else {
        products->significands *= f->a[k];
        products->exponents += f->a_exponents[k];
    }
}

typedef struct {
    IntColumns units; /* the exponent of the last bit that a term keeps */
    IntColumns is_finite;
} Alignment;

ALWAYS_INLINE void add_aligned(const Terms *terms, const Alignment *alignment, IntColumns *sums)
{
    IntColumns fields = terms->exponents + (127 - alignment->units);
    FloatColumns scaled = terms->significands * (FloatColumns)((fields & (fields > 0)) << 23);
    *sums += __builtin_convertvector((FloatColumns)((IntColumns)scaled & alignment->is_finite), IntColumns);
}

ALWAYS_INLINE uint32_t sum_bits(const Adder *adder, Element type, double sum)
{
    if (type == FP16)
        return narrow_bits(&fp16_format, sum, FE_TONEAREST);
    /* Although it is cut, a sum that is too large becomes infinite. */
    float nearest = (float)sum;
    bool went_up = (fabs((double)nearest) > fabs(sum)) & (fabs(sum) < 0x1p128);
    return (bits_of_float(nearest) - went_up) & adder->kept_bits;
}

/* Significands are small, so their sum is infinite or a NaN just where the true sum is. */
static __attribute__((noinline, unused)) void
put_not_finite(const Adder *adder, Factors f, const Terms *addends, Element result, uint32_t sums[COLUMNS])
{
    FloatColumns rough = addends->significands;
    for (size_t k = 0; k < adder->block; k++) {
        Terms products;
        multiply_factors(&f, k, &products);
        rough += products.significands;
    }
    for (size_t j = 0; j < COLUMNS; j++) {
        if (!isfinite(rough[j]))
            sums[j] =
                result == FP16 ? narrow_bits(&fp16_format, rough[j], FE_TONEAREST) : canonical_bits(rough[j]);
    }
}

/* `sums` hold the bits of an `addend` before, and of a `result` after. */
ALWAYS_INLINE void add_block(const Adder *adder, const Factors *f, Element addend, Element result,
                             uint32_t sums[restrict COLUMNS])
{
    Terms addends, products;
    IntColumns largest;
    EACH_COLUMN (j) {
        Term term = term_of(addend, sums[j]);
        addends.significands[j] = term.significand;
        addends.exponents[j] = term.exponent;
        largest[j] = term.exponent > adder->least_exponent ? term.exponent : adder->least_exponent;
    }
#pragma GCC unroll 4
    for (size_t k = 0; k < adder->block; k++) {
        multiply_factors(f, k, &products);
        IntColumns excess = products.exponents - largest;
        largest += excess & (excess > 0);
    }
    Alignment alignment = {largest - adder->fraction_bits, largest < LARGEST_FINITE_EXPONENT};
    /* Sixteen products of 27 bits just fit, but not with the addend. */
    IntColumns product_units = {0}, addend_units = {0};
#pragma GCC unroll 4
    for (size_t k = 0; k < adder->block; k++) {
        multiply_factors(f, k, &products);
        add_aligned(&products, &alignment, &product_units);
    }
    add_aligned(&addends, &alignment, &addend_units);
    int32_t all_finite = -1;
    EACH_COLUMN (j) {
        double unit = double_of_bits((uint64_t)(uint32_t)(alignment.units[j] + 1023) << 52);
        sums[j] = sum_bits(adder, result, ((double)product_units[j] + addend_units[j]) * unit);
        all_finite &= alignment.is_finite[j];
    }
    if (!all_finite)
        put_not_finite(adder, *f, &addends, result, sums);
}

#endif

/* Blackwell's products of narrow numbers, and all of tcgen05's: one row of A times 32 columns of B at a time.
 *
 * An instruction's products are one block of dot_product.h, with 25 fraction bits for every type. A scale
 * that is a power of two joins its elements' exponents. Packed four-bit numbers are the exception: each group
 * that shares a scale is summed exactly, and the scaled groups are then added in FP64. */
#ifndef SMSIM_EXEC_OPS_ROW_PRODUCTS_H
#define SMSIM_EXEC_OPS_ROW_PRODUCTS_H

#include "isa/exec/ops/tiles.h"
#include "isa/exec/small_float.h"

/* A sparse row of A stores half of the depth. */
enum { MOST_STORED = 64, MOST_COLUMN_DEPTH = 2 * MOST_STORED, MOST_SCALES = 4, PRODUCTS_IN_A_WORD = 16 };

typedef struct {
    Element a;
    Element b;
    Element sum;
    uint32_t stored; /* elements in a row of A */
    uint32_t depth;  /* and in a column of B */
    uint32_t scales; /* along a row or a column; 0 if there are none */
    bool scales_are_e4m3;
    bool saturates;
} RowProduct;

/* 32 elements. An integer is only its value. */
typedef struct {
    Lanes values;
    Lanes exponents;
    Lanes significands;
} Decoded;

typedef struct {
    Decoded elements[MOST_STORED / WARP_LANES];
    uint8_t depths[MOST_STORED]; /* the element of a column that each one meets */
    float scales[MOST_SCALES];
    bool is_unfit; /* for the quick way of tiles.h */
} Row;

typedef struct {
    Decoded elements[MOST_COLUMN_DEPTH];
    Lanes scales[MOST_SCALES];
    bool is_unfit;
} Columns;

ALWAYS_INLINE Term small_term(SmallFormat format, uint32_t bits)
{
    uint32_t magnitude = bits & (small_sign_bit(format) - 1);
    uint32_t binade = max_u32(magnitude >> format.fraction_bits, 1) - 1;
    float significand =
        (float)(int32_t)(magnitude - (binade << format.fraction_bits)) / (float)(1 << format.fraction_bits);
    return (Term){
        float_of_bits(bits_of_float(significand) | (all_if(bits & small_sign_bit(format)) & 0x80000000)),
        magnitude ? (int32_t)binade + small_least_exponent(format) : ZERO_EXPONENT};
}

ALWAYS_INLINE void decode_terms(const Lanes *restrict bits, Element type, Decoded *restrict out)
{
    EACH_LANE (i) {
        Term term = type == E2M3   ? small_term(e2m3_format, bits->u[i])
                    : type == E3M2 ? small_term(e3m2_format, bits->u[i])
                    : type == E2M1 ? small_term(e2m1_format, bits->u[i])
                                   : term_of(type, bits->u[i]);
        out->significands.f[i] = term.significand;
        out->exponents.s[i] = term.exponent;
    }
}

/* `bits` have an element in their low bits. `scales` are powers of two, or NULL. Returns whether any element
 * is unfit. */
static inline bool decode_factors(const Lanes *bits, Element type, const Lanes *scales, bool negates,
                                  Decoded *out)
{
    switch (type) {
    case FP16: decode_terms(bits, FP16, out); break;
    case BF16: decode_terms(bits, BF16, out); break;
    case TF32: decode_terms(bits, TF32, out); break;
    case E4M3: decode_terms(bits, E4M3, out); break;
    case E5M2: decode_terms(bits, E5M2, out); break;
    case E2M3: decode_terms(bits, E2M3, out); break;
    case E3M2: decode_terms(bits, E3M2, out); break;
    case E2M1: decode_terms(bits, E2M1, out); break;
    default:
        EACH_LANE (i)
            out->values.s[i] = type == S8 ? (int8_t)bits->u[i] : (uint8_t)bits->u[i];
        return false;
    }
    Ints is_unfit = {0};
    EACH_VECTOR (v) {
        Ints exponents = ((Ints *)&out->exponents)[v], is_zero = exponents == ZERO_EXPONENT;
        Words significands = ((Words *)&out->significands)[v] ^ (negates ? 0x80000000 : 0);
        if (scales) {
            Ints scale = ((const Ints *)scales)[v] & 0xff;
            is_zero &= scale != E8_NAN;
            exponents = (Ints)blend(scale == E8_NAN, splat(NOT_FINITE_EXPONENT),
                                    (Words)(exponents + ((scale - E8_BIAS) & ~is_zero)));
            significands |= (Words)(scale == E8_NAN);
        }
        is_unfit |= (exponents > LARGEST_QUICK_FACTOR) | ((exponents < -LARGEST_QUICK_FACTOR) & ~is_zero);
        ((Ints *)&out->exponents)[v] = exponents;
        ((Words *)&out->significands)[v] = significands;
        ((Floats *)&out->values)[v] =
            (Floats)significands * (Floats)(((Words)(exponents + FP32_BIAS) << 23) & ~(Words)is_zero);
    }
    return lanes_of(is_unfit, 0);
}

static inline bool has_packed_nibbles(const RowProduct *product)
{
    return product->stored == MOST_STORED;
}

static inline float scale_value(const RowProduct *product, uint32_t scales, size_t which)
{
    return product->scales_are_e4m3 ? fp8_value(false, scales >> 8 * which & 0x7f)
                                    : e8_value(scales >> 8 * which);
}

/* `scales` has the row's in its bytes, the first lowest. The caller sets row->depths. */
static inline void decode_row(const RowProduct *product, const Lanes *bits, uint32_t scales, bool negates,
                              Row *row)
{
    Lanes spread;
    EACH_LANE (i)
        spread.u[i] = scales;
    bool joins = product->scales && !has_packed_nibbles(product);
    row->is_unfit = false;
    for (size_t i = 0; i * WARP_LANES < product->stored; i++)
        row->is_unfit |=
            decode_factors(&bits[i], product->a, joins ? &spread : NULL, negates, &row->elements[i]);
    for (size_t i = 0; !joins && i < product->scales; i++)
        row->scales[i] = scale_value(product, scales, i);
}

/* bits[k] has the k-th element of each column. Only the first `count` columns have scales. */
static inline void decode_columns(const RowProduct *product, const Lanes *bits, const Lanes *scales,
                                  size_t count, bool negates, Columns *columns)
{
    bool joins = product->scales && !has_packed_nibbles(product);
    columns->is_unfit = false;
    for (size_t k = 0; k < product->depth; k++)
        columns->is_unfit |=
            decode_factors(&bits[k], product->b, joins ? scales : NULL, negates, &columns->elements[k]);
    for (size_t which = 0; !joins && which < product->scales; which++) {
        EACH_LANE (i)
            columns->scales[which].f[i] = i < count ? scale_value(product, scales->u[i], which) : 0;
    }
}

static inline void set_dense_depths(Row *row)
{
    for (size_t k = 0; k < MOST_STORED; k++)
        row->depths[k] = (uint8_t)k;
}

/* For any values, one column at a time. */
static __attribute__((noinline, unused)) uint32_t exact_row_sum(const RowProduct *product, const Adder *adder,
                                                                const Row *a, const Columns *b, size_t column,
                                                                uint32_t before)
{
    Term terms[WARP_LANES + 1] = {product->sum == FP16 ? term_of(FP16, before) : term_of(FP32, before)};
    int32_t largest = adder->least_exponent;
    float rough = 0;
    for (size_t k = 0; k < product->stored; k++) {
        const Decoded *factor = &b->elements[a->depths[k]];
        terms[k + 1] = (Term){a->elements->significands.f[k] * factor->significands.f[column],
                              a->elements->exponents.s[k] + factor->exponents.s[column]};
    }
    for (size_t k = 0; k <= product->stored; k++) {
        largest = terms[k].exponent > largest ? terms[k].exponent : largest;
        rough += terms[k].significand;
    }
    if (!isfinite(rough))
        return product->sum == FP16 ? narrow_bits(&fp16_format, rough, FE_TONEAREST) : canonical_bits(rough);
    int32_t unit = largest - adder->fraction_bits;
    int64_t units = 0;
    for (size_t k = 0; k <= product->stored; k++)
        units += (int64_t)ldexp(terms[k].significand, terms[k].exponent - unit);
    return sum_bits(adder, product->sum, ldexp((double)units, unit));
}

ALWAYS_INLINE Floats factors_at(const Row *a, const Columns *b, size_t k, size_t v)
{
    return ((const Floats *)&b->elements[a->depths[k]].values)[v] *
           a->elements[k / WARP_LANES].values.f[k % WARP_LANES];
}

/* Returns false if a sum needs the exact way. A word holds only so many aligned products. */
ALWAYS_INLINE bool quick_row_sums(const Adder *adder, const Row *a, const Columns *b, size_t stored,
                                  Element type, size_t v, Words *sums)
{
    enum { BIAS = 2 * -ZERO_EXPONENT };
    Words largest = splat(BIAS - LARGEST_QUICK_SUM), parts[2] = {0};
    largest = max_words(largest, splat((uint32_t)(adder->least_exponent + BIAS)));
#pragma GCC unroll 8
    for (size_t k = 0; k < stored; k++)
        largest = max_words(largest, ((const Words *)&b->elements[a->depths[k]].exponents)[v] +
                                         (uint32_t)(a->elements->exponents.s[k] + BIAS));
    Floats addends[2] = {(Floats)*sums};
    if (type == FP16)
        widen_fp16(*sums, addends);
    Extremes seen = {.least_sum = splat(UINT32_MAX)};
    Floats scale = scale_of_block(adder, (Shorts)(largest - (BIAS - FP32_BIAS)), addends[0], type, &seen);
    for (size_t part = 0; part * PRODUCTS_IN_A_WORD < stored; part++) {
#pragma GCC unroll 8
        for (size_t k = 0; k < min_u64(stored, PRODUCTS_IN_A_WORD); k++)
            parts[part] += (Words)ints_of(factors_at(a, b, part * PRODUCTS_IN_A_WORD + k, v) * scale);
    }
    seen.largest_units = magnitude_of((Ints)parts[0]) + magnitude_of((Ints)parts[1]);
    Floats sum = sum_of_block(adder, parts[0] + parts[1], addends[0], scale, type, &seen);
    if (!is_within_range(&seen))
        return false;
    *sums = type == FP16 ? nearest_fp16(sum) : (Words)sum;
    return true;
}

static inline void add_aligned_row(const RowProduct *product, const Row *a, const Columns *b, size_t count,
                                   Lanes *sums)
{
    Adder adder = adder_of(SASS_BLACKWELL, FP16, product->sum, product->stored);
    for (size_t v = 0; v * VECTOR_LANES < count; v++) {
        Words *vector = (Words *)sums + v;
        if (!a->is_unfit && !b->is_unfit &&
            (product->sum == FP16 ? quick_row_sums(&adder, a, b, product->stored, FP16, v, vector)
             : product->stored == PRODUCTS_IN_A_WORD
                 ? quick_row_sums(&adder, a, b, PRODUCTS_IN_A_WORD, FP32, v, vector)
                 : quick_row_sums(&adder, a, b, product->stored, FP32, v, vector)))
            continue;
        for (size_t i = v * VECTOR_LANES; i < min_u64((v + 1) * VECTOR_LANES, count); i++)
            sums->u[i] = exact_row_sum(product, &adder, a, b, i, sums->u[i]);
    }
}

static inline void add_grouped_row(const RowProduct *product, const Row *a, const Columns *b, size_t count,
                                   Lanes *sums)
{
    const Adder adder = {.kept_bits = UINT32_MAX};
    size_t group = product->stored / product->scales;
    for (size_t v = 0, first = 0; first < count; v++, first += VECTOR_LANES) {
        double totals[VECTOR_LANES] = {0};
        for (size_t which = 0; which < product->scales; which++) {
            Floats exact = {0};
#pragma GCC unroll 8
            for (size_t k = which * group; k < (which + 1) * group; k++)
                exact += factors_at(a, b, k, v);
            for (size_t i = 0; i < VECTOR_LANES; i++)
                totals[i] += (double)exact[i] * a->scales[which] * b->scales[which].f[first + i];
        }
        for (size_t i = 0; i < VECTOR_LANES; i++) {
            double total = totals[i] + sums->f[first + i];
            sums->u[first + i] = isnan(total) ? FP32_NAN : sum_bits(&adder, FP32, total);
        }
    }
}

static inline void add_integer_row(const RowProduct *product, const Row *a, const Columns *b, Lanes *sums)
{
    EACH_VECTOR (v) {
        Words before = ((Words *)sums)[v], products = {0};
        for (size_t k = 0; k < product->stored; k++)
            products += ((const Words *)&b->elements[a->depths[k]].values)[v] * a->elements->values.u[k];
        Words sum = before + products;
        Ints overflows = (Ints)((sum ^ before) & (sum ^ products) & all_if(product->saturates)) < 0;
        ((Words *)sums)[v] = blend(overflows, INT32_MAX + (before >> 31), sum);
    }
}

/* Adds the row's products with the first `count` columns to those sums. The others may change too. */
static inline void add_row_products(const RowProduct *product, const Row *a, const Columns *b, size_t count,
                                    Lanes *sums)
{
    if (product->sum == INT32)
        add_integer_row(product, a, b, sums);
    else if (product->scales && has_packed_nibbles(product))
        add_grouped_row(product, a, b, count, sums);
    else
        add_aligned_row(product, a, b, count, sums);
}

/* Of every four units of a sparse row two are stored, and `positions` has two bits for each that say which it
 * is. A unit is 16 bits, or a byte if the elements are no wider. */
static inline void set_sparse_depths(Row *row, size_t stored, uint64_t positions)
{
    for (size_t k = 0; k < stored; k++) {
        size_t bits = 256 / stored, unit_bits = bits >= 16 ? 16 : 8;
        size_t unit = k * bits / unit_bits, chosen = positions >> 2 * unit & 3;
        row->depths[k] = (uint8_t)(((unit / 2 * 4 + chosen) * unit_bits + k * bits % unit_bits) / bits);
    }
}

/* A register or a cell of tensor memory has a four-bit number in the middle of its byte, unless they are
 * packed. */
static inline uint32_t shift_in_byte(const RowProduct *product, Element type)
{
    return type == E2M1 && !has_packed_nibbles(product) ? 2 : 0;
}

#endif

/* Dense matrix products as vector kernels, for the values that programs mostly have. They give the bits of
 * dot_product.h, which takes over when a value is not finite or is extremely large or small.
 *
 * The sums stay in the registers' own layout. A quad has four even or four odd columns of one row. It needs
 * one element of A in all four lanes, and those columns of B, which are the same for every quad. The order of
 * the products within a block does not matter, so depths are taken as the registers hold them. */
#ifndef SMSIM_EXEC_OPS_TILES_H
#define SMSIM_EXEC_OPS_TILES_H

#include "isa/exec/ops/dot_product.h"

enum { MOST_PAIR_REGISTERS = 4, ROW_SETS = 2, TILE_SUMS = 2 * ROW_SETS };
/* Within these exponents, FP32 holds every product, aligned term and sum exactly. */
enum { FP32_BIAS = 127, LARGEST_QUICK_FACTOR = 50, LARGEST_QUICK_SUM = 100 };

/* A register of two 16-bit elements a lane, decoded. TF32 has one, with its exponent in both halves. */
typedef struct {
    Lanes values[2];
    Lanes exponents;
} Pairs;

/* Returns some bits if an element needs the general way. `bias` is added to the exponents. */
ALWAYS_INLINE Words decode_pairs(Words bits, Element type, int16_t bias, Pairs *out, size_t v)
{
    Floats values[2] = {(Floats)(bits << 16), (Floats)(bits & 0xffff0000)};
    if (type == TF32) {
        values[0] = (Floats)(bits & 0xffffe000);
        bits = bits >> 16 | (bits >> 13 & 7);
        bits |= bits << 16;
    } else if (type != BF16) {
        widen_fp16(bits, values);
    }
    Shorts magnitudes = (Shorts)(bits & 0x7fff7fff), is_zero = magnitudes == 0, exponents, is_unfit;
    if (type == BF16 || type == TF32) {
        exponents = (magnitudes >> 7) - FP32_BIAS;
        is_unfit = (exponents > LARGEST_QUICK_FACTOR) | ((exponents < -LARGEST_QUICK_FACTOR) & ~is_zero);
    } else {
        exponents = max_shorts(magnitudes >> 10, (Shorts){0} + 1) - (int16_t)(type == E4M3 ? 7 : 15);
        is_unfit = magnitudes > (int16_t)(type == E4M3 ? 0x3f00 : 0x7bff);
    }
    for (size_t half = 0; half < 2; half++)
        ((Floats *)&out->values[half])[v] = values[half] * (type == E4M3 ? 256.F : 1.F);
    ((Shorts *)&out->exponents)[v] = exponents + bias + (is_zero & ZERO_EXPONENT);
    return (Words)is_unfit;
}

/* A register of FP8 becomes two, of its even and its odd bytes, with FP16's layout. */
ALWAYS_INLINE Words decode_register_of(const Lanes *bits, Element type, int16_t bias, Pairs *out)
{
    Words is_unfit = {0};
    EACH_VECTOR (v) {
        Words word = ((const Words *)bits)[v];
        for (uint32_t odd = 0; odd < 2 && element_bits[type] == 8; odd++) {
            Words top = word << 8 * !odd & 0xff00ff00;
            is_unfit |= decode_pairs((top & 0x80008000) | (top & 0x7f007f00) >> (type == E4M3), type, bias,
                                     &out[odd], v);
        }
        if (element_bits[type] != 8)
            is_unfit |= decode_pairs(word, type, bias, out, v);
    }
    return is_unfit;
}

/* Returns whether the quick way can take it. */
static inline bool decode_register(const Lanes *bits, Element type, int16_t bias, Pairs *out)
{
    switch (type) {
    case FP16: return !any_bit(decode_register_of(bits, FP16, bias, out));
    case BF16: return !any_bit(decode_register_of(bits, BF16, bias, out));
    case TF32: return !any_bit(decode_register_of(bits, TF32, bias, out));
    case E4M3: return !any_bit(decode_register_of(bits, E4M3, bias, out));
    default: return !any_bit(decode_register_of(bits, E5M2, bias, out));
    }
}

/* Lane 4g + t of B has column g. This gives quad t the even columns' lane t, and quad 4 + t the odd columns'.
 */
ALWAYS_INLINE void group_columns(const Lanes *b, Lanes *out)
{
#if VECTOR_LANES == 8
    const Words *in = (const Words *)b;
    Words rows[QUAD] = {in[0], in[1], in[2], in[3]};
    transpose_quads(rows);
#pragma GCC unroll 4
    for (size_t t = 0; t < QUAD; t++)
        put_quads(&out->u[t * QUAD], sizeof(Lanes) / 2, rows[t]);
#else
    EACH_VECTOR (v)
        ((Words *)out)[v] = permute_warp(b, lane_numbers(v) % QUAD * 8 + lane_numbers(v) / QUAD);
#endif
}

ALWAYS_INLINE Words columns_of(const Lanes *grouped, size_t is_odd, size_t t)
{
    return repeat_quad(&grouped->u[(is_odd * QUAD + t) * QUAD]);
}

/* What shows, afterwards, whether every sum stayed within the quick way's range. */
typedef struct {
    Words least_sum; /* magnitudes; a zero counts as the largest */
    Words largest_sum;
    Words largest_units;
} Extremes;

ALWAYS_INLINE bool is_within_range(const Extremes *seen)
{
    return !lanes_of((seen->least_sum < ((FP32_BIAS - LARGEST_QUICK_SUM) << 23)) |
                         (seen->largest_sum > ((FP32_BIAS + LARGEST_QUICK_SUM) << 23)) |
                         (seen->largest_units > INT32_MAX - (1 << 26)),
                     0);
}

/* Where a block's search for the largest exponent starts. */
ALWAYS_INLINE Shorts least_exponents(const Adder *adder)
{
    int32_t least = adder->least_exponent > -LARGEST_QUICK_SUM ? adder->least_exponent : -LARGEST_QUICK_SUM;
    return (Shorts){0} + (int16_t)(least + FP32_BIAS);
}

/* Gives the factor that makes a term's last kept bit worth 1. */
ALWAYS_INLINE Floats scale_of_block(const Adder *adder, Shorts products, Floats addend, Element type,
                                    Extremes *seen)
{
    Words magnitude = (Words)addend & INT32_MAX, field = magnitude & 0x7f800000;
    seen->least_sum = min_words(seen->least_sum, magnitude - 1);
    seen->largest_sum = max_words(seen->largest_sum, magnitude);
    if (type == FP16) /* a subnormal has the least normal exponent */
        field = max_words(field, (Words)(magnitude != 0) & (FP32_BIAS - 14) << 23);
    Words largest = max_words((Words)max_shorts(products, (Shorts)((Words)products >> 16)) << 23, field);
    return (Floats)(((uint32_t)(2 * FP32_BIAS + adder->fraction_bits) << 23) - largest);
}

/* An FP16 result comes back unrounded, with its last bit set if it is inexact. */
ALWAYS_INLINE Floats sum_of_block(const Adder *adder, Words products, Floats addend, Floats scale,
                                  Element type, Extremes *seen)
{
    seen->largest_units = max_words(seen->largest_units, magnitude_of((Ints)products));
    Words units = products + (Words)ints_of(addend * scale), magnitude = magnitude_of((Ints)units);
    /* Without the first bit that FP32 lacks, rounding to nearest goes towards zero. */
    Words cut = (Words)floats_of((Ints)(magnitude & ~(magnitude >> 24)));
    cut =
        type == FP16 ? cut | ((Words)((Words)ints_of((Floats)cut) != magnitude) & 1) : cut & adder->kept_bits;
    return (Floats)cut * (Floats)((((uint32_t)(2 * FP32_BIAS) << 23) - (Words)scale) | (units & 0x80000000));
}

#define EACH_SUM(i) _Pragma("GCC unroll 4") for (size_t i = 0; i < TILE_SUMS; i++)
#define EACH_IN_QUAD(t) _Pragma("GCC unroll 4") for (size_t t = 0; t < QUAD; t++)

/* A dense product's decoded factors. A sum's number is twice its set of eight rows, plus its column's parity.
 */
typedef struct {
    Pairs a[ROW_SETS][MOST_PAIR_REGISTERS];
    Pairs b[MOST_PAIR_REGISTERS]; /* with its columns grouped */
    size_t count;                 /* of registers, along the depth */
    size_t in_block;
    size_t halves; /* 1 for TF32 */
    Adder adder;
} Tile;

/* GCC would otherwise do all of a loop's multiplications first, and run out of registers. */
ALWAYS_INLINE void keep_in_order(Words sums[TILE_SUMS])
{
#ifdef X86
    __asm__ volatile("" : "+v"(sums[0]), "+v"(sums[1]), "+v"(sums[2]), "+v"(sums[3]));
#else
    (void)sums;
#endif
}

ALWAYS_INLINE void add_tile_block(const Tile *tile, size_t first, size_t v, Element type,
                                  Floats sums[TILE_SUMS], Extremes *seen)
{
    Shorts largest[TILE_SUMS];
    Floats scales[TILE_SUMS];
    Words products[TILE_SUMS] = {0};
    EACH_SUM (i)
        largest[i] = least_exponents(&tile->adder);
    for (size_t r = first; r < first + tile->in_block; r++) {
        EACH_IN_QUAD (t) {
            EACH_SUM (i)
                largest[i] = max_shorts(
                    largest[i], (Shorts)quad_lane(((const Words *)&tile->a[i / 2][r].exponents)[v], t) +
                                    (Shorts)columns_of(&tile->b[r].exponents, i % 2, t));
        }
    }
    EACH_SUM (i)
        scales[i] = scale_of_block(&tile->adder, largest[i], sums[i], type, seen);
    for (size_t r = first; r < first + tile->in_block; r++) {
        for (size_t half = 0; half < tile->halves; half++) {
            EACH_IN_QUAD (t) {
                EACH_SUM (i)
                    products[i] += (Words)ints_of(
                        (Floats)quad_lane(((const Words *)&tile->a[i / 2][r].values[half])[v], t) *
                        (Floats)columns_of(&tile->b[r].values[half], i % 2, t) * scales[i]);
                keep_in_order(products);
            }
        }
    }
    EACH_SUM (i)
        sums[i] = sum_of_block(&tile->adder, products[i], sums[i], scales[i], type, seen);
}

/* Returns false, with `after` in any state, if a sum was out of range. */
ALWAYS_INLINE bool multiply_tile_of(const Tile *tile, Element type, const Lanes *before,
                                    Lanes *restrict after)
{
    Extremes seen = {.least_sum = splat(UINT32_MAX)};
    for (size_t v = 0; v < VECTORS; v++) {
        Floats sums[TILE_SUMS];
        Words packed[ROW_SETS];
        EACH_SUM (i) {
            if (type == FP32)
                sums[i] = ((const Floats *)&before[i])[v];
            else
                packed[i / 2] = ((const Words *)&before[i / 2])[v];
        }
        for (size_t first = 0; first < tile->count; first += tile->in_block) {
            for (size_t set = 0; type == FP16 && set < ROW_SETS; set++)
                widen_fp16(packed[set], &sums[2 * set]);
            add_tile_block(tile, first, v, type, sums, &seen);
            for (size_t set = 0; type == FP16 && set < ROW_SETS; set++)
                packed[set] = nearest_fp16(sums[2 * set]) | nearest_fp16(sums[2 * set + 1]) << 16;
        }
        EACH_SUM (i)
            ((Words *)&after[type == FP16 ? i / 2 : i])[v] = type == FP16 ? packed[i / 2] : (Words)sums[i];
    }
    return is_within_range(&seen);
}

static inline bool multiply_tile(const Tile *tile, Element type, const Lanes *before, Lanes *after)
{
    return type == FP16 ? multiply_tile_of(tile, FP16, before, after)
                        : multiply_tile_of(tile, FP32, before, after);
}

/* Two elements of each lane's word, as 16-bit integers. */
ALWAYS_INLINE Shorts integer_pairs(Words word, Element type, uint32_t part)
{
    int16_t bits = element_bits[type];
    Shorts top = (Shorts)word << (int16_t)(16 - bits - (int16_t)part * bits);
    return (top >> (int16_t)(16 - bits)) & (int16_t)(type == S8 || type == S4 ? -1 : (1 << bits) - 1);
}

/* Adds to `products` those of one register of each set of A's rows, and one of B with its columns grouped. */
static inline void multiply_integer_registers(const Lanes *const a[ROW_SETS], const Element types[2],
                                              const Lanes *b, Lanes products[TILE_SUMS])
{
    for (uint32_t part = 0; part < 16U / element_bits[types[0]]; part++) {
        Lanes right;
        EACH_VECTOR (v)
            ((Shorts *)&right)[v] = integer_pairs(((const Words *)b)[v], types[1], part);
        EACH_VECTOR (v) {
            EACH_SUM (i) {
                Words left = (Words)integer_pairs(((const Words *)a[i / 2])[v], types[0], part);
                Ints sum = ((const Ints *)&products[i])[v];
                EACH_IN_QUAD (t)
                    sum += multiply_halves((Shorts)quad_lane(left, t), (Shorts)columns_of(&right, i % 2, t));
                ((Ints *)&products[i])[v] = sum;
            }
        }
    }
}

#endif

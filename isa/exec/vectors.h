/* The host's vectors, in which the common opcodes are written. A warp's 32 lanes are two vectors with
 * AVX-512, four with AVX2, and eight on any other host. A quad is four neighbouring lanes.
 *
 * C's operators work on these types, and a comparison gives all ones where it holds. This file has what the
 * operators cannot say. Every function gives the same bits on every host. */
#ifndef SMSIM_EXEC_VECTORS_H
#define SMSIM_EXEC_VECTORS_H

#include "isa/exec/instr.h"
#include "isa/exec/narrow_float.h"

#include <string.h>

/* FOR_HOST names what each build of ops/ exports, and X86 an intrinsic of its width. */
#if defined(SMSIM_FOR_AVX512)
#include <immintrin.h>
#define VECTOR_LANES 16
#define FOR_HOST(name) name##_avx512
#define X86(name) _mm512_##name
typedef __m512i X86Ints;
typedef __m512 X86Floats;
#elif defined(SMSIM_FOR_AVX2)
#include <immintrin.h>
#define VECTOR_LANES 8
#define FOR_HOST(name) name##_avx2
#define X86(name) _mm256_##name
typedef __m256i X86Ints;
typedef __m256 X86Floats;
#else
#define VECTOR_LANES 4
#define FOR_HOST(name) name##_portable
#endif

enum { QUAD = 4, QUAD_BYTES = 16, VECTOR_BYTES = 4 * VECTOR_LANES, VECTORS = WARP_LANES / VECTOR_LANES };

#define VECTOR_OF(type) type __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias))
typedef VECTOR_OF(uint32_t) Words;
typedef VECTOR_OF(int32_t) Ints;
typedef VECTOR_OF(float) Floats;
typedef VECTOR_OF(int16_t) Shorts;
typedef VECTOR_OF(uint64_t) Longs;
typedef VECTOR_OF(double) Doubles;

#define EACH_VECTOR(v) _Pragma("GCC unroll 8") for (size_t v = 0; v < VECTORS; v++)
#define EACH_ELEMENT(i) for (size_t i = 0; i < VECTOR_LANES; i++)

ALWAYS_INLINE Words splat(uint32_t value)
{
    return (Words){0} + value;
}

ALWAYS_INLINE Words lane_numbers(size_t vector)
{
    static const Lanes numbers = {{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
                                   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}};
    return ((const Words *)&numbers)[vector];
}

/* All ones in those of a vector's lanes that are among `lanes`. */
ALWAYS_INLINE Ints mask_of(uint32_t lanes, size_t vector)
{
#if VECTOR_LANES == 16
    return (Ints)_mm512_movm_epi32((__mmask16)(lanes >> vector * VECTOR_LANES));
#else
    Words bits = splat(1) << lane_numbers(vector);
    return (splat(lanes) & bits) == bits;
#endif
}

/* The reverse: the lanes whose sign bit is set. */
ALWAYS_INLINE uint32_t lanes_of(Ints mask, size_t vector)
{
    uint32_t lanes = 0;
#if VECTOR_LANES == 16
    lanes = _mm512_movepi32_mask((X86Ints)mask);
#elif VECTOR_LANES == 8
    lanes = (uint32_t)_mm256_movemask_ps((X86Floats)mask);
#else
    EACH_ELEMENT (i)
        lanes |= (uint32_t)mask[i] >> 31 << i;
#endif
    return lanes << vector * VECTOR_LANES;
}

ALWAYS_INLINE bool any_bit(Words bits)
{
#if VECTOR_LANES == 16
    return _mm512_test_epi32_mask((X86Ints)bits, (X86Ints)bits);
#elif VECTOR_LANES == 8
    return !_mm256_testz_si256((X86Ints)bits, (X86Ints)bits);
#else
    return ((Longs)bits)[0] | ((Longs)bits)[1];
#endif
}

ALWAYS_INLINE Words blend(Ints mask, Words when_set, Words when_clear)
{
#if VECTOR_LANES == 8
    return (Words)_mm256_blendv_ps((X86Floats)when_clear, (X86Floats)when_set, (X86Floats)mask);
#else
    return (when_set & (Words)mask) | (when_clear & ~(Words)mask);
#endif
}

/* For the operations on two vectors that are one instruction on x86, and a short expression elsewhere. */
#ifdef X86
#define X86_OR(intrinsic, a, b, otherwise) X86(intrinsic)((X86Ints)(a), (X86Ints)(b))
#else
#define X86_OR(intrinsic, a, b, otherwise) (otherwise)
#endif

ALWAYS_INLINE Words max_words(Words a, Words b)
{
    return (Words)X86_OR(max_epu32, a, b, blend(a > b, a, b));
}

ALWAYS_INLINE Words min_words(Words a, Words b)
{
    return (Words)X86_OR(min_epu32, a, b, blend(a < b, a, b));
}

ALWAYS_INLINE Shorts max_shorts(Shorts a, Shorts b)
{
    return (Shorts)X86_OR(max_epi16, a, b, blend((Ints)(a > b), (Words)a, (Words)b));
}

/* The products of the even lanes. */
ALWAYS_INLINE Longs multiply_even(Words a, Words b, bool is_signed)
{
    if (!is_signed)
        return (Longs)X86_OR(mul_epu32, a, b, ((Longs)a & UINT32_MAX) * ((Longs)b & UINT32_MAX));
    return (Longs)X86_OR(mul_epi32, a, b,
                         ((Longs){(uint64_t)((int64_t)(int32_t)a[0] * (int32_t)b[0]),
                                  (uint64_t)((int64_t)(int32_t)a[2] * (int32_t)b[2])}));
}

/* The sum of the products of each lane's two halves. */
ALWAYS_INLINE Ints multiply_halves(Shorts a, Shorts b)
{
    return (Ints)X86_OR(madd_epi16, a, b,
                        ((Ints)a >> 16) * ((Ints)b >> 16) +
                            ((Ints)((Words)a << 16) >> 16) * ((Ints)((Words)b << 16) >> 16));
}

/* In each quad: a0 b0 a1 b1, and a2 b2 a3 b3. */
ALWAYS_INLINE Words zip_low(Words a, Words b)
{
    return (Words)X86_OR(unpacklo_epi32, a, b, ((Words){a[0], b[0], a[1], b[1]}));
}

ALWAYS_INLINE Words zip_high(Words a, Words b)
{
    return (Words)X86_OR(unpackhi_epi32, a, b, ((Words){a[2], b[2], a[3], b[3]}));
}

/* In each quad: a0 a2 b0 b2, and a1 a3 b1 b3. */
ALWAYS_INLINE Words unzip_even(Words a, Words b)
{
#ifdef X86
    return (Words)X86(shuffle_ps)((X86Floats)a, (X86Floats)b, 0x88);
#else
    return (Words){a[0], a[2], b[0], b[2]};
#endif
}

ALWAYS_INLINE Words unzip_odd(Words a, Words b)
{
#ifdef X86
    return (Words)X86(shuffle_ps)((X86Floats)a, (X86Floats)b, 0xdd);
#else
    return (Words){a[1], a[3], b[1], b[3]};
#endif
}

/* In each quad, lane i of rows[j] changes places with lane j of rows[i]. */
ALWAYS_INLINE void transpose_quads(Words rows[QUAD])
{
    Words even_low = zip_low(rows[0], rows[2]), even_high = zip_high(rows[0], rows[2]);
    Words odd_low = zip_low(rows[1], rows[3]), odd_high = zip_high(rows[1], rows[3]);
    rows[0] = zip_low(even_low, odd_low);
    rows[1] = zip_high(even_low, odd_low);
    rows[2] = zip_low(even_high, odd_high);
    rows[3] = zip_high(even_high, odd_high);
}

/* Every lane gets the lane of its own quad that `which` names. */
ALWAYS_INLINE Words permute_quads(Words values, Words which)
{
#ifdef X86
    return (Words)X86(permutevar_ps)((X86Floats)values, (X86Ints)which);
#else
    return (Words){values[which[0] % 4], values[which[1] % 4], values[which[2] % 4], values[which[3] % 4]};
#endif
}

/* The same, for one lane that is known when this is compiled. */
ALWAYS_INLINE Words quad_lane(Words values, size_t lane)
{
#ifdef X86
    X86Ints x = (X86Ints)values;
    return (Words)(lane == 0   ? X86(shuffle_epi32)(x, 0)
                   : lane == 1 ? X86(shuffle_epi32)(x, 0x55)
                   : lane == 2 ? X86(shuffle_epi32)(x, 0xaa)
                               : X86(shuffle_epi32)(x, 0xff));
#else
    return splat(values[lane]);
#endif
}

/* Every lane gets the lane of the vector that the low bits of `which` name. */
ALWAYS_INLINE Words permute_vector(Words values, Words which)
{
#if VECTOR_LANES == 16
    return (Words)_mm512_permutexvar_epi32((X86Ints)which, (X86Ints)values);
#elif VECTOR_LANES == 8
    return (Words)_mm256_permutevar8x32_epi32((X86Ints)values, (X86Ints)which);
#else
    return permute_quads(values, which);
#endif
}

/* Every lane gets the lane of the whole warp that `which` names. `which` is below 32. */
ALWAYS_INLINE Words permute_warp(const Lanes *values, Words which)
{
#ifdef X86
    const Words *vectors = (const Words *)values;
    Words result = permute_vector(vectors[0], which);
#pragma GCC unroll 3
    for (int32_t v = 1; v < VECTORS; v++)
        result = blend((Ints)which > v * VECTOR_LANES - 1, permute_vector(vectors[v], which), result);
    return result;
#else
    return (Words){values->u[which[0]], values->u[which[1]], values->u[which[2]], values->u[which[3]]};
#endif
}

#ifdef X86
ALWAYS_INLINE __m128i x86_quad_at(const void *place)
{
    return _mm_loadu_si128((const __m128i *)place);
}
#endif

/* The same 16 bytes in every quad. */
ALWAYS_INLINE Words repeat_quad(const void *place)
{
#if VECTOR_LANES == 16
    return (Words)_mm512_broadcast_i32x4(x86_quad_at(place));
#elif VECTOR_LANES == 8
    return (Words)_mm256_broadcastsi128_si256(x86_quad_at(place));
#else
    return *(const Words *)place;
#endif
}

/* Quad q comes from base + offsets[q * step]. */
ALWAYS_INLINE Words quads_at(const uint8_t *base, const uint32_t *offsets, size_t step)
{
#if VECTOR_LANES == 16
    __m512i quads = _mm512_castsi128_si512(x86_quad_at(base + offsets[0]));
    quads = _mm512_inserti32x4(quads, x86_quad_at(base + offsets[step]), 1);
    quads = _mm512_inserti32x4(quads, x86_quad_at(base + offsets[2 * step]), 2);
    return (Words)_mm512_inserti32x4(quads, x86_quad_at(base + offsets[3 * step]), 3);
#elif VECTOR_LANES == 8
    return (Words)_mm256_set_m128i(x86_quad_at(base + offsets[step]), x86_quad_at(base + offsets[0]));
#else
    (void)step;
    return *(const Words *)(base + offsets[0]);
#endif
}

/* Quad q goes to place + q * step_bytes. */
ALWAYS_INLINE void put_quads(void *place, size_t step_bytes, Words quads)
{
    uint8_t *bytes = place;
#if VECTOR_LANES == 16
    _mm_storeu_si128((__m128i *)bytes, _mm512_castsi512_si128((X86Ints)quads));
    _mm_storeu_si128((__m128i *)(bytes + step_bytes), _mm512_extracti32x4_epi32((X86Ints)quads, 1));
    _mm_storeu_si128((__m128i *)(bytes + 2 * step_bytes), _mm512_extracti32x4_epi32((X86Ints)quads, 2));
    _mm_storeu_si128((__m128i *)(bytes + 3 * step_bytes), _mm512_extracti32x4_epi32((X86Ints)quads, 3));
#elif VECTOR_LANES == 8
    _mm_storeu_si128((__m128i *)bytes, _mm256_castsi256_si128((X86Ints)quads));
    _mm_storeu_si128((__m128i *)(bytes + step_bytes), _mm256_extracti128_si256((X86Ints)quads, 1));
#else
    (void)step_bytes;
    *(Words *)bytes = quads;
#endif
}

ALWAYS_INLINE Words magnitude_of(Ints values)
{
#ifdef X86
    return (Words)X86(abs_epi32)((X86Ints)values);
#else
    return blend(values < 0, 0 - (Words)values, (Words)values);
#endif
}

/* Towards zero. The result means nothing where it does not fit. */
ALWAYS_INLINE Ints ints_of(Floats values)
{
#ifdef X86
    return (Ints)X86(cvttps_epi32)((X86Floats)values);
#else
    Words fits = (Words)((values >= -0x1p31F) & (values < 0x1p31F));
    return __builtin_convertvector((Floats)((Words)values & fits), Ints);
#endif
}

ALWAYS_INLINE Floats floats_of(Ints values)
{
    return __builtin_convertvector(values, Floats);
}

/* Where either is a NaN. */
ALWAYS_INLINE Ints unordered(Floats a, Floats b)
{
#if VECTOR_LANES == 8
    return (Ints)_mm256_cmp_ps((X86Floats)a, (X86Floats)b, _CMP_UNORD_Q);
#else
    return (a != a) | (b != b); /* NOLINT(misc-redundant-expression) */
#endif
}

ALWAYS_INLINE Floats fused(Floats a, Floats b, Floats c)
{
#ifdef X86
    return X86(fmadd_ps)(a, b, c);
#else
    return (Floats){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                    fmaf(a[3], b[3], c[3])};
#endif
}

ALWAYS_INLINE Doubles fused_doubles(Doubles a, Doubles b, Doubles c)
{
#ifdef X86
    return X86(fmadd_pd)(a, b, c);
#else
    return (Doubles){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
#endif
}

ALWAYS_INLINE Floats square_root(Floats values)
{
#ifdef X86
    return X86(sqrt_ps)(values);
#else
    return (Floats){sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3])};
#endif
}

/* Each lane's low FP16 and then its high one. A NaN's payload is not defined. */
ALWAYS_INLINE void widen_fp16(Words pairs, Floats halves[2])
{
#if VECTOR_LANES == 16
    halves[0] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((X86Ints)pairs));
    halves[1] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((X86Ints)(pairs >> 16)));
#elif VECTOR_LANES == 8
    __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    __m256i sorted =
        _mm256_permute4x64_epi64(_mm256_shuffle_epi8((X86Ints)pairs, _mm256_set_m128i(order, order)), 0xd8);
    halves[0] = _mm256_cvtph_ps(_mm256_castsi256_si128(sorted));
    halves[1] = _mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1));
#else
    EACH_ELEMENT (i) {
        halves[0][i] = narrow_value(&fp16_format, pairs[i]);
        halves[1][i] = narrow_value(&fp16_format, pairs[i] >> 16);
    }
#endif
}

/* To the nearest FP16, in each lane's low half. */
ALWAYS_INLINE Words nearest_fp16(Floats values)
{
#ifdef X86
#if VECTOR_LANES == 16 /* unoptimised, GCC's form without a mask trips -Wconversion */
    Words bits = (Words)_mm512_cvtepu16_epi32(
        _mm512_maskz_cvtps_ph(0xffff, (X86Floats)values, _MM_FROUND_TO_NEAREST_INT));
#else
    Words bits = (Words)_mm256_cvtepu16_epi32(_mm256_cvtps_ph((X86Floats)values, _MM_FROUND_TO_NEAREST_INT));
#endif
    return blend(unordered(values, values), splat(NARROW_NAN), bits);
#else
    Words bits = {0};
    EACH_ELEMENT (i)
        bits[i] = narrow_bits(&fp16_format, values[i], FE_TONEAREST);
    return bits;
#endif
}

ALWAYS_INLINE Words nearest_bf16(Floats values)
{
    Words bits = (Words)values;
    return blend(unordered(values, values), splat(NARROW_NAN), (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

ALWAYS_INLINE Words flush_subnormals(Words bits)
{
    return bits & ~((Words)((bits & 0x7f800000) == 0) >> 1);
}

/* Gives every NaN the GPU's bits. They are rare, so it first looks for one. */
ALWAYS_INLINE void make_nans_canonical(Words bits[VECTORS])
{
    Ints found = {0};
#pragma GCC unroll 4
    for (size_t v = 0; v < VECTORS; v += 2)
        found |= unordered((Floats)bits[v], (Floats)bits[v + 1]);
    if (__builtin_expect(!lanes_of(found, 0), 1))
        return;
    EACH_VECTOR (v)
        bits[v] = blend(unordered((Floats)bits[v], (Floats)bits[v]), splat(FP32_NAN), bits[v]);
}

#endif

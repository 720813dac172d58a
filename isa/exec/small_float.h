/* The formats of the OCP microscaling specification: six-bit and four-bit numbers, which have no infinity and
 * no NaN, and the scale that is only an exponent. */
#ifndef SMSIM_EXEC_SMALL_FLOAT_H
#define SMSIM_EXEC_SMALL_FLOAT_H

#include "isa/exec/narrow_float.h"

#include <string.h>

typedef struct {
    uint32_t exponent_bits;
    uint32_t fraction_bits;
} SmallFormat;

static const SmallFormat e2m3_format = {2, 3}, e3m2_format = {3, 2}, e2m1_format = {2, 1};

ALWAYS_INLINE uint32_t small_sign_bit(SmallFormat format)
{
    return 1U << (format.exponent_bits + format.fraction_bits);
}

ALWAYS_INLINE int small_least_exponent(SmallFormat format)
{
    return 2 - (1 << (format.exponent_bits - 1));
}

/* Of the low bits. */
static inline float small_value(SmallFormat format, uint32_t bits)
{
    uint32_t magnitude = bits & (small_sign_bit(format) - 1), field = magnitude >> format.fraction_bits;
    uint32_t binade = field ? field - 1 : 0;
    float value = ldexpf((float)(magnitude - (binade << format.fraction_bits)),
                         (int)binade + small_least_exponent(format) - (int)format.fraction_bits);
    return bits & small_sign_bit(format) ? -value : value;
}

/* To the nearest value. A NaN becomes the largest positive one. */
static inline uint32_t small_bits(SmallFormat format, float value)
{
    int least = small_least_exponent(format);
    float magnitude = fminf(fabsf(value), small_value(format, small_sign_bit(format) - 1));
    int exponent = ilogbf(fmaxf(magnitude, ldexpf(1, least)));
    uint32_t bits = ((uint32_t)(exponent - least) << format.fraction_bits) +
                    (uint32_t)nearbyintf(ldexpf(magnitude, (int)format.fraction_bits - exponent));
    return bits | (signbit(value) && !isnan(value) ? small_sign_bit(format) : 0);
}

/* Sixteen bytes of memory hold sixteen such numbers without gaps, and then padding. This gives each a byte.
 */
static inline void small_unpack_sixteen(const uint8_t packed[16], uint32_t width, uint8_t out[16])
{
    for (size_t half = 0; half < 2; half++) {
        uint64_t eight = 0;
        memcpy(&eight, packed + half * width, sizeof eight);
        for (uint32_t i = 0; i < 8; i++)
            out[half * 8 + i] = (uint8_t)(eight >> i * width & ((1U << width) - 1));
    }
}

enum { E8_BIAS = 127, E8_NAN = 0xff };

/* Of the low byte. */
ALWAYS_INLINE float e8_value(uint32_t bits)
{
    bits &= 0xff;
    return bits == E8_NAN ? NAN : bits ? float_of_bits(bits << 23) : 0x1p-127F;
}

/* Of the magnitude, rounded down or up. */
static inline uint32_t e8_bits(float value, bool rounds_up, bool stays_finite)
{
    uint32_t bits = bits_of_float(value) >> 23 & 0xff;
    bits += rounds_up && fabsf(value) > e8_value(bits);
    return isnan(value) ? E8_NAN : stays_finite && bits == E8_NAN ? E8_NAN - 1 : bits;
}

#endif

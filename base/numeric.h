#ifndef SMSIM_BASE_NUMERIC_H
#define SMSIM_BASE_NUMERIC_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline uint32_t divide_up(uint32_t value, uint32_t unit)
{
    return value / unit + (value % unit != 0);
}

static inline uint32_t round_up(uint32_t value, uint32_t unit)
{
    return divide_up(value, unit) * unit;
}

/* __builtin_popcount would be a library call on a target without a population-count instruction. */
static inline uint32_t bit_count(uint32_t bits)
{
    bits -= (bits >> 1) & 0x55555555U;
    bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
    return (((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U) >> 24;
}

static inline uint32_t reverse_bits(uint32_t bits)
{
    bits = (bits >> 1 & 0x55555555) | (bits & 0x55555555) << 1;
    bits = (bits >> 2 & 0x33333333) | (bits & 0x33333333) << 2;
    return __builtin_bswap32((bits >> 4 & 0x0f0f0f0f) | (bits & 0x0f0f0f0f) << 4);
}

static inline uint64_t bit(uint32_t index)
{
    return (uint64_t)1 << index;
}

/* The lowest `count` bits, for counts up to 64. */
static inline uint64_t low_bits(uint32_t count)
{
    return count >= 64 ? UINT64_MAX : bit(count) - 1;
}

static inline uint32_t lowest_bit(uint64_t bits)
{
    return (uint32_t)__builtin_ctzll(bits);
}

static inline uint32_t take_lowest_bit(uint64_t *bits)
{
    uint32_t index = lowest_bit(*bits);
    *bits &= *bits - 1;
    return index;
}

static inline uint32_t scramble(uint64_t value)
{
    value *= 0x9e3779b97f4a7c15ULL;
    return (uint32_t)(((value ^ (value >> 29)) * 0xbf58476d1ce4e5b9ULL) >> 32);
}

/* Divides numbers below 2^63 by multiplying (Granlund and Montgomery, PLDI 1994). */
typedef struct {
    uint64_t multiplier;
    uint32_t shift;
    uint32_t value;
} Divisor;

__extension__ typedef unsigned __int128 WideProduct;

static inline Divisor divisor_of(uint32_t value)
{
    uint32_t shift = value > 1 ? 32 - (uint32_t)__builtin_clz(value - 1) : 0;
    return (Divisor){(uint64_t)((((WideProduct)1 << (63 + shift)) + value - 1) / value), shift, value};
}

static inline uint64_t divide(uint64_t number, Divisor by)
{
    return (uint64_t)((WideProduct)(number * 2) * by.multiplier >> 64) >> by.shift;
}

typedef struct {
    uint64_t round;
    uint32_t bucket;
} Dealt;

static inline uint32_t first_bucket_of(uint64_t round, uint32_t buckets)
{
    return (uint32_t)(((uint64_t)scramble(round) * buckets) >> 32);
}

/* Maps an item to a bucket, as addresses are spread over slices or channels. Each round of consecutive items
 * takes every bucket once, starting at a bucket that a hash of the round picks. So a contiguous range fills
 * the buckets evenly and power-of-two strides do not pile up, for any number of buckets. */
static inline Dealt interleave(uint64_t item, Divisor buckets)
{
    uint64_t round = divide(item, buckets);
    uint32_t bucket = (uint32_t)(item - round * buckets.value) + first_bucket_of(round, buckets.value);
    return (Dealt){round, bucket >= buckets.value ? bucket - buckets.value : bucket};
}

/* Like interleave, but 2^shift consecutive items stay together. The result's `round` is the item's index
 * within its bucket. */
static inline Dealt interleave_stripes(uint64_t item, uint32_t shift, Divisor buckets)
{
    Dealt stripe = interleave(item >> shift, buckets);
    return (Dealt){stripe.round << shift | (item & (bit(shift) - 1)), stripe.bucket};
}

static inline uint64_t item_dealt(Dealt dealt, uint32_t buckets)
{
    uint32_t first = first_bucket_of(dealt.round, buckets);
    return dealt.round * buckets +
           (dealt.bucket >= first ? dealt.bucket - first : dealt.bucket + buckets - first);
}

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

#endif

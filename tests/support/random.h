/* SplitMix64, so that a seed means the same on every machine. */
#ifndef SMSIM_TESTS_RANDOM_H
#define SMSIM_TESTS_RANDOM_H

#include "base/alloc.h"

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random)
{
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15ULL;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ULL;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebULL;
    return mixed ^ (mixed >> 31);
}

static inline uint32_t random_below(Random *random, uint64_t limit)
{
    return (uint32_t)(random_bits(random) % limit);
}

#define random_item(random, array) ((array)[random_below(random, COUNT_OF(array))])

#endif

/* What an access has beyond its address goes in that address's upper bits. No GPU has an address with the top
 * bit set, so that bit says that there are marks:
 *
 *        63    62      61 60                47 46        0
 *     [marked][ eviction ][ shared word, mod 2^14 ][ address ]
 *
 * The eviction priority is that of an L2 cache policy. The shared word is where an asynchronous write puts
 * the lane's data; its low bits are enough to find bank conflicts. */
#ifndef SMSIM_SASS_ADDRESS_MARKS_H
#define SMSIM_SASS_ADDRESS_MARKS_H

#include "base/numeric.h"
#include "isa/sass/cache_hints.h"

enum { MARKED_ADDRESS_BITS = 47, MARKED_WORD_BITS = 14, MARKED_EVICTION_SHIFT = 61, MARKED_WORD_BYTES = 4 };

static inline bool address_has_marks(uint64_t address)
{
    return address >> 63;
}

static inline uint64_t address_without_marks(uint64_t address)
{
    return address_has_marks(address) ? address & low_bits(MARKED_ADDRESS_BITS) : address;
}

static inline uint64_t mark_of_eviction(Eviction eviction)
{
    return bit(63) | (uint64_t)eviction << MARKED_EVICTION_SHIFT;
}

static inline uint64_t mark_of_shared_offset(uint64_t offset)
{
    return bit(63) | (offset / MARKED_WORD_BYTES & low_bits(MARKED_WORD_BITS)) << MARKED_ADDRESS_BITS;
}

static inline Eviction marked_eviction(uint64_t address)
{
    return address_has_marks(address) ? (Eviction)(address >> MARKED_EVICTION_SHIFT & 3) : EVICT_UNCHANGED;
}

static inline uint64_t marked_shared_offset(uint64_t address)
{
    return (address >> MARKED_ADDRESS_BITS & low_bits(MARKED_WORD_BITS)) * MARKED_WORD_BYTES;
}

#endif

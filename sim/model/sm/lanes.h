#ifndef SMSIM_SM_LANES_H
#define SMSIM_SM_LANES_H

#include "traces/stream.h"

/* One address for each active lane, lowest lane first. */
static inline const uint64_t *active_addresses(const WarpStep *step, uint64_t storage[WARP_LANES])
{
    if (step->form == ADDRESSES_LISTED)
        return step->addresses;
    for (uint32_t i = 0; i < WARP_LANES; i++)
        storage[i] = step->addresses[0] + i * step->addresses[1];
    return storage;
}

/* Whether the active lanes cover one unbroken, ascending range of memory. */
static inline bool is_contiguous(const WarpStep *step, uint32_t lane_bytes)
{
    return step->form == ADDRESSES_STRIDED && step->addresses[1] == lane_bytes;
}

/* Whether they all have one address. */
static inline bool is_uniform(const WarpStep *step)
{
    return (step->lanes & (step->lanes - 1)) == 0 ||
           (step->form == ADDRESSES_STRIDED && step->addresses[1] == 0);
}

/* Whether no lane's bytes cross into another word. This may miss a case. */
static inline bool stay_in_words(const WarpStep *step, uint32_t lane_bytes, uint32_t word_bytes)
{
    if (step->form != ADDRESSES_LISTED)
        return step->addresses[1] % word_bytes == 0 &&
               step->addresses[0] % word_bytes + lane_bytes <= word_bytes;
    uint64_t offsets = 0;
    for (size_t i = 0, count = bit_count(step->lanes); i < count; i++)
        offsets |= step->addresses[i];
    return offsets % word_bytes + lane_bytes <= word_bytes;
}

#endif

/* The SM's cache for instructions and constants, behind the L0 and first-level constant caches.
 * Each launch has addresses of its own, so it finds all of these caches cold, as on hardware. */
#ifndef SMSIM_SM_CODE_CACHE_H
#define SMSIM_SM_CODE_CACHE_H

#include "sim/model/sm/sm.h"

enum { LAUNCH_LINE_BITS = 26, CODE_REGION_BIT = 56, CONSTANT_BANK_BITS = 16 };

static inline uint64_t first_code_line_of(const Launch *launch)
{
    return bit(CODE_REGION_BIT) | (uint64_t)launch->number << LAUNCH_LINE_BITS;
}

static inline uint64_t constant_address_of(const Warp *warp, uint32_t address)
{
    return (warp->first_code_line | bit(LAUNCH_LINE_BITS - 1)) * LINE_BYTES + address;
}

static inline bool is_in_parameter_bank(uint64_t constant_address)
{
    return (constant_address & low_bits(LAUNCH_LINE_BITS - 1)) >> CONSTANT_BANK_BITS == 0;
}

/* Sets up this cache and the ones in front of it. */
void code_caches_init(Sm *sm);
void code_caches_free(Sm *sm);

static inline bool code_cache_has(Sm *sm, uint64_t line)
{
    return timed_cache_find(&sm->code_lines, line) != NEVER;
}

/* For a launch's first block on the SM. The launch's cost includes the time that the prefetch took. */
void code_cache_take_prefetched(Sm *sm, const Block *block, Cycle now);
/* Returns the request that brings the line, sending one if there is none. */
uint32_t code_cache_request(Sm *sm, Launch *launch, uint64_t line, Cycle now);
/* The same for a warp that parks. If too many are in flight it does nothing: any fill makes the warp try
 * again. */
void code_cache_request_for_warp(Sm *sm, Launch *launch, uint64_t line, Cycle now);
/* Keeps the prefetcher ahead of `line`, up to `last`. */
void code_cache_stream(Sm *sm, Launch *launch, uint64_t line, uint64_t last, Cycle now);
void code_cache_fill(Sm *sm, uint32_t request, Cycle now);

#endif

#include "sim/studies/detail/patterns.h"

#include "base/alloc.h"
#include "sim/model/sm/banks.h"

/* A page's numbers are exact to 53 bits. */
enum { ADDRESS_BITS = 48 };

static uint64_t hash_of(const Pattern *pattern)
{
    uint64_t hash = (uint64_t)pattern->count << 8 | pattern->space;
    for (uint32_t i = 0; i < pattern->count; i++) {
        hash =
            (hash ^ pattern->offsets[i] ^ (uint64_t)pattern->passes[i] << ADDRESS_BITS) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

static uint32_t add_once(LaunchDetail *launch, const Pattern *pattern)
{
    uint32_t *known = map_slot(&launch->pattern_by_hash, hash_of(pattern));
    if (*known && memcmp(&launch->patterns[*known - 1], pattern, sizeof *pattern) == 0)
        return *known - 1;
    launch->patterns = alloc_reserve(launch->patterns, &launch->pattern_capacity, launch->pattern_count + 1,
                                     sizeof *pattern);
    launch->patterns[launch->pattern_count++] = *pattern;
    *known = (uint32_t)launch->pattern_count;
    return *known - 1;
}

void patterns_note(LaunchDetail *launch, IssueRecord *issue, const WarpStep *step, const GpuConfig *config)
{
    const SassInstr *sass = issue->instr->sass;
    WarpStep access = *step;
    access.lanes = banks_addressing_lanes(sass, step->lanes);
    if (!sass_accesses_memory(sass) || !access.lanes ||
        (step->form != ADDRESSES_STRIDED && step->form != ADDRESSES_LISTED))
        return;
    Pattern pattern = {.count = bit_count(access.lanes), .space = step->space};
    issue->lowest_address = UINT64_MAX;
    for (uint32_t i = 0; i < pattern.count; i++) {
        pattern.offsets[i] = address_without_marks(step_address(step, i)) & low_bits(ADDRESS_BITS);
        issue->lowest_address = min_u64(issue->lowest_address, pattern.offsets[i]);
    }
    for (uint32_t i = 0; i < pattern.count; i++)
        pattern.offsets[i] -= issue->lowest_address;
    if (step->space == SPACE_SHARED)
        banks_assign_passes(banks_of_shared_memory(config, launch->wide_banks), &access,
                            sass->memory.lane_bytes, banks_use_of(sass), pattern.passes);
    issue->pattern = add_once(launch, &pattern);
}

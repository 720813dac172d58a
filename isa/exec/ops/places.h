/* The quick way to a warp's data, for when all its lanes are aligned and lie in one allocation, one block's
 * shared memory or their own stacks. One check of bounds then serves all. Where these functions return false
 * they have done nothing, and addresses.h goes lane by lane. */
#ifndef SMSIM_EXEC_OPS_PLACES_H
#define SMSIM_EXEC_OPS_PLACES_H

#include "isa/exec/addresses.h"
#include "isa/exec/update.h"

/* Inactive lanes have the first active one's offset, so that all can be read. */
typedef struct {
    Lanes offsets;
    uint8_t *host;
    bool is_global;
    bool is_logged; /* the access must go to the block's log */
} Places;

ALWAYS_INLINE LanePlaces lane_places(const Places *places, uint32_t lanes, uint32_t bytes)
{
    return (LanePlaces){places->host, places->offsets.u, lanes, bytes};
}

ALWAYS_INLINE bool lanes_step_by(const Lanes *offsets, uint32_t step)
{
    Words uneven = {0}, expected = lane_numbers(0) * step + offsets->u[0];
    EACH_VECTOR (v) {
        uneven |= ((const Words *)offsets)[v] ^ expected;
        expected += step * VECTOR_LANES;
    }
    return !any_bit(uneven);
}

/* Whether the whole warp's data is one run of memory, in order of lane. */
ALWAYS_INLINE bool is_coalesced(const Places *places, uint32_t lanes, uint32_t bytes)
{
    const uint32_t *offsets = places->offsets.u;
    return lanes == UINT32_MAX &&
           (uint64_t)offsets[0] + (WARP_LANES - 1) * (uint64_t)bytes == offsets[WARP_LANES - 1] &&
           lanes_step_by(&places->offsets, bytes);
}

static __attribute__((noinline, unused)) void report_some_lanes(ExecOutcome *outcome, const Lanes *offsets,
                                                                uint64_t start, uint32_t lanes)
{
    uint64_t *restrict values = outcome->values;
    size_t count = 0;
    uint64_t uneven = 0;
    EACH_OF (i, lanes)
        values[count++] = start + offsets->u[i];
    for (size_t i = 2; i < count && !uneven; i++)
        uneven = (values[i] - values[i - 1]) ^ (values[1] - values[0]);
    outcome->strided = !uneven;
    if (!uneven)
        values[1] = count > 1 ? values[1] - values[0] : 0;
}

/* As report_values, for the addresses `start` + `offsets`. */
ALWAYS_INLINE void report_offsets(ExecWarp *warp, const Lanes *restrict offsets, uint64_t start,
                                  MemorySpace space, uint32_t lanes)
{
    ExecOutcome *outcome = &warp->outcome;
    uint64_t *restrict values = outcome->values;
    outcome->has_values = true;
    outcome->space = space;
    if (lanes != UINT32_MAX) {
        report_some_lanes(outcome, offsets, start, lanes);
        return;
    }
    uint64_t first = offsets->u[0], stride = offsets->u[1] - first;
    outcome->strided = first + (WARP_LANES - 1) * stride == offsets->u[WARP_LANES - 1] &&
                       lanes_step_by(offsets, (uint32_t)stride);
    if (outcome->strided) {
        values[0] = start + first;
        values[1] = stride;
    } else {
        EACH_LANE (i)
            values[i] = start + offsets->u[i];
    }
}

/* Stores the offsets, and returns whether none is above `most` and all, plus `start`, are aligned. */
ALWAYS_INLINE bool take_offsets(Words offsets[VECTORS], uint32_t first_offset, uint32_t lanes, uint32_t start,
                                uint32_t most, uint32_t bytes, Lanes *out)
{
    if (lanes != UINT32_MAX) {
        EACH_VECTOR (v)
            offsets[v] = blend(mask_of(lanes, v), offsets[v], splat(first_offset));
    }
    Words largest = splat(most), all_bits = splat(start);
    EACH_VECTOR (v) {
        largest = max_words(largest, offsets[v]);
        all_bits |= offsets[v];
        ((Words *)out)[v] = offsets[v];
    }
    return !any_bit((largest ^ most) | (all_bits & (bytes - 1)));
}

/* For a 32-bit address in the block's own shared memory. It reports nothing. */
ALWAYS_INLINE bool find_in_shared(const ExecWarp *warp, const Address *address, uint32_t lanes,
                                  uint32_t bytes, Places *out)
{
    const Lanes *base = vector_of(warp, &address->base);
    uint32_t start = warp->launch->shared_start, size = warp->launch->shared_end - start,
             scale = address->scale;
    uint32_t term = (uint32_t)address->offset + vector_of(warp, &address->uniform)->u[0] -
                    (warp->block->rank << RANK_SHIFT) - start;
    Words offsets[VECTORS];
    EACH_VECTOR (v)
        offsets[v] = (((const Words *)base)[v] << scale) + term;
    out->host = warp->block->shared + start;
    out->is_global = out->is_logged = false;
    return size >= bytes && take_offsets(offsets, (base->u[lowest_bit(lanes)] << scale) + term, lanes, start,
                                         size - bytes, bytes, &out->offsets);
}

ALWAYS_INLINE bool find_and_report_shared(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t bytes,
                                          Places *out)
{
    if (!find_in_shared(warp, &in->address, lanes, bytes, out))
        return false;
    if (!warp->is_quiet)
        report_offsets(warp, &out->offsets, warp->launch->shared_start, SPACE_SHARED, lanes);
    return true;
}

static inline bool has_short_shared_address(const ExecInstr *in)
{
    return in->space == SPACE_SHARED && !in->address.wide_base && !in->address.wide_uniform;
}

/* An instruction mostly stays in one allocation, so the block remembers which. NULL if there is none. */
ALWAYS_INLINE const Allocation *allocation_at(const ExecWarp *warp, const ExecInstr *in, uint64_t address)
{
    const DeviceMemory *memory = &warp->launch->device->memory;
    uint32_t *hint = &warp->block->allocation_hints[(uintptr_t)in / alignof(ExecInstr) % ALLOCATION_HINTS];
    if (*hint < memory->count &&
        address - memory->allocations[*hint].address < memory->allocations[*hint].bytes)
        return &memory->allocations[*hint];
    const Allocation *found = device_memory_below(memory, address);
    *hint = found ? (uint32_t)(found - memory->allocations) : 0;
    return found;
}

/* The lanes' addresses as `segment` plus 32 bits each, if they can be written so. */
typedef struct {
    uint64_t segment;
    uint32_t first; /* of the first active lane */
    Words low[VECTORS];
} SplitAddresses;

ALWAYS_INLINE bool split_addresses(const ExecWarp *warp, const Address *address, uint32_t lanes,
                                   SplitAddresses *out)
{
    const Lanes *base = vector_of(warp, &address->base), *uniform = vector_of(warp, &address->uniform);
    uint32_t first = lowest_bit(lanes);
    out->segment =
        (uint64_t)address->offset + (address->wide_uniform ? wide_lane(uniform, 0) : uniform->u[0]);
    out->first = base->u[first];
    EACH_VECTOR (v)
        out->low[v] = ((const Words *)base)[v];
    if (address->wide_base) {
        uint32_t high = base[1].u[first];
        Words differs = {0};
        out->segment += (uint64_t)high << 32;
        EACH_VECTOR (v)
            differs |= ((const Words *)&base[1])[v] ^ high;
        return !any_bit(differs) || !(lanes & ~lanes_equal_to(&base[1], high));
    }
    if (!address->wide_uniform) {
        EACH_VECTOR (v)
            out->low[v] = (out->low[v] << address->scale) + (uint32_t)out->segment;
        out->first = (out->first << address->scale) + (uint32_t)out->segment;
        out->segment = 0;
    }
    return true;
}

/* Fills in the host's address and the offsets, and gives the address that those start from. */
ALWAYS_INLINE bool fit_in_region(SplitAddresses *addresses, Region region, uint32_t lanes, uint32_t bytes,
                                 uint64_t *start, Places *out)
{
    int64_t below = (int64_t)(region.low - addresses->segment);
    uint32_t skipped = below < 0 ? 0 : (uint32_t)below;
    *start = addresses->segment + skipped;
    int64_t room = (int64_t)(region.high - bytes - *start);
    if (below > UINT32_MAX || room < 0 || !region.host)
        return false;
    EACH_VECTOR (v)
        addresses->low[v] -= skipped;
    out->host = region.host + (*start - region.low);
    return take_offsets(addresses->low, addresses->first - skipped, lanes, (uint32_t)*start,
                        (uint32_t)min_u64((uint64_t)room, UINT32_MAX - skipped), bytes, &out->offsets);
}

/* Local memory, or shared memory through a generic address. */
static __attribute__((noinline, unused)) bool find_in_own_memory(ExecWarp *warp, const ExecInstr *in,
                                                                 uint32_t lanes, Places *out)
{
    SplitAddresses addresses;
    if (!split_addresses(warp, &in->address, lanes, &addresses))
        return false;
    uint64_t first = addresses.segment + addresses.first, start = 0;
    Access access = {in->space, first, in->bytes, false, in->any_block}, resolved = access_resolved(access);
    if (resolved.space == SPACE_GLOBAL || (resolved.space == SPACE_SHARED && warp->block->cluster))
        return false;
    Region region = region_of(warp, access, first);
    if (!fit_in_region(&addresses, region, lanes, in->bytes, &start, out))
        return false;
    if (!warp->is_quiet)
        report_offsets(warp, &out->offsets, start - (first - resolved.address), resolved.space, lanes);
    EACH_VECTOR (v)
        ((Words *)&out->offsets)[v] += lane_numbers(v) * (uint32_t)region.lane_step;
    out->is_global = out->is_logged = false;
    return true;
}

/* Whether the lanes' values go up by `step`, with no carry. */
ALWAYS_INLINE bool counts_up(const Lanes *values, uint32_t step)
{
    return values->u[0] < values->u[WARP_LANES - 1] && lanes_step_by(values, step);
}

/* The quickest way of all, for a whole warp whose data is one run of global memory. Gives that run, or NULL.
 */
ALWAYS_INLINE uint8_t *find_coalesced(ExecWarp *warp, const ExecInstr *in, uint32_t bytes, bool writes,
                                      bool *is_logged)
{
    const Address *address = &in->address;
    const Lanes *base = vector_of(warp, &address->base), *uniform = vector_of(warp, &address->uniform);
    if (!address->wide_base || !counts_up(base, bytes) || !lanes_step_by(base + 1, 0))
        return NULL;
    uint64_t start = wide_lane(base, 0) + (uint64_t)address->offset +
                     (address->wide_uniform ? wide_lane(uniform, 0) : uniform->u[0]);
    const Allocation *found = allocation_at(warp, in, start);
    if (!found || start % bytes || start - found->address >= found->bytes ||
        found->bytes - (start - found->address) < (uint64_t)WARP_LANES * bytes)
        return NULL;
    report_operands(warp, start, bytes);
    warp->outcome.space = SPACE_GLOBAL;
    *is_logged = access_note(warp, found, writes);
    return device_memory_at(&warp->launch->device->memory, start);
}

/* The same in the block's own shared memory, where each lane is `step` bytes on: `bytes`, or 0 for a
 * broadcast. */
ALWAYS_INLINE uint8_t *find_shared_row(ExecWarp *warp, const ExecInstr *in, uint32_t bytes, uint32_t step)
{
    const Address *address = &in->address;
    const Lanes *base = vector_of(warp, &address->base);
    if ((base->u[WARP_LANES - 1] - base->u[0]) << address->scale != (WARP_LANES - 1) * step ||
        (base->u[1] - base->u[0]) << address->scale != step || !lanes_step_by(base, base->u[1] - base->u[0]))
        return NULL;
    uint32_t start = (base->u[0] << address->scale) + (uint32_t)address->offset +
                     vector_of(warp, &address->uniform)->u[0] - (warp->block->rank << RANK_SHIFT);
    if (start % bytes || start < warp->launch->shared_start ||
        (uint64_t)start + (uint64_t)(WARP_LANES - 1) * step + bytes > warp->launch->shared_end)
        return NULL;
    if (!warp->is_quiet) {
        report_operands(warp, start, step);
        warp->outcome.space = SPACE_SHARED;
    }
    return warp->block->shared + start;
}

/* For in->address, in any space. It reports the addresses, and logs a load if need be. */
ALWAYS_INLINE bool find_places(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t bytes,
                               bool writes, Places *out)
{
    const DeviceMemory *memory = &warp->launch->device->memory;
    SplitAddresses addresses;
    if (in->space > SPACE_GLOBAL)
        return find_in_own_memory(warp, in, lanes, out);
    if (!split_addresses(warp, &in->address, lanes, &addresses))
        return false;
    uint64_t first = addresses.segment + addresses.first, start = 0;
    if (first - DEVICE_MEMORY_START >= memory->span_bytes)
        return find_in_own_memory(warp, in, lanes, out);
    const Allocation *found = allocation_at(warp, in, first);
    if (!found || !fit_in_region(&addresses, region_of_allocation(memory, found), lanes, bytes, &start, out))
        return false;
    report_offsets(warp, &out->offsets, start, SPACE_GLOBAL, lanes);
    out->is_global = true;
    out->is_logged = access_note(warp, found, writes);
    if (out->is_logged && !writes) {
        LanePlaces places = lane_places(out, lanes, bytes);
        if (is_coalesced(out, lanes, bytes))
            memory_log_load(warp->block->log, out->host + out->offsets.u[0], (size_t)WARP_LANES * bytes);
        else
            memory_log_load_lanes(warp->block->log, &places);
    }
    return true;
}

#endif

/* A warp's addresses: working them out, reporting them, and finding them in the host's memory. This serves
 * any addresses at all; ops/places.h is quicker for the usual ones. */
#ifndef SMSIM_EXEC_ADDRESSES_H
#define SMSIM_EXEC_ADDRESSES_H

#include "isa/exec/access.h"
#include "isa/exec/lanes.h"

#define CACHE_HINTS                                                                                          \
    "STRONG|CONSTANT|MMIO|SYS|GPU|SM|CTA|PRIVATE|EF|EL|EU|EN|LU|NA|LTC64B|LTC128B|LTC256B|U|BYPASS|CA|CG|"   \
    "CI|CS|CV|WT|T|P|EFL2|ELL2|ENL2"

/* Inactive lanes get the first active one's address, so that whole vectors can be checked and read. */
typedef struct {
    alignas(32) uint64_t at[WARP_LANES];
} Addresses;

typedef struct {
    alignas(32) uint8_t *at[WARP_LANES];
} Pointers;

ALWAYS_INLINE void compute_addresses(const ExecWarp *warp, const Address *address, uint32_t lanes,
                                     Addresses *restrict out)
{
    const Lanes *base = vector_of(warp, &address->base), *uniform = vector_of(warp, &address->uniform);
    uint64_t offset =
        (uint64_t)address->offset + (address->wide_uniform ? wide_lane(uniform, 0) : uniform->u[0]);
    if (address->wide_base) {
        EACH_LANE (i)
            out->at[i] = wide_lane(base, i) + offset;
    } else if (address->wide_uniform) {
        EACH_LANE (i)
            out->at[i] = base->u[i] + offset;
    } else {
        EACH_LANE (i)
            out->at[i] = (uint32_t)((base->u[i] << address->scale) + (uint32_t)offset);
    }
    if (lanes == UINT32_MAX)
        return;
    uint64_t first = out->at[lowest_bit(lanes)];
    EACH_LANE (i)
        out->at[i] = has_lane(lanes, i) ? out->at[i] : first;
}

ALWAYS_INLINE void report_values(ExecWarp *warp, const Addresses *restrict addresses, uint64_t window,
                                 MemorySpace space, uint32_t lanes)
{
    ExecOutcome *outcome = &warp->outcome;
    uint64_t *restrict values = outcome->values;
    size_t count = 0;
    uint64_t uneven = 0;
    if (lanes == UINT32_MAX) {
        uint64_t stride = addresses->at[1] - addresses->at[0], expected = addresses->at[0];
        EACH_LANE (i) {
            uneven |= addresses->at[i] ^ expected;
            expected += stride;
            values[i] = addresses->at[i] - window;
        }
        count = WARP_LANES;
    } else {
        EACH_OF (i, lanes)
            values[count++] = addresses->at[i] - window;
        for (size_t i = 2; i < count; i++)
            uneven |= (values[i] - values[i - 1]) ^ (values[1] - values[0]);
    }
    outcome->has_values = true;
    outcome->space = space;
    outcome->strided = !uneven;
    if (!uneven)
        values[1] = count > 1 ? values[1] - values[0] : 0;
}

static __attribute__((noinline, unused)) void report_cluster_addresses(ExecWarp *warp, const Addresses *given,
                                                                       uint64_t window, bool any_block,
                                                                       uint32_t lanes)
{
    Addresses addresses;
    EACH_LANE (i) {
        uint64_t address = given->at[i] - window;
        addresses.at[i] = any_block && address >> RANK_SHIFT != warp->block->rank
                              ? remote_step_address(address)
                              : address & SHARED_OFFSET_MASK;
    }
    report_values(warp, &addresses, 0, SPACE_SHARED, lanes);
}

/* Timing has one space for an instruction: that of its first lane. */
ALWAYS_INLINE void report_addresses(ExecWarp *warp, const Addresses *restrict addresses, Access first,
                                    uint32_t lanes)
{
    first.address = addresses->at[lowest_bit(lanes)];
    first = access_resolved(first);
    uint64_t window = addresses->at[lowest_bit(lanes)] - first.address;
    if (first.space == SPACE_SHARED && warp->block->cluster)
        report_cluster_addresses(warp, addresses, window, first.any_block, lanes);
    else
        report_values(warp, addresses, window, first.space, lanes);
}

/* Addresses from `low` up to `high` lie in the host's memory from `host` on. */
typedef struct {
    uint64_t low;
    uint64_t high;
    uint8_t *host;
    uint64_t lane_step;           /* between the lanes' own copies */
    const Allocation *allocation; /* if it is in global memory */
} Region;

ALWAYS_INLINE Region region_of_allocation(const DeviceMemory *memory, const Allocation *allocation)
{
    return (Region){allocation->address, allocation->address + allocation->bytes,
                    device_memory_at(memory, allocation->address), 0, allocation};
}

ALWAYS_INLINE Region region_of(ExecWarp *warp, Access access, uint64_t address)
{
    const ExecLaunch *launch = warp->launch;
    access.address = address;
    access = access_resolved(access);
    uint64_t window = address - access.address;
    if (access.space == SPACE_SHARED) {
        const ExecBlock *block = access_block(warp, access);
        window = address - (access.address & SHARED_OFFSET_MASK);
        return (Region){window + launch->shared_start, window + launch->shared_end,
                        block ? block->shared + launch->shared_start : NULL, 0, NULL};
    }
    if (access.space == SPACE_LOCAL)
        return (Region){window + STACK_TOP - launch->stack_bytes, window + STACK_TOP, access_stack(warp, 0),
                        launch->stack_bytes, NULL};
    const Allocation *found = device_memory_below(&launch->device->memory, address);
    return found ? region_of_allocation(&launch->device->memory, found) : (Region){0};
}

/* Whether every lane is aligned and inside the region. */
ALWAYS_INLINE bool fits_region(const Addresses *addresses, Region region, uint32_t bytes)
{
    uint64_t outside = 0, all_bits = 0, last = region.high - bytes;
    EACH_LANE (i) {
        outside |= (addresses->at[i] - region.low) | (last - addresses->at[i]);
        all_bits |= addresses->at[i];
    }
    return !(outside >> 63) && !(all_bits & (bytes - 1)) && region.host;
}

static inline void locate_lanes(ExecWarp *warp, const ExecInstr *in, const Addresses *addresses,
                                Access access, uint32_t lanes, Pointers *restrict out)
{
    Region region = region_of(warp, access, addresses->at[0]);
    if (fits_region(addresses, region, access.bytes) &&
        !(region.allocation && access_note(warp, region.allocation, access.writes))) {
        EACH_LANE (i)
            out->at[i] = region.host + (addresses->at[i] - region.low) + i * region.lane_step;
        return;
    }
    EACH_LANE (i) {
        access.address = addresses->at[i];
        out->at[i] =
            has_lane(lanes, i) ? access_locate(warp, in, (uint32_t)i, access) : (uint8_t *)warp->block->sink;
    }
}

/* All three steps, for in->address. */
static inline void locate(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool writes, Pointers *out)
{
    Addresses addresses;
    compute_addresses(warp, &in->address, lanes, &addresses);
    Access access = {in->space, 0, in->bytes, writes, in->any_block};
    report_addresses(warp, &addresses, access, lanes);
    locate_lanes(warp, in, &addresses, access, lanes, out);
}

/* Sets in->space from the opcode, and says whether its addresses have 64 bits. */
static inline bool take_space(Decoder *d)
{
    MemorySpace space = decoded_sass(d)->memory.space;
    d->in->space = (uint8_t)(starts_with(d->opcode, "RED") ? SPACE_GENERIC : space);
    skip_modifiers(d, CACHE_HINTS);
    return take_modifier(d, "E");
}

#endif

#include "isa/exec/access.h"

#include <inttypes.h>
#include <stdio.h>

enum { NEARBY_BYTES = 1 << 20 };
#define BOUNDS_REMEDY                                                                                        \
    "Check the kernel's indices and sizes. With --allow-out-of-bounds such loads give 0 and such stores "    \
    "are dropped."

uint8_t *access_stack(ExecWarp *warp, uint32_t lane)
{
    if (!warp->stacks)
        warp->stacks = alloc_zeroed(WARP_LANES, warp->launch->stack_bytes);
    return warp->stacks + (size_t)lane * warp->launch->stack_bytes;
}

static uint8_t *scratch_place(const ExecWarp *warp, bool writes)
{
    return writes ? (uint8_t *)warp->block->sink : memset(warp->block->sink + 1, 0, sizeof(Lanes));
}

static void describe_global(const DeviceMemory *memory, uint64_t address, char *out, size_t size)
{
    const Allocation *below = NULL, *above = memory->allocations;
    bool is_reserved = false;
    for (; above < memory->allocations + memory->count && (above->address <= address || !above->bytes);
         above++) {
        below = above->bytes ? above : below;
        is_reserved |= !above->bytes && address - above->address < above->room_bytes;
    }
    uint64_t end = below ? below->address + below->bytes : 0;
    uint64_t past = below ? address - min_u64(address, end) : UINT64_MAX;
    uint64_t before = above < memory->allocations + memory->count ? above->address - address : UINT64_MAX;
    if (is_reserved)
        snprintf(out, size, "at a reserved address: it was freed, or is not mapped with access");
    else if (min_u64(past, before) > NEARBY_BYTES)
        snprintf(out, size, "in no allocation%s",
                 address > UINT32_MAX ? "; it may be a host pointer, or freed memory" : "");
    else if (below && past <= before)
        snprintf(out, size, "%s%" PRIu64 " bytes past the end of an allocation of %" PRIu64 " bytes",
                 address < end ? "reaching " : "", address < end ? 1 : past, below->bytes);
    else
        snprintf(out, size, "%" PRIu64 " bytes before an allocation of %" PRIu64 " bytes", before,
                 above->bytes);
}

static void out_of_bounds(ExecWarp *warp, const ExecInstr *in, uint32_t lane, Access access,
                          const char *space, const char *where)
{
    ExecDevice *device = warp->launch->device;
    const char *verb = access.writes ? "store" : "load";
    if (device->allow_out_of_bounds && warp->block->log && warp->block->log->is_dry)
        return;
    if (device->allow_out_of_bounds && !warp->block->log)
        warnings_add(device->warnings, exec_place(warp, in),
                     "an out-of-bounds %s %s in %.200s was let through", space, verb,
                     warp->launch->program->kernel->name);
    else
        exec_fault(warp, in, lane, BOUNDS_REMEDY, "out-of-bounds %s %s of %u bytes at %#" PRIx64 ", %s",
                   space, verb, access.bytes, access.address, where);
}

static const char *const space_names[] = {
    [SPACE_GLOBAL] = "global", [SPACE_SHARED] = "shared", [SPACE_LOCAL] = "local"};

uint8_t *access_locate_range(ExecWarp *warp, const ExecInstr *in, uint32_t lane, Access access)
{
    const ExecLaunch *launch = warp->launch;
    char where[200];
    where[0] = '\0';
    if (access.space == SPACE_SHARED) {
        const ExecBlock *block = access_block(warp, access);
        uint64_t offset = access.address & SHARED_OFFSET_MASK;
        if (block && offset >= launch->shared_start && offset + access.bytes <= launch->shared_end)
            return block->shared + offset;
        if (block || !access.any_block)
            snprintf(where, sizeof where, "outside the block's %u bytes at %#x",
                     launch->shared_end - launch->shared_start, launch->shared_start);
        else
            snprintf(where, sizeof where, "in block %" PRIu64 " of the cluster, which %s",
                     access.address >> RANK_SHIFT,
                     access.address >> RANK_SHIFT < launch->cluster_blocks ? "has exited" : "does not exist");
    } else if (access.space == SPACE_LOCAL) {
        uint32_t bottom = STACK_TOP - launch->stack_bytes;
        if (access.address >= bottom && access.address + access.bytes <= STACK_TOP)
            return access_stack(warp, lane) + (access.address - bottom);
        snprintf(where, sizeof where, "outside the thread's stack of %u bytes%s", launch->stack_bytes,
                 access.address < bottom ? "; deep recursion needs a larger cudaLimitStackSize" : "");
    } else {
        const Allocation *found = device_memory_find(&launch->device->memory, access.address, access.bytes);
        if (found) {
            uint8_t *place = device_memory_at(&launch->device->memory, access.address);
            if (access_note(warp, found, access.writes) && !access.writes)
                memory_log_load(warp->block->log, place, access.bytes);
            return place;
        }
        if (!launch->device->allow_out_of_bounds && launch->device->fault.status == SMSIM_OK)
            describe_global(&launch->device->memory, access.address, where, sizeof where);
    }
    out_of_bounds(warp, in, lane, access, space_names[access.space], where);
    return NULL;
}

uint8_t *access_locate(ExecWarp *warp, const ExecInstr *in, uint32_t lane, Access access)
{
    access = access_resolved(access);
    uint8_t *place = NULL;
    if (access.address % access.bytes)
        exec_fault(warp, in, lane, "Align the address to the size of the access.",
                   "misaligned %s %s of %u bytes at %#" PRIx64, space_names[access.space],
                   access.writes ? "store" : "load", access.bytes, access.address);
    else
        place = access_locate_range(warp, in, lane, access);
    return place ? place : scratch_place(warp, access.writes);
}

uint8_t *access_locate_constant(ExecWarp *warp, const ExecInstr *in, uint32_t lane, uint32_t bank,
                                uint32_t offset)
{
    ConstantBank place = warp->launch->banks[bank];
    if ((uint64_t)offset + in->bytes <= place.bytes)
        return device_memory_at(&warp->launch->device->memory, place.address + offset);
    char where[80];
    snprintf(where, sizeof where, "outside the %u bytes of bank %u", place.bytes, bank);
    out_of_bounds(warp, in, lane, (Access){.address = offset, .bytes = in->bytes}, "constant", where);
    return scratch_place(warp, false);
}

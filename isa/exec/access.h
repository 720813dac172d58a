/* From one lane's address to the host's memory, with every check. */
#ifndef SMSIM_EXEC_ACCESS_H
#define SMSIM_EXEC_ACCESS_H

#include "isa/exec/cluster.h"
#include "isa/exec/memory_log.h"

typedef struct {
    MemorySpace space;
    uint64_t address;
    uint32_t bytes;
    bool writes;
    bool any_block; /* a shared address's rank counts; otherwise it is in the warp's own block */
} Access;

/* Gives a generic access its real space, and its address there. */
static inline Access access_resolved(Access access)
{
    if (access.space == SPACE_GENERIC) {
        uint64_t window = access.address & ~(uint64_t)(WINDOW_BYTES - 1);
        window =
            window - SHARED_WINDOW < (uint64_t)MAX_CLUSTER_BLOCKS * WINDOW_BYTES ? SHARED_WINDOW : window;
        access.any_block = true;
        access.space = window == SHARED_WINDOW || window == LOW_SHARED_WINDOW ? SPACE_SHARED
                       : window == LOCAL_WINDOW || window == LOW_LOCAL_WINDOW ? SPACE_LOCAL
                                                                              : SPACE_GLOBAL;
        access.address -= access.space == SPACE_GLOBAL ? 0 : window;
    }
    return access;
}

static inline uint64_t own_shared_address(const ExecBlock *block, uint64_t address)
{
    return block->cluster ? (uint64_t)block->rank << RANK_SHIFT | (address & SHARED_OFFSET_MASK) : address;
}

/* The block that a resolved shared access goes to, or NULL. */
static inline ExecBlock *access_block(const ExecWarp *warp, Access access)
{
    return cluster_block(
        warp->block,
        (access.any_block ? access.address : own_shared_address(warp->block, access.address)) >> RANK_SHIFT);
}

/* Call this for every access to global memory. Returns whether the access must go to the block's log. */
static inline bool access_note(const ExecWarp *warp, const Allocation *allocation, bool writes)
{
    ExecBlock *block = warp->block;
    uint64_t own_bit = device_memory_bit(&warp->launch->device->memory, allocation);
    if (!writes)
        return block->log && memory_log_takes_load(block->log, own_bit);
    block->written |= own_bit;
    if (block->log)
        block->log->writes_pinned |= allocation->kind == MEMORY_PINNED;
    return block->log;
}

/* Whether `place`, which one of the functions below returned, is in global memory. Those functions do not log
 * a write, so their callers must. */
static inline bool access_is_global(const ExecWarp *warp, const uint8_t *place)
{
    const DeviceMemory *memory = &warp->launch->device->memory;
    return (uintptr_t)place - (uintptr_t)memory->host < memory->span_bytes;
}

/* At any alignment. A bad one faults, and gives NULL. */
uint8_t *access_locate_range(ExecWarp *warp, const ExecInstr *in, uint32_t lane, Access access);
/* A bad access faults, and gets a scratch place that reads as zeros. */
uint8_t *access_locate(ExecWarp *warp, const ExecInstr *in, uint32_t lane, Access access);
uint8_t *access_locate_constant(ExecWarp *warp, const ExecInstr *in, uint32_t lane, uint32_t bank,
                                uint32_t offset);

/* Where the lane's lowest local address is. */
uint8_t *access_stack(ExecWarp *warp, uint32_t lane);

#endif

/* What a block does to global memory while it runs ahead of its turn, on another thread.
 *
 * Memory does not change meanwhile. The block's stores and reductions go to its log, and so do the values
 * that it loads from allocations which the launch is known to write. When its turn comes, the log is replayed
 * in order. If every load finds the value that it had, the block has done just what it would have done in
 * turn. Otherwise the replay is undone, and the block must be executed again.
 *
 * Sets of allocations are masks (device_memory_bit), so a set may have false positives. */
#ifndef SMSIM_EXEC_MEMORY_LOG_H
#define SMSIM_EXEC_MEMORY_LOG_H

#include "isa/exec/packed_lanes.h"

struct MemoryLog {
    uint8_t *entries;
    size_t size;
    size_t capacity;
    uint64_t logged_allocations; /* loads from these are logged */
    uint64_t unlogged_loads;     /* the other allocations that were read */
    bool has_loads;
    bool writes_pinned;
    bool is_dry;     /* it will never be replayed, so it keeps nothing */
    bool is_spoiled; /* the block met something that cannot be done out of turn, such as a fault */
};

/* Empties it for another block. */
void memory_log_start(MemoryLog *log, uint64_t logged_allocations, bool is_dry);
void memory_log_free(MemoryLog *log);

/* Call this for every load. Returns whether to log it. */
static inline bool memory_log_takes_load(MemoryLog *log, uint64_t allocation_bit)
{
    log->unlogged_loads |= allocation_bit & ~log->logged_allocations;
    return allocation_bit & log->logged_allocations;
}

void memory_log_load(MemoryLog *log, uint8_t *place, size_t bytes);
void memory_log_load_lanes(MemoryLog *log, const LanePlaces *places);

/* These return where to put the data or the operands. The pointer is valid until the log's next entry. */
uint8_t *memory_log_write(MemoryLog *log, uint8_t *place, size_t bytes, Update how);
uint8_t *memory_log_write_lanes(MemoryLog *log, const LanePlaces *places, Update how);

/* `written` has the allocations that the launch has written, this block included. Returns false, with memory
 * as it was, if the block may have read a stale value. */
bool memory_log_replay(MemoryLog *log, uint64_t written);

#endif

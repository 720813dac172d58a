/* Writes to global memory that have not taken effect yet. Their owner sees them at once. Everyone else sees
 * them after write_buffer_commit, which runs while no warp does. So warps on several host threads only read
 * global memory, and the order of the commits decides every race. */
#ifndef SMSIM_EXEC_WRITE_BUFFER_H
#define SMSIM_EXEC_WRITE_BUFFER_H

#include "isa/exec/state.h"

typedef struct BufferedLine BufferedLine;
typedef struct BufferedUpdate BufferedUpdate;
typedef struct LooseUpdate LooseUpdate;

/* Zero-initialise it. Places are addresses in the host's mapping of the device's memory. */
struct WriteBuffer {
    uintptr_t low; /* all its writes are from `low` up to `high` */
    uintptr_t high;
    uint32_t *slots; /* a hash table of lines, numbered from 1 */
    uint32_t slot_bits;
    BufferedLine *lines;
    size_t line_count; /* 0 only if it is empty */
    size_t line_capacity;
    BufferedUpdate *updates;
    size_t update_count;
    size_t update_capacity;
    /* Reductions are seldom read back, so the latest join their lines only when an access is in their range.
     */
    uintptr_t loose_low;
    uintptr_t loose_high;
    LooseUpdate *loose;
    size_t loose_count;
    size_t loose_capacity;
};

/* An atomic without a result. The operation and the type are those of update.h. */
typedef struct {
    uint64_t operand;
    uint8_t bytes;
    uint8_t operation;
    uint8_t type;
    bool flushes;
} Reduction;

void write_buffer_store(WriteBuffer *buffer, uint8_t *place, const void *data, size_t bytes);
/* The place is aligned to the reduction's size. */
void write_buffer_reduce(WriteBuffer *buffer, uint8_t *place, Reduction reduction);
/* `copy` holds what memory has at `place`. Applies the buffer's writes to it, and says if there were any. */
bool write_buffer_overlay(WriteBuffer *buffer, const uint8_t *place, void *copy, size_t bytes);
/* Whether it may hold a write to the range. */
bool write_buffer_touches(WriteBuffer *buffer, const uint8_t *place, size_t bytes);
/* Applies the writes to memory, and empties the buffer. */
void write_buffer_commit(WriteBuffer *buffer);
void write_buffer_free(WriteBuffer *buffer);

void reduction_apply(Reduction reduction, uint8_t *place);

static inline bool may_have_held_writes(const ExecWarp *warp, const uint8_t *place, size_t bytes)
{
    const WriteBuffer *buffer = warp->launch->writes;
    return buffer && (uintptr_t)place < buffer->high && (uintptr_t)place + bytes > buffer->low;
}

/* Call this after copying from what may be global memory, so that the warp sees its own writes. */
static inline void global_read_done(const ExecWarp *warp, const uint8_t *place, void *copy, size_t bytes)
{
    if (may_have_held_writes(warp, place, bytes))
        write_buffer_overlay(warp->launch->writes, place, copy, bytes);
}

/* Makes the program's loads and reductions use launch->writes where that is set. Call it before any
 * other pass wraps the instructions. */
void write_buffer_add_hooks(ExecProgram *program);

#endif

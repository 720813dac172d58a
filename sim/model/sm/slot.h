/* One thing that a warp can wait for; timed_program.h says what slots stand for.
 *
 *     63        49 48            7 6    4 3    0
 *     [ pending  ][  free cycle   ][stall][pipe]
 *
 * `pending` counts operations whose time is not known yet. So the longest of several waits is simply the
 * largest slot, and it brings along what to charge. */
#ifndef SMSIM_SM_SLOT_H
#define SMSIM_SM_SLOT_H

#include "sim/model/stats/counters.h"

typedef uint64_t Slot;

enum { SLOT_STALL_SHIFT = 4, SLOT_CYCLE_SHIFT = 7, SLOT_PENDING_SHIFT = 49 };
#define SLOT_ONE_PENDING bit(SLOT_PENDING_SHIFT)
/* Half of what the field holds, which leaves room for results that are still to come. */
#define LAST_CYCLE bit(SLOT_PENDING_SHIFT - SLOT_CYCLE_SHIFT - 1)

_Static_assert(STALL_GMMA < 8 && STALL_LONG_SCOREBOARD < 8 && STALL_SHORT_SCOREBOARD < 8 && STALL_WAIT < 8 &&
                   PIPE_NONE < 16,
               "a slot's fields");

/* Who holds a slot: the low bits. */
static inline Slot slot_holder(Stall stall, Pipe pipe)
{
    return (Slot)stall << SLOT_STALL_SHIFT | pipe;
}

static inline Slot slot_holder_of(Slot slot)
{
    return slot & low_bits(SLOT_CYCLE_SHIFT);
}

static inline Stall slot_stall(Slot slot)
{
    return (Stall)(slot_holder_of(slot) >> SLOT_STALL_SHIFT);
}

static inline bool slot_differs_only_in_pipe(Slot slot, Slot holder)
{
    return (slot_holder_of(slot) ^ holder) - 1 < low_bits(SLOT_STALL_SHIFT);
}

static inline bool slot_is_pending(Slot slot)
{
    return slot >= SLOT_ONE_PENDING;
}

/* NEVER while a reply is outstanding. */
static inline Cycle slot_free_cycle(Slot slot)
{
    return slot_is_pending(slot) ? NEVER : slot >> SLOT_CYCLE_SHIFT;
}

static inline void slot_hold(Slot *slot, Cycle until, Slot holder)
{
    if (slot_is_pending(*slot))
        holder = (*slot & ~(SLOT_ONE_PENDING - 1)) | slot_holder_of(*slot);
    *slot = max_u64(*slot, until << SLOT_CYCLE_SHIFT | holder);
}

static inline void slot_await(Slot *slot, Slot holder)
{
    *slot = *slot - slot_holder_of(*slot) + holder + SLOT_ONE_PENDING;
}

static inline void slot_deliver(Slot *slot, Cycle ready)
{
    slot_hold(slot, ready, 0);
    *slot -= SLOT_ONE_PENDING;
}

#endif

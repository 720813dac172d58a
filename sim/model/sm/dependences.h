/* Holding and testing a warp's slots, which serve both the control bits' counters and the scoreboard. */
#ifndef SMSIM_SM_DEPENDENCES_H
#define SMSIM_SM_DEPENDENCES_H

#include "sim/model/sm/sm.h"

Slot dependences_oldest_groups(const Warp *warp);

static inline bool dependences_exist(const TimedInstr *instr)
{
    return instr->needs.count || instr->overwrites.count || instr->guard_slot != NO_SLOT ||
           instr->waited_ring != NO_RING;
}

static inline Slot longest_counter_wait(const Warp *warp)
{
    SlotList needs = warp->instr->needs;
    Slot longest = 0;
    for (const uint16_t *need = needs.slots; need < needs.slots + needs.count; need++)
        longest = max_u64(longest, warp->slots[*need]);
    return longest;
}

static inline Slot delayed_if_fixed(Slot slot, Cycle extra)
{
    return slot + (slot_stall(slot) == STALL_WAIT ? extra << SLOT_CYCLE_SHIFT : 0);
}

/* A fixed-latency result takes longer to reach another pipe, or a guard. A register may be overwritten at
 * once if its old value is sure to be written first: one with a fixed latency, or one that comes back through
 * the same queue. */
static inline Slot longest_register_wait(const Warp *warp, const GpuConfig *config)
{
    const TimedInstr *instr = warp->instr;
    Slot longest = 0, own_pipe = slot_holder(STALL_WAIT, instr->pipe);
    Slot crossing = (Slot)config->latency_cross_pipe_cycles << SLOT_CYCLE_SHIFT;
    for (const uint16_t *need = instr->needs.slots, *end = need + instr->needs.count; need < end; need++) {
        Slot slot = warp->slots[*need];
        longest = max_u64(longest, slot + (crossing & -(Slot)slot_differs_only_in_pipe(slot, own_pipe)));
    }
    /* Most old values were written long ago, so one comparison rules them out. */
    Slot matters = max_u64(longest + 1, (warp->earliest + 1) << SLOT_CYCLE_SHIFT);
    for (const uint16_t *old = instr->overwrites.slots, *end = old + instr->overwrites.count; old < end;
         old++) {
        Slot slot = warp->slots[*old];
        if (RARELY(slot >= matters) && slot_stall(slot) != STALL_WAIT &&
            slot_holder_of(slot) != instr->holder)
            longest = max_u64(longest, slot);
    }
    if (instr->guard_slot != NO_SLOT)
        longest =
            max_u64(longest, delayed_if_fixed(warp->slots[instr->guard_slot], config->latency_guard_cycles));
    return longest;
}

/* The longest of the waits that warp->instr has. */
static inline Slot dependences_check(const Warp *warp, const GpuConfig *config)
{
    const TimedInstr *instr = warp->instr;
    Slot longest = instr->tracks_registers ? longest_register_wait(warp, config) : longest_counter_wait(warp);
    return RARELY(instr->waited_ring != NO_RING) ? max_u64(longest, dependences_oldest_groups(warp))
                                                 : longest;
}

/* The slot of the group that warp->instr joins. */
uint16_t dependences_join_group(Warp *warp);

/* These hold the slots of warp->instr, as it issues. */
static inline void dependences_hold_result(Warp *warp, Cycle ready)
{
    const TimedInstr *instr = warp->instr;
    warp->subcore->result_ready = ready;
    for (uint32_t i = 0; i < instr->writes.count; i++)
        slot_hold(&warp->slots[instr->writes.slots[i]], ready, instr->holder);
    if (instr->ring != NO_RING)
        slot_hold(&warp->slots[dependences_join_group(warp)], ready, instr->holder);
    if (instr->result_stall == STALL_LONG_SCOREBOARD)
        warp->drained = max_u64(warp->drained, ready);
}

static inline void dependences_hold_sources(Warp *warp, Cycle read)
{
    const TimedInstr *instr = warp->instr;
    warp->subcore->sources_read = read;
    Stall stall =
        instr->result_stall == STALL_LONG_SCOREBOARD ? STALL_LONG_SCOREBOARD : STALL_SHORT_SCOREBOARD;
    for (uint32_t i = 0; i < instr->releases.count; i++)
        slot_hold(&warp->slots[instr->releases.slots[i]], read, slot_holder(stall, instr->pipe));
}

/* For a result whose time is not known yet. Returns the group slot to deliver it to. */
uint16_t dependences_await_result(Warp *warp);
void dependences_deliver_result(Warp *warp, const TimedInstr *instr, uint16_t group_slot, Cycle ready);

#endif

#include "sim/model/sm/dependences.h"

#include "base/vectorised.h"
static uint16_t slot_of_group(const Warp *warp, uint32_t ring, uint32_t groups_ago)
{
    return (uint16_t)(warp->block->launch->program.ring_slots[ring] +
                      (warp->open_groups[ring] + RING_SLOTS - groups_ago) % RING_SLOTS);
}

OUT_OF_LINE Slot dependences_oldest_groups(const Warp *warp)
{
    Slot longest = 0;
    for (uint32_t ago = warp->instr->groups_left + 1U; ago < RING_SLOTS; ago++)
        longest = max_u64(longest, warp->slots[slot_of_group(warp, warp->instr->waited_ring, ago)]);
    return longest;
}

/* Copies and products gather in a group until an instruction closes it. On a counter, each operation is a
 * group of its own. */
uint16_t dependences_join_group(Warp *warp)
{
    uint8_t ring = warp->instr->ring;
    uint16_t slot = slot_of_group(warp, ring, 0);
    if (ring < COPY_RING)
        warp->open_groups[ring]++;
    return slot;
}

uint16_t dependences_await_result(Warp *warp)
{
    const TimedInstr *instr = warp->instr;
    warp->loads_in_flight++;
    warp->subcore->result_ready = NEVER;
    for (uint32_t i = 0; i < instr->writes.count; i++)
        slot_await(&warp->slots[instr->writes.slots[i]], instr->holder);
    if (instr->ring == NO_RING)
        return NO_SLOT;
    uint16_t slot = dependences_join_group(warp);
    slot_await(&warp->slots[slot], instr->holder);
    return slot;
}

void dependences_deliver_result(Warp *warp, const TimedInstr *instr, uint16_t group_slot, Cycle ready)
{
    __builtin_prefetch(warp->stream);
    warp->loads_in_flight--;
    warp->drained = max_u64(warp->drained, ready);
    for (uint32_t i = 0; i < instr->writes.count; i++)
        slot_deliver(&warp->slots[instr->writes.slots[i]], ready);
    if (group_slot != NO_SLOT)
        slot_deliver(&warp->slots[group_slot], ready);
}

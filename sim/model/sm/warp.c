#include "sim/model/sm/warp.h"

#include "sim/model/sm/accounts.h"
#include "sim/model/sm/barrier.h"
#include "sim/model/sm/code_cache.h"
#include "sim/model/sm/fetch.h"
#include "sim/model/sm/scheduler.h"
#include "sim/model/sm/subcore.h"
#include "sim/model/sm/waits.h"

OUT_OF_LINE void warp_send_event(const Sm *sm, const Warp *warp, Event event)
{
    event.instr = event.instr ? event.instr : warp->instr;
    event.pc = event.instr ? event.instr->pc : 0;
    event.saturated = sm->saturated;
    event.place = warp->position;
    event.kernel = warp->block->launch->number;
    event.block = warp->block->number;
    event.warp = warp->index;
    event.sm = sm->index;
    event.subcore = warp->subcore->index;
    sm->observer->receive(sm->observer->context, &event);
}

void warp_start(Sm *sm, Warp *warp, Block *block, Cycle now)
{
    uint32_t index = warp->index;
    warp->block = block;
    warp->stream = block->trace->warps[index];
    warp->stream->sm = sm->index;
    warp->stream->place = warp->position * sm->subcore_count + warp->subcore->index;
    warp->slots = block->slots + (size_t)index * block->warp_slots;
    warp->first_code_line = first_code_line_of(block->launch);
    warp->last_code_line = (block->code_end_pc - 1) / CODE_LINE_BYTES;
    warp->registers = block->launch->registers;
    warp->start = now + (Cycle)index * sm->config->block_warp_launch_cycles;
    warp->charged_until = warp->earliest = warp->start;
    fetch_begin(warp);

    uint32_t first = 0;
    warp->exiting = !warp_stream_peek(warp->stream, &first);
    warp->instr = warp->exiting ? NULL : block->instrs[first];
    if (RARELY(sm->observer))
        warp_send_event(sm, warp, (Event){.kind = EVENT_WARP_START, .cycle = warp->start});
    /* A warp with no instructions has nothing to wait for, and nothing to charge a wait to. */
    if (RARELY(warp->exiting))
        barrier_leave(sm, warp, now);
    else if (!waits_take(sm, warp, NULL, waits_between(NULL, warp->instr, sm->config), now, sm->observer))
        return;
    subcore_add_ready(sm, warp);
}

/* Moves warp->instr to the stream's next step, and returns the waits before it. Those before the instruction
 * that usually follows were worked out when the program was bound. */
static IN_LINE WaitSet take_next_instruction(const Sm *sm, Warp *warp)
{
    const TimedInstr *issued = warp->instr;
    uint32_t index = 0;
    if (RARELY(!warp_stream_peek(warp->stream, &index))) {
        warp->exiting = true;
        return waits_between(issued, NULL, sm->config);
    }
    if (RARELY(index != issued->follower_index)) {
        warp->instr = warp->block->instrs[index];
        return waits_between(issued, warp->instr, sm->config);
    }
    warp->instr = issued->follower;
    return issued->waits_before_follower;
}

bool warp_advance(Sm *sm, Warp *warp, Cycle now, bool is_observed)
{
    const TimedInstr *issued = warp->instr;
    fetch_free_entry(warp, now);
    WaitSet waits = take_next_instruction(sm, warp);
    warp->earliest = 0;
    warp->charged_until = now + 1;
    return waits_take(sm, warp, issued, waits, now, is_observed);
}

VECTORISED static void resume(Sm *sm, Warp *warp, Cycle until, Cycle now)
{
    warp->parked = PARKED_NOT;
    scheduler_wake_warp(sm, warp, now);
    accounts_charge_wait(sm, warp, until, warp->parked_stall, sm->observer);
    if (waits_take(sm, warp, warp->parked_after, warp->waits_left, now, sm->observer))
        subcore_add_ready(sm, warp);
}

OUT_OF_LINE void warp_resume(Sm *sm, Warp *warp, Cycle until, Cycle now)
{
    resume(sm, warp, until, now);
}

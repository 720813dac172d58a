#include "sim/model/sm/warp.h"

#include "base/vectorised.h"
#include "sim/model/sm/barrier.h"
#include "sim/model/sm/code_cache.h"
#include "sim/model/sm/constant.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/fetch.h"
#include "sim/model/sm/mbarrier.h"
#include "sim/model/sm/waiting.h"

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

OUT_OF_LINE void warp_observe_state(const Sm *sm, const Warp *warp, Cycle from, Cycle until, Stall stall)
{
    warp_send_event(sm, warp,
                    (Event){.kind = EVENT_STATE, .cycle = from, .end_cycle = until, .stall = stall});
}

static bool park(Warp *warp, Parked reason, Stall stall)
{
    warp->parked = reason;
    warp->parked_stall = stall;
    warp->subcore->active &= ~bit(warp->position);
    if (reason == PARKED_ON_CODE)
        warp->subcore->awaiting_code |= bit(warp->position);
    return false;
}

static inline bool wait_or_park(const Sm *sm, Warp *warp, Cycle until, Stall stall, Parked reason)
{
    if (until == NEVER)
        return park(warp, reason, stall);
    warp_stall_until(sm, warp, until, stall);
    return true;
}

OUT_OF_LINE static bool leave(Sm *sm, Warp *warp, Cycle now)
{
    barrier_leave(sm, warp, now);
    return wait_or_park(sm, warp, warp->loads_in_flight ? NEVER : warp->drained, STALL_DRAIN,
                        PARKED_ON_MEMORY);
}

static bool park_if_held(Warp *warp)
{
    if (warp->is_blocked)
        return !park(warp, PARKED_ON_RELEASE, warp->hold_stall);
    if (warp->fencing && warp->stores_in_flight)
        return !park(warp, PARKED_ON_MEMORY, STALL_MEMBAR);
    warp->fencing = false;
    return false;
}

/* Takes the waits in the order in which the hardware meets them. Running it again after a wake is harmless.
 */
static IN_LINE bool resolve(Sm *sm, Warp *warp, Cycle now)
{
    if (RARELY(warp->exiting))
        return leave(sm, warp, now);
    if (RARELY(!fetch_instruction(sm, warp, now)))
        return park(warp, PARKED_ON_CODE, STALL_NO_INSTRUCTION);
    warp_stall_until(sm, warp, fetch_end(warp, sm->config), STALL_NO_INSTRUCTION);
    if (warp->instr->checks_slots) {
        Slot wait = dependences_check(warp, sm->config);
        if (!wait_or_park(sm, warp, slot_free_cycle(wait), slot_stall(wait), PARKED_ON_MEMORY))
            return false;
    }
    if (warp->instr->last_wait == NO_LAST_WAIT)
        return true;
    if (warp->instr->last_wait == WAIT_FOR_MBARRIER)
        return !mbarrier_holds_back(sm, warp, now) || park(warp, PARKED_ON_MBARRIER, STALL_LONG_SCOREBOARD);
    return wait_or_park(sm, warp, constant_operand_ready(sm, warp, now), STALL_IMC_MISS, PARKED_ON_CODE);
}

static inline bool take_next_instruction(Warp *warp)
{
    uint32_t index = 0;
    if (RARELY(!warp_stream_peek(warp->stream, &index))) {
        warp->exiting = true;
        return false;
    }
    warp->instr = warp->instrs[index];
    return true;
}

void warp_start(Sm *sm, Warp *warp, Block *block, uint32_t index, Cycle now)
{
    warp->block = block;
    warp->index = (uint8_t)index;
    warp->stream = block->trace->warps[index];
    warp->stream->sm = sm->index;
    warp->stream->place = warp->position * sm->subcore_count + warp->subcore->index;
    warp->instrs = block->instrs;
    warp->slots = block->slots + (size_t)index * block->warp_slots;
    warp->code_line = UINT32_MAX;
    warp->first_code_line = first_code_line_of(block->launch);
    warp->last_code_line = (block->code_end_pc - 1) / CODE_LINE_BYTES;
    warp->registers = block->launch->registers;
    warp->start = now + (Cycle)index * sm->config->block_warp_launch_cycles;
    warp->charged_until = warp->earliest = warp->fetch_from = warp->start;
    take_next_instruction(warp);
    warp_observe(sm, warp, (Event){.kind = EVENT_WARP_START, .cycle = warp->start});
    if (resolve(sm, warp, now))
        waiting_add(sm, warp);
}

bool warp_advance(Sm *sm, Warp *warp, Cycle now, bool is_observed)
{
    const TimedInstr *issued = warp->instr;
    fetch_free_entry(warp, now);
    if (take_next_instruction(warp) && issued->leads_to == warp->instr->reached_from && !is_observed) {
        sm_counts(sm, warp->instr)->stalls[STALL_WAIT] += issued->idle_cycles;
        warp->earliest = warp->charged_until = now + 1 + issued->idle_cycles;
        return true;
    }
    warp->earliest = now + issued->issue_gap_cycles;
    warp_charge_until(sm, warp, warp->earliest, STALL_WAIT);
    if (RARELY(issued->may_hold)) {
        warp_stall_until(sm, warp, warp->hold_until, warp->hold_stall);
        if (issued->may_branch && !warp->exiting && warp->instr->pc != issued->next_pc) {
            warp->fetch_from = now + sm->config->latency_taken_branch_cycles;
            warp_stall_until(sm, warp, warp->fetch_from, STALL_BRANCH_RESOLVING);
        }
        if (park_if_held(warp))
            return false;
    }
    return resolve(sm, warp, now);
}

VECTORISED static void wake(Sm *sm, Warp *warp, Cycle until, Cycle now)
{
    warp->parked = PARKED_NOT;
    warp_stall_until(sm, warp, until, warp->parked_stall);
    if (warp->parked_stall == STALL_NO_INSTRUCTION)
        warp->fetch_from = max_u64(warp->fetch_from, until);
    if (!park_if_held(warp) && resolve(sm, warp, now))
        waiting_add(sm, warp);
}

OUT_OF_LINE void warp_wake(Sm *sm, Warp *warp, Parked reason, Cycle until, Cycle now)
{
    if (warp->parked == reason)
        wake(sm, warp, until, now);
}

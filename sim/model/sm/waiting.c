#include "sim/model/sm/waiting.h"

#include "sim/model/sm/warp.h"

/* The delays leave the rows before they can overflow. Their cycles are charged as not selected when the warp
 * issues, so they are taken off that now. */
static void end_epoch(const Sm *sm, Subcore *subcore, Cycle cycle)
{
    Lineup *lineup = &subcore->lineup;
    Cycle end = lineup->epoch + AFTER_EPOCH - 1, first_ready = cycle;
    lineup_advance(lineup, lineup->plane_count, end);
    uint64_t members = lineup_members(lineup);
    for (uint64_t warps = members; warps;) {
        const Warp *warp = &subcore->warps[take_lowest_bit(&warps)];
        waiting_charge(sm, warp->instr, lineup_delays(lineup, warp->position), 0);
        first_ready = min_u64(first_ready, warp->charged_until);
    }
    lineup_move_epoch(lineup, max_u64(end, min_u64(first_ready, cycle - 1)));
    while (members) {
        const Warp *warp = &subcore->warps[take_lowest_bit(&members)];
        lineup_join(lineup, lineup->plane_count, warp->position, (uint16_t)warp->instr->gate,
                    lineup_offset(lineup, max_u64(warp->charged_until, lineup->epoch)));
    }
}

static void set_horizon(Subcore *subcore)
{
    subcore->horizon = min_u64(subcore->first_exit, subcore->lineup.epoch + AFTER_EPOCH - 1);
}

OUT_OF_LINE static void renew_epoch(const Sm *sm, Subcore *subcore, Cycle cycle)
{
    while (!lineup_is_in_epoch(&subcore->lineup, cycle))
        end_epoch(sm, subcore, cycle);
    set_horizon(subcore);
}

void waiting_count_until(const Sm *sm, Subcore *subcore, Cycle end)
{
    if (!lineup_is_in_epoch(&subcore->lineup, end))
        renew_epoch(sm, subcore, end);
    lineup_advance(&subcore->lineup, subcore->lineup.plane_count, end);
}

void waiting_add_exit(Subcore *subcore, const Warp *warp)
{
    subcore->exiting |= bit(warp->position);
    subcore->first_exit = min_u64(subcore->first_exit, warp->charged_until);
    set_horizon(subcore);
}

OUT_OF_LINE void waiting_pass_horizon(Sm *sm, Subcore *subcore, Cycle now)
{
    subcore->first_exit = NEVER;
    for (uint64_t exiting = subcore->exiting; exiting;) {
        Warp *warp = &subcore->warps[take_lowest_bit(&exiting)];
        if (warp->charged_until > now) {
            subcore->first_exit = min_u64(subcore->first_exit, warp->charged_until);
            continue;
        }
        subcore->exiting &= ~bit(warp->position);
        sm_retire_warp(sm, warp, now);
    }
    renew_epoch(sm, subcore, now + 1);
}

OUT_OF_LINE Cycle waiting_next_past_horizon(const Sm *sm, const Subcore *subcore, uint16_t offset)
{
    const Lineup *lineup = &subcore->lineup;
    Cycle next = subcore->first_exit;
    if (offset != AFTER_EPOCH)
        return min_u64(next, lineup->epoch + offset);
    for (uint64_t members = lineup_members(lineup); members;) {
        const Warp *warp = &subcore->warps[take_lowest_bit(&members)];
        Cycle ready = max_u64(warp->charged_until, lineup->epoch + LINEUP_AT(lineup, from, warp->position));
        Cycle opens = max_u64(lineup->gate_opens[warp->instr->gate], lineup->dispatch_opens);
        next = min_u64(next, sm->observer ? ready : max_u64(ready, opens));
    }
    return next;
}

OUT_OF_LINE void waiting_observe(const Sm *sm, const Subcore *subcore, uint64_t warps, Cycle now)
{
    while (warps) {
        const Warp *warp = &subcore->warps[take_lowest_bit(&warps)];
        Stall stall = STALL_NOT_SELECTED;
        if (now < subcore->lineup.dispatch_opens)
            stall = STALL_DISPATCH_STALL;
        else if (now < subcore->lineup.gate_opens[warp->instr->gate])
            stall = warp->instr->throttle;
        warp_observe_state(sm, warp, now, now + 1, stall);
    }
}

#include "sim/model/sm/accounts.h"

OUT_OF_LINE void accounts_observe(const Sm *sm, const Warp *warp, Cycle from, Cycle until, Stall stall)
{
    warp_send_event(sm, warp,
                    (Event){.kind = EVENT_STATE, .cycle = from, .end_cycle = until, .stall = stall});
}

OUT_OF_LINE void accounts_observe_ready(const Sm *sm, const Subcore *subcore, uint64_t warps, Cycle now)
{
    while (warps) {
        const Warp *warp = &subcore->warps[take_lowest_bit(&warps)];
        Stall stall = STALL_NOT_SELECTED;
        if (now < lineup_dispatch_opens(&subcore->lineup))
            stall = STALL_DISPATCH_STALL;
        else if (now < lineup_gate_opens(&subcore->lineup, warp->instr->gate))
            stall = warp->instr->throttle;
        accounts_observe(sm, warp, now, now + 1, stall);
    }
}

void accounts_close(const Sm *sm, Warp *warp, Cycle end)
{
    const Lineup *lineup = &warp->subcore->lineup;
    if (warp->parked)
        accounts_charge_wait(sm, warp, end, warp->parked_stall, sm->observer);
    else if (lineup_members(lineup) & bit(warp->position) && warp->charged_until < end)
        accounts_charge_ready(sm, warp, lineup_delays_until(lineup, warp->position, end), end);
}

/* While the SM has no free MSHR, the gates of all units that send requests to L2 stay closed. */
#ifndef SMSIM_SM_SATURATION_H
#define SMSIM_SM_SATURATION_H

#include "sim/model/sm/sm.h"

/* Closes or opens those gates. Call it after each cycle's replies. */
void saturation_update_gates(Sm *sm, Cycle now);

static inline bool saturation_bars(const Sm *sm, GateId gate)
{
    return sm->saturated && unit_behind(gate, sm->config).sends_requests;
}

#endif

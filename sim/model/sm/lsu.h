/* The load/store unit: each sub-core's two queues, and the SM's data stage for shared memory and L1. */
#ifndef SMSIM_SM_LSU_H
#define SMSIM_SM_LSU_H

#include "sim/model/sm/sm.h"

void lsu_init(Sm *sm);
void lsu_bind(TimedInstr *instr, const GpuConfig *config);
/* Issues warp->instr: a load, store, atomic, asynchronous copy or shuffle. */
void lsu_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);

/* While L1 has too many requests in flight, nothing that could add one may issue. */
void lsu_close_if_saturated(Sm *sm, Cycle now);
/* Books the banks for an st.async, whose marks say where it writes. Returns by how many cycles that delays
 * it. */
Cycle lsu_store_asynchronously(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);

#endif

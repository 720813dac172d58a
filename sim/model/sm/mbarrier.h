/* mbarriers. The source knows their values. The model decides when an update reaches one, and holds back a
 * try_wait until it would succeed or its time is up. */
#ifndef SMSIM_SM_MBARRIER_H
#define SMSIM_SM_MBARRIER_H

#include "sim/model/sm/sm.h"

/* Whether the warp has to wait before its try_wait. If so, it is woken from PARKED_ON_MBARRIER. */
bool mbarrier_holds_back(Sm *sm, Warp *warp, Cycle now);
void mbarrier_end_long_waits(Sm *sm, Cycle now);

/* For SYNCS, STAS and REDAS. */
void mbarrier_update(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);
/* One update, which gets to the block of that rank at `arrival`, or as soon as it can. */
void mbarrier_tell(Sm *sm, Block *from, uint32_t rank, uint32_t offset, Cycle arrival, Cycle now);
/* One for each block of a step that has an mbarrier's offset and a mask of ranks. */
void mbarrier_tell_ranks(Sm *sm, Block *from, const WarpStep *step, Cycle arrival, Cycle now);
void mbarrier_receive(Sm *sm, Block *block, uint32_t offset, Cycle now);

/* ARRIVES acts when as many of the warp's copies have landed as were in flight before it. */
void mbarrier_watch_copies(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);
void mbarrier_copy_landed(Sm *sm, Warp *warp, Cycle issued, Cycle ready, Cycle now);

#endif

/* Hands Hopper's and Blackwell's asynchronous instructions to their units, and runs those units between
 * issues. */
#ifndef SMSIM_SM_ASYNC_H
#define SMSIM_SM_ASYNC_H

#include "sim/model/sm/sm.h"

void async_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now);
/* Does what is due. */
void async_advance(Sm *sm, Cycle now);

static inline Cycle async_next(const Sm *sm)
{
    return min_u64(agenda_next(&sm->agenda), min_u64(sm->tma.next_cycle, sm->first_poll_deadline));
}

#endif

/* Finds the earlier instruction that a wait is for, by the slots that the model itself waits on. */
#ifndef SMSIM_DETAIL_CAUSES_H
#define SMSIM_DETAIL_CAUSES_H

#include "sim/studies/detail/detail.h"

enum { ISSUES_LOOKED_BACK = 1024 };

bool slot_list_has(SlotList list, uint16_t slot);
/* Whether the earlier instruction's result would keep the waiter in this state. */
bool result_can_stall(const TimedInstr *earlier, const TimedInstr *waiter, Stall stall);

/* Sets the wait's cause and producer. The warp's issues end with the last before the wait. */
void cause_find(WaitRecord *wait, const WarpRecord *warp, bool saturated);
const char *cause_name(Cause cause);

#endif

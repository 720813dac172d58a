/* One cycle of a sub-core: choose a warp, and issue from it. */
#ifndef SMSIM_SM_SUBCORE_H
#define SMSIM_SM_SUBCORE_H

#include "sim/model/sm/sm.h"

/* Volta and its successors share a design, for which the issue loop is built apart: without the tests for
 * what it lacks, and for an observer. That is what `is_plain` says. */
enum { PLAIN_SUBCORES = 4 };
bool subcore_design_is_plain(const GpuConfig *config);

/* Sets subcore->next_moment to when it can next do anything. */
void subcore_step(Sm *sm, Subcore *subcore, Cycle now, bool is_plain);

#endif

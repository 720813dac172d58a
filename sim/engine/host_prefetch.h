/* The state of many SMs does not fit the host's caches, so an SM starts each window with none of its own
 * there. Asking for it all at once lets the misses overlap. This changes no result. */
#ifndef SMSIM_ENGINE_PREFETCH_H
#define SMSIM_ENGINE_PREFETCH_H

#include "sim/model/sm/sm.h"

/* For a window that lasts until `end`. */
void sm_prefetch(const Sm *sm, Cycle end);

#endif

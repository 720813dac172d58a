/* The built-in warp schedulers, as hooks like a plug-in's. Their unit's state is one sub-core's
 * WarpSchedulerState, and its one parameter is sm.active_warps. */
#ifndef SMSIM_POLICIES_WARP_SCHEDULERS_H
#define SMSIM_POLICIES_WARP_SCHEDULERS_H

#include "sim/model/config/gpu_config.h"

typedef struct {
    uint64_t active_places; /* of the two-level scheduler */
} WarpSchedulerState;

/* `policy` is a value of sm.scheduler_policy. It is not gtw, whose order only the lineup keeps. */
SmsimScheduleHook warp_scheduler_hook(uint32_t policy);

#endif

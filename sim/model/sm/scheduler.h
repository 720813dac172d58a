/* The warp scheduler's policies. */
#ifndef SMSIM_SM_SCHEDULER_H
#define SMSIM_SM_SCHEDULER_H

#include "sim/model/sm/sm.h"

/* Whether the last warp to issue goes on for as long as it can. */
static inline bool scheduler_is_greedy(const GpuConfig *config)
{
    return !config->scheduler && (config->sm_scheduler_policy == POLICY_GREEDY_YOUNGEST ||
                                  config->sm_scheduler_policy == POLICY_GREEDY_OLDEST);
}

void scheduler_add_warp(Subcore *subcore, const GpuConfig *config, uint32_t position);
void scheduler_remove_warp(Subcore *subcore, uint32_t position);

/* For a policy that is not greedy, as the lineup's ranks are all that those need. It chooses among
 * `eligible`, which is not empty. Only two-level scheduling can return NO_WARP. */
uint32_t scheduler_pick(const Sm *sm, Subcore *subcore, uint64_t eligible, Cycle now);

#endif

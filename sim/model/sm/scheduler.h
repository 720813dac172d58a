/* The warp scheduler. It shows the warps that could issue to a policy: a plug-in's, or one of
 * sim/model/policies/warp_schedulers.h. */
#ifndef SMSIM_SM_SCHEDULER_H
#define SMSIM_SM_SCHEDULER_H

#include "sim/model/sm/sm.h"

/* The lineup makes the greedy policies' choice as it looks for the next cycle, so they need not be asked. */
static inline bool scheduler_is_greedy(const GpuConfig *config)
{
    return !policy_is_set(config, HOOK_WARP_SCHEDULER) &&
           (config->sm_scheduler_policy == POLICY_GREEDY_LONGEST_AWAKE ||
            config->sm_scheduler_policy == POLICY_GREEDY_YOUNGEST ||
            config->sm_scheduler_policy == POLICY_GREEDY_OLDEST);
}

void scheduler_add_warp(const Sm *sm, Warp *warp, Cycle now);
/* For a warp that was parked, before it joins the lineup again. */
void scheduler_wake_warp(const Sm *sm, Warp *warp, Cycle now);
void scheduler_remove_warp(Subcore *subcore, uint32_t position);
Warp *scheduler_ask_policy(Sm *sm, Subcore *subcore, Cycle now);

/* For a cycle in which a warp could issue. Returns NULL if the policy leaves the cycle empty. */
static IN_LINE Warp *scheduler_select(Sm *sm, Subcore *subcore, const SmShape *shape, Cycle now)
{
    return shape->is_greedy ? &subcore->warps[subcore->lineup.next_warp]
                            : scheduler_ask_policy(sm, subcore, now);
}

#endif

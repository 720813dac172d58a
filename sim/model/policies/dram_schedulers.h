/* The choices of dram.scheduler. Each is an SmsimDramHook, as a user's is, and needs no unit. */
#ifndef SMSIM_POLICIES_DRAM_SCHEDULERS_H
#define SMSIM_POLICIES_DRAM_SCHEDULERS_H

#include "sim/include/smsim_policy.h"

/* First ready, first come first served (Rixner and others, 2000), over the whole queue. */
static inline size_t dram_schedule_frfcfs(SmsimUnit *unit, const SmsimDramQueue *queue)
{
    (void)unit;
    return queue->first_ready(queue, UINT64_MAX);
}

/* The oldest request, however long the bus must wait for its bank. */
static inline size_t dram_schedule_fcfs(SmsimUnit *unit, const SmsimDramQueue *queue)
{
    (void)unit;
    (void)queue;
    return 0;
}

#endif

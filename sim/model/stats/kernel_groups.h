/* The launches of each kernel together. */
#ifndef SMSIM_STATS_KERNEL_GROUPS_H
#define SMSIM_STATS_KERNEL_GROUPS_H

#include "sim/model/stats/result.h"

typedef struct {
    const KernelResult *longest;
    size_t launches;
    Cycle cycles;
    Counters counters;
} KernelGroup;

/* Most cycles first. The caller frees the array. */
KernelGroup *group_kernels(const SmsimResult *result, size_t *count);
/* The same, by their NVTX ranges. Launches outside any are left out. */
KernelGroup *group_ranges(const SmsimResult *result, size_t *count);

static inline bool group_has(const KernelGroup *group, const KernelResult *kernel)
{
    return strcmp(group->longest->kernel.name, kernel->kernel.name) == 0;
}

#endif

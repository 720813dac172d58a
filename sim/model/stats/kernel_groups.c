#include "sim/model/stats/kernel_groups.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/map.h"

static int by_cycles(const void *left, const void *right)
{
    const KernelGroup *a = left;
    const KernelGroup *b = right;
    if (a->cycles != b->cycles)
        return a->cycles < b->cycles ? 1 : -1;
    return a->longest < b->longest ? -1 : 1;
}

/* Launches for which `label_of` gives NULL are in no group. */
static KernelGroup *group_by(const SmsimResult *result, const char *(*label_of)(const Kernel *),
                             size_t *count)
{
    size_t capacity = 0;
    KernelGroup *groups = alloc_reserve(NULL, &capacity, 1, sizeof *groups);
    Map numbers = {0};
    *count = 0;
    for (const KernelResult *kernel = result->kernels; kernel < result->kernels + result->kernel_count;
         kernel++) {
        if (!kernel->started || !label_of(&kernel->kernel))
            continue;
        uint32_t *number = map_slot(&numbers, checksum_of(label_of(&kernel->kernel)));
        if (!*number) {
            groups = alloc_reserve(groups, &capacity, *count + 1, sizeof *groups);
            groups[*count] = (KernelGroup){0};
            *number = (uint32_t)++ * count;
        }
        KernelGroup *group = &groups[*number - 1];
        if (!group->longest || kernel_cycles(kernel) > kernel_cycles(group->longest))
            group->longest = kernel;
        group->launches++;
        group->cycles += kernel_cycles(kernel);
        counters_add(&group->counters, &kernel->counters);
    }
    map_free(&numbers);
    qsort(groups, *count, sizeof *groups, by_cycles);
    return groups;
}

static const char *name_of(const Kernel *kernel)
{
    return kernel->name;
}

static const char *range_of(const Kernel *kernel)
{
    return kernel->range;
}

KernelGroup *group_kernels(const SmsimResult *result, size_t *count)
{
    return group_by(result, name_of, count);
}

KernelGroup *group_ranges(const SmsimResult *result, size_t *count)
{
    return group_by(result, range_of, count);
}

/* The tags and miss entries of a large L2 do not fit the host's caches. Requests and fills are known a little
 * ahead, so the host is told what they will touch. */
#include "sim/model/memory/l2_slice.h"

static IN_LINE const TagArray *tags_in(const L2 *l2, uint32_t partition, L2Location location)
{
    return &l2->slices[partition * l2->layout.partition_slices.value + location.slice].tags;
}

static IN_LINE void prefetch_index(const TagArray *tags, uint32_t set)
{
    if (tags->set_ends)
        __builtin_prefetch(&tags->set_ends[set]);
}

static IN_LINE void prefetch_set(const TagArray *tags, uint32_t set)
{
    if (tags->set_ends)
        tags_prefetch_set(tags, set);
}

/* Where both partitions are one, a second prefetch costs less than a mispredicted branch. */
void l2_host_prefetch_index(const L2 *l2, L2Location location, uint32_t partition)
{
    prefetch_index(tags_in(l2, location.home, location), location.set);
    prefetch_index(tags_in(l2, partition, location), location.set);
}

void l2_host_prefetch_set(const L2 *l2, L2Location location, uint32_t partition)
{
    prefetch_set(tags_in(l2, partition, location), location.set);
    if (partition != location.home)
        prefetch_set(tags_in(l2, location.home, location), location.set);
}

void l2_host_prefetch_entry(const L2 *l2, uint32_t id)
{
    __builtin_prefetch(miss_entry(&l2->misses, id >> LINE_SECTORS));
}

void l2_host_prefetch_fill(const L2 *l2, uint32_t id)
{
    const MissEntry *entry = miss_entry(&l2->misses, id >> LINE_SECTORS);
    __builtin_prefetch(entry->line);
    __builtin_prefetch(miss_waiter(&l2->misses, entry->waiters.first));
    __builtin_prefetch(entry->copy_line);
    __builtin_prefetch(miss_entry(&l2->misses, entry->copy_entry));
}

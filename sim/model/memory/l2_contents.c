/* Changes to what L2 holds that take no time and send nothing to DRAM. */
#include "sim/model/memory/l2_slice.h"

#include <math.h>

void l2_flush(L2 *l2)
{
    for (uint32_t i = 0; i < l2->config->l2_slices; i++)
        tags_clear(&l2->slices[i].tags);
}

static void limit_persisting(L2 *l2, uint32_t ways)
{
    for (uint32_t i = 0; i < l2->config->l2_slices; i++)
        tags_limit_persisting(&l2->slices[i].tags, ways);
}

void l2_set_aside(L2 *l2, uint64_t bytes)
{
    const GpuConfig *config = l2->config;
    double fraction = fmin((double)bytes / (config->l2_size_kib * 1024.0), config->l2_persisting_fraction);
    uint32_t ways = (uint32_t)ceil(fraction * config->l2_ways);
    if (ways < l2->persisting_ways)
        limit_persisting(l2, ways);
    l2->persisting_ways = ways;
}

void l2_reset_persisting(L2 *l2)
{
    if (l2->persisting_ways)
        limit_persisting(l2, 0);
}

/* Finds or makes the line. Adds the dirty sectors of one that it evicts to *evicted_sectors. */
static L2Line *keep_line(L2 *l2, uint32_t partition, L2Location location, uint64_t line,
                         uint64_t *evicted_sectors)
{
    L2Slice *slice = slice_at(l2, partition, location);
    TagLookup lookup = tags_find_or_add(&slice->tags, location.set, line);
    L2Line *kept = slice_line(slice, lookup.position);
    if (lookup.evicted)
        *evicted_sectors += sector_count(kept->dirty);
    if (!lookup.hit)
        *kept = (L2Line){0};
    return kept;
}

void l2_count_access(L2 *l2, uint64_t line, uint32_t sectors, bool writes, Counters *counters)
{
    L2Location location = l2_place_of(l2, line);
    if (writes)
        l2_drop_copies(l2, location, line, sectors, location.home);
    uint64_t written_back = writes ? sector_count(sectors & ~l2->dirtied_sectors) : 0;
    L2Line *kept = keep_line(l2, location.home, location, line, &written_back);
    counters->dram_write_bytes += written_back * SECTOR_BYTES;
    counters->l2_sectors[writes ? ACCESS_STORE : ACCESS_LOAD] += sector_count(sectors);
    if (writes)
        kept->dirty |= sectors & l2->dirtied_sectors & ALL_SECTORS;
    else
        counters->dram_read_bytes += (uint64_t)sector_count(sectors & ~(uint32_t)kept->valid) * SECTOR_BYTES;
    kept->valid |= sectors & ALL_SECTORS;
}

void l2_warm(L2 *l2, uint64_t line, uint32_t read, uint32_t written, uint32_t partitions)
{
    L2Location location = l2_place_of(l2, line);
    uint64_t uncounted = 0;
    read = read ? widen_to_fetch_size(read, l2->config->l2_fetch_bytes) : 0;
    if (written)
        l2_drop_copies(l2, location, line, written, location.home);
    L2Line *kept = keep_line(l2, location.home, location, line, &uncounted);
    kept->valid |= (read | written) & ALL_SECTORS;
    kept->dirty |= written & l2->dirtied_sectors & ALL_SECTORS;
    L2Slice *home = slice_at(l2, location.home, location);
    uint32_t excess = written ? slice_excess_dirty_line(l2, home, location.set) : NO_POSITION;
    if (excess != NO_POSITION)
        slice_line(home, excess)->dirty = 0;
    uint32_t copied = read | (l2->config->l2_coherent_copies ? written : 0);
    for (uint64_t others = copied ? partitions & ~bit(location.home) : 0; others;)
        keep_line(l2, take_lowest_bit(&others), location, line, &uncounted)->valid |= copied & ALL_SECTORS;
}

bool l2_holds(L2 *l2, uint64_t line)
{
    L2Location location = l2_place_of(l2, line);
    const L2Line *found = slice_peek(slice_at(l2, location.home, location), location, line);
    return found && found->valid;
}

static void copy_line(void *context, uint32_t set, uint64_t line, const void *data)
{
    L2Slice *slice = context;
    const L2Line *from = data;
    *slice_line(slice, tags_find_or_add(&slice->tags, set, line).position) =
        (L2Line){.valid = from->valid, .dirty = from->dirty};
}

void l2_copy_contents(L2 *to, const L2 *from)
{
    for (uint32_t i = 0; i < from->config->l2_slices; i++) {
        if (from->slices[i].tags.words && !to->slices[i].tags.words)
            slice_open(to, &to->slices[i]);
        tags_for_each(&from->slices[i].tags, copy_line, &to->slices[i]);
    }
}

static void fill_from_host(L2 *l2, uint64_t line)
{
    L2Location location = l2_place_of(l2, line);
    l2_drop_copies(l2, location, line, ALL_SECTORS, location.home);
    L2Slice *slice = slice_at(l2, location.home, location);
    *slice_line(slice, tags_find_or_add(&slice->tags, location.set, line).position) =
        (L2Line){.valid = ALL_SECTORS};
}

/* Slice by slice, as one slice's tags fit the host's cache. Each set still gets its lines in order. */
VECTORISED static void fill_lines(L2 *l2, uint64_t first, uint64_t last)
{
    uint32_t shift = l2->layout.stripe_shift;
    Divisor slices = l2->layout.partition_slices;
    uint64_t first_round = divide(first >> shift, slices), last_round = divide(last >> shift, slices);
    for (uint32_t slice = 0; slice < slices.value; slice++) {
        for (uint64_t round = first_round; round <= last_round; round++) {
            uint64_t start = item_dealt((Dealt){round, slice}, slices.value) << shift;
            for (uint64_t line = max_u64(start, first); line < min_u64(start + bit(shift), last + 1); line++)
                fill_from_host(l2, line);
        }
    }
}

void l2_copy_from_host(L2 *l2, uint64_t address, uint64_t bytes)
{
    if (!l2->config->l2_filled_by_copies || bytes == 0)
        return;
    uint64_t last = (address + min_u64(bytes - 1, UINT64_MAX - address)) / LINE_BYTES;
    /* Only the end of a large copy survives it. */
    uint64_t count =
        min_u64(last - address / LINE_BYTES + 1, (uint64_t)l2->config->l2_size_kib * (1024 / LINE_BYTES));
    fill_lines(l2, last + 1 - count, last);
}

#include "sim/model/memory/l2.h"

#include "base/alloc.h"

#include <math.h>

typedef struct {
    uint64_t ready : 48; /* of the latest fill */
    uint64_t valid : LINE_SECTORS;
    uint64_t filling : LINE_SECTORS; /* the valid sectors that `ready` applies to */
    uint64_t dirty : LINE_SECTORS;
    uint64_t has_written_bytes : 1;
} L2Line;

/* A write miss does not fetch. One that leaves a sector incomplete records its bytes. */
typedef struct {
    uint32_t bytes[LINE_SECTORS];
} Written;

struct L2Slice {
    Port port;
    TagArray tags;
    Written *written;
    L2Layout layout; /* these two turn its tags back into lines */
    uint32_t number; /* in its partition */
};

static uint32_t slice_lines(const GpuConfig *config)
{
    return config->l2_size_kib * (1024 / LINE_BYTES) / config->l2_slices;
}

void l2_init(L2 *l2, const GpuConfig *config)
{
    *l2 = (L2){
        .config = config,
        .slices = alloc_zeroed(config->l2_slices, sizeof(L2Slice)),
        .layout = {.partition_slices = divisor_of(config->l2_slices / config->l2_partitions),
                   .partitions = divisor_of(config->l2_partitions),
                   .sets = divisor_of(tags_sets(slice_lines(config), config->l2_ways)),
                   .stripe_shift = lowest_bit(config->l2_slice_interleave_bytes / LINE_BYTES),
                   .partition_shift = lowest_bit(config->l2_partition_interleave_bytes / LINE_BYTES)},
        .links = alloc_zeroed(config->l2_partitions, sizeof(Port)),
        .sector_time =
            config_l2_ticks(config, SECTOR_BYTES / (config->l2_bytes_per_cycle / config->l2_slices)),
        .lone_sector_time = config_l2_ticks(config, SECTOR_BYTES / config->l2_slice_bytes_per_cycle),
        .link_sector_time =
            config_l2_ticks(config, SECTOR_BYTES / config->interconnect_partition_bytes_per_cycle),
        .atomic_time = config_l2_ticks(config, config->l2_atomic_cycles),
        .store_header_time = config_l2_ticks(config, config->l2_store_header_cycles),
        .link_cycles = config_of_l2_cycles(config, config->interconnect_partition_latency_cycles),
    };
    dram_init(&l2->dram, config);
}

void l2_free(L2 *l2)
{
    for (uint32_t i = 0; i < l2->config->l2_slices; i++) {
        tags_free(&l2->slices[i].tags);
        free(l2->slices[i].written);
    }
    free(l2->slices);
    free(l2->links);
    dram_free(&l2->dram);
}

L2Location l2_locate(const L2Layout *layout, uint64_t line)
{
    Dealt place = interleave_stripes(line, layout->stripe_shift, layout->partition_slices);
    L2Location location = {.tag = place.round, .slice = (uint16_t)place.bucket};
    location.set = interleave(location.tag, layout->sets).bucket;
    if (layout->partitions.value > 1)
        location.home = (uint16_t)interleave(line >> layout->partition_shift, layout->partitions).bucket;
    return location;
}

static uint64_t line_with_tag(const L2Layout *layout, uint32_t slice, uint64_t tag)
{
    uint64_t stripe = item_dealt((Dealt){tag >> layout->stripe_shift, slice}, layout->partition_slices.value);
    return stripe << layout->stripe_shift | (tag & (bit(layout->stripe_shift) - 1));
}

static uint64_t line_in_slice(const void *owner, uint64_t tag)
{
    const L2Slice *slice = owner;
    return line_with_tag(&slice->layout, slice->number, tag);
}

OUT_OF_LINE static void open_slice(const L2 *l2, L2Slice *slice, uint32_t number)
{
    const GpuConfig *config = l2->config;
    slice->layout = l2->layout;
    slice->number = number;
    tags_init(&slice->tags, slice_lines(config), config->l2_ways, sizeof(L2Line));
    tags_use_policy(&slice->tags, &config->replacements[SMSIM_L2], (LineOfTag){line_in_slice, slice});
}

static L2Slice *slice_at(L2 *l2, uint32_t partition, L2Location location)
{
    L2Slice *slice = &l2->slices[partition * l2->layout.partition_slices.value + location.slice];
    if (RARELY(!slice->tags.words))
        open_slice(l2, slice, location.slice);
    return slice;
}

static L2Line *line_at(const L2Slice *slice, uint32_t position)
{
    return tags_data(&slice->tags, position);
}

/* Finds or makes the request's line. *cycle moves on while an evicted dirty line waits for room in DRAM's
 * queue. */
static L2Line *claim_line(L2 *l2, L2Slice *slice, L2Location location, const Request *request, Cycle *cycle)
{
    TagLookup lookup = tags_find_or_add(&slice->tags, location.set, location.tag);
    L2Line *line = line_at(slice, lookup.position);
    tags_set_priority(&slice->tags, lookup.position, request->eviction);
    if (lookup.hit)
        return line;
    if (lookup.evicted && line->dirty) {
        request->counters->dram_write_bytes += (uint64_t)sector_count(line->dirty) * SECTOR_BYTES;
        *cycle = dram_write(&l2->dram, line_with_tag(&l2->layout, location.slice, lookup.evicted_line),
                            line->dirty, *cycle);
    }
    *line = (L2Line){0};
    return line;
}

static Cycle when_ready(const L2Line *line, uint32_t sectors, Cycle cycle)
{
    return line->filling & sectors ? max_u64(cycle, line->ready) : cycle;
}

static void fill(L2Line *line, uint32_t sectors, Cycle now, Cycle ready)
{
    line->filling = ((line->ready > now ? line->filling : 0U) | sectors) & ALL_SECTORS;
    line->ready = max_u64(line->ready, ready) & LINE_READY_MASK;
    line->valid |= sectors & ALL_SECTORS;
}

static Cycle read_home(L2 *l2, L2Line *line, const Request *request, uint32_t sectors, Cycle cycle)
{
    uint32_t missing = sectors & ~(uint32_t)line->valid;
    request->counters->l2_hit_sectors += sector_count(sectors & line->valid);
    if (missing) {
        missing = widen_to_fetch_size(missing, max_u32(l2->config->l2_fetch_bytes, request->fetch_bytes)) &
                  ~(uint32_t)line->valid;
        request->counters->dram_read_bytes += (uint64_t)sector_count(missing) * SECTOR_BYTES;
        l2->misses_allowed -= l2->limits_misses ? sector_count(missing) : 0;
        fill(line, missing, cycle, dram_read(&l2->dram, request->access.line, missing, cycle));
    }
    return when_ready(line, sectors, cycle);
}

/* Returns the sectors that are now written whole. */
OUT_OF_LINE static uint32_t record_bytes(L2Slice *slice, L2Line *line, const LineAccess *access)
{
    const TagArray *tags = &slice->tags;
    if (!slice->written)
        slice->written = alloc_uninitialised(tags_entry_number(tags, tags_positions(tags)), sizeof(Written));
    Written *written = &slice->written[tags_entry_number(tags, tags_position_of(tags, line))];
    if (!line->has_written_bytes)
        *written = (Written){{0}};
    line->has_written_bytes = true;
    for (int i = 0; i < LINE_SECTORS; i++)
        written->bytes[i] |= access->bytes[i];
    return whole_sectors(written->bytes);
}

static void write_bytes(L2Slice *slice, L2Line *line, const LineAccess *access)
{
    uint32_t whole = whole_sectors(access->bytes);
    if (access->sectors & ~(whole | line->valid))
        whole = record_bytes(slice, line, access);
    line->valid |= whole & ALL_SECTORS;
    line->dirty |= (uint32_t)access->sectors & ALL_SECTORS;
}

/* Where a slice can read faster than its share, they are held to the whole rate together. */
static Cycle reserve_slice(L2 *l2, L2Slice *slice, bool is_load, Ticks time, uint32_t sectors, Cycle arrival)
{
    if (l2->lone_sector_time >= l2->sector_time)
        return port_reserve(&slice->port, arrival, time);
    return max_u64(port_reserve(&slice->port, arrival, is_load ? sectors * l2->lone_sector_time : time),
                   port_reserve(&l2->all_slices, arrival, sectors * l2->sector_time / l2->config->l2_slices));
}

static Cycle access_home(L2 *l2, const Request *request, L2Location location, uint32_t sectors, Cycle arrival)
{
    L2Slice *slice = slice_at(l2, location.home, location);
    bool atomic = request->kind == ACCESS_ATOMIC || request->kind == ACCESS_REDUCTION;
    Ticks sector_time =
        atomic ? max_u64(l2->sector_time, request->access.updates * l2->atomic_time) : l2->sector_time;
    Ticks header_time = request->kind == ACCESS_STORE ? l2->store_header_time : 0;
    Cycle cycle =
        reserve_slice(l2, slice, request->kind == ACCESS_LOAD,
                      header_time + sector_count(sectors) * sector_time, sector_count(sectors), arrival);
    if (atomic)
        cycle = max_u64(cycle, port_free_cycle(&slice->port));
    /* DRAM sees the request at its arrival, so that a backlog here does not put the channel's order out of
     * step. */
    Cycle dram_cycle = arrival;
    L2Line *line = claim_line(l2, slice, location, request, &dram_cycle);
    if (request->kind == ACCESS_STORE)
        request->counters->l2_hit_sectors += sector_count(sectors); /* as Nsight Compute counts them */
    else
        cycle = max_u64(cycle, read_home(l2, line, request, sectors, arrival));
    if (request->kind != ACCESS_LOAD)
        write_bytes(slice, line, &request->access);
    return max_u64(cycle, dram_cycle);
}

static Cycle access_far_home(L2 *l2, const Request *request, L2Location location, uint32_t partition,
                             uint32_t sectors, Cycle arrival)
{
    request->counters->l2_far_sectors[request->kind] += sector_count(sectors);
    Port *link = &l2->links[request->kind == ACCESS_LOAD ? partition : location.home];
    Cycle crossed = port_reserve(link, arrival, sector_count(sectors) * l2->link_sector_time);
    return max_u64(crossed, access_home(l2, request, location, sectors, arrival)) + l2->link_cycles;
}

static Cycle read_through_copy(L2 *l2, const Request *request, L2Location location, uint32_t partition,
                               Cycle arrival)
{
    uint32_t sectors = request->access.sectors;
    L2Slice *slice = slice_at(l2, partition, location);
    Cycle cycle = reserve_slice(l2, slice, true, sector_count(sectors) * l2->sector_time,
                                sector_count(sectors), arrival);
    Cycle dram_cycle = arrival;
    L2Line *copy = claim_line(l2, slice, location, request, &dram_cycle);
    uint32_t missing = sectors & ~(uint32_t)copy->valid;
    request->counters->l2_hit_sectors += sector_count(sectors & copy->valid);
    if (missing) {
        missing = widen_to_fetch_size(missing, l2->config->l2_fetch_bytes) & ~(uint32_t)copy->valid;
        fill(copy, missing, arrival, access_far_home(l2, request, location, partition, missing, arrival));
    }
    return when_ready(copy, sectors, max_u64(cycle, dram_cycle));
}

/* Returns when there is room for it. */
static Cycle leave_copy(L2 *l2, const Request *request, L2Location location, uint32_t partition,
                        Cycle arrival)
{
    L2Line *copy = claim_line(l2, slice_at(l2, partition, location), location, request, &arrival);
    copy->valid |= whole_sectors(request->access.bytes) & ALL_SECTORS;
    return arrival;
}

/* A plain store updates the copy that it passes through. */
static void drop_copies(L2 *l2, L2Location location, uint32_t sectors, uint32_t updated_partition)
{
    for (uint32_t partition = 0; partition < l2->config->l2_partitions; partition++) {
        if (partition == location.home || partition == updated_partition)
            continue;
        L2Slice *slice = slice_at(l2, partition, location);
        uint32_t position = tags_find(&slice->tags, location.set, location.tag);
        if (position != NO_POSITION)
            line_at(slice, position)->valid &= ~sectors & ALL_SECTORS;
    }
}

/* The line lies in the other SMs' share of L2, and takes no room in this one. */
static Cycle read_others_line(L2 *l2, const Request *request, L2Slice *slice, Cycle arrival)
{
    uint32_t sectors = sector_count(request->access.sectors);
    request->counters->l2_hit_sectors += sectors;
    return reserve_slice(l2, slice, true, sectors * l2->sector_time, sectors, arrival);
}

static IN_LINE Cycle access(L2 *l2, const Request *request, L2Location location, uint32_t partition,
                            Cycle arrival)
{
    uint32_t sectors = request->access.sectors;
    request->counters->l2_sectors[request->kind] += sector_count(sectors);
    if (l2->limits_misses && request->kind == ACCESS_LOAD &&
        (l2->misses_allowed += l2->misses_per_sector * sector_count(sectors)) < 0)
        return read_others_line(l2, request, slice_at(l2, partition, location), arrival);
    if (request->kind != ACCESS_LOAD)
        drop_copies(l2, location, sectors, request->kind == ACCESS_STORE ? partition : location.home);
    if (partition == location.home)
        return access_home(l2, request, location, sectors, arrival);
    bool coherent = l2->config->l2_coherent_copies;
    if (request->kind == ACCESS_LOAD && (coherent || !request->has_gpu_scope))
        return read_through_copy(l2, request, location, partition, arrival);
    Cycle copied = request->kind == ACCESS_STORE && coherent
                       ? leave_copy(l2, request, location, partition, arrival)
                       : arrival;
    return max_u64(copied, access_far_home(l2, request, location, partition, sectors, arrival));
}

/* applypriority and discard act on a line that is there, in every partition. */
static void change_line(L2 *l2, const Request *request, L2Location location)
{
    for (uint32_t partition = 0; partition < l2->config->l2_partitions; partition++) {
        L2Slice *slice = slice_at(l2, partition, location);
        uint32_t position = tags_find(&slice->tags, location.set, location.tag);
        if (position == NO_POSITION)
            continue;
        if (request->action == CACHE_DISCARD)
            *line_at(slice, position) = (L2Line){0};
        tags_set_priority(&slice->tags, position,
                          request->action == CACHE_DISCARD ? EVICT_FIRST : request->eviction);
    }
}

/* The other half of 256 bytes. No SM asked for it, so only DRAM counts it. */
static void fetch_neighbour(L2 *l2, const Request *request, Cycle arrival)
{
    Counters own = {0};
    Request neighbour = {.access = {.line = request->access.line ^ 1, .sectors = ALL_SECTORS},
                         .counters = &own,
                         .eviction = request->eviction};
    access_home(l2, &neighbour, l2_locate(&l2->layout, neighbour.access.line), ALL_SECTORS, arrival);
    request->counters->dram_read_bytes += own.dram_read_bytes;
    request->counters->dram_write_bytes += own.dram_write_bytes;
}

/* Nobody waits for what L2 does with a hint. */
OUT_OF_LINE static Cycle access_with_hint(L2 *l2, const Request *request, L2Location location,
                                          uint32_t partition, Cycle arrival)
{
    if (request->action > CACHE_PREFETCH_TO_L2) {
        change_line(l2, request, location);
        return arrival;
    }
    uint64_t read_before = request->counters->dram_read_bytes;
    Cycle done = access(l2, request, location, partition, arrival);
    if (request->fetch_bytes > LINE_BYTES && request->counters->dram_read_bytes != read_before)
        fetch_neighbour(l2, request, arrival);
    return request->action == CACHE_PREFETCH_TO_L2 ? arrival : done;
}

Cycle l2_access(L2 *l2, const Request *request, L2Location location, uint32_t partition, Cycle arrival)
{
    if (RARELY(request->action != CACHE_ACCESS || request->fetch_bytes > LINE_BYTES))
        return access_with_hint(l2, request, location, partition, arrival);
    return access(l2, request, location, partition, arrival);
}

static IN_LINE void prefetch_in(const L2 *l2, uint32_t partition, L2Location location)
{
    const L2Slice *slice = &l2->slices[partition * l2->layout.partition_slices.value + location.slice];
    if (slice->tags.words)
        tags_prefetch_set(&slice->tags, location.set);
}

void l2_prefetch(const L2 *l2, L2Location location, uint32_t partition)
{
    prefetch_in(l2, location.home, location);
    if (partition != location.home)
        prefetch_in(l2, partition, location);
}

void l2_limit_misses(L2 *l2, double misses_per_sector)
{
    l2->limits_misses = true;
    l2->misses_per_sector = misses_per_sector;
}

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

void l2_persist(L2 *l2, L2Location location)
{
    TagArray *tags = &slice_at(l2, location.home, location)->tags;
    uint32_t position = l2->persisting_ways ? tags_find(tags, location.set, location.tag) : NO_POSITION;
    if (position != NO_POSITION)
        tags_persist(tags, location.set, position, l2->persisting_ways);
}

void l2_reset_persisting(L2 *l2)
{
    if (l2->persisting_ways)
        limit_persisting(l2, 0);
}

void l2_count_access(L2 *l2, uint64_t line, uint32_t sectors, bool writes, Counters *counters)
{
    L2Location location = l2_locate(&l2->layout, line);
    if (writes)
        drop_copies(l2, location, sectors, location.home);
    L2Slice *slice = slice_at(l2, location.home, location);
    TagLookup lookup = tags_find_or_add(&slice->tags, location.set, location.tag);
    L2Line *kept = line_at(slice, lookup.position);
    if (lookup.evicted)
        counters->dram_write_bytes += (uint64_t)sector_count(kept->dirty) * SECTOR_BYTES;
    if (!lookup.hit)
        *kept = (L2Line){0};
    counters->l2_sectors[writes ? ACCESS_STORE : ACCESS_LOAD] += sector_count(sectors);
    if (writes)
        kept->dirty |= sectors & ALL_SECTORS;
    else
        counters->dram_read_bytes += (uint64_t)sector_count(sectors & ~(uint32_t)kept->valid) * SECTOR_BYTES;
    kept->valid |= sectors & ALL_SECTORS;
}

static L2Line *keep_sectors(L2 *l2, uint32_t partition, L2Location location, uint32_t sectors)
{
    L2Slice *slice = slice_at(l2, partition, location);
    TagLookup lookup = tags_find_or_add(&slice->tags, location.set, location.tag);
    L2Line *line = line_at(slice, lookup.position);
    if (!lookup.hit)
        *line = (L2Line){0};
    line->valid |= sectors & ALL_SECTORS;
    return line;
}

void l2_warm(L2 *l2, uint64_t line, uint32_t read, uint32_t written, uint32_t partitions)
{
    L2Location location = l2_locate(&l2->layout, line);
    read = read ? widen_to_fetch_size(read, l2->config->l2_fetch_bytes) : 0;
    if (written)
        drop_copies(l2, location, written, location.home);
    keep_sectors(l2, location.home, location, read | written)->dirty |= written & ALL_SECTORS;
    uint32_t copied = read | (l2->config->l2_coherent_copies ? written : 0);
    for (uint64_t others = copied ? partitions & ~bit(location.home) : 0; others;)
        keep_sectors(l2, take_lowest_bit(&others), location, copied);
}

static void fill_from_host(L2 *l2, uint64_t line)
{
    L2Location location = l2_locate(&l2->layout, line);
    drop_copies(l2, location, ALL_SECTORS, location.home);
    L2Slice *slice = slice_at(l2, location.home, location);
    *line_at(slice, tags_find_or_add(&slice->tags, location.set, location.tag).position) =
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

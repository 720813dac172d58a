#include "sim/model/memory/l2_slice.h"

/* A write miss does not fetch. One that leaves a sector incomplete records its bytes. */
struct WrittenBytes {
    uint32_t bytes[LINE_SECTORS];
};

OUT_OF_LINE void slice_open(const L2 *l2, L2Slice *slice)
{
    const GpuConfig *config = l2->config;
    slice->number = (uint32_t)(slice - l2->slices);
    slice->policies = policy_unit_new(config, SMSIM_L2_SLICE, slice->number);
    tags_init(&slice->tags, l2_slice_lines(config), config->l2_ways, sizeof(L2Line));
    tags_use_policy(&slice->tags, policy_replacement(slice->policies));
}

void slice_free(L2Slice *slice)
{
    tags_free(&slice->tags);
    free(slice->written);
    policy_unit_free(slice->policies);
}

/* ---- The port ---- */

/* Where one slice can read faster than its share, all of them together are held to the whole rate. */
static Cycle reserve(L2 *l2, L2Slice *slice, Ticks time, uint32_t sectors, Cycle now)
{
    Cycle start = port_reserve(&slice->port, now, time);
    if (l2->lone_sector_time == l2->sector_time)
        return start;
    return max_u64(start, port_reserve(&l2->all_slices, now, l2->all_slices_times[sectors]));
}

Cycle slice_reserve_read(L2 *l2, L2Slice *slice, uint32_t sectors, Cycle now)
{
    return reserve(l2, slice, sectors * l2->lone_sector_time, sectors, now);
}

/* Floating-point updates of one line wait for each other's sums. Meanwhile the port serves other lines. */
static Cycle end_of_sums(const L2 *l2, L2Slice *slice, const LineAccess *access, Cycle now)
{
    SummedLine *summed = &slice->summed[access->line % SUMMED_LINES];
    if (summed->line != access->line)
        *summed = (SummedLine){.line = access->line};
    port_reserve(&summed->adder, now, access->updates * l2->float_repeat_time);
    return port_free_cycle(&summed->adder);
}

static Cycle reserve_atomic(L2 *l2, L2Slice *slice, const Request *request, uint32_t sectors, Cycle now)
{
    Ticks update_time = request->is_fp64 ? l2->fp64_atomic_time : l2->atomic_time;
    Ticks time = sectors * max_u64(l2->sector_time, request->access.updates * update_time);
    Cycle start = reserve(l2, slice, time, sectors, now), end = max_u64(start, port_free_cycle(&slice->port));
    return request->is_float ? max_u64(end, end_of_sums(l2, slice, &request->access, now)) : end;
}

/* An atomic is answered when its last update is done, and the others when they start. */
static Cycle reserve_for(L2 *l2, L2Slice *slice, const Request *request, uint32_t sectors, Cycle now)
{
    if (request->kind == ACCESS_LOAD)
        return slice_reserve_read(l2, slice, sectors, now);
    if (request->is_merged)
        return port_reserve(&slice->port, now, 0);
    if (request->kind == ACCESS_STORE)
        return reserve(l2, slice, l2->store_header_time + sectors * l2->sector_time, sectors, now);
    return reserve_atomic(l2, slice, request, sectors, now);
}

/* ---- Write-backs ---- */

/* Writes the dirty sectors of `state`. Check bits cover a whole sector, so one that is not valid is read too;
 * the write does not wait for that. */
static void write_back(L2 *l2, L2Slice *slice, uint64_t line, L2Line state, Counters *counters, Cycle now)
{
    DramRequest request = {.line = line,
                           .counters = counters,
                           .id = L2_UNAWAITED_FETCH,
                           .pc = SMSIM_NONE,
                           .sm = NOT_AN_SM,
                           .warp = NOT_A_WARP,
                           .sectors = state.dirty & ~state.valid & ALL_SECTORS};
    if (RARELY(request.sectors) && l2->config->dram_ecc_block_bytes) {
        counters->dram_read_bytes += (uint64_t)sector_count(request.sectors) * SECTOR_BYTES;
        l2->neighbours.fetch(l2->neighbours.context, &request, now);
    }
    request.sectors = state.dirty;
    request.is_write = true;
    counters->dram_write_bytes += (uint64_t)sector_count(request.sectors) * SECTOR_BYTES;
    slice->used_entries += !l2->neighbours.write_back(l2->neighbours.context, &request, slice->number, now);
}

/* The lines of one stripe of a channel share a DRAM row, so writing them together saves activations. They
 * stay in L2, clean. */
OUT_OF_LINE static void clean_neighbours(L2 *l2, uint64_t evicted, Counters *counters, Cycle now)
{
    enum { MOST_LINES = 16 };
    uint64_t count = min_u32(l2->config->dram_interleave_bytes / LINE_BYTES, MOST_LINES);
    for (uint64_t other = 1; other < count; other++) {
        L2Location location = l2_place_of(l2, evicted ^ other);
        L2Slice *slice = slice_at(l2, location.home, location);
        L2Line *line = slice_peek(slice, location, evicted ^ other);
        if (line && line->dirty && slice->used_entries < l2->miss_entries) {
            write_back(l2, slice, evicted ^ other, *line, counters, now);
            line->dirty = 0;
        }
    }
}

/* ---- Tags ---- */

TagLookup slice_look_up(L2 *l2, L2Slice *slice, const L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    TagLookup lookup = tags_find_or_add(&slice->tags, visit->location.set, request->access.line);
    tags_set_priority(&slice->tags, lookup.position, request->eviction);
    if (lookup.hit)
        return lookup;
    L2Line *line = slice_line(slice, lookup.position);
    L2Line evicted = lookup.evicted ? *line : (L2Line){0};
    *line = (L2Line){0};
    if (evicted.dirty) {
        write_back(l2, slice, lookup.evicted_line, evicted, request->counters, now);
        if (l2->config->l2_write_back == WRITE_BACK_WITH_NEIGHBOURS)
            clean_neighbours(l2, lookup.evicted_line, request->counters, now);
    }
    return lookup;
}

L2Line *slice_claim_line(L2 *l2, L2Slice *slice, const L2Visit *visit, Cycle now)
{
    if (RARELY(l2->has_line_policy))
        return l2_claim_line_by_policy(l2, slice, visit, now);
    return slice_line(slice, slice_look_up(l2, slice, visit, now).position);
}

/* ---- Back-pressure ---- */

OUT_OF_LINE bool slice_lacks_entry_for(L2 *l2, L2Slice *slice, const L2Visit *visit)
{
    if (slice->used_entries < l2->miss_entries)
        return false;
    const Request *request = visit->request;
    const L2Line *line = slice_peek(slice, visit->location, request->access.line);
    if (!line || (request->kind != ACCESS_LOAD && !l2->dirtied_sectors))
        return true;
    return request->kind != ACCESS_STORE && !line->has_entry && visit->sectors & ~(uint32_t)line->valid;
}

OUT_OF_LINE void slice_stall(L2 *l2, L2Slice *slice, L2Visit *visit, Cycle now)
{
    visit->copy_entry = visit_recipient(l2, visit).copy_entry;
    uint32_t number = record_take(&l2->stalled, sizeof(StalledVisit));
    ((StalledVisit *)l2->stalled.items)[number] = (StalledVisit){0, *visit->request, *visit, now};
    record_list_append(&slice->stalled, &l2->stalled, number, sizeof(StalledVisit));
    visit->request->counters->l2_stalled_requests++;
}

/* ---- Reads and writes ---- */

/* Returns the sectors that are now written whole. */
OUT_OF_LINE static uint32_t record_bytes(L2Slice *slice, L2Line *line, const LineAccess *access)
{
    const TagArray *tags = &slice->tags;
    if (!slice->written)
        slice->written =
            alloc_uninitialised(tags_entry_number(tags, tags_positions(tags)), sizeof(WrittenBytes));
    WrittenBytes *written = &slice->written[tags_entry_number(tags, tags_position_of(tags, line))];
    if (!line->has_written_bytes)
        *written = (WrittenBytes){{0}};
    line->has_written_bytes = true;
    for (int i = 0; i < LINE_SECTORS; i++)
        written->bytes[i] |= access->bytes[i];
    return whole_sectors(written->bytes);
}

static void make_dirty(L2 *l2, L2Slice *slice, L2Line *line, const L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    uint32_t sectors = request->access.sectors;
    if (RARELY(!l2->dirtied_sectors)) {
        L2Line written = {.valid = line->valid, .dirty = sectors & ALL_SECTORS};
        write_back(l2, slice, request->access.line, written, request->counters, now);
        return;
    }
    bool was_clean = !line->dirty;
    line->dirty |= sectors & ALL_SECTORS;
    uint32_t excess = was_clean ? slice_excess_dirty_line(l2, slice, visit->location.set) : NO_POSITION;
    if (excess != NO_POSITION) {
        L2Line *cleaned = slice_line(slice, excess);
        write_back(l2, slice, tags_line(&slice->tags, excess), *cleaned, request->counters, now);
        cleaned->dirty = 0;
    }
}

static void store(L2Slice *slice, L2Line *line, const Request *request)
{
    const LineAccess *access = &request->access;
    uint32_t whole = whole_sectors(access->bytes);
    if (access->sectors & ~(whole | line->valid))
        whole = record_bytes(slice, line, access);
    line->valid |= whole & ALL_SECTORS;
    /* Nsight Compute counts every store as a hit. */
    request->counters->l2_hit_sectors += sent_sector_count(request);
}

static void fetch(L2 *l2, uint32_t entry, const L2Visit *visit, uint32_t sectors, Cycle now)
{
    const Request *request = visit->request;
    miss_entry(&l2->misses, entry)->awaited |= (uint8_t)sectors;
    request->counters->dram_read_bytes += (uint64_t)sector_count(sectors) * SECTOR_BYTES;
    DramRequest read = {.line = request->access.line,
                        .counters = request->counters,
                        .id = entry << LINE_SECTORS | sectors,
                        .pc = request->pc,
                        .sm = visit->sm,
                        .warp = request->warp,
                        .sectors = (uint8_t)sectors};
    l2->neighbours.fetch(l2->neighbours.context, &read, now);
}

/* Fetches the sectors that are not on their way yet, and waits for all. `line` is NULL for a bypass. */
static void read_miss(L2 *l2, L2Slice *slice, L2Line *line, L2Visit *visit, Cycle ready, Cycle now)
{
    const Request *request = visit->request;
    uint32_t valid = line ? line->valid : 0, entry = line ? line_entry(line) : 0;
    uint32_t absent = visit->sectors & ~valid, awaited = 0;
    if (entry) {
        awaited = miss_entry(&l2->misses, entry)->awaited;
        request->counters->l2_pending_hit_sectors += sector_count(absent & awaited);
    } else {
        entry = miss_table_open(&l2->misses, line, slice->number);
        slice->used_entries++;
    }
    uint32_t missed = absent & ~awaited;
    visit->missed = (uint8_t)missed;
    request->counters->l2_hit_sectors += sector_count(visit->sectors & ~missed);
    if (missed) {
        uint32_t fetch_bytes = max_u32(l2->config->l2_fetch_bytes, request->fetch_bytes);
        fetch(l2, entry, visit, widen_to_fetch_size(missed, fetch_bytes) & ~(valid | awaited), now);
    }
    const L2Line *copy = visit->copy;
    miss_table_wait(&l2->misses, entry, visit_recipient(l2, visit), absent, ready);
    miss_entry(&l2->misses, entry)->copy_line = copy;
    miss_entry(&l2->misses, entry)->copy_entry = visit->copy_entry;
}

Cycle slice_serve(L2 *l2, L2Slice *slice, L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    uint32_t count = sector_count(visit->sectors);
    bool skips_port = visit->partition != visit->location.home && request->kind == ACCESS_LOAD &&
                      l2->config->l2_link_has_own_port;
    Cycle ready = max_u64(visit->not_before, skips_port ? now : reserve_for(l2, slice, request, count, now));
    L2Line *line = slice_claim_line(l2, slice, visit, now);
    visit->reached_home = true;
    if (request->kind == ACCESS_STORE)
        store(slice, line, request);
    if (request->kind != ACCESS_LOAD)
        make_dirty(l2, slice, line, visit, now);
    if (request->kind == ACCESS_STORE)
        return ready;
    if (line && !(visit->sectors & ~(uint32_t)line->valid)) {
        request->counters->l2_hit_sectors += count;
        return ready;
    }
    read_miss(l2, slice, line, visit, ready, now);
    return QUEUED;
}

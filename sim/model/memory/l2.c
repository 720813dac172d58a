#include "sim/model/memory/l2_slice.h"

#include <math.h>

/* A smaller L2's tags stay in the host's cache. */
enum { LEAST_KIB_TO_PREFETCH = 1024 };

void l2_init(L2 *l2, const GpuConfig *config, L2Neighbours neighbours)
{
    Ticks sector_time =
        config_l2_ticks(config, SECTOR_BYTES / (config->l2_bytes_per_cycle / config->l2_slices));
    *l2 = (L2){
        .config = config,
        .neighbours = neighbours,
        .slices = alloc_zeroed(config->l2_slices, sizeof(L2Slice)),
        .layout = l2_layout_of(config),
        .miss_entries = config->l2_miss_entries,
        .dirtied_sectors = config->l2_write_back == WRITE_BACK_AT_ONCE ? 0 : ALL_SECTORS,
        .dirty_ways = (uint32_t)ceil(config->l2_dirty_fraction * config->l2_ways),
        .has_line_policy =
            policy_is_set(config, HOOK_L2_INSERTION) || policy_is_set(config, HOOK_L2_REPLACEMENT),
        .has_prefetcher = policy_is_set(config, HOOK_L2_PREFETCHER),
        .exceeds_host_cache = config->l2_size_kib >= LEAST_KIB_TO_PREFETCH,
        .links = alloc_zeroed(config->l2_partitions, sizeof(PartitionLinks)),
        .die_links = config->gpu_dies > 1 ? alloc_zeroed(config->gpu_dies, sizeof(Port)) : NULL,
        .die_sector_time = config_l2_ticks(config, SECTOR_BYTES / config->interconnect_die_bytes_per_cycle),
        .die_cycles = config_of_l2_cycles(config, config->interconnect_die_latency_cycles),
        .sector_time = sector_time,
        .lone_sector_time =
            min_u64(sector_time, config_l2_ticks(config, SECTOR_BYTES / config->l2_slice_bytes_per_cycle)),
        .link_sector_time =
            config_l2_ticks(config, SECTOR_BYTES / config->interconnect_partition_bytes_per_cycle),
        .link_write_time =
            config_l2_ticks(config, SECTOR_BYTES / config->interconnect_partition_write_bytes_per_cycle),
        .atomic_time = config_l2_ticks(config, config->l2_atomic_cycles),
        .fp64_atomic_time =
            config_l2_ticks(config, fmax(config->l2_fp64_atomic_cycles, config->l2_atomic_cycles)),
        .float_repeat_time =
            config_l2_ticks(config, fmax(config->l2_float_atomic_repeat_cycles, config->l2_atomic_cycles)),
        .store_header_time = config_l2_ticks(config, config->l2_store_header_cycles),
        .link_cycles = config_of_l2_cycles(config, config->interconnect_partition_latency_cycles),
    };
    for (uint32_t sectors = 1; sectors <= LINE_SECTORS; sectors++)
        l2->all_slices_times[sectors] = sectors * sector_time / config->l2_slices;
}

void l2_free(L2 *l2)
{
    for (uint32_t i = 0; i < l2->config->l2_slices; i++)
        slice_free(&l2->slices[i]);
    free(l2->slices);
    free(l2->links);
    free(l2->die_links);
    map_free(&l2->homes.touched);
    free(l2->misses.entries.items);
    free(l2->misses.waiters.items);
    free(l2->stalled.items);
}

/* ---- Copies in the other partitions ---- */

void l2_drop_copies(L2 *l2, L2Location location, uint64_t line, uint32_t sectors, uint32_t kept_partition)
{
    for (uint32_t partition = 0; partition < l2->layout.partitions.value; partition++) {
        if (partition == location.home || partition == kept_partition)
            continue;
        L2Slice *slice = slice_at(l2, partition, location);
        uint32_t position = tags_find(&slice->tags, location.set, line);
        if (position != NO_POSITION)
            slice_line(slice, position)->valid &= ~sectors & ALL_SECTORS;
    }
}

/* The sectors have left the home partition, and arrive at `crossed`. */
static void fill_copy(L2 *l2, L2Line *copy, uint32_t sectors, Cycle crossed, Cycle now)
{
    Cycle earlier = line_crossed(&l2->misses, copy);
    copy->crossing = ((earlier > now ? copy->crossing : 0U) | sectors) & ALL_SECTORS;
    copy->valid |= sectors & ALL_SECTORS;
    if (copy->has_entry)
        miss_entry(&l2->misses, line_entry(copy))->crossed = max_u64(earlier, crossed);
    else
        copy->crossed_or_entry = max_u64(earlier, crossed) & LINE_READY_MASK;
}

/* The miss entry of a far line's copy does not count against l2.miss_entries. Otherwise two partitions could
 * deadlock, each with a table full of requests that wait for the other's. */
static uint32_t await_copy(L2 *l2, L2Line *copy, uint32_t sectors)
{
    uint32_t entry = copy->has_entry ? line_entry(copy) : miss_table_open(&l2->misses, copy, NOT_COUNTED);
    miss_entry(&l2->misses, entry)->awaited |= (uint8_t)sectors;
    return entry;
}

/* ---- Answers ---- */

static bool crosses_dies(const L2 *l2, const L2Visit *visit)
{
    return l2->die_links && l2_die_of_partition(l2->config, visit->partition) !=
                                l2_die_of_partition(l2->config, visit->location.home);
}

/* Books the link into the partition's die, and returns when the sectors start to cross. */
static Cycle enter_die(L2 *l2, uint32_t partition, uint32_t sectors, Cycle now)
{
    return port_reserve(&l2->die_links[l2_die_of_partition(l2->config, partition)], now,
                        sectors * l2->die_sector_time);
}

static Recipient sender_of(const L2Visit *visit)
{
    return (Recipient){.ticket = ticket_of(visit->request, visit->sm),
                       .is_unanswered = visit->request->action != CACHE_ACCESS};
}

Recipient visit_recipient(L2 *l2, L2Visit *visit)
{
    if (visit->copy) {
        visit->copy_entry = await_copy(l2, visit->copy, visit->sectors);
        visit->copy = NULL;
    }
    Recipient recipient = sender_of(visit);
    recipient.copy_entry = visit->copy_entry;
    recipient.sectors = visit->sectors;
    recipient.partition = visit->partition;
    recipient.is_far = visit->partition != visit->location.home;
    recipient.is_on_other_die = crosses_dies(l2, visit);
    return recipient;
}

/* The way back from the home partition. A load's data books the link now that it exists. */
static Cycle cross_back(L2 *l2, uint32_t partition, AccessKind kind, uint32_t sectors, Cycle ready, Cycle now)
{
    if (kind == ACCESS_LOAD) {
        Ticks time = sector_count(sectors) * l2->link_sector_time;
        ready = max_u64(ready, port_reserve(&l2->links[partition].replies, now, time));
    }
    return ready + l2->link_cycles;
}

/* The same for the link between two dies, which comes on top. */
static Cycle cross_die_back(L2 *l2, uint32_t partition, AccessKind kind, uint32_t sectors, Cycle ready,
                            Cycle now)
{
    if (kind == ACCESS_LOAD)
        ready = max_u64(ready, enter_die(l2, partition, sector_count(sectors), now));
    return ready + l2->die_cycles;
}

static void answer_sender(L2 *l2, const Recipient *recipient, Cycle ready, Cycle now)
{
    if (!recipient->is_unanswered)
        l2->neighbours.answer(l2->neighbours.context, recipient->ticket, ready, now);
}

/* Takes the sectors off an entry, and moves the waiters that now have all theirs to the list that it returns.
 * The entry is closed once it awaits nothing. */
static IN_LINE RecordList complete_waiters(L2 *l2, uint32_t number, L2Line *line, uint32_t sectors,
                                           Cycle ready)
{
    MissTable *table = &l2->misses;
    MissEntry *entry = miss_entry(table, number);
    RecordList waiting = entry->waiters, complete = {0};
    entry->awaited &= (uint8_t)~sectors;
    if (!entry->awaited) {
        miss_table_close(table, number, line);
        return waiting;
    }
    entry->waiters = (RecordList){0};
    for (uint32_t at = waiting.first, next = 0; at; at = next) {
        MissWaiter *waiter = miss_waiter(table, at);
        next = waiter->next;
        if (waiter->awaited & sectors)
            waiter->not_before = max_u64(waiter->not_before, ready);
        waiter->awaited &= (uint8_t)~sectors;
        record_list_append(waiter->awaited ? &entry->waiters : &complete, &table->waiters, at,
                           sizeof *waiter);
    }
    return complete;
}

static void answer_copy(L2 *l2, uint32_t entry, uint32_t sectors, Cycle crossed, Cycle now)
{
    L2Line *copy = miss_table_line(&l2->misses, entry);
    if (copy)
        fill_copy(l2, copy, sectors, crossed, now);
    for (RecordList complete = complete_waiters(l2, entry, copy, sectors, crossed); complete.first;) {
        const MissWaiter *waiter = record_list_pop(&complete, &l2->misses.waiters, sizeof *waiter);
        answer_sender(l2, &waiter->recipient, max_u64(waiter->not_before, crossed), now);
    }
}

/* The answer to a queued request leaves its home slice. */
static void answer(L2 *l2, const Recipient *recipient, Cycle ready, Cycle now)
{
    if (RARELY(recipient->is_on_other_die))
        ready =
            cross_die_back(l2, recipient->partition, recipient->ticket.kind, recipient->sectors, ready, now);
    if (recipient->is_far)
        ready = cross_back(l2, recipient->partition, recipient->ticket.kind, recipient->sectors, ready, now);
    if (recipient->copy_entry)
        answer_copy(l2, recipient->copy_entry, recipient->sectors, ready, now);
    else
        answer_sender(l2, recipient, ready, now);
}

/* ---- A request's way ---- */

static IN_LINE Cycle visit_home(L2 *l2, L2Visit *visit, Cycle now)
{
    L2Slice *slice = slice_at(l2, visit->location.home, visit->location);
    if (!slice_is_stalled_for(l2, slice, visit))
        return slice_serve(l2, slice, visit, now);
    slice_stall(l2, slice, visit, now);
    return QUEUED;
}

/* Asks another partition's home slice for these sectors. Returns when the answer is back, or QUEUED. */
static IN_LINE Cycle visit_far_home(L2 *l2, L2Visit *visit, uint32_t sectors, Cycle now)
{
    const Request *request = visit->request;
    visit->sectors = (uint8_t)sectors;
    uint32_t count = request->is_merged ? 0 : sector_count(sectors);
    request->counters->l2_far_sectors[request->kind] += count;
    if (request->kind != ACCESS_LOAD) {
        Ticks time = count * l2->link_write_time;
        visit->not_before =
            max_u64(visit->not_before, port_reserve(&l2->links[visit->location.home].writes, now, time));
    }
    bool is_on_other_die = RARELY(crosses_dies(l2, visit));
    request->counters->die_sectors += is_on_other_die ? count : 0;
    if (is_on_other_die && request->kind != ACCESS_LOAD)
        visit->not_before = max_u64(visit->not_before, enter_die(l2, visit->location.home, count, now));
    Cycle ready = visit_home(l2, visit, now);
    if (is_on_other_die && ready != QUEUED)
        ready = cross_die_back(l2, visit->partition, request->kind, sectors, ready, now);
    return ready == QUEUED ? QUEUED : cross_back(l2, visit->partition, request->kind, sectors, ready, now);
}

/* The near partition's part of a load. */
typedef struct {
    L2Line *copy;
    Cycle ready;
} CopyRead;

/* Returns the sectors to ask of the home partition. Only its own read of DRAM is widened to l2.fetch_bytes.
 */
static uint32_t look_in_copy(L2 *l2, const L2Visit *visit, CopyRead *read, Cycle now)
{
    const Request *request = visit->request;
    uint32_t sectors = request->access.sectors;
    L2Slice *slice = slice_at(l2, visit->partition, visit->location);
    read->ready = slice_reserve_read(l2, slice, sector_count(sectors), now);
    const L2Line *copy = read->copy = slice_claim_line(l2, slice, visit, now);
    if (RARELY(!copy))
        return sectors;
    uint32_t awaited = line_awaited(&l2->misses, copy), present = copy->valid | awaited;
    if (sectors & present) {
        Cycle crossed = line_crossed(&l2->misses, copy);
        uint32_t crossing = crossed > now ? sectors & copy->crossing & copy->valid : 0;
        read->ready = crossing ? max_u64(read->ready, crossed) : read->ready;
        request->counters->l2_hit_sectors += sector_count(sectors & present);
        request->counters->l2_pending_hit_sectors +=
            sector_count(sectors & (crossing | ~(uint32_t)copy->valid) & present);
    }
    return sectors & ~present;
}

/* The way of a request whose SM belongs to another partition than its line. */
static IN_LINE Cycle visit_from_afar(L2 *l2, L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    bool coherent = l2->config->l2_coherent_copies;
    uint32_t asked = request->access.sectors;
    CopyRead read = {0};
    if (request->kind == ACCESS_LOAD && (coherent || !request->has_gpu_scope)) {
        asked = look_in_copy(l2, visit, &read, now);
        visit->copy = read.copy;
    } else if (request->kind == ACCESS_STORE && coherent) {
        L2Line *copy = slice_claim_line(l2, slice_at(l2, visit->partition, visit->location), visit, now);
        copy->valid |= whole_sectors(request->access.bytes) & ALL_SECTORS;
    }
    Cycle back = asked ? visit_far_home(l2, visit, asked, now) : QUEUED;
    if (!read.copy)
        return back;
    if (back != QUEUED) {
        fill_copy(l2, read.copy, asked, back, now);
        read.ready = max_u64(read.ready, back);
    }
    uint32_t absent = request->access.sectors & ~(uint32_t)read.copy->valid;
    if (!absent)
        return read.ready;
    miss_table_wait(&l2->misses, line_entry(read.copy), sender_of(visit), absent, read.ready);
    return QUEUED;
}

static IN_LINE Cycle access(L2 *l2, L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    uint32_t sectors = request->access.sectors;
    request->counters->l2_sectors[request->kind] += sent_sector_count(request);
    /* A plain store updates the copy that it passes through. */
    if (request->kind != ACCESS_LOAD)
        l2_drop_copies(l2, visit->location, request->access.line, sectors,
                       request->kind == ACCESS_STORE ? visit->partition : visit->location.home);
    return visit->partition == visit->location.home ? visit_home(l2, visit, now)
                                                    : visit_from_afar(l2, visit, now);
}

static bool needs_follow_up(const L2 *l2, const Request *request)
{
    return l2->has_prefetcher || request->persists || request->fetch_bytes > LINE_BYTES;
}

/* Prefetches and cache-control requests are acknowledged at once. A prefetch that would stall its slice is
 * dropped. */
OUT_OF_LINE static Cycle access_with_extras(L2 *l2, L2Visit *visit, Cycle now)
{
    CacheAction action = visit->request->action;
    if (action > CACHE_PREFETCH_TO_L2) {
        l2_change_line(l2, visit);
        return now;
    }
    if (action != CACHE_ACCESS &&
        slice_is_stalled_for(l2, slice_at(l2, visit->location.home, visit->location), visit))
        return now;
    Cycle ready = access(l2, visit, now);
    l2_follow_up(l2, visit, now);
    return action == CACHE_ACCESS ? ready : now;
}

Cycle l2_access(L2 *l2, L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    visit->sectors = request->access.sectors;
    if (RARELY(request->action != CACHE_ACCESS || needs_follow_up(l2, request)))
        return access_with_extras(l2, visit, now);
    return access(l2, visit, now);
}

/* ---- What comes back from DRAM ---- */

OUT_OF_LINE static void resume(L2 *l2, L2Slice *slice, Cycle now)
{
    while (slice->stalled.first) {
        StalledVisit stalled = ((StalledVisit *)l2->stalled.items)[slice->stalled.first];
        L2Visit *visit = &stalled.visit;
        visit->request = &stalled.request;
        if (slice_lacks_entry_for(l2, slice, visit))
            return;
        record_list_pop(&slice->stalled, &l2->stalled, sizeof stalled);
        stalled.request.counters->l2_stall_cycles += now - stalled.arrival;
        Cycle ready = slice_serve(l2, slice, visit, now);
        if (ready != QUEUED) {
            Recipient recipient = visit_recipient(l2, visit);
            answer(l2, &recipient, ready, now);
        }
        if (needs_follow_up(l2, &stalled.request))
            l2_follow_up(l2, visit, now);
    }
}

static void release_entry(L2 *l2, L2Slice *slice, Cycle now)
{
    slice->used_entries--;
    if (RARELY(slice->stalled.first))
        resume(l2, slice, now);
}

void l2_fill(L2 *l2, uint32_t id, Cycle now)
{
    if (RARELY(id == L2_UNAWAITED_FETCH))
        return;
    uint32_t number = id >> LINE_SECTORS, sectors = id & ALL_SECTORS;
    const MissEntry *entry = miss_entry(&l2->misses, number);
    L2Slice *slice = &l2->slices[entry->slice];
    bool is_last = entry->awaited == sectors;
    L2Line *line = miss_table_line(&l2->misses, number);
    if (line)
        line->valid |= sectors & ALL_SECTORS;
    for (RecordList complete = complete_waiters(l2, number, line, sectors, now); complete.first;) {
        const MissWaiter *waiter = record_list_pop(&complete, &l2->misses.waiters, sizeof *waiter);
        answer(l2, &waiter->recipient, max_u64(waiter->not_before, now), now);
    }
    if (is_last)
        release_entry(l2, slice, now);
}

void l2_write_back_taken(L2 *l2, uint32_t slice, Cycle now)
{
    release_entry(l2, &l2->slices[slice], now);
}

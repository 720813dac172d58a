#include "sim/model/sm/l1.h"

#include "sim/model/sm/code_cache.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/mbarrier.h"
#include "sim/model/sm/warp.h"

/* Loads that merge with a request in flight need no request of their own, so more of them may wait. */
enum { WAITERS_PER_REQUEST = 8 };
#define EACH_SECTOR 0x0001000100010001ULL

void l1_init(L1 *l1, const GpuConfig *config)
{
    *l1 = (L1){
        .out_sector_time =
            config_l2_ticks(config, SECTOR_BYTES / config->interconnect_sm_write_bytes_per_cycle),
        .in_sector_time =
            config_l2_ticks(config, SECTOR_BYTES / config->interconnect_sm_read_bytes_per_cycle),
    };
    tags_init(&l1->tags, config->l1_size_kib * (1024 / LINE_BYTES), config->l1_ways, sizeof(L1Line));
    tags_use_policy(&l1->tags, &config->replacements[SMSIM_L1], (LineOfTag){0});
    tags_init(&l1->read_only_tags, config->l1_read_only_kib * (1024 / LINE_BYTES), config->l1_ways,
              sizeof(L1Line));
    l1->read_only_positions = tags_positions(&l1->read_only_tags);
    l1->fetch_bytes = config->l1_fetch_bytes;
}

void l1_invalidate(L1 *l1)
{
    tags_clear(&l1->tags);
    tags_clear(&l1->read_only_tags);
}

void l1_free(L1 *l1)
{
    tags_free(&l1->tags);
    tags_free(&l1->read_only_tags);
    free(l1->load_pool.order);
    free(l1->loads);
    free(l1->waiter_pool.order);
    free(l1->waiters);
    free(l1->pending_pool.order);
    free(l1->pendings);
    free(l1->outbox);
    free(l1->replies);
}

bool l1_is_saturated(const L1 *l1, const GpuConfig *config)
{
    return l1->pending_pool.used - l1->transfer_requests >= config->l1_max_pending_requests ||
           l1->waiter_pool.used >= config->l1_max_pending_requests * WAITERS_PER_REQUEST;
}

uint32_t l1_begin_load(L1 *l1, Warp *warp, Cycle start, uint32_t latency_cycles)
{
    if (pool_is_full(&l1->load_pool))
        l1->loads = pool_grow(&l1->load_pool, l1->loads, sizeof(Load));
    uint32_t load = pool_take(&l1->load_pool);
    l1->loads[load] = (Load){.warp = warp,
                             .instr = warp->instr,
                             .issued = warp->charged_until - 1,
                             .data_cycle = start,
                             .latency_cycles = latency_cycles};
    return load;
}

void l1_end_load(L1 *l1, uint32_t load)
{
    Load *ended = &l1->loads[load];
    Warp *warp = ended->warp;
    bool is_copy = ended->instr->class == SASS_ASYNC_COPY;
    if (is_copy)
        warp->copies_landed = max_u64(warp->copies_landed, ended->data_cycle + ended->latency_cycles);
    if (ended->replies_left) {
        warp->copies_in_flight += is_copy;
        ended->group_slot = dependences_await_result(warp);
        return;
    }
    dependences_hold_result(warp, ended->data_cycle + ended->latency_cycles);
    if (is_copy)
        warp_complete_copy(warp, ended->issued, ended->data_cycle + ended->latency_cycles);
    pool_return(&l1->load_pool, load);
}

void l1_wait_for(L1 *l1, uint32_t load, uint32_t request)
{
    Pending *pending = &l1->pendings[request];
    if (pending->first_waiter != NO_INDEX && l1->waiters[pending->first_waiter].load == load)
        return;
    if (pool_is_full(&l1->waiter_pool))
        l1->waiters = pool_grow(&l1->waiter_pool, l1->waiters, sizeof(Waiter));
    uint32_t waiter = pool_take(&l1->waiter_pool);
    l1->waiters[waiter] = (Waiter){(uint16_t)load, pending->first_waiter};
    pending->first_waiter = (uint16_t)waiter;
    l1->loads[load].replies_left++;
}

OUT_OF_LINE static void make_room_for_requests(L1 *l1)
{
    l1->pendings = pool_grow(&l1->pending_pool, l1->pendings, sizeof(Pending));
    l1->outbox = alloc_resize(l1->outbox, l1->pending_pool.capacity, sizeof(Request));
    l1->replies = alloc_resize(l1->replies, l1->pending_pool.capacity, sizeof *l1->replies);
}

uint32_t l1_send(L1 *l1, Launch *launch, const LineAccess *access, AccessKind kind, Cycle cycle)
{
    if (pool_is_full(&l1->pending_pool))
        make_room_for_requests(l1);
    uint32_t id = pool_take(&l1->pending_pool);
    l1->pendings[id] = (Pending){
        .first_waiter = NO_INDEX,
        .storing_warp = NO_INDEX,
        .position = NO_POSITION,
        .sectors = kind == ACCESS_LOAD || kind == ACCESS_ATOMIC ? access->sectors : 0,
    };
    uint32_t sectors_sent = kind == ACCESS_LOAD ? 1 : sector_count(access->sectors);
    l1->outbox[l1->outbox_count++] = (Request){
        .cycle = port_reserve(&l1->out_port, cycle, sectors_sent * l1->out_sector_time),
        .access = *access,
        .counters = launch->memory_counters,
        .launch = launch->number,
        .id = (uint16_t)id,
        .kind = kind,
        .eviction = l1->l2_eviction,
    };
    return id;
}

/* A mask of these sectors' parts of `fills`. */
static uint64_t fills_of(uint32_t sectors)
{
    return (sectors * 0x0000200040008001ULL & EACH_SECTOR) * UINT16_MAX;
}

static uint32_t sectors_filled_by(const L1Line *line, uint32_t request)
{
    uint64_t differences = line->fills ^ request * EACH_SECTOR, low = INT16_MAX * EACH_SECTOR;
    uint64_t same = ~(((differences & low) + low) | differences | low);
    return (uint32_t)(same * 0x0000200040008001ULL >> 60);
}

/* Returns NULL for a line that is absent, and that the instruction does not want kept. */
static IN_LINE L1Line *claim_line(L1 *l1, uint64_t line, Caching caching, const SassMemory *memory)
{
    TagArray *tags = caching == IN_L1 ? &l1->tags : &l1->read_only_tags;
    uint32_t set = tags_set_of(tags, line);
    if (RARELY(memory->no_allocate)) {
        uint32_t position = tags_find(tags, set, line);
        return position == NO_POSITION ? NULL : tags_data(tags, position);
    }
    TagLookup lookup = tags_find_or_add(tags, set, line);
    tags_set_priority(tags, lookup.position, memory->l1_eviction);
    L1Line *claimed = tags_data(tags, lookup.position);
    if (!lookup.hit)
        *claimed = (L1Line){0};
    return claimed;
}

static IN_LINE void await_fill(L1 *l1, L1Line *line, Caching caching, uint32_t sectors, uint32_t request)
{
    l1->pendings[request].position = caching == IN_L1
                                         ? l1->read_only_positions + tags_position_of(&l1->tags, line)
                                         : tags_position_of(&l1->read_only_tags, line);
    line->awaited |= sectors & ALL_SECTORS;
    line->fills ^= (line->fills ^ request * EACH_SECTOR) & fills_of(sectors);
}

static uint32_t request_sectors(L1 *l1, uint32_t load, uint64_t line, uint32_t sectors, Cycle cycle)
{
    const Load *reader = &l1->loads[load];
    LineAccess missing = {.line = line, .sectors = (uint8_t)sectors};
    uint32_t request = l1_send(l1, reader->warp->block->launch, &missing, ACCESS_LOAD, cycle);
    Request *sent = &l1->outbox[l1->outbox_count - 1];
    const SassMemory *memory = &reader->instr->sass->memory;
    sent->fetch_bytes = memory->l2_prefetch_bytes;
    sent->has_gpu_scope = memory->strong && memory->bypasses_l1;
    l1_wait_for(l1, load, request);
    return request;
}

uint32_t l1_read(L1 *l1, uint32_t load, const LineAccess *access, Caching caching, Cycle cycle)
{
    L1Line *line = caching == NOT_CACHED
                       ? NULL
                       : claim_line(l1, access->line, caching, &l1->loads[load].instr->sass->memory);
    if (!line) {
        request_sectors(l1, load, access->line, access->sectors, cycle);
        return 0;
    }
    if (access->sectors & line->valid)
        l1->loads[load].data_cycle = max_u64(l1->loads[load].data_cycle, line->ready);
    uint32_t absent = access->sectors & ~(uint32_t)line->valid;
    for (uint64_t awaited = absent & line->awaited; awaited;)
        l1_wait_for(l1, load, (uint16_t)(line->fills >> take_lowest_bit(&awaited) * REQUEST_ID_BITS));

    uint32_t missing = absent & ~(uint32_t)line->awaited;
    if (missing) {
        if (caching == IN_L1)
            missing =
                widen_to_fetch_size(missing, l1->fetch_bytes) & ~(uint32_t)(line->valid | line->awaited);
        await_fill(l1, line, caching, missing, request_sectors(l1, load, access->line, missing, cycle));
    }
    return sector_count(access->sectors & ~missing);
}

/* Stores write through, and leave whole sectors behind in L1. */
uint32_t l1_write(L1 *l1, Warp *warp, const LineAccess *access, AccessKind kind, bool cached, Cycle cycle)
{
    uint32_t request = l1_send(l1, warp->block->launch, access, kind, cycle);
    Pending *pending = &l1->pendings[request];
    pending->storing_warp = (uint16_t)(warp->subcore->index * MAX_SUBCORE_WARPS + warp->position);
    pending->position = warp->serial;
    warp->stores_in_flight++;
    warp->drained = max_u64(warp->drained, port_free_cycle(&l1->out_port) + 1);
    L1Line *line = cached ? claim_line(l1, access->line, IN_L1, &warp->instr->sass->memory) : NULL;
    if (!line)
        return 0;
    uint32_t hits = sector_count(access->sectors & line->valid);
    line->valid |= whole_sectors(access->bytes) & ALL_SECTORS;
    return hits;
}

void l1_control_line(L1 *l1, Warp *warp, uint64_t line, Caching caching, Cycle cycle)
{
    const SassMemory *memory = &warp->instr->sass->memory;
    L1Line *kept = memory->action == CACHE_PREFETCH_TO_L1 && caching != NOT_CACHED
                       ? claim_line(l1, line, caching, memory)
                       : NULL;
    uint32_t sectors = ALL_SECTORS & ~(kept ? (uint32_t)(kept->valid | kept->awaited) : 0);
    if (!sectors)
        return;
    uint32_t request = l1_send(l1, warp->block->launch,
                               &(LineAccess){.line = line, .sectors = (uint8_t)sectors}, ACCESS_LOAD, cycle);
    warp->drained = max_u64(warp->drained, port_free_cycle(&l1->out_port) + 1);
    if (kept) {
        await_fill(l1, kept, caching, sectors, request);
        return;
    }
    l1->pendings[request].sectors = 0;
    l1->outbox[l1->outbox_count - 1].action =
        memory->action == CACHE_PREFETCH_TO_L1 ? CACHE_PREFETCH_TO_L2 : memory->action;
}

void l1_expect_reply(L1 *l1, uint64_t reply)
{
    uint32_t at = l1->reply_count++;
    for (; at > 0 && l1->replies[(at - 1) / 2] > reply; at = (at - 1) / 2)
        l1->replies[at] = l1->replies[(at - 1) / 2];
    l1->replies[at] = reply;
}

static uint32_t take_first_reply(L1 *l1)
{
    uint64_t *heap = l1->replies;
    uint32_t request = (uint32_t)(heap[0] & low_bits(REQUEST_ID_BITS));
    uint32_t count = --l1->reply_count;
    uint64_t last = heap[count];
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += heap[child + 1] < heap[child];
        if (heap[child] >= last)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return request;
}

/* The line may have been replaced meanwhile; then it no longer awaits this request. */
static void fill_line(Sm *sm, uint32_t position, uint32_t request, Cycle ready, Cycle now)
{
    L1Line *line = l1_line_at(&sm->l1, position);
    uint32_t filled = sectors_filled_by(line, request) & line->awaited;
    if (!filled)
        return;
    /* The banks cannot be read while they are written. */
    if (sm->config->l1_banked && position >= sm->l1.read_only_positions)
        port_reserve(&sm->l1_stage, now, sm->l1_pass_time * sector_count(filled) / LINE_SECTORS);
    line->awaited &= ~filled & ALL_SECTORS;
    line->valid |= filled & ALL_SECTORS;
    line->ready = max_u64(line->ready, ready) & LINE_READY_MASK;
}

static void serve_waiters(Sm *sm, uint32_t waiter, Cycle ready, Cycle now)
{
    L1 *l1 = &sm->l1;
    for (; waiter != NO_INDEX; waiter = l1->waiters[waiter].next) {
        Load *load = &l1->loads[l1->waiters[waiter].load];
        pool_return(&l1->waiter_pool, waiter);
        load->data_cycle = max_u64(load->data_cycle, ready);
        if (--load->replies_left)
            continue;
        pool_return(&l1->load_pool, l1->waiters[waiter].load);
        dependences_deliver_result(load->warp, load->instr, load->group_slot,
                                   load->data_cycle + load->latency_cycles);
        warp_observe_result(sm, load->warp, load->instr, load->issued,
                            load->data_cycle + load->latency_cycles);
        if (load->instr->class == SASS_ASYNC_COPY) {
            warp_complete_copy(load->warp, load->issued, load->data_cycle + load->latency_cycles);
            mbarrier_copy_landed(sm, load->warp, load->issued, load->data_cycle + load->latency_cycles, now);
        }
        warp_wake(sm, load->warp, PARKED_ON_MEMORY, now, now);
    }
}

static void acknowledge_store(Sm *sm, const Pending *pending, Cycle now)
{
    Warp *warp = &sm->subcores[pending->storing_warp / MAX_SUBCORE_WARPS]
                      .warps[pending->storing_warp % MAX_SUBCORE_WARPS];
    if (warp->block && warp->serial == pending->position && --warp->stores_in_flight == 0 && warp->fencing)
        warp_wake(sm, warp, PARKED_ON_MEMORY, now, now);
}

void l1_receive(Sm *sm, Cycle now)
{
    L1 *l1 = &sm->l1;
    while (l1_next_reply(l1) <= now) {
        uint32_t request = take_first_reply(l1);
        Pending pending = l1->pendings[request];
        pool_return(&l1->pending_pool, request);
        Cycle ready = now;
        if (pending.is_code) {
            code_cache_fill(sm, request, now);
        } else if (pending.sectors) {
            port_reserve(&l1->in_port, now, sector_count(pending.sectors) * l1->in_sector_time);
            ready = port_free_cycle(&l1->in_port);
        }
        if (pending.is_transfer)
            tma_receive(sm, &pending, ready, now);
        else if (pending.storing_warp != NO_INDEX)
            acknowledge_store(sm, &pending, now);
        else if (pending.position != NO_POSITION)
            fill_line(sm, pending.position, request, ready, now);
        serve_waiters(sm, pending.first_waiter, ready, now);
    }
}

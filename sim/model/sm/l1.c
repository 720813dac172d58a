#include "sim/model/sm/l1.h"

#include "sim/model/sm/l1_policies.h"
#include "sim/model/sm/l1_requests.h"

#define EACH_SECTOR 0x0001000100010001ULL
enum { LEAST_LINES_TO_WARM = 4 };

void l1_init(L1 *l1, const GpuConfig *config, uint32_t sm, PolicyUnit *policies)
{
    *l1 = (L1){
        .in_sector_time =
            config_l2_ticks(config, SECTOR_BYTES / config->interconnect_sm_read_bytes_per_cycle),
        .fetch_bytes = config->l1_fetch_bytes,
        .has_hooks = policy_is_set(config, HOOK_L1_INSERTION) || policy_is_set(config, HOOK_L1_PREFETCHER) ||
                     policy_is_set(config, HOOK_L1_REPLACEMENT),
        .warms_host_cache = config->gpu_sms > FEW_SMS,
        .config = config,
        .policies = policies,
        .sm = sm,
    };
    Ticks header_time = config_l2_ticks(config, config->interconnect_sm_header_cycles),
          sector_time = config_l2_ticks(config, SECTOR_BYTES / config->interconnect_sm_write_bytes_per_cycle);
    for (uint32_t sectors = 0; sectors <= LINE_SECTORS; sectors++)
        l1->packet_times[sectors] = max_u64(header_time + sectors * sector_time, sector_time);
    tags_init(&l1->tags, config->l1_size_kib * (1024 / LINE_BYTES), config->l1_ways, sizeof(L1Line));
    tags_use_policy(&l1->tags, policy_replacement(policies));
    tags_init(&l1->read_only_tags, config->l1_read_only_kib * (1024 / LINE_BYTES), config->l1_ways,
              sizeof(L1Line));
    l1->read_only_positions = tags_positions(&l1->read_only_tags);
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

/* A mask of these sectors' fields of `fills`. The multiplication spreads four bits 16 apart. */
static uint64_t fills_of(uint32_t sectors)
{
    return (sectors * 0x0000200040008001ULL & EACH_SECTOR) * UINT16_MAX;
}

/* Compares all four fields of `fills` with the request at once, and packs the matches into sector bits. */
static uint32_t sectors_filled_by(const L1Line *line, uint32_t request)
{
    uint64_t differences = line->fills ^ request * EACH_SECTOR, low = INT16_MAX * EACH_SECTOR;
    uint64_t same = ~(((differences & low) + low) | differences | low);
    return (uint32_t)(same * 0x0000200040008001ULL >> 60);
}

uint32_t l1_fill(L1 *l1, uint32_t position, uint32_t request, Cycle ready)
{
    L1Line *line = l1_line_at(l1, position);
    uint32_t filled = sectors_filled_by(line, request) & line->awaited;
    if (filled) {
        line->ready = max_u64(line->ready, ready) & LINE_READY_MASK;
        line->awaited &= (uint8_t)~filled;
        line->valid |= (uint8_t)filled;
    }
    return filled;
}

/* Nearly all accesses are plain: they go to L1's own tags, no line has a priority, and every miss is
 * allocated. */
static bool is_plain(const L1 *l1, const L1Access *access)
{
    return access->tags == &l1->tags && !l1->has_hooks && !access->no_allocate &&
           access->eviction == EVICT_NORMAL && !l1->tags.ranks;
}

/* Returns NULL for a line that is absent, and is not to be kept. */
static L1Line *claim_line(L1 *l1, const L1Access *access, uint64_t line, uint32_t sectors)
{
    TagLookup lookup =
        access->tags ? l1_policies_look_up(l1, access, line, sectors) : (TagLookup){.position = NO_POSITION};
    if (lookup.position == NO_POSITION)
        return NULL;
    L1Line *claimed = tags_data(access->tags, lookup.position);
    if (!lookup.hit)
        *claimed = (L1Line){0};
    return claimed;
}

static uint32_t position_of(const L1 *l1, const TagArray *tags, const L1Line *line)
{
    return (tags == &l1->tags ? l1->read_only_positions : 0) + tags_position_of(tags, line);
}

/* The access's load, if it has one, waits for the reply. Returns the request's id. */
static IN_LINE uint32_t request_sectors(L1 *l1, const L1Access *access, uint64_t line, uint32_t sectors,
                                        uint32_t position)
{
    Pending pending = {.position = position,
                       .load = (uint16_t)access->load,
                       .merged = NO_INDEX,
                       .storing_warp = NO_INDEX,
                       .sectors = (uint8_t)sectors};
    Request *request = l1_new_request(l1, &access->request, pending, l1->packet_times[0]);
    request->access.line = line;
    request->access.sectors = (uint8_t)sectors;
    if (access->load != NO_INDEX) {
        l1->loads[access->load].replies_left++;
        l1->waits++;
    }
    return request->id;
}

static IN_LINE void await_fill(L1Line *line, uint32_t sectors, uint32_t request)
{
    line->awaited |= (uint8_t)sectors;
    line->fills ^= (line->fills ^ request * EACH_SECTOR) & fills_of(sectors);
}

/* Returns the sectors that it requested. */
static IN_LINE uint32_t read_line(L1 *l1, const L1Access *access, const LineAccess *wanted, L1Line *line)
{
    if (wanted->sectors & line->valid)
        l1->loads[access->load].data_cycle = max_u64(l1->loads[access->load].data_cycle, line->ready);
    uint32_t absent = wanted->sectors & ~(uint32_t)line->valid;
    if (!absent)
        return 0;
    for (uint64_t awaited = absent & line->awaited; awaited;)
        l1_wait_for(l1, access->load, (uint16_t)(line->fills >> take_lowest_bit(&awaited) * REQUEST_ID_BITS));

    uint32_t missing = absent & ~(uint32_t)line->awaited;
    if (!missing)
        return 0;
    if (access->tags == &l1->tags)
        missing = widen_to_fetch_size(missing, l1->fetch_bytes) & ~(uint32_t)(line->valid | line->awaited);
    await_fill(line, missing,
               request_sectors(l1, access, wanted->line, missing, position_of(l1, access->tags, line)));
    return missing;
}

/* Returns how many sectors hit. */
static IN_LINE uint32_t read_plain_line(L1 *l1, const L1Access *access, const LineAccess *wanted,
                                        uint32_t set)
{
    TagLookup lookup = tags_find_or_add(&l1->tags, set, wanted->line);
    L1Line *line = tags_data(&l1->tags, lookup.position);
    if (lookup.hit)
        return sector_count(wanted->sectors & ~read_line(l1, access, wanted, line));
    uint32_t missing = widen_to_fetch_size(wanted->sectors, l1->fetch_bytes);
    uint32_t request =
        request_sectors(l1, access, wanted->line, missing, l1->read_only_positions + lookup.position);
    *line = (L1Line){.awaited = (uint8_t)missing, .fills = request * EACH_SECTOR};
    return 0;
}

VECTORISED static uint32_t read_any_lines(L1 *l1, const L1Access *access, const LineAccess *lines,
                                          uint32_t count)
{
    uint32_t hits = 0;
    for (const LineAccess *wanted = lines; wanted < lines + count; wanted++) {
        L1Line *line = claim_line(l1, access, wanted->line, wanted->sectors);
        uint32_t missed = wanted->sectors;
        if (line)
            missed &= read_line(l1, access, wanted, line);
        else
            request_sectors(l1, access, wanted->line, missed, NO_POSITION);
        hits += sector_count(wanted->sectors & ~missed);
        if (l1->has_hooks)
            l1_policies_prefetch(l1, access, lines, (uint32_t)(wanted - lines), missed, line);
    }
    return hits;
}

uint32_t l1_read(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t count)
{
    if (RARELY(!is_plain(l1, access)))
        return read_any_lines(l1, access, lines, count);
    if (count == 1)
        return read_plain_line(l1, access, lines, tags_set_of(&l1->tags, lines->line));
    uint32_t sets[MAX_INSTRUCTION_LINES], hits = 0;
    bool warms = l1->warms_host_cache && count >= LEAST_LINES_TO_WARM;
    for (uint32_t i = 0; i < count; i++) {
        sets[i] = tags_set_of(&l1->tags, lines[i].line);
        if (warms)
            tags_prefetch_set(&l1->tags, sets[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        hits += read_plain_line(l1, access, &lines[i], sets[i]);
    return hits;
}

static IN_LINE L1Line *claim_plain_line(L1 *l1, uint64_t line)
{
    TagLookup lookup = tags_find_or_add(&l1->tags, tags_set_of(&l1->tags, line), line);
    L1Line *claimed = tags_data(&l1->tags, lookup.position);
    if (!lookup.hit)
        *claimed = (L1Line){0};
    return claimed;
}

/* Whether the store finds an open one to its sectors. If not, it opens one, unless it leaves nothing to add.
 */
static IN_LINE bool joins_open_store(L1 *l1, const L1Access *access, const LineAccess *written)
{
    uint32_t open_cycles = l1->config->l1_store_merge_cycles;
    if (whole_sectors(written->bytes) == written->sectors || !open_cycles ||
        access->request.kind != ACCESS_STORE)
        return false;
    OpenStore *open = &l1->open_stores[written->line % OPEN_STORES];
    Cycle now = access->request.cycle;
    if (open->line == written->line && now < open->open_until &&
        !(written->sectors & ~(uint32_t)open->sectors))
        return true;
    Cycle leaves = max_u64(now, port_free_cycle(&l1->out_port));
    *open = (OpenStore){written->line, (leaves + open_cycles) & LINE_READY_MASK, written->sectors};
    return false;
}

/* A line's one write-back is charged to the store that makes it dirty, so an eviction sends nothing. Only
 * whole sectors can be dirty. */
static IN_LINE bool joins_write_back(const L1 *l1, L1Line *line, const LineAccess *written)
{
    if (written->line < FIRST_PRIVATE_LINE || !line || !l1->config->l1_local_write_back ||
        whole_sectors(written->bytes) != written->sectors)
        return false;
    bool was_dirty = line->valid & LOCAL_DIRTY;
    line->valid |= LOCAL_DIRTY;
    return was_dirty;
}

/* A merged store still goes to L2 as a request, with its own bytes and acknowledgement, but takes no time on
 * the way. So no request changes once it has been sent. */
static IN_LINE void send_store(L1 *l1, const L1Access *access, Pending pending, const LineAccess *written,
                               bool is_merged)
{
    pending.requester = is_merged ? FOR_MERGED_STORE : FOR_DATA;
    l1->merged_stores += is_merged;
    Ticks time = is_merged ? 0 : l1->packet_times[sector_count(written->sectors)];
    Request *request = l1_new_request(l1, &access->request, pending, time);
    request->access = *written;
    request->is_merged = is_merged;
}

/* Stores write through to L2. A sector that a store covers completely also becomes valid in L1. */
uint32_t l1_write(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t count)
{
    Pending pending = {.position = access->warp_serial,
                       .load = NO_INDEX,
                       .merged = NO_INDEX,
                       .storing_warp = access->request.warp};
    uint32_t hits = 0;
    for (const LineAccess *written = lines; written < lines + count; written++) {
        L1Line *line = is_plain(l1, access) ? claim_plain_line(l1, written->line)
                                            : claim_line(l1, access, written->line, written->sectors);
        send_store(l1, access, pending, written,
                   joins_write_back(l1, line, written) || joins_open_store(l1, access, written));
        if (!line)
            continue;
        hits += sector_count(written->sectors & line->valid);
        /* The loads that wait for the fill still get it. */
        if (line->awaited && l1->config->l1_stores_drop_pending_lines)
            *line = (L1Line){0};
        line->valid |= (uint8_t)whole_sectors(written->bytes);
    }
    return hits;
}

void l1_send_atomics(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t count)
{
    for (const LineAccess *line = lines; line < lines + count; line++) {
        Pending pending = {.position = NO_POSITION,
                           .load = (uint16_t)access->load,
                           .merged = NO_INDEX,
                           .storing_warp = NO_INDEX,
                           .sectors = line->sectors};
        Ticks time = l1->packet_times[sector_count(line->sectors)];
        l1_new_request(l1, &access->request, pending, time)->access = *line;
    }
    l1->loads[access->load].replies_left += (uint16_t)count;
    l1->waits += count;
}

bool l1_control_line(L1 *l1, const L1Access *access, uint64_t line, uint32_t sectors)
{
    bool is_for_l1 = access->request.action == CACHE_PREFETCH_TO_L1;
    L1Line *kept = is_for_l1 ? claim_line(l1, access, line, sectors) : NULL;
    if (kept)
        sectors &= ~(uint32_t)(kept->valid | kept->awaited);
    if (!sectors)
        return false;
    uint32_t id =
        request_sectors(l1, access, line, sectors, kept ? position_of(l1, access->tags, kept) : NO_POSITION);
    if (kept)
        await_fill(kept, sectors, id);
    else
        l1->pendings[id].sectors = 0;
    if (is_for_l1)
        l1->outbox[l1->outbox_count - 1].action = kept ? CACHE_ACCESS : CACHE_PREFETCH_TO_L2;
    return true;
}

/* What programs and plug-ins can ask of L2 beyond plain reads and writes. */
#include "sim/model/memory/l2_slice.h"

static bool is_prefetch(const Request *request)
{
    return request->action != CACHE_ACCESS || request->is_prefetch;
}

static SmsimAccess access_for_policy(const L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    bool has_warp = visit->sm != NOT_AN_SM && request->warp != NOT_A_WARP;
    return (SmsimAccess){.cycle = now,
                         .address = request->access.line * LINE_BYTES,
                         .sectors = visit->sectors,
                         .missed = visit->missed,
                         .kind = is_prefetch(request)            ? SMSIM_PREFETCH
                                 : request->kind == ACCESS_LOAD  ? SMSIM_LOAD
                                 : request->kind == ACCESS_STORE ? SMSIM_STORE
                                                                 : SMSIM_ATOMIC,
                         .pc = has_warp ? request->pc : SMSIM_NONE,
                         .sm = visit->sm != NOT_AN_SM ? visit->sm : SMSIM_NONE,
                         .warp_slot = has_warp ? request->warp : SMSIM_NONE};
}

OUT_OF_LINE L2Line *l2_claim_line_by_policy(L2 *l2, L2Slice *slice, const L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    SmsimAccess access = access_for_policy(visit, now);
    SmsimInsertion insertion = SMSIM_INSERT;
    if (policy_is_set(l2->config, HOOK_L2_INSERTION) &&
        !slice_peek(slice, visit->location, request->access.line))
        insertion = policy_insert(slice->policies, &access, request->counters);
    if (insertion == SMSIM_BYPASS)
        return NULL;
    policy_begin_access(slice->policies, &access);
    uint32_t position = slice_look_up(l2, slice, visit, now).position;
    policy_end_access(slice->policies, request->counters);
    if (insertion == SMSIM_INSERT_AS_LRU)
        tags_make_oldest(&slice->tags, visit->location.set, position);
    else if (insertion == SMSIM_INSERT_PROTECTED)
        tags_set_priority(&slice->tags, position, EVICT_LAST);
    return slice_line(slice, position);
}

/* It acts on a line that is there, in every partition. */
void l2_change_line(L2 *l2, const L2Visit *visit)
{
    const Request *request = visit->request;
    for (uint32_t partition = 0; partition < l2->config->l2_partitions; partition++) {
        L2Slice *slice = slice_at(l2, partition, visit->location);
        uint32_t position = tags_find(&slice->tags, visit->location.set, request->access.line);
        if (position == NO_POSITION)
            continue;
        if (request->action == CACHE_DISCARD)
            *slice_line(slice, position) = (L2Line){0};
        tags_set_priority(&slice->tags, position,
                          request->action == CACHE_DISCARD ? EVICT_FIRST : request->eviction);
    }
}

typedef enum { NOT_NEEDED, DROPPED, FETCHED } Outcome;

/* Fetches sectors into their home slice on behalf of another request. No SM asked for them, so they count as
 * neither lookups nor hits. */
static Outcome fetch_ahead(L2 *l2, const L2Visit *cause, WantedLine wanted, bool is_prefetchers, Cycle now)
{
    L2Location location = l2_place_of(l2, wanted.line);
    L2Slice *slice = slice_at(l2, location.home, location);
    const L2Line *found = slice_peek(slice, location, wanted.line);
    uint32_t sectors = wanted.sectors & ~(found ? found->valid | line_awaited(&l2->misses, found) : 0);
    if (!sectors)
        return NOT_NEEDED;
    Request request = {.access = {.line = wanted.line, .sectors = (uint8_t)sectors},
                       .counters = cause->request->counters,
                       .pc = cause->request->pc,
                       .warp = cause->request->warp,
                       .action = CACHE_PREFETCH_TO_L2,
                       .eviction = is_prefetchers ? EVICT_UNCHANGED : cause->request->eviction};
    L2Visit visit = {.request = &request,
                     .location = location,
                     .sm = cause->sm,
                     .partition = (uint8_t)location.home,
                     .sectors = (uint8_t)sectors};
    if (slice_is_stalled_for(l2, slice, &visit) ||
        !l2->neighbours.is_in_dram(l2->neighbours.context, wanted.line))
        return DROPPED;
    slice_serve(l2, slice, &visit, now);
    slice_peek(slice, location, wanted.line)->was_prefetched |= is_prefetchers;
    return FETCHED;
}

static void run_prefetcher(L2 *l2, L2Slice *slice, const L2Visit *visit, Cycle now)
{
    Counters *counters = visit->request->counters;
    SmsimAccess access = access_for_policy(visit, now);
    L2Line *line = slice_peek(slice, visit->location, visit->request->access.line);
    if (line) {
        access.was_prefetched = line->was_prefetched;
        line->was_prefetched = false;
    }
    WantedLine wanted[SMSIM_MAX_PREFETCHES];
    uint32_t count = policy_prefetch(slice->policies, &access, wanted, counters);
    for (uint32_t i = 0; i < count; i++) {
        Outcome outcome = fetch_ahead(l2, visit, wanted[i], true, now);
        counters->policy.caches[SMSIM_L2].prefetches += outcome == FETCHED;
        counters->policy.caches[SMSIM_L2].dropped_prefetches += outcome == DROPPED;
    }
}

OUT_OF_LINE void l2_follow_up(L2 *l2, const L2Visit *visit, Cycle now)
{
    const Request *request = visit->request;
    L2Slice *home = slice_at(l2, visit->location.home, visit->location);
    if (request->persists && l2->persisting_ways) {
        uint32_t position = tags_find(&home->tags, visit->location.set, request->access.line);
        if (position != NO_POSITION)
            tags_persist(&home->tags, visit->location.set, position, l2->persisting_ways);
    }
    if (request->fetch_bytes > LINE_BYTES && visit->missed)
        fetch_ahead(l2, visit, (WantedLine){request->access.line ^ 1, ALL_SECTORS}, false, now);
    if (l2->has_prefetcher && visit->reached_home && request->kind == ACCESS_LOAD && !is_prefetch(request))
        run_prefetcher(l2, home, visit, now);
}

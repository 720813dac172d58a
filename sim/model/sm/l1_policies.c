#include "sim/model/sm/l1_policies.h"

static SmsimAccess shown_to_policy(const L1 *l1, const L1Access *access, uint64_t line, uint32_t sectors)
{
    const Request *request = &access->request;
    return (SmsimAccess){.cycle = request->cycle,
                         .address = line * LINE_BYTES,
                         .sectors = sectors,
                         .kind = request->is_prefetch           ? SMSIM_PREFETCH
                                 : request->kind == ACCESS_LOAD ? SMSIM_LOAD
                                                                : SMSIM_STORE,
                         .pc = request->pc,
                         .sm = l1->sm,
                         .warp_slot = request->warp};
}

/* Plug-ins do not see Kepler's read-only cache. */
static bool asks(const L1 *l1, const L1Access *access, Hook hook)
{
    return access->tags == &l1->tags && policy_is_set(l1->config, hook);
}

static SmsimInsertion insertion_of(L1 *l1, const L1Access *access, const SmsimAccess *shown)
{
    if (access->no_allocate)
        return SMSIM_BYPASS;
    return asks(l1, access, HOOK_L1_INSERTION) ? policy_insert(l1->policies, shown, access->counters)
                                               : SMSIM_INSERT;
}

OUT_OF_LINE TagLookup l1_policies_look_up(L1 *l1, const L1Access *access, uint64_t line, uint32_t sectors)
{
    TagArray *tags = access->tags;
    uint32_t set = tags_set_of(tags, line);
    SmsimAccess shown = shown_to_policy(l1, access, line, sectors);
    SmsimInsertion insertion =
        tags_peek(tags, set, line) == NO_POSITION ? insertion_of(l1, access, &shown) : SMSIM_INSERT;
    if (insertion == SMSIM_BYPASS)
        return (TagLookup){.position = NO_POSITION};

    if (asks(l1, access, HOOK_L1_REPLACEMENT))
        policy_begin_access(l1->policies, &shown);
    TagLookup lookup = tags_find_or_add(tags, set, line);
    if (asks(l1, access, HOOK_L1_REPLACEMENT))
        policy_end_access(l1->policies, access->counters);
    if (!access->no_allocate)
        tags_set_priority(tags, lookup.position,
                          insertion == SMSIM_INSERT_PROTECTED ? EVICT_LAST : access->eviction);
    if (insertion == SMSIM_INSERT_AS_LRU)
        tags_make_oldest(tags, set, lookup.position);
    return lookup;
}

static L1Line *peek(const L1 *l1, uint64_t line)
{
    uint32_t position = tags_peek(&l1->tags, tags_set_of(&l1->tags, line), line);
    return position == NO_POSITION ? NULL : tags_data(&l1->tags, position);
}

static void prefetch_line(L1 *l1, const L1Access *prefetch, WantedLine wanted)
{
    CachePolicyCounters *counters = &prefetch->counters->policy.caches[SMSIM_L1];
    const L1Line *line = peek(l1, wanted.line);
    if (line && !(wanted.sectors & ~(uint32_t)(line->valid | line->awaited)))
        return;
    if (l1_is_saturated(l1, l1->config)) {
        counters->dropped_prefetches++;
        return;
    }
    l1_control_line(l1, prefetch, wanted.line, wanted.sectors);
    peek(l1, wanted.line)->valid |= UNUSED_PREFETCH;
    counters->prefetches++;
}

OUT_OF_LINE void l1_policies_prefetch(L1 *l1, const L1Access *access, const LineAccess *lines, uint32_t index,
                                      uint32_t missed, L1Line *line)
{
    if (!asks(l1, access, HOOK_L1_PREFETCHER))
        return;
    SmsimAccess shown = shown_to_policy(l1, access, lines[index].line, lines[index].sectors);
    shown.line_index = index;
    shown.missed = missed;
    shown.was_prefetched = line && line->valid & UNUSED_PREFETCH;
    if (line)
        line->valid &= ALL_SECTORS;

    WantedLine wanted[SMSIM_MAX_PREFETCHES];
    uint32_t count = policy_prefetch(l1->policies, &shown, wanted, access->counters);
    L1Access prefetch = {
        .request = access->request, .tags = &l1->tags, .counters = access->counters, .load = NO_INDEX};
    prefetch.request.action = CACHE_PREFETCH_TO_L1;
    prefetch.request.fetch_bytes = 0;
    prefetch.request.is_prefetch = prefetch.request.is_speculative = true;
    for (uint32_t i = 0; i < count; i++)
        prefetch_line(l1, &prefetch, wanted[i]);
}

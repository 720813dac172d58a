#include "sim/model/memory/managed_pages.h"

#include "base/alloc.h"
#include "sim/model/memory/request.h"

enum { PAGE_BYTES = MANAGED_PAGE_BYTES, BLOCK_PAGES = 32 };

typedef struct {
    uint64_t ready : 48; /* of its latest move to the device */
    uint64_t on_device : 1;
    uint64_t on_host : 1;   /* both, if it is read-mostly; neither before its first use */
    uint64_t is_mapped : 1; /* the device reaches the host's page over the link */
    uint64_t read_mostly : 1;
    uint64_t prefers_host : 1;
    uint64_t accessed_by_device : 1;
    uint64_t attached_to_host : 1;
} Page;

/* Pages are aligned in the address space, so the first and the last may be partial. Blocks count from the
 * first page. */
struct ManagedRange {
    Span span;
    uint64_t page_count;
    Cycle latest_fault;  /* 0 if there was none */
    bool host_has_pages; /* or may have */
    uint64_t *block_batches;
    Page pages[];
};

typedef struct {
    uint64_t first;
    uint64_t end;
} Pages;

Pager pager_of(const GpuConfig *config, HostLink *link)
{
    return (Pager){.config = config,
                   .link = link,
                   .fault_cycles = config_whole_cycles_of_ns(config, config->managed_fault_ns),
                   .block_cycles = config_whole_cycles_of_ns(config, config->managed_block_ns)};
}

ManagedRange *managed_range_new(Span span)
{
    uint64_t count = (span.end - 1) / PAGE_BYTES - span.start / PAGE_BYTES + 1;
    ManagedRange *range = alloc_zeroed(1, sizeof *range + count * sizeof(Page) +
                                              (count / BLOCK_PAGES + 1) * sizeof *range->block_batches);
    range->span = span;
    range->page_count = count;
    range->block_batches = (uint64_t *)(range->pages + count);
    return range;
}

static uint64_t page_at(const ManagedRange *range, uint64_t address)
{
    return address / PAGE_BYTES - range->span.start / PAGE_BYTES;
}

static uint64_t start_of(const ManagedRange *range, uint64_t page)
{
    uint64_t aligned = (range->span.start / PAGE_BYTES + page) * PAGE_BYTES;
    return min_u64(max_u64(aligned, range->span.start), range->span.end);
}

static uint64_t bytes_of(const ManagedRange *range, uint64_t page)
{
    return start_of(range, page + 1) - start_of(range, page);
}

static Pages pages_in(const ManagedRange *range, Span span)
{
    uint64_t start = max_u64(span.start, range->span.start), end = min_u64(span.end, range->span.end);
    return start < end ? (Pages){page_at(range, start), page_at(range, end - 1) + 1} : (Pages){0};
}

/* The aligned group of `count` pages that holds this one. */
static Pages group_of(const ManagedRange *range, uint64_t page, uint64_t count)
{
    uint64_t first = page / count * count;
    return (Pages){first, min_u64(first + count, range->page_count)};
}

/* Whether the device would use the host's page rather than fetch it. Reads of a read-mostly one get a copy.
 */
static bool stays_on_host(const Page *page, bool writes)
{
    if (page->on_device || (page->read_mostly && !writes))
        return false;
    return page->prefers_host || (page->accessed_by_device && page->on_host);
}

static bool must_fault(const Page *page, bool writes)
{
    if (stays_on_host(page, writes))
        return !page->on_host || !(page->is_mapped || page->accessed_by_device);
    return !page->on_device || (writes && page->on_host);
}

/* Returns whether data crosses the link. */
static bool move_to_device(Page *page, bool writes)
{
    bool has_data = page->on_host && !page->on_device;
    page->on_host = page->on_host && page->read_mostly && !writes;
    page->on_device = true;
    page->is_mapped = false;
    return has_data;
}

static bool move_to_host(ManagedRange *range, Page *page, bool writes)
{
    bool has_data = page->on_device && !page->on_host;
    page->on_device = page->on_device && page->read_mostly && !writes;
    page->on_host = range->host_has_pages = true;
    return has_data;
}

/* Returns whether data crosses the link. */
static bool resolve_fault(Page *page, bool writes)
{
    if (!stays_on_host(page, writes))
        return move_to_device(page, writes);
    page->on_host = page->is_mapped = true;
    return false;
}

/* The prefetcher's tree: the largest aligned group around the page that is full enough. */
static Pages pages_to_fetch(const Pager *pager, const ManagedRange *range, uint64_t faulted, bool writes)
{
    Pages chosen = {faulted, faulted + 1};
    for (uint64_t count = 2; count <= BLOCK_PAGES; count *= 2) {
        Pages group = group_of(range, faulted, count);
        uint64_t present = 1;
        for (uint64_t page = group.first; page < group.end; page++)
            present += !must_fault(&range->pages[page], writes);
        if (present * 100 > (group.end - group.first) * pager->config->managed_prefetch_percent)
            chosen = group;
    }
    return chosen;
}

/* A batch takes faults during its fixed time, and then serves them in order. */
static void join_batch(Pager *pager, Cycle now, Counters *counters)
{
    if (!pager->batch || now > pager->batch_closes ||
        pager->batch_faults == pager->config->managed_batch_faults) {
        pager->busy_until =
            max_u64(pager->busy_until, now * TICKS_PER_CYCLE) + pager->fault_cycles * TICKS_PER_CYCLE;
        pager->batch_closes = pager->busy_until / TICKS_PER_CYCLE;
        pager->batch_faults = 0;
        pager->batch++;
        counters->fault_batches++;
    }
    pager->batch_faults++;
    counters->page_faults++;
}

/* The link is booked from `now`, which keeps it in order of time. Data that leaves later arrives later. */
static Ticks migrate(Pager *pager, Direction direction, uint64_t bytes, Cycle now, Ticks leaves)
{
    if (!bytes)
        return leaves;
    return max_u64(leaves + host_link_time(pager->link, bytes),
                   host_link_send(pager->link, direction, bytes, now) * TICKS_PER_CYCLE);
}

static void set_ready(Page *page, Ticks ready)
{
    page->ready = ready / TICKS_PER_CYCLE & LINE_READY_MASK;
}

static void fault(Pager *pager, ManagedRange *range, uint64_t faulted, bool writes, Cycle now,
                  Counters *counters)
{
    join_batch(pager, now, counters);
    uint64_t *block_batch = &range->block_batches[faulted / BLOCK_PAGES];
    if (*block_batch != pager->batch)
        pager->busy_until += pager->block_cycles * TICKS_PER_CYCLE;
    *block_batch = pager->batch;
    range->latest_fault = now;

    Pages fetched = pages_to_fetch(pager, range, faulted, writes);
    uint64_t bytes = 0, changed = 0;
    for (uint64_t page = fetched.first; page < fetched.end; page++) {
        if (!must_fault(&range->pages[page], writes))
            continue;
        changed |= bit((uint32_t)(page - fetched.first));
        bytes += resolve_fault(&range->pages[page], writes) ? bytes_of(range, page) : 0;
    }
    pager->busy_until = migrate(pager, TO_DEVICE, bytes, now, pager->busy_until);
    while (changed)
        set_ready(&range->pages[fetched.first + take_lowest_bit(&changed)], pager->busy_until);
    counters->migrated_bytes += bytes;
    counters->link_read_bytes += bytes;
}

Whereabouts managed_access(Pager *pager, ManagedRange *range, uint64_t address, bool writes, Cycle now,
                           Counters *counters)
{
    uint64_t number = page_at(range, address);
    Page *page = &range->pages[number];
    if (must_fault(page, writes) && pager->config->managed_demand_paging)
        fault(pager, range, number, writes, now, counters);
    else if (must_fault(page, writes))
        resolve_fault(page, writes);
    return (Whereabouts){!page->on_device, page->ready};
}

static void warm(Page *page, bool writes)
{
    if (must_fault(page, writes))
        resolve_fault(page, writes);
}

bool managed_warm(ManagedRange *range, uint64_t address, bool writes)
{
    Page *page = &range->pages[page_at(range, address)];
    warm(page, writes);
    return !page->on_device;
}

void managed_settle(ManagedRange *range, Cycle since)
{
    for (uint64_t page = 0; range->latest_fault > since && page < range->page_count; page++)
        warm(&range->pages[page], false);
}

Cycle managed_prefetch(Pager *pager, ManagedRange *range, PagePrefetch *prefetch, Cycle now)
{
    Span *span = &prefetch->left;
    Direction direction = prefetch->direction;
    for (Pages left = pages_in(range, *span); left.first < left.end;) {
        uint64_t first = left.first, bytes = 0, changed = 0;
        left.first = min_u64(group_of(range, first, BLOCK_PAGES).end, left.end);
        for (uint64_t number = first; number < left.first; number++) {
            Page *page = &range->pages[number];
            if (direction == TO_DEVICE ? page->on_device : page->on_host)
                continue;
            changed |= bit((uint32_t)(number - first));
            if (direction == TO_DEVICE ? move_to_device(page, false) : move_to_host(range, page, false))
                bytes += bytes_of(range, number);
        }
        if (!changed)
            continue;
        Ticks done = migrate(pager, direction, bytes, now, (now + pager->block_cycles) * TICKS_PER_CYCLE);
        while (changed)
            set_ready(&range->pages[first + take_lowest_bit(&changed)], done);
        span->start = min_u64(start_of(range, left.first), span->end);
        prefetch->arrival = max_u64(prefetch->arrival, done / TICKS_PER_CYCLE);
        return max_u64(now + pager->block_cycles, done / TICKS_PER_CYCLE - pager->block_cycles);
    }
    span->start = min_u64(range->span.end, span->end);
    return now;
}

Cycle managed_move_for_launch(Pager *pager, ManagedRange *range, Cycle now, Counters *counters)
{
    if (!range->host_has_pages)
        return now;
    uint64_t bytes = 0;
    for (uint64_t page = 0; page < range->page_count; page++) {
        if (!range->pages[page].attached_to_host && move_to_device(&range->pages[page], true))
            bytes += bytes_of(range, page);
    }
    range->host_has_pages = false;
    counters->migrated_bytes += bytes;
    return bytes ? host_link_send(pager->link, TO_DEVICE, bytes, now) : now;
}

bool managed_is_only_on_host(const ManagedRange *range, uint64_t address)
{
    const Page *page = &range->pages[page_at(range, address)];
    return page->on_host && !page->on_device;
}

void managed_overwrite_on_device(ManagedRange *range, Span span)
{
    Pages pages = pages_in(range, span);
    for (uint64_t page = pages.first; page < pages.end; page++)
        move_to_device(&range->pages[page], true);
}

static void advise(ManagedRange *range, Page *page, Advice advice)
{
    switch (advice) {
    case ADVICE_READ_MOSTLY: page->read_mostly = true; break;
    case ADVICE_NOT_READ_MOSTLY:
        page->read_mostly = false;
        page->on_device = page->on_device && !(page->on_host && page->prefers_host);
        page->on_host = page->on_host && !page->on_device;
        break;
    case ADVICE_PREFER_HOST: page->prefers_host = true; break;
    case ADVICE_PREFER_DEVICE:
    case ADVICE_PREFER_NEITHER: page->prefers_host = false; break;
    case ADVICE_ACCESSED_BY_DEVICE: page->accessed_by_device = true; break;
    case ADVICE_NOT_ACCESSED_BY_DEVICE: page->accessed_by_device = false; break;
    default: page->attached_to_host = advice == ADVICE_ATTACH_TO_HOST; range->host_has_pages = true;
    }
}

void managed_note(ManagedRange *range, Span span, const Transfer *note)
{
    Pages pages = pages_in(range, span);
    for (uint64_t number = pages.first; number < pages.end; number++) {
        Page *page = &range->pages[number];
        if (note->kind == TRANSFER_NOTE_ADVICE)
            advise(range, page, (Advice)note->detail);
        else if (note->kind != TRANSFER_NOTE_DISCARDED)
            move_to_host(range, page, note->kind == TRANSFER_NOTE_HOST_WROTE);
        else if (start_of(range, number) >= span.start && start_of(range, number + 1) <= span.end)
            page->on_device = page->on_host = page->is_mapped = false;
    }
}

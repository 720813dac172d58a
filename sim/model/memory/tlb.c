#include "sim/model/memory/tlb.h"

#include "base/alloc.h"

enum { L2_WAYS = 8, LINES_PER_KIB = 1024 / LINE_BYTES };
#define NO_PAGE UINT64_MAX

void tlb_init(Tlb *tlb, const GpuConfig *config)
{
    *tlb = (Tlb){.l1 = alloc_zeroed(config_tpcs(config), sizeof(L1Tlb)),
                 .tpcs = config_tpcs(config),
                 .l1_entries = config->tlb_l1_entries,
                 .l1_shift = lowest_bit((uint64_t)config->tlb_l1_entry_kib * LINES_PER_KIB),
                 .l2_shift = lowest_bit((uint64_t)config->tlb_entry_mib * 1024 * LINES_PER_KIB),
                 .l1_miss_cycles = config_of_l2_cycles(config, config->tlb_l1_miss_cycles),
                 .walk_cycles = config_whole_cycles_of_ns(config, config->tlb_miss_ns),
                 .walk_ends = alloc_zeroed(config->tlb_walkers, sizeof(Cycle)),
                 .walkers = config->tlb_walkers,
                 .latest_warmed = NO_PAGE};
    tags_init(&tlb->l2, config->tlb_entries, L2_WAYS, sizeof(Cycle));
}

void tlb_free(Tlb *tlb)
{
    for (uint32_t tpc = 0; tpc < tlb->tpcs; tpc++)
        free(tlb->l1[tpc].entries);
    free(tlb->l1);
    free(tlb->walk_ends);
    tags_free(&tlb->l2);
}

/* Returns when the walk ends. It starts as soon as a walker is free. */
static Cycle walk(Tlb *tlb, Cycle now)
{
    Cycle *end = &tlb->walk_ends[tlb->next_walker];
    tlb->next_walker = tlb->next_walker + 1 == tlb->walkers ? 0 : tlb->next_walker + 1;
    *end = max_u64(*end, now) + tlb->walk_cycles;
    return *end;
}

static TagLookup find_in_l2(Tlb *tlb, uint64_t page)
{
    return tags_find_or_add(&tlb->l2, tags_set_of(&tlb->l2, page), page);
}

static Cycle ask_l2(Tlb *tlb, uint64_t line, Cycle now, Counters *counters)
{
    TagLookup lookup = find_in_l2(tlb, line >> tlb->l2_shift);
    Cycle *valid_from = tags_data(&tlb->l2, lookup.position);
    if (!lookup.hit && !lookup.evicted && tlb->is_replay) {
        *valid_from = 0;
    } else if (!lookup.hit) {
        counters->tlb_walks++;
        *valid_from = walk(tlb, now);
    }
    tlb->latest_warmed = NO_PAGE;
    return max_u64(*valid_from, now);
}

/* Returns the number of the page's entry. A miss replaces the least recently used. */
OUT_OF_LINE static uint8_t search_l1(Tlb *tlb, L1Tlb *l1, uint64_t line, Cycle now, Counters *counters)
{
    if (!l1->entries) {
        l1->entries = alloc_uninitialised(tlb->l1_entries, sizeof(L1TlbEntry));
        for (uint32_t i = 0; i < tlb->l1_entries; i++)
            l1->entries[i] = (L1TlbEntry){.page = NO_PAGE};
    }
    uint64_t page = line >> tlb->l1_shift, oldest_use = UINT64_MAX;
    uint32_t oldest = 0;
    for (uint32_t i = 0; i < tlb->l1_entries; i++) {
        if (l1->entries[i].page == page)
            return (uint8_t)i;
        oldest = l1->entries[i].last_use < oldest_use ? i : oldest;
        oldest_use = min_u64(oldest_use, l1->entries[i].last_use);
    }
    counters->tlb_l1_misses++;
    l1->entries[oldest] =
        (L1TlbEntry){.page = page, .valid_from = ask_l2(tlb, line, now + tlb->l1_miss_cycles, counters)};
    return (uint8_t)oldest;
}

Cycle tlb_translate(Tlb *tlb, uint32_t tpc, uint64_t line, Cycle now, Counters *counters)
{
    L1Tlb *l1 = &tlb->l1[tpc];
    uint64_t page = line >> tlb->l1_shift;
    uint8_t *hint = &l1->hints[page * 0x9e3779b97f4a7c15ULL >> (64 - TLB_HINT_BITS)];
    if (RARELY(!l1->entries || l1->entries[*hint].page != page))
        *hint = search_l1(tlb, l1, line, now, counters);
    L1TlbEntry *entry = &l1->entries[*hint];
    entry->last_use = ++tlb->uses;
    if (!RARELY(entry->valid_from > now))
        return now;
    counters->tlb_wait_cycles += entry->valid_from - now;
    return entry->valid_from;
}

void tlb_warm(Tlb *tlb, uint64_t line)
{
    uint64_t page = line >> tlb->l2_shift;
    if (page == tlb->latest_warmed)
        return;
    tlb->latest_warmed = page;
    TagLookup lookup = find_in_l2(tlb, page);
    if (!lookup.hit)
        *(Cycle *)tags_data(&tlb->l2, lookup.position) = 0;
}

static void copy_entry(void *context, uint32_t set, uint64_t page, const void *data)
{
    (void)set;
    (void)data;
    Tlb *to = context;
    tlb_warm(to, page << to->l2_shift);
}

void tlb_copy_contents(Tlb *to, const Tlb *from)
{
    tags_for_each(&from->l2, copy_entry, to);
}

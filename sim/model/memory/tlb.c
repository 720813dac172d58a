#include "sim/model/memory/tlb.h"

#include "base/alloc.h"
#include "sim/model/memory/request.h"

#include <math.h>

enum { WAYS = 8, LINES_PER_MIB = (1 << 20) / LINE_BYTES };

void tlb_init(Tlb *tlb, const GpuConfig *config)
{
    *tlb = (Tlb){.line_shift = lowest_bit((uint64_t)config->tlb_entry_mib * LINES_PER_MIB),
                 .walk_cycles = (Cycle)llround(config_cycles_of_ns(config, config->tlb_miss_ns)),
                 .latest_region = UINT64_MAX};
    tags_init(&tlb->tags, config->tlb_entries, WAYS, sizeof(Cycle));
}

void tlb_free(Tlb *tlb)
{
    tags_free(&tlb->tags);
}

static IN_LINE void look_up(Tlb *tlb, uint64_t line, Cycle walk_end)
{
    uint64_t region = line >> tlb->line_shift;
    if (region != tlb->latest_region) {
        TagLookup lookup = tags_find_or_add(&tlb->tags, tags_set_of(&tlb->tags, region), region);
        Cycle *walked = tags_data(&tlb->tags, lookup.position);
        if (!lookup.hit)
            *walked = walk_end;
        tlb->latest_region = region;
        tlb->latest_walked = *walked;
    }
}

void tlb_warm(Tlb *tlb, uint64_t line)
{
    look_up(tlb, line, 0);
}

Cycle tlb_delay(Tlb *tlb, uint64_t line, Cycle arrival)
{
    look_up(tlb, line, arrival + tlb->walk_cycles);
    return max_u64(tlb->latest_walked, arrival) - arrival;
}

#include "sim/model/memory/dram_banks.h"

#include "base/alloc.h"
#include "sim/model/config/dram_values.h"

/* Channels take turns, as do the banks of a channel where each is refreshed alone. Channel 0's bank 0 is
 * first refreshed after one whole interval, and the others before that. */
static Ticks first_refresh(const GpuConfig *config, const DramTiming *timing, uint32_t channel, uint32_t bank)
{
    if (config->dram_refresh == REFRESH_NONE)
        return NEVER;
    Ticks interval = timing->refresh_interval;
    Ticks early = interval * channel / config->dram_channels;
    if (config->dram_refresh == REFRESH_PER_BANK)
        early += interval * bank / config->dram_banks;
    return interval - early % interval;
}

void dram_banks_init(DramBanks *banks, const GpuConfig *config, const DramTiming *timing, uint32_t channel)
{
    *banks = (DramBanks){.timing = timing,
                         .banks = alloc_uninitialised(config->dram_banks, sizeof(DramBank)),
                         .groups = alloc_zeroed(config->dram_bank_groups, sizeof(DramBankGroup))};
    for (uint32_t i = 0; i < config->dram_banks; i++)
        banks->banks[i] = (DramBank){.row = NO_ROW,
                                     .refresh_starts = first_refresh(config, timing, channel, i),
                                     .group = &banks->groups[i % config->dram_bank_groups]};
}

void dram_banks_free(DramBanks *banks)
{
    free(banks->banks);
    free(banks->groups);
}

static DramPlan plan_after(const DramBanks *banks, const DramAccess *access, Ticks refresh, Ticks now)
{
    const DramTiming *timing = banks->timing;
    DramPlan plan =
        dram_plan_as(banks, access, ROW_MISS, max_u64(access->queued, refresh + timing->refresh), now);
    plan.next_refresh = refresh + timing->refresh_interval;
    return plan;
}

OUT_OF_LINE DramPlan dram_plan_after_refresh(const DramBanks *banks, const DramAccess *access, Ticks start,
                                             Ticks now)
{
    Ticks interval = banks->timing->refresh_interval, refresh = banks->banks[access->bank].refresh_starts;
    if (start > refresh)
        refresh = start - (start - refresh) % interval;
    DramPlan plan = plan_after(banks, access, refresh, now);
    if (plan.bank_free > plan.next_refresh)
        plan = plan_after(banks, access, plan.next_refresh, now);
    /* An access that is too slow to fit between two refreshes puts the second off. */
    plan.next_refresh = max_u64(plan.next_refresh, plan.bank_free);
    return plan;
}

static void activate(DramBanks *banks, DramBank *bank, uint64_t row, Ticks time)
{
    const DramTiming *timing = banks->timing;
    bank->row = row;
    bank->group->next_activate = time + timing->group_activate_gap;
    banks->windows_end[banks->activates++ % FAW_ACTIVATES] = time + timing->four_activates;
    banks->next_activate =
        max_u64(time + timing->activate_gap, banks->windows_end[banks->activates % FAW_ACTIVATES]);
}

static void book_bus(DramBanks *banks, Ticks first_burst, Ticks end)
{
    const DramTiming *timing = banks->timing;
    /* Of the two requests that share the bus, the one that ends first leaves its slots free. */
    banks->first_free_slot = timing->burst_gap == timing->burst
                                 ? end
                                 : min_u64(end, max_u64(banks->bus_idle, first_burst)) + timing->burst;
    banks->bus_idle = max_u64(banks->bus_idle, end);
}

Ticks dram_banks_serve(DramBanks *banks, const DramAccess *access, const DramPlan *plan)
{
    const DramTiming *timing = banks->timing;
    DramBank *bank = &banks->banks[access->bank];
    DramBankGroup *group = bank->group;
    if (plan->outcome != ROW_HIT)
        activate(banks, bank, access->row, plan->activate);
    bank->next_activate = plan->bank_free;
    bank->refresh_starts = plan->next_refresh;

    Ticks last_burst = plan->first_burst + (access->bursts - 1) * timing->burst_gap;
    book_bus(banks, plan->first_burst, last_burst + timing->burst);
    bool writes = access->direction == DRAM_WRITE;
    Ticks *other_way = &banks->next_burst[writes ? DRAM_READ : DRAM_WRITE];
    *other_way = max_u64(*other_way, last_burst + timing->burst_to_other_way[access->direction]);
    group->next_burst[DRAM_WRITE] = last_burst + timing->burst_gap;
    group->next_burst[DRAM_READ] =
        last_burst + max_u64(timing->burst_gap, writes ? timing->group_write_to_read : 0);
    return last_burst;
}

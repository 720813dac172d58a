/* The banks and the data bus of one channel: when a request could be served, and what serving it holds up.
 *
 * A request is planned whole, in closed form: a precharge and an activate if it needs them, then its bursts.
 * Its row commands are dated back to the first time that the rules allowed since it entered the queue. A real
 * controller would have sent them then, while the bus served other banks.
 *
 * With bank groups, a request's bursts take every second slot of the bus, and a request to another group can
 * take the slots between:
 *
 *     A . A . A . A            the first request
 *         . B . B . B . B      the second; C can start in the slot after A's last
 *
 * Refreshes fall at fixed times and cost the host nothing until a request runs into one. A request that would
 * not leave its bank precharged by then waits until after the refresh. */
#ifndef SMSIM_MEMORY_DRAM_BANKS_H
#define SMSIM_MEMORY_DRAM_BANKS_H

#include "base/vectorised.h"
#include "sim/model/memory/dram_timing.h"
#include "sim/model/stats/counters.h"

#define NO_ROW UINT64_MAX
enum { FAW_ACTIVATES = 4 };

/* Each `next_` is the first time that the rules allow that command. */
typedef struct {
    Ticks next_burst[DRAM_DIRECTIONS];
    Ticks next_activate;
} DramBankGroup;

typedef struct {
    uint64_t row; /* the one opened last; a refresh since then has closed it */
    Ticks next_activate;
    Ticks refresh_starts;
    DramBankGroup *group;
} DramBank;

typedef struct {
    const DramTiming *timing;
    DramBank *banks;
    DramBankGroup *groups;
    Ticks first_free_slot;
    Ticks bus_idle; /* after the last booked burst; every second slot up to here is free */
    Ticks next_burst[DRAM_DIRECTIONS];
    Ticks next_activate;
    Ticks windows_end[FAW_ACTIVATES]; /* tFAW after each of the last activates */
    uint32_t activates;
} DramBanks;

typedef struct {
    uint64_t row;
    Ticks queued; /* since when the scheduler has seen it */
    uint32_t bank;
    uint32_t bursts;
    DramDirection direction;
} DramAccess;

typedef struct {
    Ticks first_burst;
    Ticks activate;     /* unless it is a row hit */
    Ticks bank_free;    /* for the next activate or refresh */
    Ticks next_refresh; /* of its bank, after it */
    RowOutcome outcome;
} DramPlan;

void dram_banks_init(DramBanks *banks, const GpuConfig *config, const DramTiming *timing, uint32_t channel);
void dram_banks_free(DramBanks *banks);

/* The first free slot of the bus from `earliest` on. */
static inline Ticks dram_bus_slot(const DramBanks *banks, Ticks earliest)
{
    if (earliest >= banks->bus_idle)
        return earliest;
    Ticks slot = banks->first_free_slot;
    while (slot < earliest)
        slot += banks->timing->burst_gap;
    return slot;
}

/* No row hit can start before the first of these, and no other request before the second. */
static inline Ticks dram_soonest_hit(const DramBanks *banks, DramDirection direction, Ticks now)
{
    return dram_bus_slot(banks, max_u64(now, banks->next_burst[direction]));
}

static inline Ticks dram_soonest_miss(const DramBanks *banks, DramDirection direction, Ticks now)
{
    Ticks opened = banks->next_activate + banks->timing->activate_to_burst[direction];
    return dram_soonest_hit(banks, direction, max_u64(now, opened));
}

/* Plans an access as if no refresh came. If it needs an activate, its bank is precharged from `closed`. */
static inline DramPlan dram_plan_as(const DramBanks *banks, const DramAccess *access, RowOutcome outcome,
                                    Ticks closed, Ticks now)
{
    const DramTiming *timing = banks->timing;
    const DramBank *bank = &banks->banks[access->bank];
    DramDirection direction = access->direction;
    DramPlan plan = {
        .bank_free = bank->next_activate, .next_refresh = bank->refresh_starts, .outcome = outcome};
    Ticks earliest = max_u64(now, max_u64(banks->next_burst[direction], bank->group->next_burst[direction]));
    if (outcome != ROW_HIT) {
        plan.activate = max_u64(max_u64(closed, bank->next_activate),
                                max_u64(banks->next_activate, bank->group->next_activate));
        plan.bank_free = plan.activate + timing->row_cycle;
        earliest = max_u64(earliest, plan.activate + timing->activate_to_burst[direction]);
    }
    plan.first_burst = dram_bus_slot(banks, earliest);
    Ticks last_burst = plan.first_burst + (access->bursts - 1) * timing->burst_gap;
    plan.bank_free = max_u64(plan.bank_free, last_burst + timing->burst_to_activate[direction]);
    return plan;
}

/* For an access that would start at about `start`, were it not for its bank's refreshes. */
DramPlan dram_plan_after_refresh(const DramBanks *banks, const DramAccess *access, Ticks start, Ticks now);

/* The soonest that the rules let an access start, from `now` on. */
static inline DramPlan dram_plan(const DramBanks *banks, const DramAccess *access, Ticks now)
{
    const DramBank *bank = &banks->banks[access->bank];
    RowOutcome outcome = bank->row == access->row ? ROW_HIT : bank->row == NO_ROW ? ROW_MISS : ROW_CONFLICT;
    Ticks closed = access->queued + (outcome == ROW_CONFLICT ? banks->timing->precharge : 0);
    DramPlan plan = dram_plan_as(banks, access, outcome, closed, now);
    if (!RARELY(plan.bank_free > plan.next_refresh))
        return plan;
    /* Field by field, which lets the compiler keep the usual plan in registers. */
    DramPlan later = dram_plan_after_refresh(banks, access, plan.first_burst, now);
    return (DramPlan){later.first_burst, later.activate, later.bank_free, later.next_refresh, later.outcome};
}

/* Carries out a plan that was made since the last one was carried out. Returns the time of its last burst. */
Ticks dram_banks_serve(DramBanks *banks, const DramAccess *access, const DramPlan *plan);

#endif

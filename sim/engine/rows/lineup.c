#include "sim/engine/rows/lineup.h"

#include <string.h>

#define AT(lineup, row, position) (lineup)->planes[(position) / ROW_WARPS].row[(position) % ROW_WARPS]

_Static_assert(EPOCH_CYCLES + MAX_HOLD_CYCLES + SIGHT_CYCLES < FAR_OFFSET && LINEUP_WARPS < 1 << RANK_BITS,
               "a row's numbers");

void lineup_init(Lineup *lineup, uint32_t warps)
{
    *lineup = (Lineup){.next_cycle = NEVER,
                       .epoch_end = EPOCH_CYCLES,
                       .overflows = alloc_uninitialised(warps, sizeof(Overflow)),
                       .plane_count = (uint16_t)divide_up(warps, ROW_WARPS),
                       .greedy = NO_WARP};
    EACH_PLANE(plane, lineup, lineup->plane_count)
    {
        EACH_WARP(i)
        {
            plane->ready[i] = plane->chance[i] = NO_OFFSET;
        }
    }
}

void lineup_free(Lineup *lineup)
{
    free(lineup->overflows);
}

/* Adds `change` to every rank from `first` on. */
static void shift_ranks(Lineup *lineup, uint16_t first, int change)
{
    EACH_PLANE(plane, lineup, lineup->plane_count)
    {
        EACH_WARP(i)
        {
            plane->rank[i] += (uint16_t)(change & mask_if(plane->rank[i] >= first));
        }
    }
    memmove(lineup->by_rank + first + change, lineup->by_rank + first, lineup->ranked_warps + 1U - first);
    lineup->ranked_warps = (uint16_t)(lineup->ranked_warps + change);
}

void lineup_add_rank(Lineup *lineup, uint32_t position, uint32_t outranked)
{
    uint16_t rank = (uint16_t)(lineup->ranked_warps + 1 - outranked);
    shift_ranks(lineup, rank, 1);
    AT(lineup, rank, position) = rank;
    lineup->by_rank[rank] = (uint8_t)position;
}

void lineup_remove_rank(Lineup *lineup, uint32_t position)
{
    shift_ranks(lineup, AT(lineup, rank, position) + 1, -1);
    lineup->greedy = lineup->greedy == position ? NO_WARP : lineup->greedy;
}

/* As lineup_offset, for any cycle. */
static uint16_t offset_of(const Lineup *lineup, Cycle cycle, Cycle *far)
{
    return lineup_offset(lineup, max_u64(cycle, lineup->epoch), far);
}

static Cycle ready_cycle(const Lineup *lineup, uint32_t position)
{
    uint16_t offset = AT(lineup, ready, position);
    return offset == FAR_OFFSET ? lineup->overflows[position].ready : lineup->epoch + offset;
}

static uint32_t priority_of(const Lineup *lineup, uint32_t position)
{
    return AT(lineup, rank, position) & mask_if(position != lineup->greedy);
}

/* Makes the warp the next choice, if it can issue before the present one. */
static void offer(Lineup *lineup, uint32_t position, Cycle ready, uint32_t gate)
{
    Cycle cycle = max_u64(ready, max_u64(lineup_gate_opens(lineup, gate), lineup_dispatch_opens(lineup)));
    bool wins_tie = priority_of(lineup, position) < priority_of(lineup, lineup->next_warp);
    bool is_first = (cycle < lineup->next_cycle) | ((cycle == lineup->next_cycle) & wins_tie);
    lineup->next_warp ^= (uint16_t)((lineup->next_warp ^ position) & mask_if(is_first));
    lineup->next_cycle = min_u64(lineup->next_cycle, cycle);
}

void lineup_join(Lineup *lineup, uint32_t position, uint16_t gate, Cycle ready)
{
    AT(lineup, chance, position) = lineup_place(lineup, lineup->plane_count, position, gate, ready);
    offer(lineup, position, ready, gate);
}

static Delays delays_of(const Lineup *lineup, uint32_t position)
{
    Delays earlier = lineup->carried & bit(position) ? lineup->overflows[position].delays : (Delays){0, 0};
    return (Delays){earlier.held + AT(lineup, held, position),
                    earlier.passed_over + AT(lineup, passed_over, position)};
}

/* The delays leave the rows here, before they can overflow. */
OUT_OF_LINE void lineup_move_epoch(Lineup *lineup, Cycle epoch)
{
    uint64_t members = lineup_members(lineup);
    for (uint64_t left = members; left;) {
        uint32_t position = take_lowest_bit(&left);
        lineup->overflows[position] = (Overflow){ready_cycle(lineup, position), delays_of(lineup, position)};
        AT(lineup, held, position) = AT(lineup, passed_over, position) = 0;
    }
    lineup->carried = members;
    Cycle dispatch_opens = lineup_dispatch_opens(lineup);
    for (uint32_t gate = 0; gate < LINEUP_GATES; gate++)
        lineup->far_gate_opens[gate] = lineup_gate_opens(lineup, gate);

    lineup->epoch = epoch;
    lineup->epoch_end = epoch + EPOCH_CYCLES;
    lineup->dispatch_opens = (uint16_t)(max_u64(dispatch_opens, epoch) - epoch);
    for (Cycle *opens = lineup->far_gate_opens; opens < lineup->far_gate_opens + LINEUP_GATES; opens++)
        lineup->gate_opens[opens - lineup->far_gate_opens] = offset_of(lineup, *opens, opens);
    while (members) {
        uint32_t position = take_lowest_bit(&members);
        Cycle *ready = &lineup->overflows[position].ready;
        uint16_t offset = AT(lineup, ready, position) = offset_of(lineup, *ready, ready);
        AT(lineup, chance, position) = max_u16(offset, lineup->gate_opens[AT(lineup, gate, position)]);
    }
}

void lineup_set_gate(Lineup *lineup, uint32_t gate, Cycle opens)
{
    uint16_t offset = lineup->gate_opens[gate] = offset_of(lineup, opens, &lineup->far_gate_opens[gate]);
    EACH_PLANE(plane, lineup, lineup->plane_count)
    {
        EACH_WARP(i)
        {
            uint16_t uses_it = mask_if(plane->gate[i] == (uint16_t)gate);
            plane->chance[i] ^= (plane->chance[i] ^ max_u16(plane->ready[i], offset)) & uses_it;
        }
    }
}

/* For choices that are too far from the epoch for the rows. */
OUT_OF_LINE static void choose_one_by_one(Lineup *lineup)
{
    for (uint64_t members = lineup_members(lineup); members;) {
        uint32_t position = take_lowest_bit(&members);
        offer(lineup, position, ready_cycle(lineup, position), AT(lineup, gate, position));
    }
}

VECTORISED static void choose(Lineup *lineup)
{
    uint16_t first = NO_OFFSET;
    EACH_PLANE(plane, lineup, lineup->plane_count)
    {
        EACH_WARP(i)
        {
            first = min_u16(first, plane->chance[i]);
        }
    }
    lineup->next_cycle = NEVER;
    if (first < FAR_OFFSET)
        lineup_look_ahead(lineup, lineup->plane_count, max_u16(first, lineup->dispatch_opens));
    else if (first == FAR_OFFSET)
        choose_one_by_one(lineup);
}

void lineup_choose_again(Lineup *lineup)
{
    choose(lineup);
}

void lineup_pass_over_all(Lineup *lineup, Cycle now)
{
    for (uint64_t eligible = lineup_eligible(lineup, now); eligible;) {
        uint32_t position = take_lowest_bit(&eligible);
        AT(lineup, passed_over, position)++;
    }
    lineup->dispatch_opens = (uint16_t)(now + 1 - lineup->epoch);
    lineup_choose_again(lineup);
}

static uint64_t due_by(const Lineup *lineup, uint16_t offset, bool heeds_gates)
{
    static const uint16_t bits[ROW_WARPS] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                             0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    uint64_t due = 0;
    for (uint32_t p = 0; p < lineup->plane_count; p++) {
        const uint16_t *row = heeds_gates ? lineup->planes[p].chance : lineup->planes[p].ready;
        uint16_t found = 0;
        EACH_WARP(i)
        {
            found |= bits[i] & mask_if(row[i] <= offset);
        }
        due |= (uint64_t)found << p * ROW_WARPS;
    }
    return due;
}

uint64_t lineup_members(const Lineup *lineup)
{
    return due_by(lineup, FAR_OFFSET, false);
}

uint64_t lineup_ready(const Lineup *lineup, Cycle now)
{
    return due_by(lineup, (uint16_t)(now - lineup->epoch), false);
}

uint64_t lineup_eligible(const Lineup *lineup, Cycle now)
{
    return now < lineup_dispatch_opens(lineup) ? 0 : due_by(lineup, (uint16_t)(now - lineup->epoch), true);
}

Cycle lineup_first_ready(const Lineup *lineup)
{
    Cycle first = NEVER;
    for (uint64_t members = lineup_members(lineup); members;)
        first = min_u64(first, ready_cycle(lineup, take_lowest_bit(&members)));
    return first;
}

/* A hold is counted whole as it begins, so the part after `end` comes off again. */
Delays lineup_delays_until(const Lineup *lineup, uint32_t position, Cycle end)
{
    Delays delays = delays_of(lineup, position);
    delays.held -= max_u64(lineup_dispatch_opens(lineup), end) - end;
    return delays;
}

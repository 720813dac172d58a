#include "sim/model/sm/lineup.h"

enum { ONE_RANK = 1 << POSITION_BITS };

void lineup_init(Lineup *lineup, uint32_t warps)
{
    *lineup = (Lineup){.greedy = NO_WARP, .plane_count = (uint16_t)divide_up(warps, ROW_WARPS)};
    for (uint32_t position = 0; position < lineup->plane_count * ROW_WARPS; position++)
        LINEUP_AT(lineup, from, position) = NO_OFFSET;
}

void lineup_add_rank(Lineup *lineup, uint32_t position, bool goes_first)
{
    for (Plane *plane = lineup->planes; goes_first && plane < lineup->planes + lineup->plane_count; plane++) {
        EACH_WARP(i)
        {
            plane->ranks[i] += ONE_RANK;
        }
    }
    lineup->ranked_warps++;
    LINEUP_AT(lineup, ranks, position) = (uint16_t)((goes_first ? 1U : lineup->ranked_warps) * ONE_RANK);
}

void lineup_remove_rank(Lineup *lineup, uint32_t position)
{
    uint16_t removed = LINEUP_AT(lineup, ranks, position);
    for (Plane *plane = lineup->planes; plane < lineup->planes + lineup->plane_count; plane++) {
        EACH_WARP(i)
        {
            plane->ranks[i] -= (uint16_t)(ONE_RANK & mask_if(plane->ranks[i] > removed));
        }
    }
    lineup->ranked_warps--;
    lineup->greedy = lineup->greedy == position ? NO_WARP : lineup->greedy;
}

static uint16_t offset_of_gate(const Lineup *lineup, GateId gate)
{
    Cycle opens = lineup->gate_opens[gate];
    return opens == NEVER ? NO_OFFSET : lineup_offset(lineup, max_u64(opens, lineup->epoch));
}

void lineup_set_gate(Lineup *lineup, GateId gate, Cycle opens)
{
    lineup->gate_opens[gate] = opens;
    uint16_t offset = lineup->gate_offsets[gate] = offset_of_gate(lineup, gate);
    for (Plane *plane = lineup->planes; plane < lineup->planes + lineup->plane_count; plane++) {
        EACH_WARP(i)
        {
            uint16_t waits = mask_if(plane->gates[i] == (uint16_t)gate);
            plane->opens[i] = (plane->opens[i] & ~waits) | (offset & waits);
        }
    }
}

void lineup_move_epoch(Lineup *lineup, Cycle epoch)
{
    lineup->epoch = epoch;
    lineup_close_dispatch(lineup, epoch);
    for (GateId gate = 0; gate < GATE_COUNT; gate++)
        lineup->gate_offsets[gate] = offset_of_gate(lineup, gate);
    for (Plane *plane = lineup->planes; plane < lineup->planes + lineup->plane_count; plane++) {
        EACH_WARP(i)
        {
            plane->held[i] = plane->throttled[i] = 0;
        }
    }
}

static uint64_t due_by(const Lineup *lineup, uint16_t offset, bool heeds_gates)
{
    uint64_t due = 0;
    for (uint32_t plane = 0; plane < lineup->plane_count; plane++) {
        static const uint16_t bits[ROW_WARPS] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                                 0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
        const Plane *rows = &lineup->planes[plane];
        uint16_t found = 0;
        EACH_WARP(i)
        {
            found |=
                bits[i] & mask_if(max_u16(rows->from[i], rows->opens[i] & mask_if(heeds_gates)) <= offset);
        }
        due |= (uint64_t)found << plane * ROW_WARPS;
    }
    return due;
}

uint64_t lineup_members(const Lineup *lineup)
{
    return due_by(lineup, AFTER_EPOCH, false);
}

uint64_t lineup_ready(const Lineup *lineup, Cycle now)
{
    return due_by(lineup, lineup_offset(lineup, now), false);
}

uint64_t lineup_eligible(const Lineup *lineup, Cycle now)
{
    return now < lineup->dispatch_opens ? 0 : due_by(lineup, lineup_offset(lineup, now), true);
}

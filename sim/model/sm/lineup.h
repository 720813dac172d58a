/* The warps of a sub-core that know when their instruction will be ready, and what else each must wait for:
 *
 *     ready             dispatch opens        its gate opens             it issues
 *       ├────── held ───────┼───── throttled ──────┼──── not selected ───────┤
 *
 * Each of these is a row of 16-bit numbers, one for each of 16 warps, so that a loop over a row is a few of
 * the host's vector instructions and no branch. Times in a row are offsets from an epoch. */
#ifndef SMSIM_SM_LINEUP_H
#define SMSIM_SM_LINEUP_H

#include "base/alloc.h"
#include "base/cycles.h"
#include "base/vectorised.h"
#include "sim/model/config/gpu_config.h"
#include "sim/model/sm/gate.h"

enum { ROW_WARPS = 16, MAX_PLANES = MAX_SUBCORE_WARPS / ROW_WARPS, POSITION_BITS = 6 };
enum { AFTER_EPOCH = UINT16_MAX - 1, NO_OFFSET, NO_WARP = MAX_SUBCORE_WARPS };

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint16_t from[ROW_WARPS]; /* its first ready cycle that is not counted yet */
    uint16_t opens[ROW_WARPS];
    uint16_t gates[ROW_WARPS];
    uint16_t ranks[ROW_WARPS]; /* from 1, shifted by POSITION_BITS; the least goes first */
    uint16_t held[ROW_WARPS];
    uint16_t throttled[ROW_WARPS];
} Plane;

typedef struct {
    Cycle epoch;
    Cycle dispatch_opens; /* it is closed while operands are late */
    uint16_t dispatch_offset;
    uint16_t greedy; /* the last warp to issue, or NO_WARP or more if it yielded */
    uint16_t plane_count;
    uint16_t ranked_warps;
    uint16_t gate_offsets[GATE_COUNT];
    Cycle gate_opens[GATE_COUNT];
    Plane planes[MAX_PLANES];
} Lineup;

typedef struct {
    Cycle held;
    Cycle throttled;
} Delays;

/* Left whole, the loop becomes one pass of vector instructions. */
#define EACH_WARP(i) _Pragma("GCC unroll 1") for (uint16_t i = 0; i < (uint16_t)ROW_WARPS; i++)
#define LINEUP_AT(lineup, row, position) (lineup)->planes[(position) / ROW_WARPS].row[(position) % ROW_WARPS]

void lineup_init(Lineup *lineup, uint32_t warps);
/* A new warp goes before all others, or after them. */
void lineup_add_rank(Lineup *lineup, uint32_t position, bool goes_first);
void lineup_remove_rank(Lineup *lineup, uint32_t position);
/* Unlike closing, this can make the gate open sooner. Count the cycles so far first. */
void lineup_set_gate(Lineup *lineup, GateId gate, Cycle opens);
/* It forgets the delays, and every warp must then join again. */
void lineup_move_epoch(Lineup *lineup, Cycle epoch);

/* Masks by position. */
uint64_t lineup_members(const Lineup *lineup);
uint64_t lineup_ready(const Lineup *lineup, Cycle now);
uint64_t lineup_eligible(const Lineup *lineup, Cycle now);

static inline uint16_t min_u16(uint16_t a, uint16_t b)
{
    return a < b ? a : b;
}

static inline uint16_t max_u16(uint16_t a, uint16_t b)
{
    return a > b ? a : b;
}

static inline uint16_t mask_if(bool condition)
{
    return condition ? UINT16_MAX : 0;
}

static inline uint32_t lineup_rank(const Lineup *lineup, uint32_t position)
{
    return (LINEUP_AT(lineup, ranks, position) >> POSITION_BITS) - 1U;
}

/* For a cycle that is not before the epoch. */
static inline uint16_t lineup_offset(const Lineup *lineup, Cycle cycle)
{
    return (uint16_t)min_u64(cycle - lineup->epoch, AFTER_EPOCH);
}

static inline bool lineup_is_in_epoch(const Lineup *lineup, Cycle cycle)
{
    return cycle - lineup->epoch < AFTER_EPOCH;
}

/* Those counted since the warp joined. */
static inline Delays lineup_delays(const Lineup *lineup, uint32_t position)
{
    return (Delays){LINEUP_AT(lineup, held, position), LINEUP_AT(lineup, throttled, position)};
}

/* The warp is ready at `from`; with NO_OFFSET it leaves. The rows are written whole, as the host stalls on
 * reading one that was just written in part. `planes` is the lineup's count, passed so that it can be a
 * constant.
 */
static IN_LINE void lineup_join(Lineup *lineup, uint32_t planes, uint32_t position, uint16_t gate,
                                uint16_t from)
{
    uint16_t opens = lineup->gate_offsets[gate];
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            uint16_t is_it = mask_if(i == (uint16_t)(position - p * ROW_WARPS));
            plane->from[i] ^= (plane->from[i] ^ from) & is_it;
            plane->opens[i] ^= (plane->opens[i] ^ opens) & is_it;
            plane->gates[i] ^= (plane->gates[i] ^ gate) & is_it;
            plane->held[i] &= (uint16_t)~is_it;
            plane->throttled[i] &= (uint16_t)~is_it;
        }
    }
}

/* It must not make the gate open sooner than a warp could have passed it. */
static IN_LINE void lineup_delay_gate(Lineup *lineup, uint32_t planes, uint16_t gate, Cycle opens)
{
    lineup->gate_opens[gate] = opens;
    uint16_t offset = lineup->gate_offsets[gate] = lineup_offset(lineup, opens);
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            plane->opens[i] = max_u16(plane->opens[i], offset & mask_if(plane->gates[i] == gate));
        }
    }
}

/* From the next cycle on. */
static inline void lineup_close_gate(Lineup *lineup, GateId gate, Cycle now, Cycle until)
{
    if (until > max_u64(now + 1, lineup->gate_opens[gate]))
        lineup_delay_gate(lineup, lineup->plane_count, (uint16_t)gate, until);
}

static inline void lineup_close_dispatch(Lineup *lineup, Cycle until)
{
    lineup->dispatch_opens = max_u64(lineup->dispatch_opens, until);
    lineup->dispatch_offset = lineup_offset(lineup, lineup->dispatch_opens);
}

/* Counts the delays in every cycle before `end`, which is within the epoch. */
static IN_LINE void lineup_advance(Lineup *lineup, uint32_t planes, Cycle end)
{
    uint16_t until = (uint16_t)(end - lineup->epoch), dispatch = lineup->dispatch_offset;
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            uint16_t from = plane->from[i], to = max_u16(from, until);
            uint16_t released = min_u16(max_u16(from, dispatch), to);
            uint16_t admitted = min_u16(max_u16(released, plane->opens[i]), to);
            plane->from[i] = to;
            plane->held[i] += (uint16_t)(released - from);
            plane->throttled[i] += (uint16_t)(admitted - released);
        }
    }
}

/* The warp that a greedy scheduler takes, of those that can issue at this offset and no sooner. */
static IN_LINE uint32_t lineup_choose(const Lineup *lineup, uint32_t planes, uint16_t offset)
{
    uint16_t best = UINT16_MAX;
    for (uint32_t p = 0; p < planes; p++) {
        const Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            uint16_t chance = max_u16(plane->from[i], max_u16(plane->opens[i], lineup->dispatch_offset));
            uint16_t position = (uint16_t)(i + p * ROW_WARPS);
            uint16_t rank = plane->ranks[i] & (uint16_t)~mask_if(position == lineup->greedy);
            best = min_u16(best, rank | position | (uint16_t)~mask_if(chance == offset));
        }
    }
    return best == UINT16_MAX ? NO_WARP : (uint32_t)best % MAX_SUBCORE_WARPS;
}

/* When a warp can next issue, as an offset; or, without `heeds_gates`, when one is ready. */
static IN_LINE uint16_t lineup_next_offset(const Lineup *lineup, uint32_t planes, bool heeds_gates)
{
    uint16_t next = NO_OFFSET;
    for (uint32_t p = 0; p < planes; p++) {
        const Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            uint16_t opens = max_u16(plane->opens[i], lineup->dispatch_offset);
            next = min_u16(next, max_u16(plane->from[i], opens & mask_if(heeds_gates)));
        }
    }
    return next;
}

#endif

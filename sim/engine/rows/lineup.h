/* The lineup finds the next warp of a sub-core that can issue, and counts why the others could not. It holds
 * the warps whose own waits have a known end. Such a warp can still be delayed in three ways:
 *
 *     ready             dispatch opens        its gate opens             it issues
 *       ├────── held ───────┼───── throttled ──────┼───── passed over ───────┤
 *
 * A loop over the warps would give the same answers, but the host would mispredict its branches. So each fact
 * is a row of 16-bit numbers, one for each of 16 warps, and the compiler turns a loop over a row into a few
 * vector instructions. A sub-core with more warps has several planes of rows.
 *
 * To fit 16 bits, the cycles in a row are offsets from an epoch, which moves forward now and then. Callers
 * see whole cycles only. Functions that take `planes` take the lineup's own count, so that a caller who knows
 * it can pass a constant. */
#ifndef SMSIM_ENGINE_LINEUP_H
#define SMSIM_ENGINE_LINEUP_H

#include "base/alloc.h"
#include "base/cycles.h"
#include "base/vectorised.h"

enum { ROW_WARPS = 16, LINEUP_WARPS = 64, LINEUP_GATES = 24, NO_WARP = LINEUP_WARPS };

/* One pass over the rows finds the least of (delay, rank), which it packs into 16 bits. So it sees
 * SIGHT_CYCLES ahead. Ranks count from 1, and 0 stands for the greedy warp. */
enum { RANK_BITS = 7, SIGHT_CYCLES = UINT16_MAX >> RANK_BITS };
enum { EPOCH_CYCLES = 1 << 15, MAX_HOLD_CYCLES = 1 << 14 };
/* The offsets of a cycle that is too far away for 16 bits, and of NEVER. */
enum { FAR_OFFSET = UINT16_MAX - 1, NO_OFFSET };

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint16_t chance[ROW_WARPS]; /* when it is ready and its gate is open */
    uint16_t ready[ROW_WARPS];                             /* NO_OFFSET if it is not in the lineup */
    uint16_t gate[ROW_WARPS];
    uint16_t rank[ROW_WARPS];
    uint16_t held[ROW_WARPS];
    uint16_t passed_over[ROW_WARPS];
} Plane;

/* The rest of the time that a warp has been ready, it was throttled. */
typedef struct {
    Cycle held;
    Cycle passed_over;
} Delays;

/* What does not fit in a warp's 16-bit numbers. */
typedef struct {
    Cycle ready;   /* if its row says FAR_OFFSET */
    Delays delays; /* from earlier epochs */
} Overflow;

typedef struct {
    Cycle next_cycle; /* in which a warp can issue; NEVER if none can */
    Cycle epoch;
    Cycle epoch_end;
    uint64_t carried;   /* a bit for each warp that has delays from earlier epochs */
    uint16_t next_warp; /* the one that a greedy scheduler issues in next_cycle */
    uint16_t dispatch_opens;
    uint16_t greedy; /* the last warp to issue; NO_WARP or more if it yielded or has ended */
    uint16_t plane_count;
    uint16_t ranked_warps;
    uint16_t gate_opens[LINEUP_GATES];
    uint8_t by_rank[LINEUP_WARPS + 1]; /* positions; the first is that of the last warp to issue */
    Overflow *overflows;
    Plane planes[LINEUP_WARPS / ROW_WARPS];
    Cycle far_gate_opens[LINEUP_GATES]; /* where gate_opens says FAR_OFFSET */
} Lineup;

void lineup_init(Lineup *lineup, uint32_t warps);
void lineup_free(Lineup *lineup);
/* A new warp ranks before the last `outranked` warps, and after the others. */
void lineup_add_rank(Lineup *lineup, uint32_t position, uint32_t outranked);
void lineup_remove_rank(Lineup *lineup, uint32_t position);
/* Adds a warp whose own waits end at `ready`. */
void lineup_join(Lineup *lineup, uint32_t position, uint16_t gate, Cycle ready);

/* Unlike lineup_delay_gate, this can make a gate open sooner, or NEVER. Call lineup_choose_again next. */
void lineup_set_gate(Lineup *lineup, uint32_t gate, Cycle opens);
void lineup_choose_again(Lineup *lineup);
/* For a cycle in which warps could issue and none does. */
void lineup_pass_over_all(Lineup *lineup, Cycle now);

/* Masks by position: all its warps, those whose own waits are over, and those that could issue. */
uint64_t lineup_members(const Lineup *lineup);
uint64_t lineup_ready(const Lineup *lineup, Cycle now);
uint64_t lineup_eligible(const Lineup *lineup, Cycle now);
/* NEVER if it is empty. For a warp that was ready before the epoch, it gives the epoch. */
Cycle lineup_first_ready(const Lineup *lineup);
/* For a run that stops at `end`, and a warp that was ready before then. */
Delays lineup_delays_until(const Lineup *lineup, uint32_t position, Cycle end);

/* Call it at the start of a cycle that is not before epoch_end. */
void lineup_move_epoch(Lineup *lineup, Cycle epoch);

/* Left whole, the loop becomes one pass of vector instructions. */
#define EACH_WARP(i) _Pragma("GCC unroll 1") for (uint16_t i = 0; i < (uint16_t)ROW_WARPS; i++)
#define EACH_PLANE(plane, lineup, count)                                                                     \
    for (Plane *plane = (lineup)->planes; plane < (lineup)->planes + (count); plane++)
#define LINEUP_AT(lineup, count, row, position)                                                              \
    (lineup)->planes[(count) == 1 ? 0 : (position) / ROW_WARPS].row[(count) == 1 ? (position)                \
                                                                                 : (position) % ROW_WARPS]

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

/* For a cycle that is not before the epoch. One that is too far away is kept in `far`. */
static IN_LINE uint16_t lineup_offset(const Lineup *lineup, Cycle cycle, Cycle *far)
{
    if (!RARELY(cycle - lineup->epoch >= FAR_OFFSET))
        return (uint16_t)(cycle - lineup->epoch);
    *far = cycle;
    return cycle == NEVER ? NO_OFFSET : FAR_OFFSET;
}

/* For these two, a cycle before the epoch reads as the epoch. */
static inline Cycle lineup_gate_opens(const Lineup *lineup, uint32_t gate)
{
    uint16_t offset = lineup->gate_opens[gate];
    return RARELY(offset >= FAR_OFFSET) ? lineup->far_gate_opens[gate] : lineup->epoch + offset;
}

static inline Cycle lineup_dispatch_opens(const Lineup *lineup)
{
    return lineup->epoch + lineup->dispatch_opens;
}

/* 0 before any has issued. */
static inline uint32_t lineup_last_warp(const Lineup *lineup)
{
    return lineup->by_rank[0];
}

/* The warps' positions in order of rank, and where in that list a warp is. */
static inline const uint8_t *lineup_ranking(const Lineup *lineup)
{
    return lineup->by_rank + 1;
}

static inline uint32_t lineup_rank(const Lineup *lineup, uint32_t position)
{
    return lineup->planes[position / ROW_WARPS].rank[position % ROW_WARPS] - 1U;
}

/* Writes all of a warp's numbers but its chance, and returns that. */
static IN_LINE uint16_t lineup_place(Lineup *lineup, uint32_t planes, size_t position, size_t gate,
                                     Cycle ready)
{
    uint16_t offset = lineup_offset(lineup, ready, &lineup->overflows[position].ready);
    LINEUP_AT(lineup, planes, ready, position) = offset;
    LINEUP_AT(lineup, planes, gate, position) = (uint16_t)gate;
    LINEUP_AT(lineup, planes, held, position) = (uint16_t)(max_u16(lineup->dispatch_opens, offset) - offset);
    LINEUP_AT(lineup, planes, passed_over, position) = 0;
    return max_u16(offset, lineup->gate_opens[gate]);
}

/* Begins the issue of a warp, and returns its delays. All others that could issue now are passed over. Gates
 * and dispatch may be closed from here until lineup_end_issue. */
static IN_LINE Delays lineup_begin_issue(Lineup *lineup, uint32_t planes, size_t position, Cycle now)
{
    Delays delays = {LINEUP_AT(lineup, planes, held, position),
                     LINEUP_AT(lineup, planes, passed_over, position)};
    uint16_t offset = (uint16_t)(now - lineup->epoch);
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            plane->passed_over[i] -= mask_if(min_u16(plane->chance[i], offset) == plane->chance[i]);
        }
    }
    lineup->dispatch_opens = offset + 1;
    if (RARELY(lineup->carried) && lineup->carried & bit((uint32_t)position)) {
        lineup->carried &= ~bit((uint32_t)position);
        delays.held += lineup->overflows[position].delays.held;
        delays.passed_over += lineup->overflows[position].delays.passed_over;
    }
    return delays;
}

/* `opens` is not before this cycle, nor before the gate was to open. */
static IN_LINE void lineup_delay_gate(Lineup *lineup, uint32_t planes, size_t gate, Cycle opens)
{
    uint16_t offset = lineup->gate_opens[gate] = lineup_offset(lineup, opens, &lineup->far_gate_opens[gate]);
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            plane->chance[i] = max_u16(plane->chance[i], offset & mask_if(plane->gate[i] == (uint16_t)gate));
        }
    }
}

/* Nothing issues before `until`, which is at most MAX_HOLD_CYCLES away. */
static IN_LINE void lineup_close_dispatch(Lineup *lineup, uint32_t planes, Cycle until)
{
    uint16_t from = lineup->dispatch_opens, to = max_u16(from, (uint16_t)(until - lineup->epoch));
    lineup->dispatch_opens = to;
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            plane->held[i] += (uint16_t)(to - min_u16(max_u16(plane->ready[i], from), to));
        }
    }
}

/* Makes the next choice, from the offset `from` on. Returns false if no warp can issue within SIGHT_CYCLES.
 */
static IN_LINE bool lineup_look_ahead(Lineup *lineup, uint32_t planes, uint16_t from)
{
    uint16_t best = UINT16_MAX;
    for (uint32_t p = 0; p < planes; p++) {
        const Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            uint16_t delay = min_u16((uint16_t)(max_u16(plane->chance[i], from) - from), SIGHT_CYCLES);
            uint16_t is_greedy = mask_if(i == (uint16_t)(lineup->greedy - p * ROW_WARPS));
            best = min_u16(best, (uint16_t)(delay << RANK_BITS) | (plane->rank[i] & (uint16_t)~is_greedy));
        }
    }
    uint64_t found = best;
    if (RARELY(found >= SIGHT_CYCLES << RANK_BITS))
        return false;
    lineup->next_cycle = lineup->epoch + from + (found >> RANK_BITS);
    lineup->next_warp = lineup->by_rank[found & low_bits(RANK_BITS)];
    return true;
}

/* Puts the warp that issued back, unless `ready` is NEVER, and makes the next choice. `yield` is NO_WARP if
 * a greedy scheduler may not stay with the warp, and otherwise 0. The row of chances is written whole, as the
 * host stalls on reading a row that has just been written in part. */
static IN_LINE void lineup_end_issue(Lineup *lineup, uint32_t planes, size_t position, size_t gate,
                                     Cycle ready, uint16_t yield)
{
    uint16_t chance = lineup_place(lineup, planes, position, gate, ready);
    lineup->greedy = (uint16_t)(position + yield);
    lineup->by_rank[0] = (uint8_t)position;
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            plane->chance[i] ^=
                (plane->chance[i] ^ chance) & mask_if(i == (uint16_t)(position - p * ROW_WARPS));
        }
    }
    if (!lineup_look_ahead(lineup, planes, lineup->dispatch_opens))
        lineup_choose_again(lineup);
}

#endif

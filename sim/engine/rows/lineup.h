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

/* A cycle, and below it the rank of a warp that can issue then. So the least choice is the first to happen.
 * Ranks count from 1, and 0 stands for the greedy warp. */
typedef uint64_t Choice;
#define NO_CHOICE UINT64_MAX
enum { RANK_BITS = 7 };

/* One pass over the rows sees SIGHT_CYCLES ahead, as it packs a delay and a rank into 16 bits. */
enum { SIGHT_CYCLES = UINT16_MAX >> RANK_BITS, EPOCH_CYCLES = 1 << 15, MAX_HOLD_CYCLES = 1 << 14 };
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
    Choice next; /* what a greedy scheduler issues next */
    Cycle epoch;
    Cycle dispatch_opens;
    uint64_t carried; /* a bit for each warp that has delays from earlier epochs */
    Overflow *overflows;
    uint8_t plane_count;
    uint8_t ranked_warps;
    uint8_t greedy;                    /* the last warp to issue, or NO_WARP if it yielded or has ended */
    uint8_t by_rank[LINEUP_WARPS + 1]; /* positions; the first is that of the last warp to issue */
    Cycle gate_opens[LINEUP_GATES];
    Plane planes[LINEUP_WARPS / ROW_WARPS];
} Lineup;

void lineup_init(Lineup *lineup, uint32_t warps);
void lineup_free(Lineup *lineup);
/* A new warp ranks before all others, or after them. */
void lineup_add_rank(Lineup *lineup, uint32_t position, bool goes_first);
void lineup_remove_rank(Lineup *lineup, uint32_t position);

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

/* The rare halves of the functions below. */
void lineup_move_epoch(Lineup *lineup, Cycle epoch);
void lineup_place_far(Lineup *lineup, uint32_t position, Cycle ready, Cycle chance);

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

/* For a cycle that is not before the epoch. */
static inline uint16_t lineup_offset(const Lineup *lineup, Cycle cycle)
{
    return (uint16_t)min_u64(cycle - lineup->epoch, FAR_OFFSET);
}

/* Far beyond any run's end if no warp can issue. */
static inline Cycle lineup_next_cycle(const Lineup *lineup)
{
    return lineup->next >> RANK_BITS;
}

/* The warp that a greedy scheduler issues in that cycle. */
static inline uint32_t lineup_next_warp(const Lineup *lineup)
{
    return lineup->by_rank[lineup->next & low_bits(RANK_BITS)];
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

/* Call it first in each cycle in which the sub-core runs. */
static inline void lineup_begin_cycle(Lineup *lineup, Cycle now)
{
    if (RARELY(now - lineup->epoch >= EPOCH_CYCLES))
        lineup_move_epoch(lineup, now);
}

/* Adds a warp whose own waits end at `ready`. */
static IN_LINE void lineup_join(Lineup *lineup, uint32_t planes, uint32_t position, uint32_t gate,
                                Cycle ready)
{
    Cycle chance = max_u64(ready, lineup->gate_opens[gate]), dispatch_opens = lineup->dispatch_opens;
    uint32_t rank = LINEUP_AT(lineup, planes, rank, position) & mask_if(position != lineup->greedy);
    LINEUP_AT(lineup, planes, gate, position) = (uint16_t)gate;
    LINEUP_AT(lineup, planes, held, position) = (uint16_t)(max_u64(dispatch_opens, ready) - ready);
    if (RARELY(chance - lineup->epoch >= FAR_OFFSET)) {
        lineup_place_far(lineup, position, ready, chance);
        if (chance == NEVER)
            return;
    } else {
        LINEUP_AT(lineup, planes, ready, position) = (uint16_t)(ready - lineup->epoch);
        LINEUP_AT(lineup, planes, chance, position) = (uint16_t)(chance - lineup->epoch);
    }
    lineup->next = min_u64(lineup->next, max_u64(chance, dispatch_opens) << RANK_BITS | rank);
}

/* Takes out the warp that issues now, and returns its delays. All others that could issue are passed over.
 * Gates and dispatch may be closed from here until lineup_end_issue. */
static IN_LINE Delays lineup_begin_issue(Lineup *lineup, uint32_t planes, uint32_t position, Cycle now)
{
    Delays delays = {LINEUP_AT(lineup, planes, held, position),
                     LINEUP_AT(lineup, planes, passed_over, position)};
    uint16_t offset = (uint16_t)(now - lineup->epoch);
    for (uint32_t p = 0; p < planes; p++) {
        Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            uint16_t issues = mask_if(i == (uint16_t)(position - p * ROW_WARPS));
            uint16_t passed_over = plane->passed_over[i] - mask_if(plane->chance[i] <= offset);
            plane->passed_over[i] = passed_over & (uint16_t)~issues;
            plane->chance[i] |= issues;
        }
    }
    LINEUP_AT(lineup, planes, ready, position) = NO_OFFSET;
    lineup->by_rank[0] = (uint8_t)position;
    lineup->dispatch_opens = now + 1;
    if (RARELY(lineup->carried) && lineup->carried & bit(position)) {
        lineup->carried &= ~bit(position);
        delays.held += lineup->overflows[position].delays.held;
        delays.passed_over += lineup->overflows[position].delays.passed_over;
    }
    return delays;
}

/* `opens` is not before this cycle, nor before the gate was to open. */
static IN_LINE void lineup_delay_gate(Lineup *lineup, uint32_t planes, uint16_t gate, Cycle opens)
{
    uint16_t offset = lineup_offset(lineup, opens);
    lineup->gate_opens[gate] = opens;
    EACH_PLANE(plane, lineup, planes)
    {
        EACH_WARP(i)
        {
            plane->chance[i] = max_u16(plane->chance[i], offset & mask_if(plane->gate[i] == gate));
        }
    }
}

/* Nothing issues before `until`, which is at most MAX_HOLD_CYCLES away. */
static IN_LINE void lineup_close_dispatch(Lineup *lineup, uint32_t planes, Cycle until)
{
    uint16_t from = (uint16_t)(lineup->dispatch_opens - lineup->epoch);
    lineup->dispatch_opens = max_u64(lineup->dispatch_opens, until);
    uint16_t to = (uint16_t)(lineup->dispatch_opens - lineup->epoch);
    EACH_PLANE(plane, lineup, planes)
    {
        EACH_WARP(i)
        {
            plane->held[i] += (uint16_t)(to - min_u16(max_u16(plane->ready[i], from), to));
        }
    }
}

/* The first choice from the cycle `from` on, or one SIGHT_CYCLES later if there is none before then. */
static IN_LINE Choice lineup_look_ahead(const Lineup *lineup, uint32_t planes, Cycle from, uint32_t greedy)
{
    uint16_t offset = (uint16_t)(from - lineup->epoch), best = UINT16_MAX;
    for (uint32_t p = 0; p < planes; p++) {
        const Plane *plane = &lineup->planes[p];
        EACH_WARP(i)
        {
            uint16_t delay = min_u16((uint16_t)(max_u16(plane->chance[i], offset) - offset), SIGHT_CYCLES);
            uint16_t is_greedy = greedy == NO_WARP ? 0 : mask_if(i == (uint16_t)(greedy - p * ROW_WARPS));
            best = min_u16(best, (uint16_t)(delay << RANK_BITS) | (plane->rank[i] & (uint16_t)~is_greedy));
        }
    }
    return (from << RANK_BITS) + best;
}

/* Puts the warp that issued back, unless `ready` is NEVER, and makes the next choice. The rows are read
 * before that warp's numbers are written, as the host stalls on reading a row that has just been written in
 * part. */
static IN_LINE void lineup_end_issue(Lineup *lineup, uint32_t planes, uint32_t position, uint32_t gate,
                                     Cycle ready, bool yields)
{
    Cycle from = lineup->dispatch_opens;
    lineup->next = lineup_look_ahead(lineup, planes, from, NO_WARP);
    lineup->greedy = (uint8_t)(yields ? NO_WARP : position);
    if (ready != NEVER)
        lineup_join(lineup, planes, position, gate, ready);
    if (RARELY(lineup_next_cycle(lineup) >= from + SIGHT_CYCLES))
        lineup_choose_again(lineup);
}

#endif

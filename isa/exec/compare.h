/* What the comparisons of all types share. */
#ifndef SMSIM_EXEC_COMPARE_H
#define SMSIM_EXEC_COMPARE_H

#include "isa/exec/lanes.h"

/* A condition's position is the set of relations under which it holds. */
#define CONDITIONS "F|LT|EQ|LE|GT|NE|GE|NUM|NAN|LTU|EQU|LEU|GTU|NEU|GEU|T"
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4, IF_UNORDERED = 8 };
enum { JOIN_AND, JOIN_OR, JOIN_XOR };

/* Lanes in none of the three are unordered. */
typedef struct {
    uint32_t less;
    uint32_t equal;
    uint32_t greater;
} Relations;

#define NOTE_RELATION(relations, lane, a, b)                                                                 \
    do {                                                                                                     \
        (relations).less |= lane_bit(lane) & all_if((a) < (b));                                              \
        (relations).equal |= lane_bit(lane) & all_if((a) == (b));                                            \
        (relations).greater |= lane_bit(lane) & all_if((a) > (b));                                           \
    } while (0)

ALWAYS_INLINE uint32_t lanes_that_meet(uint32_t condition, Relations is)
{
    return (is.less & all_if(condition & IF_LESS)) | (is.equal & all_if(condition & IF_EQUAL)) |
           (is.greater & all_if(condition & IF_GREATER)) |
           (~(is.less | is.equal | is.greater) & all_if(condition & IF_UNORDERED));
}

/* An unordered condition is the opposite of an ordered one, so three comparisons serve all. */
#define VECTOR_MEETS(condition, a, b)                                                                        \
    (((Words)((a) < (b)) & ordered_part(condition, IF_LESS)) |                                               \
     ((Words)((a) == (b)) & ordered_part(condition, IF_EQUAL)) |                                             \
     ((Words)((a) > (b)) & ordered_part(condition, IF_GREATER))) ^                                           \
        all_if((condition)&IF_UNORDERED)

ALWAYS_INLINE uint32_t ordered_part(uint32_t condition, uint32_t relation)
{
    return all_if(!(condition & relation) != !(condition & IF_UNORDERED));
}

/* in->kind is the condition, and in->value says how it joins the first source predicate. */
static inline void take_condition(Decoder *d)
{
    d->in->kind = (uint32_t)take_choice(d, CONDITIONS, -1);
    d->in->value = (uint32_t)take_choice(d, "AND|OR|XOR", JOIN_AND);
}

ALWAYS_INLINE uint32_t joined(const ExecWarp *warp, const ExecInstr *in, uint32_t holds)
{
    uint32_t other = predicate(warp, in, 0);
    return in->value == JOIN_AND ? holds & other : in->value == JOIN_OR ? holds | other : holds ^ other;
}

ALWAYS_INLINE void put_both_predicates(ExecWarp *warp, const ExecInstr *in, uint32_t first, uint32_t second,
                                       uint32_t lanes)
{
    if (__builtin_expect(!wants_predicate(in, 1), 1)) {
        put_predicate(warp, in, 0, joined(warp, in, first), lanes);
        return;
    }
    first = joined(warp, in, first);
    second = joined(warp, in, second);
    put_predicate(warp, in, 0, first, lanes);
    put_predicate(warp, in, 1, second, lanes);
}

ALWAYS_INLINE void put_truth(ExecWarp *warp, const ExecInstr *in, uint32_t holds, bool as_float,
                             uint32_t lanes)
{
    uint32_t truth = as_float ? bits_of_float(1) : UINT32_MAX;
    Lanes result;
    EACH_LANE (i)
        result.u[i] = truth & all_if(has_lane(holds, i));
    put(warp, in, &result, lanes);
}

/* Minimum and maximum pass over a NaN, and put -0 below +0. */
ALWAYS_INLINE float pick_float(float a, float b, bool wants_least, bool keeps_nan)
{
    bool a_is_less = a < b || (a == b && signbit(a));
    bool takes_a = isnan(a) || isnan(b) ? isnan(a) == keeps_nan : a_is_less == wants_least;
    return takes_a ? a : b;
}

#endif

#include "isa/exec/compare.h"
#include "isa/exec/ops/rounding.h"

enum { ADD, MULTIPLY, FUSED };
enum { ORDERED = IF_LESS | IF_EQUAL | IF_GREATER, PICKS_LEAST = 16, PICKS_GREATEST };

/* One vector of lanes is two of doubles: the first two lanes of each quad, and the others. */
ALWAYS_INLINE void read_doubles(Signed operand, size_t vector, bool has_signs, Doubles out[2])
{
    Words low = ((const Words *)operand.lanes)[vector], high = ((const Words *)&operand.lanes[1])[vector];
    if (has_signs)
        high = (high & operand.keep) ^ operand.flip;
    out[0] = (Doubles)zip_low(low, high);
    out[1] = (Doubles)zip_high(low, high);
}

ALWAYS_INLINE void arithmetic(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, int operation,
                              bool has_signs)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    Words low[VECTORS], high[VECTORS], largest = {0};
    EACH_VECTOR (v) {
        Doubles x[2], y[2], z[2];
        read_doubles(a, v, has_signs, x);
        read_doubles(b, v, has_signs, y);
        read_doubles(c, v, has_signs, z);
#pragma GCC unroll 2
        for (size_t i = 0; i < 2; i++) {
            if (operation == FUSED)
                x[i] = fused_doubles(x[i], y[i], z[i]);
            else
                x[i] = operation == ADD ? x[i] + y[i] : x[i] * y[i];
        }
        low[v] = unzip_even((Words)x[0], (Words)x[1]);
        high[v] = unzip_odd((Words)x[0], (Words)x[1]);
        largest = max_words(largest, high[v] & INT32_MAX);
    }
    /* A NaN that the host makes is quiet, so its high word tells. */
    if (__builtin_expect(lanes_of((Ints)largest > 0x7ff00000, 0), 0)) {
        EACH_VECTOR (v) {
            Ints is_nan = (Ints)(high[v] & INT32_MAX) > 0x7ff00000;
            low[v] &= ~(Words)is_nan;
            high[v] = blend(is_nan, splat((uint32_t)(canonical_double_bits(NAN) >> 32)), high[v]);
        }
    }
    put_pair(warp, in, low, high, lanes);
}

OPERATION(run_dadd, arithmetic, ADD, false)
OPERATION(run_dmul, arithmetic, MULTIPLY, false)
OPERATION(run_dfma, arithmetic, FUSED, false)
OPERATION(run_signed_dadd, arithmetic, ADD, true)
OPERATION(run_signed_dmul, arithmetic, MULTIPLY, true)
OPERATION(run_signed_dfma, arithmetic, FUSED, true)

static void decode_arithmetic(Decoder *d)
{
    static const Operation operations[][2] = {
        {run_dadd, run_signed_dadd}, {run_dmul, run_signed_dmul}, {run_dfma, run_signed_dfma}};
    int operation = position_among(d->opcode, "DADD|DMUL|DFMA");
    take_result(d, 2);
    take_sources(d, AS_FP64, operation == FUSED ? 3 : 2);
    take_vector_rounding(d, operations[operation][has_signs(d->in)]);
}

ALWAYS_INLINE uint32_t lanes_meeting(uint32_t condition, const Doubles x[2], const Doubles y[2],
                                     size_t vector)
{
    return lanes_of((Ints)unzip_odd(VECTOR_MEETS(condition, x[0], y[0]), VECTOR_MEETS(condition, x[1], y[1])),
                    vector);
}

static void run_dsetp(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    uint32_t holds = 0;
    EACH_VECTOR (v) {
        Doubles x[2], y[2];
        read_doubles(a, v, true, x);
        read_doubles(b, v, true, y);
        holds |= lanes_meeting(in->kind, x, y, v);
    }
    if (in->other_value)
        put_truth(warp, in, joined(warp, in, holds), in->flags, lanes);
    else
        put_both_predicates(warp, in, holds, ~holds, lanes);
}

ALWAYS_INLINE bool picks_first(double x, double y, bool wants_least)
{
    return !isnan(x) && (isnan(y) || (x < y || (x == y && signbit(x))) == wants_least);
}

/* The first result says to take A, and the second that both are NaN. */
static void run_dsetp_extreme(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    uint32_t takes_a = 0, both_nan = UINT32_MAX;
    EACH_VECTOR (v) {
        Doubles x[2], y[2];
        read_doubles(a, v, true, x);
        read_doubles(b, v, true, y);
        uint32_t a_is_number = lanes_meeting(ORDERED, x, x, v), b_is_number = lanes_meeting(ORDERED, y, y, v);
        uint32_t is_negative = lanes_of((Ints)unzip_odd((Words)x[0], (Words)x[1]), v);
        uint32_t is_less = lanes_meeting(IF_LESS, x, y, v) | (lanes_meeting(IF_EQUAL, x, y, v) & is_negative);
        takes_a |= a_is_number & (~b_is_number | (is_less ^ all_if(in->kind != PICKS_LEAST)));
        both_nan &= ~(a_is_number | b_is_number);
    }
    put_both_predicates(warp, in, takes_a, both_nan, lanes);
}

static void decode_dsetp(Decoder *d)
{
    d->in->kind = (uint32_t)take_choice(d, CONDITIONS "|MIN|MAX", -1);
    d->in->value = (uint32_t)take_choice(d, "AND|OR|XOR", JOIN_AND);
    d->in->other_value = !ends_with(d->opcode, "P");
    d->in->flags = take_modifier(d, "BF");
    if (d->in->other_value)
        take_result(d, 1);
    else
        take_predicate_results(d, 2);
    take_sources(d, AS_FP64, 2);
    take_predicate(d);
    d->in->run = d->in->kind >= PICKS_LEAST ? run_dsetp_extreme : run_dsetp;
}

static void run_dmnmx(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    uint32_t wants_least = predicate(warp, in, 0);
    Lanes result[2];
    EACH_LANE (i) {
        double x = double_lane(a, i), y = double_lane(b, i);
        set_wide_lane(result, i, bits_of_double(picks_first(x, y, has_lane(wants_least, i)) ? x : y));
    }
    put_wide(warp, in, result, 2, lanes);
}

static void decode_dmnmx(Decoder *d)
{
    take_result(d, 2);
    take_sources(d, AS_FP64, 2);
    take_predicate(d);
    d->in->run = run_dmnmx;
}

OPCODE_TABLE(fp64) = {
    {"DADD|DMUL|DFMA", decode_arithmetic}, {"DSET|DSETP", decode_dsetp}, {"DMNMX", decode_dmnmx}, {0}};

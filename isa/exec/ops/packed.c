/* Integer operations on the elements of a word: dot products, differences, and Hopper's additions and
 * extrema. */
#include "isa/exec/lanes.h"

enum { A_IS_SIGNED = 1, B_IS_SIGNED = 2, ACCUMULATES = 4, RECTIFIES = 8 };

ALWAYS_INLINE int64_t element(uint32_t word, uint32_t start, uint32_t width, bool is_signed)
{
    uint32_t top = word << (32 - start - width);
    return is_signed ? (int64_t)((int32_t)top >> (32 - width)) : (int64_t)(top >> (32 - width));
}

/* in->value is the width of A's elements, and in->other_value the first of B's bytes. */
static void run_idp(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *a = source(warp, in, 0), *b = source(warp, in, 1);
    Signed c = signed_source(warp, in, 2);
    Lanes result;
    EACH_LANE (i)
        result.u[i] = integer_lane(c, i);
    for (uint32_t k = 0; k < 32 / in->value; k++) {
        EACH_LANE (i)
            result.u[i] += (uint32_t)element(a->u[i], k * in->value, in->value, in->flags & A_IS_SIGNED) *
                           (uint32_t)element(b->u[i], (in->other_value + k) * 8, 8, in->flags & B_IS_SIGNED);
    }
    put(warp, in, &result, lanes);
}

static void decode_idp(Decoder *d)
{
    bool pairs = take_choice(d, "4A|2A", -1);
    d->in->value = pairs ? 16 : 8;
    d->in->other_value = pairs ? 2 * (uint32_t)take_choice(d, "LO|HI", -1) : 0;
    d->in->flags = take_choice(d, pairs ? "U16|S16" : "U8|S8", -1) ? A_IS_SIGNED : 0;
    d->in->flags |= take_choice(d, "U8|S8", -1) ? B_IS_SIGNED : 0;
    take_result(d, 1);
    take_sources(d, AS_BITS, 2);
    take_source(d, AS_INTEGER);
    d->in->run = run_idp;
}

static void run_vabsdiff(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *a = source(warp, in, 0), *b = source(warp, in, 1);
    uint32_t width = in->value;
    bool is_signed = in->flags & A_IS_SIGNED, sums = in->flags & ACCUMULATES;
    Lanes result = sums ? *source(warp, in, 2) : (Lanes){0};
    for (uint32_t start = 0; start < 32; start += width) {
        EACH_LANE (i)
            result.u[i] += (uint32_t)llabs(element(a->u[i], start, width, is_signed) -
                                           element(b->u[i], start, width, is_signed))
                           << (sums ? 0 : start);
    }
    put(warp, in, &result, lanes);
}

static void decode_vabsdiff(Decoder *d)
{
    bool bytes = ends_with(d->opcode, "4");
    d->in->value = bytes ? 8 : 32;
    d->in->flags = (take_modifier(d, bytes ? "U8" : "U32") ? 0U : A_IS_SIGNED) |
                   (!bytes || take_modifier(d, "ACC") ? ACCUMULATES : 0U);
    take_result(d, 1);
    take_sources(d, AS_BITS, 3);
    d->in->run = run_vabsdiff;
}

enum { ADD, EXTREME_OF_TWO, ADD_THEN_EXTREME, EXTREME_OF_THREE };

ALWAYS_INLINE int64_t extreme(int64_t a, int64_t b, bool wants_least)
{
    return (a < b) == wants_least ? a : b;
}

ALWAYS_INLINE Words extreme_words(Words a, Words b, uint32_t bias, Ints wants_least)
{
    return blend(wants_least, min_words(a ^ bias, b ^ bias), max_words(a ^ bias, b ^ bias)) ^ bias;
}

static void run_add_and_compare(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t kind = in->kind, width = in->value;
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    uint32_t wants_least = predicate(warp, in, 0);
    bool is_signed = in->flags & A_IS_SIGNED;
    int64_t floor = in->flags & RECTIFIES ? 0 : INT64_MIN;
    Lanes result = {0};
    for (uint32_t start = 0; start < 32; start += width) {
        uint32_t took_a = 0;
        EACH_LANE (i) {
            uint32_t x = (bits_lane(a, i) >> start) + a.plus, y = (bits_lane(b, i) >> start) + b.plus;
            int64_t value = kind == ADD || kind == ADD_THEN_EXTREME
                                ? element(x + y, 0, width, is_signed)
                                : extreme(element(x, 0, width, is_signed), element(y, 0, width, is_signed),
                                          has_lane(wants_least, i));
            took_a |= lane_bit(i) & all_if(value == element(x, 0, width, is_signed));
            if (kind >= ADD_THEN_EXTREME)
                value = extreme(value, element(integer_lane(c, i), start, width, is_signed),
                                has_lane(wants_least, i));
            result.u[i] |= (uint32_t)((uint64_t)extreme(value, floor, false) & low_bits(width)) << start;
        }
        put_predicate(warp, in, start / 16, took_a, lanes);
    }
    put(warp, in, &result, lanes);
}

static void run_viadd(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    Lanes result;
    EACH_LANE (i)
        result.u[i] = integer_lane(a, i) + integer_lane(b, i);
    put(warp, in, &result, lanes);
}

/* A negated operand is exact, even if it is the least integer. */
static int64_t exact_lane(Signed operand, size_t lane)
{
    return (int64_t)(int32_t)bits_lane(operand, lane) + operand.plus;
}

static void run_saturating_add(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    Lanes result;
    EACH_LANE (i)
        result.u[i] = (uint32_t)extreme(extreme(exact_lane(a, i) + exact_lane(b, i), INT32_MAX, true),
                                        INT32_MIN, false);
    put(warp, in, &result, lanes);
}

/* run_add_and_compare for whole words, which is how Hopper takes every minimum and maximum. */
static void run_compare_words(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    uint32_t wants_least = predicate(warp, in, 0), bias = in->flags & A_IS_SIGNED ? 0x80000000 : 0,
             took_a = 0;
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Words x = flipped_vector(a, v) + a.plus, y = flipped_vector(b, v) + b.plus, value = x + y;
        Ints least = mask_of(wants_least, v);
        if (in->kind != ADD_THEN_EXTREME)
            value = extreme_words(x, y, bias, least);
        took_a |= lanes_of(value == x, v);
        if (in->kind >= ADD_THEN_EXTREME)
            value = extreme_words(value, flipped_vector(c, v) + c.plus, bias, least);
        result[v] = value;
    }
    put_predicate(warp, in, 0, took_a, lanes);
    put_words(warp, in, result, lanes);
}

static void decode_add_and_compare(Decoder *d)
{
    ExecInstr *in = d->in;
    in->kind = (uint32_t)position_among(plain_opcode(d), "VIADD|VIMNMX|VIADDMNMX|VIMNMX3");
    int type = take_choice(d, "S32|U32|S16x2|U16x2|16x2||S8x4|U8x4", 0);
    in->value = type < 2 ? 32 : type < 6 ? 16 : 8;
    in->flags = (type % 2 ? 0U : A_IS_SIGNED) | (take_modifier(d, "RELU") ? RECTIFIES : 0U);
    take_result(d, 1);
    take_predicate_results(d, in->kind == EXTREME_OF_TWO && in->value > 8 ? 32 / in->value : 0);
    if (in->kind == EXTREME_OF_TWO && in->value == 32 && is_blackwell_or_later(d))
        take_operand_named(d, "PT"); /* sm_100 always prints two */
    take_sources(d, AS_INTEGER, in->kind >= ADD_THEN_EXTREME ? 3 : 2);
    if (in->kind != ADD)
        take_predicate(d);
    in->run = in->kind == ADD && in->value == 32 ? run_viadd : run_add_and_compare;
    if (in->kind != ADD && in->value == 32 && !(in->flags & RECTIFIES))
        in->run = run_compare_words;
    if (in->kind == ADD && type == 0 && take_modifier(d, "ISAT"))
        in->run = run_saturating_add;
}

OPCODE_TABLE(packed) = {
    {"IDP", decode_idp},
    {"VABSDIFF|VABSDIFF4|ISAD", decode_vabsdiff},
    {"VIADD|VIMNMX|VIADDMNMX|VIMNMX3|UVIADD|UVIMNMX", decode_add_and_compare},
    {0},
};

/* Integer arithmetic and comparison. A minus sign is "invert and add one", which is what gives a subtraction
 * its carry. */
#include "isa/exec/compare.h"

enum { IS_UNSIGNED = 1, EXTENDED = 2, HIGH = 4, WIDE = 8, SIGN_EXTENDS = 16 };

static uint32_t take_flag(Decoder *d, const char *name, uint32_t flag)
{
    return take_modifier(d, name) ? flag : 0;
}

static void take_carries_in(Decoder *d, size_t count)
{
    for (size_t i = 0; i < 2; i++) {
        if (d->in->flags & EXTENDED && i < count)
            take_predicate(d);
        else
            d->in->predicates[i].inverted = true;
    }
}

/* What a form has, so that an operation can leave out the rest. */
enum { SIGNS = 1, CARRIES_IN = 2, CARRIES_OUT = 4, EVERYTHING = 7 };

static uint32_t parts_of(const ExecInstr *in)
{
    return (has_signs(in) ? SIGNS : 0U) | (in->flags & EXTENDED ? CARRIES_IN : 0U) |
           (wants_predicate(in, 0) || wants_predicate(in, 1) ? CARRIES_OUT : 0U);
}

ALWAYS_INLINE Words term_of(Signed operand, size_t vector, uint32_t parts)
{
    return parts & SIGNS ? flipped_vector(operand, vector) : ((const Words *)operand.lanes)[vector];
}

/* 1 in the lanes that have one. */
ALWAYS_INLINE Words carry_of(uint32_t lanes, size_t vector, uint32_t parts)
{
    return 0 - ((Words)mask_of(lanes, vector) & all_if(parts & CARRIES_IN));
}

ALWAYS_INLINE void add(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t parts)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    uint32_t first_in = predicate(warp, in, 0), second_in = predicate(warp, in, 1);
    uint32_t ones = parts & SIGNS ? a.plus + b.plus + c.plus : 0, once = 0, twice = 0;
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Words two = term_of(a, v, parts) + term_of(b, v, parts), three = two + term_of(c, v, parts);
        result[v] = three + ones + carry_of(first_in, v, parts) + carry_of(second_in, v, parts);
        Ints carries = (two < term_of(a, v, parts)) + (three < two) + (result[v] < three);
        once |= lanes_of(carries, v);
        twice |= lanes_of(carries < -1, v);
    }
    put_words(warp, in, result, lanes);
    if (parts & CARRIES_OUT) {
        put_predicate(warp, in, 0, once, lanes);
        put_predicate(warp, in, 1, twice, lanes);
    }
}

OPERATION(run_plain_iadd3, add, 0)
OPERATION(run_signed_iadd3, add, SIGNS)
OPERATION(run_iadd3_with_carries_in, add, SIGNS | CARRIES_IN)
OPERATION(run_iadd3_with_carries_out, add, CARRIES_OUT)
OPERATION(run_iadd3, add, EVERYTHING)

static void run_wide_iadd3(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    uint32_t first_in = predicate(warp, in, 0), second_in = predicate(warp, in, 1), once = 0, twice = 0;
    Words sums[2][VECTORS];
    EACH_VECTOR (v) {
        Words carries =
            a.plus + b.plus + c.plus + carry_of(first_in, v, CARRIES_IN) + carry_of(second_in, v, CARRIES_IN);
        for (size_t word = 0, at = v; word < 2; word++, at += VECTORS) {
            Words two = flipped_vector(a, at) + flipped_vector(b, at), three = two + flipped_vector(c, at);
            sums[word][v] = three + carries;
            carries = 0 - (Words)((two < flipped_vector(a, at)) + (three < two) + (sums[word][v] < three));
        }
        once |= lanes_of(carries > 0, v);
        twice |= lanes_of(carries > 1, v);
    }
    put_pair(warp, in, sums[0], sums[1], lanes);
    put_predicate(warp, in, 0, once, lanes);
    put_predicate(warp, in, 1, twice, lanes);
}

static void run_plain_wide_iadd(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Words *a = source_words(warp, in, 0), *b = source_words(warp, in, 1);
    Words low[VECTORS], high[VECTORS];
    EACH_VECTOR (v) {
        low[v] = a[v] + b[v];
        high[v] = a[VECTORS + v] + b[VECTORS + v] - (Words)(low[v] < a[v]);
    }
    put_pair(warp, in, low, high, lanes);
}

/* IADD is IADD3 without its third source and its second carry. */
static void decode_iadd3(Decoder *d)
{
    ExecInstr *in = d->in;
    bool is_wide = take_modifier(d, "64");
    size_t carries = ends_with(d->opcode, "3") ? 2 : 1;
    in->flags = take_flag(d, "X", EXTENDED);
    take_result(d, is_wide ? 2 : 1);
    take_predicate_results(d, carries);
    take_sources(d, is_wide ? AS_INTEGER_64 : AS_INTEGER, carries + 1);
    take_carries_in(d, carries);
    if (is_wide) {
        in->run = parts_of(in) || !is_zero(&in->sources[2]) ? run_wide_iadd3 : run_plain_wide_iadd;
        return;
    }
    static const Operation by_parts[] = {run_plain_iadd3, run_signed_iadd3, run_iadd3_with_carries_in,
                                         run_iadd3_with_carries_in, run_iadd3_with_carries_out};
    in->run = parts_of(in) < COUNT_OF(by_parts) ? by_parts[parts_of(in)] : run_iadd3;
}

ALWAYS_INLINE void multiply_add(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t parts)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    uint32_t carry = predicate(warp, in, 0), has_ones = all_if(parts & SIGNS);
    Words result[VECTORS];
    EACH_VECTOR (v)
        result[v] =
            (term_of(a, v, parts) + (a.plus & has_ones)) * (term_of(b, v, parts) + (b.plus & has_ones)) +
            term_of(c, v, parts) + (c.plus & has_ones) + carry_of(carry, v, parts);
    put_words(warp, in, result, lanes);
}

OPERATION(run_plain_imad, multiply_add, 0)
OPERATION(run_imad, multiply_add, EVERYTHING)

/* The compiler moves registers with "IMAD RZ * RZ + c". */
static void run_imad_move(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put(warp, in, source(warp, in, 2), lanes);
}

/* Without signs or carries. */
ALWAYS_INLINE void multiply_add_wide(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool is_signed)
{
    const Words *a = source_words(warp, in, 0), *b = source_words(warp, in, 1),
                *c = source_words(warp, in, 2);
    Words low[VECTORS], high[VECTORS];
    EACH_VECTOR (v) {
        Longs first = multiply_even(zip_low(a[v], a[v]), zip_low(b[v], b[v]), is_signed) +
                      (Longs)zip_low(c[v], c[VECTORS + v]);
        Longs second = multiply_even(zip_high(a[v], a[v]), zip_high(b[v], b[v]), is_signed) +
                       (Longs)zip_high(c[v], c[VECTORS + v]);
        low[v] = unzip_even((Words)first, (Words)second);
        high[v] = unzip_odd((Words)first, (Words)second);
    }
    if (in->flags & HIGH)
        put_words(warp, in, high, lanes);
    else
        put_pair(warp, in, low, high, lanes);
}

OPERATION(run_signed_wide_imad, multiply_add_wide, true)
OPERATION(run_unsigned_wide_imad, multiply_add_wide, false)

static void run_imad_wide(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    uint32_t is_signed = all_if(!(in->flags & IS_UNSIGNED));
    uint32_t carry_in = predicate(warp, in, 0), carry_out = 0;
    Lanes result[2];
    EACH_LANE (i) {
        uint32_t x = integer_lane(a, i), y = integer_lane(b, i);
        uint64_t product = (uint64_t)x * y;
        uint32_t high =
            (uint32_t)(product >> 32) - (is_signed & ((all_if(x >> 31) & y) + (all_if(y >> 31) & x)));
        uint32_t low = (uint32_t)product + (c.lanes[0].u[i] ^ c.flip);
        result[0].u[i] = low + c.plus + has_lane(carry_in, i);
        uint32_t upper = high + (c.lanes[1].u[i] ^ c.flip);
        result[1].u[i] = upper + (low < (uint32_t)product) + (result[0].u[i] < low);
        carry_out |= lane_bit(i) & (all_if(upper < high) | all_if(result[1].u[i] < upper));
    }
    if (in->flags & HIGH)
        put(warp, in, &result[1], lanes);
    else
        put_wide(warp, in, result, 2, lanes);
    put_predicate(warp, in, 0, carry_out, lanes);
}

static void decode_imad(Decoder *d)
{
    ExecInstr *in = d->in;
    skip_modifiers(d, "MOV|IADD|SHL"); /* hints to the reader */
    in->flags = take_flag(d, "U32", IS_UNSIGNED) | take_flag(d, "X", EXTENDED) | take_flag(d, "HI", HIGH) |
                take_flag(d, "WIDE", WIDE);
    bool wide_sum = in->flags & (HIGH | WIDE);
    take_result(d, in->flags & WIDE ? 2 : 1);
    take_predicate_results(d, wide_sum);
    take_sources(d, AS_INTEGER, 2);
    take_source(d, wide_sum ? AS_INTEGER_64 : AS_INTEGER);
    take_carries_in(d, 1);
    if (parts_of(in))
        in->run = wide_sum ? run_imad_wide : run_imad;
    else if (wide_sum)
        in->run = in->flags & IS_UNSIGNED ? run_unsigned_wide_imad : run_signed_wide_imad;
    else
        in->run = is_zero(&in->sources[0]) ? run_imad_move : run_plain_imad;
}

/* The first source's sign applies after the shift. */
ALWAYS_INLINE void shift_and_add(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool is_high,
                                 uint32_t parts)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    const Words *lower = source_words(warp, in, 0), *above = source_words(warp, in, 2);
    uint32_t shift = in->value, extends = all_if(in->flags & SIGN_EXTENDS), has_signs = all_if(parts & SIGNS);
    uint32_t carry_in = predicate(warp, in, 0), carry_out = 0;
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Words upper = above[v] | ((Words)((Ints)lower[v] >> 31) & extends);
        Words shifted = lower[v] << shift;
        if (is_high)
            shifted = upper << shift | lower[v] >> 1 >> (31 - shift);
        shifted ^= a.flip & has_signs;
        Words sum = shifted + term_of(b, v, parts);
        result[v] = sum + ((a.plus + b.plus) & has_signs) + carry_of(carry_in, v, parts);
        carry_out |= lanes_of((sum < shifted) | (result[v] < sum), v);
    }
    put_words(warp, in, result, lanes);
    if (parts & CARRIES_OUT)
        put_predicate(warp, in, 0, carry_out, lanes);
}

OPERATION(run_plain_lea, shift_and_add, false, 0)
OPERATION(run_lea_with_carry_out, shift_and_add, false, CARRIES_OUT)
OPERATION(run_high_lea, shift_and_add, true, CARRIES_IN)
OPERATION(run_lea, shift_and_add, in->flags &HIGH, EVERYTHING)

static void decode_lea(Decoder *d)
{
    ExecInstr *in = d->in;
    in->flags = take_flag(d, "X", EXTENDED) | take_flag(d, "HI", HIGH) | take_flag(d, "SX32", SIGN_EXTENDS);
    take_result(d, 1);
    take_predicate_results(d, 1);
    take_sources(d, AS_INTEGER, 2);
    if (in->flags & HIGH && !(in->flags & SIGN_EXTENDS))
        take_source(d, AS_BITS);
    else
        imply_source(d, 0);
    in->value = take_immediate(d) % 32;
    take_carries_in(d, 1);
    uint32_t parts = parts_of(in);
    if (in->flags & HIGH)
        in->run = parts & (SIGNS | CARRIES_OUT) ? run_lea : run_high_lea;
    else
        in->run = parts == CARRIES_OUT ? run_lea_with_carry_out : parts ? run_lea : run_plain_lea;
}

static void run_iabs(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *a = source(warp, in, 0);
    Lanes result;
    EACH_LANE (i)
        result.u[i] = a->s[i] < 0 ? 0 - a->u[i] : a->u[i];
    put(warp, in, &result, lanes);
}

static void decode_iabs(Decoder *d)
{
    take_result(d, 1);
    take_source(d, AS_BITS);
    d->in->run = run_iabs;
}

typedef enum { EQUAL, LESS, BELOW } Test;

ALWAYS_INLINE uint32_t lanes_where(const ExecWarp *warp, const ExecInstr *in, Test test)
{
    const Words *a = source_words(warp, in, 0), *b = source_words(warp, in, 1);
    uint32_t lanes = 0, bias = test == BELOW ? 0x80000000 : 0;
    EACH_VECTOR (v)
        lanes |= lanes_of(test == EQUAL ? a[v] == b[v] : (Ints)(a[v] ^ bias) < (Ints)(b[v] ^ bias), v);
    return lanes;
}

/* A condition is one test or its opposite, once the sources are in the right order. in->kind inverts it. */
ALWAYS_INLINE void set_by_test(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, Test test)
{
    uint32_t holds = lanes_where(warp, in, test) ^ in->kind;
    put_both_predicates(warp, in, holds, ~holds, lanes);
}

OPERATION(run_isetp_equal, set_by_test, EQUAL)
OPERATION(run_isetp_less, set_by_test, LESS)
OPERATION(run_isetp_below, set_by_test, BELOW)

static void reduce_to_one_test(ExecInstr *in)
{
    bool inverts = bit_count(in->kind) == 2;
    uint32_t relation = inverts ? in->kind ^ (IF_LESS | IF_EQUAL | IF_GREATER) : in->kind;
    if (relation == IF_GREATER) {
        Operand first = in->sources[0];
        in->sources[0] = in->sources[1];
        in->sources[1] = first;
    }
    in->kind = all_if(inverts);
    in->run = relation == IF_EQUAL      ? run_isetp_equal
              : in->flags & IS_UNSIGNED ? run_isetp_below
                                        : run_isetp_less;
}

/* With .EX it compares high words, and the second predicate is the verdict on the low ones. */
static void run_isetp(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Relations is = {.less = lanes_where(warp, in, in->flags & IS_UNSIGNED ? BELOW : LESS),
                    .equal = lanes_where(warp, in, EQUAL)};
    is.greater = ~(is.less | is.equal);
    uint32_t holds = lanes_that_meet(in->kind, is);
    if (in->flags & EXTENDED)
        holds = (holds & ~is.equal) | (predicate(warp, in, 1) & is.equal);
    put_both_predicates(warp, in, holds, ~holds, lanes);
}

static Relations wide_relations(const ExecWarp *warp, const ExecInstr *in)
{
    const Words *a = source_words(warp, in, 0), *b = source_words(warp, in, 1);
    uint32_t bias = in->flags & IS_UNSIGNED ? 0 : 0x80000000;
    Relations is = {0};
    EACH_VECTOR (v) {
        Words a_high = a[VECTORS + v] ^ bias, b_high = b[VECTORS + v] ^ bias;
        is.less |= lanes_of((a_high < b_high) | ((a_high == b_high) & (a[v] < b[v])), v);
        is.equal |= lanes_of((a_high == b_high) & (a[v] == b[v]), v);
    }
    is.greater = ~(is.less | is.equal);
    return is;
}

static void run_wide_isetp(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Relations is = wide_relations(warp, in);
    uint32_t holds = lanes_that_meet(in->kind, is);
    if (in->flags & EXTENDED)
        holds = (holds & ~is.equal) | (predicate(warp, in, 1) & is.equal);
    put_both_predicates(warp, in, holds, ~holds, lanes);
}

/* Sets IS_UNSIGNED and WIDE. */
static void take_compared_type(Decoder *d)
{
    int type = take_choice(d, "S32|U32|S64|U64", 0);
    d->in->flags = (type % 2 ? IS_UNSIGNED : 0U) | (type / 2 ? WIDE : 0U);
}

static void decode_isetp(Decoder *d)
{
    take_condition(d);
    take_compared_type(d);
    d->in->flags |= take_flag(d, "EX", EXTENDED);
    take_predicate_results(d, 2);
    take_sources(d, d->in->flags & WIDE ? AS_BITS_64 : AS_BITS, 2);
    take_predicate(d);
    if (d->in->flags & EXTENDED && next_is_predicate(d)) /* Volta's text leaves out a last PT */
        take_predicate(d);
    d->in->run = d->in->flags & WIDE ? run_wide_isetp : run_isetp;
    if (!(d->in->flags & (EXTENDED | WIDE)) && d->in->kind && d->in->kind < (IF_LESS | IF_EQUAL | IF_GREATER))
        reduce_to_one_test(d->in);
}

static void run_imnmx(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *a = source(warp, in, 0), *b = source(warp, in, 1);
    uint32_t bias = in->flags & IS_UNSIGNED ? 0 : 0x80000000, wants_least = predicate(warp, in, 0);
    Lanes result;
    EACH_LANE (i)
        result.u[i] =
            choose(((a->u[i] ^ bias) < (b->u[i] ^ bias)) == has_lane(wants_least, i), a->u[i], b->u[i]);
    put(warp, in, &result, lanes);
}

static void run_wide_imnmx(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Words *a = source_words(warp, in, 0), *b = source_words(warp, in, 1);
    uint32_t takes_a = ~(wide_relations(warp, in).less ^ predicate(warp, in, 0));
    Words low[VECTORS], high[VECTORS];
    EACH_VECTOR (v) {
        low[v] = blend(mask_of(takes_a, v), a[v], b[v]);
        high[v] = blend(mask_of(takes_a, v), a[VECTORS + v], b[VECTORS + v]);
    }
    put_pair(warp, in, low, high, lanes);
}

/* sm_120 has two more results and one more source, all predicates, which ptxas leaves constant. */
static void decode_imnmx(Decoder *d)
{
    take_compared_type(d);
    bool is_wide = d->in->flags & WIDE, is_uniform = d->opcode[0] == 'U';
    while (take_operand_named(d, is_uniform ? "UPT" : "PT"))
        continue;
    take_result(d, is_wide ? 2 : 1);
    take_sources(d, is_wide ? AS_BITS_64 : AS_BITS, 2);
    take_predicate(d);
    take_operand_named(d, is_uniform ? "!UPT" : "!PT");
    d->in->run = is_wide ? run_wide_imnmx : run_imnmx;
}

OPCODE_TABLE(integer) = {
    {"IADD3|UIADD3|IADD", decode_iadd3},
    {"IMAD|UIMAD", decode_imad},
    {"LEA|ULEA", decode_lea},
    {"IABS|UIABS", decode_iabs},
    {"ISETP|UISETP", decode_isetp},
    {"IMNMX|UIMNMX", decode_imnmx},
    {0},
};

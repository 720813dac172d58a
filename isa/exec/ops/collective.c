/* Operations across the lanes of a warp. */
#include "isa/exec/compare.h"

enum { FROM_INDEX, FROM_BELOW, FROM_ABOVE, FROM_PARTNER };

/* The third source holds a mask of the lane bits that name a segment, above the segment's last lane. Reading
 * an inactive lane is undefined; it gives 0, which NVIDIA's own reduction sample relies on. */
ALWAYS_INLINE void shuffle(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t mode)
{
    const Ints *which = (const Ints *)source(warp, in, 1), *limits = (const Ints *)source(warp, in, 2);
    uint32_t in_range = 0;
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Ints own = (Ints)lane_numbers(v), operand = which[v] & 31, segment = limits[v] >> 8 & 31;
        Ints bound = (own & segment) | (limits[v] & 31 & ~segment);
        Ints lane = mode == FROM_INDEX   ? (own & segment) | (operand & ~segment)
                    : mode == FROM_BELOW ? own - operand
                    : mode == FROM_ABOVE ? own + operand
                                         : own ^ operand;
        Ints is_outside = mode == FROM_BELOW ? bound > lane : lane > bound;
        Words from = blend(is_outside, (Words)own, (Words)lane);
        in_range |= lanes_of(~is_outside, v);
        result[v] = permute_warp(source(warp, in, 0), from) & (0 - (splat(lanes) >> from & 1));
    }
    put_words(warp, in, result, lanes);
    put_predicate(warp, in, 0, in_range, lanes);
}

OPERATION(run_shfl_idx, shuffle, FROM_INDEX)
OPERATION(run_shfl_up, shuffle, FROM_BELOW)
OPERATION(run_shfl_down, shuffle, FROM_ABOVE)
OPERATION(run_shfl_bfly, shuffle, FROM_PARTNER)

static void decode_shfl(Decoder *d)
{
    static const Operation operations[] = {run_shfl_idx, run_shfl_up, run_shfl_down, run_shfl_bfly};
    d->in->run = operations[take_choice(d, "IDX|UP|DOWN|BFLY", -1)];
    take_predicate_results(d, 1);
    take_result(d, 1);
    take_sources(d, AS_BITS, 3);
}

enum { ALL, ANY, EQUAL };

static void run_vote(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t ballot = lanes & predicate(warp, in, 0);
    bool verdict = in->kind == ANY ? ballot != 0 : ballot == lanes || (in->kind == EQUAL && ballot == 0);
    put_same(warp, in, ballot, lanes);
    put_predicate(warp, in, 0, all_if(verdict), lanes);
}

static void decode_vote(Decoder *d)
{
    d->in->kind = (uint32_t)take_choice(d, "ALL|ANY|EQ", -1);
    if (!next_is_predicate(d))
        take_result(d, 1);
    take_predicate_results(d, 1);
    take_predicate(d);
    d->in->run = run_vote;
}

static void run_match(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *values = source(warp, in, 0);
    Lanes result = {0};
    for (uint32_t unmatched = lanes; unmatched;) {
        uint32_t first = lowest_bit(unmatched), alike = lanes;
        for (size_t word = 0; word < in->value; word++)
            alike &= lanes_equal_to(&values[word], values[word].u[first]);
        EACH_LANE (i)
            result.u[i] |= alike & all_if(has_lane(alike, i) && (in->kind == ANY || alike == lanes));
        unmatched &= ~alike;
    }
    put_predicate(warp, in, 0, all_if(result.u[lowest_bit(lanes)] == lanes), lanes);
    put(warp, in, &result, lanes);
}

static void decode_match(Decoder *d)
{
    d->in->kind = (uint32_t)take_choice(d, "ALL|ANY", -1);
    d->in->value = take_modifier(d, "U64") ? 2 : 1;
    take_predicate_results(d, 1);
    take_result(d, 1);
    take_wide_source(d, d->in->value);
    d->in->run = run_match;
}

enum { AND, OR, XOR, SUM, MIN, MAX };

static uint32_t reduce(uint32_t operation, uint32_t a, uint32_t b, uint32_t bias)
{
    switch (operation) {
    case AND: return a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case SUM: return a + b;
    case MIN: return min_u32(a ^ bias, b ^ bias) ^ bias;
    default: return max_u32(a ^ bias, b ^ bias) ^ bias;
    }
}

static void run_redux(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *values = source(warp, in, 0);
    uint32_t total = values->u[lowest_bit(lanes)];
    EACH_OF (i, lanes & (lanes - 1))
        total = reduce(in->kind, total, values->u[i], in->value);
    put_same(warp, in, total, lanes);
}

/* in->value has the bits that count, and in->flags says whether a NaN wins. */
static void run_float_redux(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *values = source(warp, in, 0);
    float best = float_of_bits(values->u[lowest_bit(lanes)] & in->value);
    EACH_OF (i, lanes)
        best = pick_float(best, float_of_bits(values->u[i] & in->value), in->kind == MIN, in->flags);
    put_same(warp, in, canonical_bits(best), lanes);
}

static void decode_redux(Decoder *d)
{
    ExecInstr *in = d->in;
    if (take_modifier(d, "F32")) {
        int operation = take_choice(d, "MIN|MAX|MINABS|MAXABS", -1);
        in->kind = operation % 2 ? MAX : MIN;
        in->value = operation / 2 ? INT32_MAX : UINT32_MAX;
        in->flags = take_modifier(d, "NAN");
        in->run = run_float_redux;
    } else {
        in->kind = (uint32_t)take_choice(d, "AND|OR|XOR|SUM|MIN|MAX", AND);
        in->value = take_modifier(d, "S32") ? 0x80000000 : 0;
        in->run = run_redux;
    }
    take_result(d, 1);
    take_source(d, AS_BITS);
}

/* The predicate marks the lanes that have another value. */
static void run_r2ur(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *values = source(warp, in, 0);
    uint32_t value = values->u[lowest_bit(lanes)];
    uint32_t earlier = in->flags ? read_predicate(warp, in->predicate_results[0]) : 0;
    put_predicate(warp, in, 0, earlier | ~lanes_equal_to(values, value), lanes);
    put_same(warp, in, value, lanes);
}

static void decode_r2ur(Decoder *d)
{
    d->in->flags = take_modifier(d, "OR");
    skip_modifiers(d, "FILL|BROADCAST"); /* the first undoes a MOV.SPILL */
    take_predicate_results(d, 1);
    take_result(d, 1);
    take_source(d, AS_BITS);
    d->in->run = run_r2ur;
}

static void run_elect(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t candidates = lanes & predicate(warp, in, 0);
    put_same(warp, in, candidates ? lowest_bit(candidates) : 0, lanes);
    put_predicate(warp, in, 0, candidates & (0 - candidates), lanes);
}

static void decode_elect(Decoder *d)
{
    take_predicate_results(d, 1);
    take_result(d, 1);
    take_predicate(d);
    d->in->run = run_elect;
}

/* Transposes an 8 x 8 matrix of which lane 4r + c holds elements 2c and 2c + 1 of row r. */
static void run_movm(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *matrix = source(warp, in, 0);
    Lanes result;
    EACH_LANE (i) {
        size_t from = i % 4 * 8 + i / 8, shift = i / 4 % 2 * 16;
        result.u[i] = (matrix->u[from] >> shift & 0xffff) | matrix->u[from + 4] >> shift << 16;
    }
    put(warp, in, &result, lanes);
}

/* Turns a register of eight rows of 32 four-bit numbers into the two registers of bytes that IMMA takes. */
static void run_widening_movm(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *matrix = source(warp, in, 0);
    Lanes result[2] = {0};
    for (size_t element = 0; element < 8; element++) {
        EACH_LANE (i) {
            size_t depth = element / 4 * 16 + i % 4 * 4 + element % 4;
            result[element / 4].u[i] |= (matrix->u[i / 4 * 4 + depth / 8] >> depth % 8 * 4 & 15)
                                        << element % 4 * 8;
        }
    }
    put_wide(warp, in, result, 2, lanes);
}

static void decode_movm(Decoder *d)
{
    bool widens = take_choice(d, "16|U4TO8", -1);
    take_choice(d, widens ? "M832" : "MT88", -1);
    take_result(d, widens ? 2 : 1);
    take_source(d, AS_BITS);
    d->in->run = widens ? run_widening_movm : run_movm;
}

OPCODE_TABLE(collective) = {
    {"SHFL", decode_shfl},   {"VOTE|VOTEU", decode_vote},
    {"MATCH", decode_match}, {"REDUX|CREDUX", decode_redux},
    {"R2UR", decode_r2ur},   {"ELECT", decode_elect},
    {"MOVM", decode_movm},   {0},
};

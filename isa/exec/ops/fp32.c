/* FP32 arithmetic and comparison. */
#include "isa/exec/compare.h"
#include "isa/exec/ops/rounding.h"

enum {
    FLUSHES = 1,
    SATURATES = 2,
    ZERO_WINS = 4,
    KEEPS_NAN = 8,
    GIVES_FLOAT = 16,
    SCALES = 32,
    MULTIPLIES_SIGNS = 64,
    HAS_SIGNS = 128
};
enum { ADD, MULTIPLY, FUSED };

ALWAYS_INLINE float float_lane(Signed operand, size_t lane, bool flushes)
{
    return float_of_bits(flushes ? flush_subnormal(bits_lane(operand, lane)) : bits_lane(operand, lane));
}

ALWAYS_INLINE Floats float_vector(Signed operand, size_t vector, uint32_t flags)
{
    Words bits = flags & HAS_SIGNS ? bits_vector(operand, vector) : ((const Words *)operand.lanes)[vector];
    return (Floats)(flags & FLUSHES ? flush_subnormals(bits) : bits);
}

ALWAYS_INLINE void arithmetic(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, int operation,
                              uint32_t flags)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Floats x = float_vector(a, v, flags), y = float_vector(b, v, flags);
        Floats value = operation == ADD ? x + y : x * y;
        if (operation == FUSED)
            value = fused(x, y, float_vector(c, v, flags));
        result[v] = (Words)value;
        if (flags & SATURATES)
            result[v] = (Words)(value > 0) & blend(value < 1, result[v], splat(bits_of_float(1)));
        result[v] = flags & FLUSHES ? flush_subnormals(result[v]) : result[v];
    }
    make_nans_canonical(result);
    put_words(warp, in, result, lanes);
}

#define ARITHMETIC(name, operation)                                                                          \
    OPERATION(run_##name, arithmetic, operation, 0)                                                          \
    OPERATION(run_signed_##name, arithmetic, operation, HAS_SIGNS)                                           \
    OPERATION(run_flushing_##name, arithmetic, operation, HAS_SIGNS | FLUSHES)                               \
    OPERATION(run_saturating_##name, arithmetic, operation, HAS_SIGNS | SATURATES | (in->flags & FLUSHES))
ARITHMETIC(fadd, ADD)
ARITHMETIC(fmul, MULTIPLY)
ARITHMETIC(ffma, FUSED)

/* A product with .FMZ or a scale. in->kind is the operation. */
static void run_odd_product(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    uint32_t flags = in->flags;
    bool flushes = flags & (FLUSHES | ZERO_WINS), is_fused = in->kind == FUSED;
    double scale = float_of_bits(in->value);
    Lanes result;
    EACH_LANE (i) {
        float x = float_lane(a, i, flushes), y = float_lane(b, i, flushes);
        if (flags & ZERO_WINS && (x == 0 || y == 0))
            x = y = 0;
        float value = is_fused ? fmaf(x, y, float_lane(c, i, flushes)) : (float)((double)x * y * scale);
        if (flags & SATURATES)
            value = value > 0 ? (value < 1 ? value : 1) : 0;
        result.u[i] = flushes ? flush_subnormal(canonical_bits(value)) : canonical_bits(value);
    }
    put(warp, in, &result, lanes);
}

static Operation quickest_for(const ExecInstr *in)
{
    static const Operation operations[][4] = {
        {run_fadd, run_signed_fadd, run_flushing_fadd, run_saturating_fadd},
        {run_fmul, run_signed_fmul, run_flushing_fmul, run_saturating_fmul},
        {run_ffma, run_signed_ffma, run_flushing_ffma, run_saturating_ffma},
    };
    if (in->flags & (ZERO_WINS | SCALES))
        return run_odd_product;
    return operations[in->kind][in->flags & SATURATES ? 3 : in->flags ? 2 : has_signs(in)];
}

static void decode_arithmetic(Decoder *d)
{
    int operation = position_among(plain_opcode(d), "FADD|FMUL|FFMA");
    int exponent = operation == MULTIPLY ? take_choice(d, "D8|D4|D2||M2|M4|M8", 3) - 3 : 0;
    d->in->value = bits_of_float(ldexpf(1, exponent));
    d->in->flags = (take_modifier(d, "FTZ") ? FLUSHES : 0U) | (take_modifier(d, "SAT") ? SATURATES : 0U) |
                   (operation != ADD && take_modifier(d, "FMZ") ? ZERO_WINS : 0U) | (exponent ? SCALES : 0U);
    take_result(d, 1);
    take_sources(d, AS_FP32, operation == FUSED ? 3 : 2);
    d->in->kind = (uint32_t)operation;
    take_vector_rounding(d, quickest_for(d->in));
}

/* RRO puts an operand in the form that MUFU takes. Here that is as from Volta on: an angle in turns. */
static void decode_rro(Decoder *d)
{
    bool is_angle = take_choice(d, "EX2|SINCOS", -1);
    take_result(d, 1);
    take_source(d, AS_FP32);
    imply_source(d, bits_of_float(is_angle ? (float)(0.5 * M_1_PI) : 1));
    d->in->run = run_signed_fmul;
}

/* .XORSIGN comes with |a| and |b|, and gives the result the sign of a * b. */
static void run_fmnmx(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    uint32_t wants_least = predicate(warp, in, 0);
    uint32_t flags = in->flags | HAS_SIGNS, sign_bit = flags & MULTIPLIES_SIGNS ? 0x80000000 : 0;
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Floats x = float_vector(a, v, flags), y = float_vector(b, v, flags);
        Ints is_less = (x < y) | ((x == y) & ((Ints)x < 0)), x_is_nan = unordered(x, x);
        Words takes_x = blend(unordered(x, y), (Words)x_is_nan ^ all_if(!(flags & KEEPS_NAN)),
                              (Words)(is_less == mask_of(wants_least, v)));
        result[v] = blend((Ints)takes_x, (Words)x, (Words)y) |
                    ((source_words(warp, in, 0)[v] ^ source_words(warp, in, 1)[v]) & sign_bit);
    }
    make_nans_canonical(result);
    put_words(warp, in, result, lanes);
}

static void decode_fmnmx(Decoder *d)
{
    d->in->flags = (take_modifier(d, "FTZ") ? FLUSHES : 0U) | (take_modifier(d, "NAN") ? KEEPS_NAN : 0U) |
                   (take_modifier(d, "XORSIGN") ? MULTIPLIES_SIGNS : 0U);
    take_result(d, 1);
    take_sources(d, AS_FP32, 2);
    d->in->sources[1].clear |=
        d->in->flags & MULTIPLIES_SIGNS ? 0x80000000 : 0; /* an immediate has no bars */
    take_predicate(d);
    d->in->run = run_fmnmx;
}

ALWAYS_INLINE uint32_t compare(const ExecWarp *warp, const ExecInstr *in)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    uint32_t flags = in->flags | HAS_SIGNS, holds = 0;
    EACH_VECTOR (v) {
        Floats x = float_vector(a, v, flags), y = float_vector(b, v, flags);
        holds |= lanes_of((Ints)(VECTOR_MEETS(in->kind, x, y)), v);
    }
    return holds;
}

static void run_fsetp(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t holds = compare(warp, in);
    put_both_predicates(warp, in, holds, ~holds, lanes);
}

static void run_fset(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put_truth(warp, in, joined(warp, in, compare(warp, in)), in->flags & GIVES_FLOAT, lanes);
}

static void decode_comparison(Decoder *d)
{
    take_condition(d);
    d->in->flags = (take_modifier(d, "FTZ") ? FLUSHES : 0U) | (take_modifier(d, "BF") ? GIVES_FLOAT : 0U);
    d->in->run = ends_with(d->opcode, "P") ? run_fsetp : run_fset;
    if (d->in->run == run_fsetp)
        take_predicate_results(d, 2);
    else
        take_result(d, 1);
    take_sources(d, AS_FP32, 2);
    take_predicate(d);
}

/* True where division's quick sequence could overflow, underflow or lose a bit. The hardware's exact bounds
 * are not documented; erring towards the slow path changes no quotient. */
static void run_fchk(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Words *a = source_words(warp, in, 0), *b = source_words(warp, in, 1);
    uint32_t risky = 0;
    EACH_VECTOR (v) {
        Ints top = (Ints)(a[v] >> 23 & 0xff) - 127, bottom = (Ints)(b[v] >> 23 & 0xff) - 127;
        /* A sign shows a value beyond its bound. */
        risky |= lanes_of((top + 102) | (127 - top) | (bottom + 125) | (124 - bottom) | (top - bottom + 124) |
                              (126 - (top - bottom)),
                          v);
    }
    put_predicate(warp, in, 0, risky, lanes);
}

static void decode_fchk(Decoder *d)
{
    skip_modifiers(d, "DIVIDE");
    take_predicate_results(d, 1);
    take_sources(d, AS_FP32, 2);
    d->in->run = run_fchk;
}

OPCODE_TABLE(fp32) = {
    {"FADD|FMUL|FFMA|UFADD|UFMUL|UFFMA", decode_arithmetic},
    {"RRO", decode_rro},
    {"FMNMX|UFMNMX", decode_fmnmx},
    {"FSET|FSETP|UFSET|UFSETP", decode_comparison},
    {"FCHK", decode_fchk},
    {0},
};

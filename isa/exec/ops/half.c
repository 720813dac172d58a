/* Pairs of FP16 or BF16 values. */
#include "isa/exec/compare.h"
#include "isa/exec/tensor_map.h"

enum {
    IS_BF16 = 1,
    FLUSHES = 2,
    SATURATES = 4,
    RECTIFIES = 8,
    GIVES_FP32 = 16,
    KEEPS_NAN = 32,
    GIVES_FLOAT = 64,
    BOTH_MUST_HOLD = 128,
    MULTIPLIES_SIGNS = 256,
    DROPS_FILL = 512
};
enum { ADD, MULTIPLY, FUSED };

static const NarrowFormat *format_of(const ExecInstr *in)
{
    return in->flags & IS_BF16 ? &bf16_format : &fp16_format;
}

ALWAYS_INLINE uint32_t flush_narrow(uint32_t bits, uint32_t exponent_bits, bool flushes)
{
    return choose(flushes & !(bits & exponent_bits), bits & 0x8000, bits);
}

ALWAYS_INLINE bool takes_high_half(HalfSwizzle swizzle, uint32_t half)
{
    bool swaps = swizzle == HALVES_SWAPPED || swizzle == HALVES_NEGATED_HIGH_AND_LOW;
    return swizzle == HALVES_HIGH || (swizzle != HALVES_LOW && half != swaps);
}

/* Without the operand's signs. */
ALWAYS_INLINE uint32_t half_bits(const ExecWarp *warp, const ExecInstr *in, size_t position, uint32_t half,
                                 size_t lane)
{
    return source(warp, in, position)->u[lane] >>
               16 * takes_high_half((HalfSwizzle)in->sources[position].part, half) &
           0xffff;
}

/* halves[0] gets the low one of each lane. */
static void unpack(const ExecWarp *warp, const ExecInstr *in, size_t position, Lanes halves[2])
{
    const NarrowFormat format = *format_of(in);
    Signed operand = signed_source(warp, in, position);
    HalfSwizzle swizzle = (HalfSwizzle)in->sources[position].part;
    bool flushes = in->flags & FLUSHES;
    operand.flip ^= swizzle == HALVES_NEGATED_HIGH_AND_LOW ? 0x80000000 : 0;
    Lanes converted;
    if (swizzle == HALVES_FROM_FP32) {
        fesetround(FE_TOWARDZERO);
        EACH_LANE (i)
            converted.u[i] = narrow_bits(&format, operand.lanes->f[i], FE_TOWARDZERO) * 0x10001;
        __asm__ volatile("" : : "r"(&converted) : "memory"); /* keeps the loop between the two switches */
        fesetround(FE_TONEAREST);
        operand.lanes = &converted;
    }
    for (uint32_t half = 0; half < 2; half++) {
        bool high = takes_high_half(swizzle, half);
        EACH_LANE (i)
            halves[half].f[i] = narrow_value(
                &format, flush_narrow(bits_lane(operand, i) >> 16 * high, format.infinity, flushes));
    }
}

/* The sum, with its last bit set if it is inexact, so that rounding it again cannot go wrong. */
ALWAYS_INLINE double sum_rounded_to_odd(double x, double y)
{
    double sum = x + y, from_y = sum - x;
    double lost = (x - (sum - from_y)) + (y - from_y);
    uint64_t bits = bits_of_double(sum);
    uint64_t towards_zero = (bits_of_double(lost) ^ bits) >> 63;
    return fabs(lost) > 0 ? double_of_bits((bits - towards_zero) | 1) : sum;
}

static void run_arithmetic(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const NarrowFormat format = *format_of(in);
    uint32_t flags = in->flags;
    double floor = flags & (SATURATES | RECTIFIES) ? 0 : -INFINITY,
           ceiling = flags & SATURATES ? 1 : INFINITY;
    Lanes a[2], b[2], c[2], result = {0};
    unpack(warp, in, 0, a);
    unpack(warp, in, 1, b);
    unpack(warp, in, 2, c);
    for (uint32_t half = 0; half < (flags & GIVES_FP32 ? 1U : 2U); half++) {
        EACH_LANE (i) {
            double value = sum_rounded_to_odd((double)a[half].f[i] * b[half].f[i], c[half].f[i]);
            value = value <= floor ? floor : value > ceiling ? ceiling : value;
            value = (isnan(value) & (ceiling == 1)) ? 0 : value;
            result.u[i] |=
                flush_narrow(narrow_bits(&format, value, FE_TONEAREST), format.infinity, flags & FLUSHES)
                << 16 * half;
        }
    }
    /* .OOB gives 0 where a factor is what a tensor copy filled in. */
    for (uint32_t i = 0; flags & DROPS_FILL && i < 2 * WARP_LANES; i++) {
        if ((half_bits(warp, in, 0, i % 2, i / 2) & 0x7fff) == OUT_OF_BOUNDS_NAN ||
            (half_bits(warp, in, 1, i % 2, i / 2) & 0x7fff) == OUT_OF_BOUNDS_NAN)
            result.u[i / 2] &= 0xffff0000U >> 16 * (i % 2);
    }
    for (size_t i = 0; flags & GIVES_FP32 && i < WARP_LANES; i++)
        result.u[i] = canonical_bits(narrow_value(&format, result.u[i]));
    put(warp, in, &result, lanes);
}

/* The low and the high halves, with their signs, for the plain swizzles. */
ALWAYS_INLINE void widen(Signed operand, HalfSwizzle swizzle, size_t vector, bool is_bf16, Floats halves[2])
{
    Words pairs = bits_vector(operand, vector);
    if (is_bf16) {
        halves[0] = (Floats)(pairs << 16);
        halves[1] = (Floats)(pairs & 0xffff0000);
    } else {
        widen_fp16(pairs, halves);
    }
    if (swizzle == HALVES_LOW)
        halves[1] = halves[0];
    else if (swizzle == HALVES_HIGH)
        halves[0] = halves[1];
}

/* As sum_rounded_to_odd. */
ALWAYS_INLINE Floats floats_sum_rounded_to_odd(Floats x, Floats y)
{
    Floats sum = x + y, from_y = sum - x, lost = (x - (sum - from_y)) + (y - from_y);
    Ints is_inexact = (Floats)((Words)lost & INT32_MAX) > 0;
    return (Floats)(((Words)sum - ((Words)is_inexact & ((Words)lost ^ (Words)sum)) / 0x80000000) |
                    ((Words)is_inexact & 1));
}

/* For forms without modifiers. FP32 holds any product of two FP16 values, and of two BF16 values unless it is
 * extreme. */
ALWAYS_INLINE void plain_arithmetic(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool is_bf16)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1), c = signed_source(warp, in, 2);
    Words result[VECTORS] = {0};
    Ints is_extreme = {0};
    EACH_VECTOR (v) {
        Floats x[2], y[2], z[2];
        widen(a, (HalfSwizzle)in->sources[0].part, v, is_bf16, x);
        widen(b, (HalfSwizzle)in->sources[1].part, v, is_bf16, y);
        widen(c, (HalfSwizzle)in->sources[2].part, v, is_bf16, z);
#pragma GCC unroll 2
        for (uint32_t half = 0; half < 2; half++) {
            Floats product = x[half] * y[half], size = (Floats)((Words)product & INT32_MAX);
            is_extreme |= (size > 0x1p100F) | ((size < 0x1p-100F) & (x[half] != 0) & (y[half] != 0));
            Floats sum = floats_sum_rounded_to_odd(product, z[half]);
            result[v] |= (is_bf16 ? nearest_bf16(sum) : nearest_fp16(sum)) << 16 * half;
        }
    }
    if (is_bf16 && lanes_of(is_extreme, 0))
        run_arithmetic(warp, in, lanes);
    else
        put_words(warp, in, result, lanes);
}

OPERATION(run_plain_fp16, plain_arithmetic, false)
OPERATION(run_plain_bf16, plain_arithmetic, true)

static bool has_plain_swizzles(const ExecInstr *in)
{
    return max_u32(max_u32(in->sources[0].part, in->sources[1].part), in->sources[2].part) <= HALVES_HIGH;
}

static bool is_negative_zero(const Operand *operand)
{
    return operand->file == FILE_POOL && operand->index == 0 && operand->flip;
}

/* The compiler loads constants with "HFMA2 -RZ * RZ + c", and widens with "HADD2.F32 -RZ + x". */
static void run_load_constant(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    put(warp, in, source(warp, in, 2), lanes);
}

static void run_widen(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed operand = signed_source(warp, in, in->value);
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Floats halves[2];
        widen(operand, (HalfSwizzle)in->sources[in->value].part, v, false, halves);
        result[v] = (Words)halves[0];
    }
    make_nans_canonical(result);
    put_words(warp, in, result, lanes);
}

static OperandType take_format(Decoder *d)
{
    d->in->flags = (take_modifier(d, "BF16_V2") ? IS_BF16 : 0U) | (take_modifier(d, "FTZ") ? FLUSHES : 0U);
    return d->in->flags & IS_BF16 ? AS_BF16_PAIR : AS_FP16_PAIR;
}

/* All three become a * b + c. */
static void decode_arithmetic(Decoder *d)
{
    ExecInstr *in = d->in;
    int operation = position_among(d->opcode, "HADD2|HMUL2|HFMA2");
    OperandType type = take_format(d);
    skip_modifiers(d, "MMA"); /* which pipe it takes */
    in->flags |= (take_modifier(d, "SAT") ? SATURATES : 0U) | (take_modifier(d, "RELU") ? RECTIFIES : 0U) |
                 (take_modifier(d, "F32") ? GIVES_FP32 : 0U) | (take_modifier(d, "OOB") ? DROPS_FILL : 0U);
    take_result(d, 1);
    take_source(d, type);
    if (operation == ADD)
        imply_source(d, narrow_bits(format_of(in), 1, FE_TONEAREST) * 0x10001);
    else
        take_source(d, type);
    bool adds_number = !strpbrk(next_operand(d), "RcN");
    if (operation == MULTIPLY)
        imply_source(d, 0x80008000);
    else
        take_source(d, type);
    if (in->flags & RECTIFIES && !take_operand_named(d, "PT") && next_operand(d)[0])
        decode_problem(d, "a predicated .RELU");
    const Operand *sources = in->sources;
    in->run = in->flags > IS_BF16 || !has_plain_swizzles(in) ? run_arithmetic
              : in->flags                                    ? run_plain_bf16
                                                             : run_plain_fp16;
    if (operation == FUSED && in->flags <= IS_BF16 && adds_number && is_negative_zero(&sources[0]) &&
        sources[1].file == FILE_POOL && !sources[1].index && !sources[1].flip)
        in->run = run_load_constant;
    if (operation == ADD && in->flags == GIVES_FP32 && has_plain_swizzles(in) &&
        (is_negative_zero(&sources[0]) || is_negative_zero(&sources[2]))) {
        in->value = is_negative_zero(&sources[0]) ? 2 : 0;
        in->run = run_widen;
    }
}

/* in->value is the number of sources. .XORSIGN compares magnitudes, and gives the result the sign of a * b.
 */
static void run_extreme(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t wants_least = predicate(warp, in, 0);
    bool multiplies_signs = in->flags & MULTIPLIES_SIGNS;
    Lanes best[2], other[2], result = {0};
    unpack(warp, in, 0, best);
    for (size_t position = 1; position < in->value; position++) {
        unpack(warp, in, position, other);
        for (uint32_t half = 0; half < 2; half++) {
            EACH_LANE (i)
                best[half].f[i] = pick_float(best[half].f[i], other[half].f[i], has_lane(wants_least, i),
                                             in->flags & KEEPS_NAN);
        }
    }
    for (uint32_t half = 0; half < 2; half++) {
        for (size_t i = 0; multiplies_signs && i < WARP_LANES; i++)
            best[half].u[i] ^=
                (half_bits(warp, in, 0, half, i) ^ half_bits(warp, in, 1, half, i)) >> 15 << 31;
        EACH_VECTOR (v) {
            Floats values = ((const Floats *)&best[half])[v];
            ((Words *)&result)[v] |= (in->flags & IS_BF16 ? nearest_bf16(values) : nearest_fp16(values))
                                     << 16 * half;
        }
    }
    put(warp, in, &result, lanes);
}

static void decode_extreme(Decoder *d)
{
    OperandType type = take_format(d);
    d->in->flags |=
        (take_modifier(d, "NAN") ? KEEPS_NAN : 0U) | (take_modifier(d, "XORSIGN") ? MULTIPLIES_SIGNS : 0U);
    d->in->value = d->opcode[0] == 'V' ? 3 : 2;
    take_result(d, 1);
    take_sources(d, type, d->in->value);
    d->in->sources[1].clear |=
        d->in->flags & MULTIPLIES_SIGNS ? 0x80008000 : 0; /* an immediate has no bars */
    take_predicate(d);
    d->in->run = run_extreme;
}

static void compare(const ExecWarp *warp, const ExecInstr *in, uint32_t holds[2])
{
    Lanes a[2], b[2];
    unpack(warp, in, 0, a);
    unpack(warp, in, 1, b);
    for (size_t half = 0; half < 2; half++) {
        Relations is = {0};
        EACH_LANE (i)
            NOTE_RELATION(is, i, a[half].f[i], b[half].f[i]);
        holds[half] = lanes_that_meet(in->kind, is);
    }
}

static void run_hsetp2(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t holds[2];
    compare(warp, in, holds);
    if (in->flags & BOTH_MUST_HOLD) {
        holds[0] &= holds[1];
        holds[1] = ~holds[0];
    }
    put_both_predicates(warp, in, holds[0], holds[1], lanes);
}

static void run_hset2(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t holds[2];
    compare(warp, in, holds);
    uint32_t low = joined(warp, in, holds[0]), high = joined(warp, in, holds[1]);
    uint32_t truth = in->flags & GIVES_FLOAT ? narrow_bits(format_of(in), 1, FE_TONEAREST) : 0xffff;
    Lanes result;
    EACH_LANE (i)
        result.u[i] = (truth & all_if(has_lane(low, i))) | (truth << 16 & all_if(has_lane(high, i)));
    put(warp, in, &result, lanes);
}

static void decode_comparison(Decoder *d)
{
    OperandType type = take_format(d);
    take_condition(d);
    d->in->flags |=
        (take_modifier(d, "BF") ? GIVES_FLOAT : 0U) | (take_modifier(d, "H_AND") ? BOTH_MUST_HOLD : 0U);
    d->in->run = ends_with(d->opcode, "P2") ? run_hsetp2 : run_hset2;
    if (d->in->run == run_hsetp2)
        take_predicate_results(d, 2);
    else
        take_result(d, 1);
    take_sources(d, type, 2);
    take_predicate(d);
}

OPCODE_TABLE(half) = {{"HADD2|HMUL2|HFMA2", decode_arithmetic},
                      {"HMNMX2|VHMNMX", decode_extreme},
                      {"HSET2|HSETP2", decode_comparison},
                      {0}};

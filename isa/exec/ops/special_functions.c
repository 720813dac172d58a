/* MUFU. The hardware approximates these functions. Here they are worked out in FP64 and then rounded, which
 * is within its documented error. The series below are good to about 1e-15, and give the same bits on any
 * host. */
#include "isa/exec/lanes.h"

enum { RECIPROCAL, INVERSE_ROOT, ROOT, EXP2, LOG2, SINE, COSINE, TANH, RECIPROCAL_HIGH, INVERSE_ROOT_HIGH };

/* Adding this leaves the nearest whole number in a double's low bits. */
#define WHOLE_NUMBER_BIAS 0x1.8p52

ALWAYS_INLINE double polynomial(double x, const double *coefficients, size_t count)
{
    double sum = coefficients[count - 1];
#pragma GCC unroll 16
    for (size_t i = count - 1; i-- > 0;)
        sum = sum * x + coefficients[i];
    return sum;
}

/* e^x - 1, for |x| up to 0.35. */
ALWAYS_INLINE double small_expm1(double x)
{
    static const double terms[] = {1,           1. / 2,       1. / 6,        1. / 24,
                                   1. / 120,    1. / 720,     1. / 5040,     1. / 40320,
                                   1. / 362880, 1. / 3628800, 1. / 39916800, 1. / 479001600};
    return x * polynomial(x, terms, COUNT_OF(terms));
}

/* 2^x - `less`, where that is 0 or 1. Beyond the clamp every format has overflowed or is 0. */
ALWAYS_INLINE double power_of_two(double x, double less)
{
    x = x < -200 ? -200 : x > 200 ? 200 : x;
    double biased = x + WHOLE_NUMBER_BIAS, whole = double_of_bits((bits_of_double(biased) + 1023) << 52);
    return whole * small_expm1((x - (biased - WHOLE_NUMBER_BIAS)) * M_LN2) + (whole - less);
}

ALWAYS_INLINE double logarithm(double x)
{
    static const double terms[] = {1,       1. / 3,  1. / 5,  1. / 7,  1. / 9,
                                   1. / 11, 1. / 13, 1. / 15, 1. / 17, 1. / 19};
    /* This splits x into a power of two and a factor between the roots of 1/2 and 2. */
    uint64_t field = (bits_of_double(x) + (bits_of_double(1) - bits_of_double(M_SQRT1_2))) >> 52;
    double factor = double_of_bits(bits_of_double(x) - ((field - 1023) << 52));
    double exponent = double_of_bits(bits_of_double(WHOLE_NUMBER_BIAS) + field) - (WHOLE_NUMBER_BIAS + 1023);
    double s = (factor - 1) / (factor + 1),
           value = exponent + 2 * M_LOG2E * s * polynomial(s * s, terms, COUNT_OF(terms));
    return x == 0 ? -INFINITY : x == INFINITY ? x : x > 0 ? value : NAN;
}

/* For up to a quarter of a turn either way. */
ALWAYS_INLINE double small_sine(double turns)
{
    static const double terms[] = {1,
                                   -1. / 6,
                                   1. / 120,
                                   -1. / 5040,
                                   1. / 362880,
                                   -1. / 39916800,
                                   1. / 6227020800,
                                   -1. / 1307674368000,
                                   1. / 355687428096000,
                                   -1. / 121645100408832000.};
    double angle = turns * (2 * M_PI);
    return angle * polynomial(angle * angle, terms, COUNT_OF(terms));
}

/* Angles are in turns. */
ALWAYS_INLINE double function_of(uint32_t function, double x)
{
    double turns = x == 0 ? x : x - nearbyint(x);
    switch (function) {
    case RECIPROCAL: return 1 / x;
    case INVERSE_ROOT: return 1 / sqrt(x);
    case ROOT: return sqrt(x);
    case EXP2: return power_of_two(x, 0);
    case LOG2: return logarithm(x);
    case SINE: return small_sine(fabs(turns) > 0.25 ? copysign(0.5, turns) - turns : turns);
    case COSINE: return small_sine(0.25 - fabs(turns));
    default: {
        double grown = power_of_two(fabs(x) * (2 * M_LOG2E), 1);
        return copysign(grown / (grown + 2), x);
    }
    }
}

ALWAYS_INLINE void apply_one(uint32_t function, double values[WARP_LANES])
{
    EACH_LANE (i)
        values[i] = function_of(function, values[i]);
}

static void apply(uint32_t function, double values[WARP_LANES])
{
    switch (function) {
    case RECIPROCAL: apply_one(RECIPROCAL, values); break;
    case INVERSE_ROOT: apply_one(INVERSE_ROOT, values); break;
    case ROOT: apply_one(ROOT, values); break;
    case EXP2: apply_one(EXP2, values); break;
    case LOG2: apply_one(LOG2, values); break;
    case SINE: apply_one(SINE, values); break;
    case COSINE: apply_one(COSINE, values); break;
    default: apply_one(TANH, values);
    }
}

static void run_fp32(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    bool flushes = in->kind != TANH;
    double values[WARP_LANES];
    EACH_LANE (i)
        values[i] = float_of_bits(choose(flushes, flush_subnormal(bits_lane(a, i)), bits_lane(a, i)));
    apply(in->kind, values);
    Lanes result;
    EACH_LANE (i) {
        uint32_t bits = canonical_bits((float)values[i]);
        result.u[i] = choose(flushes, flush_subnormal(bits), bits);
    }
    put(warp, in, &result, lanes);
}

static void run_narrow(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    const NarrowFormat format = in->value == AS_FP16 ? fp16_format : bf16_format;
    double values[WARP_LANES];
    EACH_LANE (i)
        values[i] = narrow_value(&format, bits_lane(a, i) >> in->sources[0].part);
    apply(in->kind, values);
    Lanes result;
    EACH_LANE (i)
        result.u[i] = narrow_bits(&format, values[i], FE_TONEAREST);
    put(warp, in, &result, lanes);
}

ALWAYS_INLINE uint32_t flush_high_word(uint32_t high)
{
    return high & 0x7ff00000 ? high : high & 0x80000000;
}

/* The first guess for a double's division or root, from its high word to the result's. */
static void run_high_word(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    double values[WARP_LANES];
    EACH_LANE (i)
        values[i] = double_of_bits((uint64_t)flush_high_word(bits_lane(a, i)) << 32);
    apply(in->kind - RECIPROCAL_HIGH, values);
    Lanes result;
    EACH_LANE (i) {
        uint32_t high = (uint32_t)(bits_of_double(values[i]) >> 32);
        result.u[i] = (high & INT32_MAX) > 0x7ff00000 ? FP32_NAN : flush_high_word(high);
    }
    put(warp, in, &result, lanes);
}

/* One step of Halley's method, from a residual that the fused products keep exact, rounds this correctly. */
ALWAYS_INLINE Floats inverse_root(Floats x)
{
    Floats guess = 1 / square_root(x), root = x * guess, lost = fused(x, guess, -root);
    Floats residual = fused(-lost, guess, fused(-root, guess, (Floats){0} + 1));
    Floats better = fused(guess, fused(residual * 0.375F, residual, residual * 0.5F), guess);
    return (Floats)blend(unordered(better, better), (Words)guess, (Words)better);
}

/* These three need no FP64. */
ALWAYS_INLINE void algebraic(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, uint32_t function)
{
    Signed a = signed_source(warp, in, 0);
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Floats x = (Floats)flush_subnormals(bits_vector(a, v));
        result[v] = function == RECIPROCAL ? flush_subnormals((Words)(1 / x))
                                           : (Words)(function == ROOT ? square_root(x) : inverse_root(x));
    }
    make_nans_canonical(result);
    put_words(warp, in, result, lanes);
}

OPERATION(run_reciprocal, algebraic, RECIPROCAL)
OPERATION(run_inverse_root, algebraic, INVERSE_ROOT)
OPERATION(run_root, algebraic, ROOT)

static void decode_mufu(Decoder *d)
{
    static const OperandType types[] = {AS_FP32, AS_FP16, AS_BF16};
    static const Operation algebraic_operations[] = {run_reciprocal, run_inverse_root, run_root};
    ExecInstr *in = d->in;
    in->kind = (uint32_t)take_choice(d, "RCP|RSQ|SQRT|EX2|LG2|SIN|COS|TANH|RCP64H|RSQ64H", -1);
    in->value = types[take_choice(d, "F32|F16|BF16", 0)];
    take_result(d, 1);
    bool is_double = in->kind >= RECIPROCAL_HIGH && !strpbrk(next_operand(d), "Rc");
    Operand *operand = take_source(d, is_double ? AS_FP64 : (OperandType)in->value);
    operand->index += is_double;
    in->run = in->kind >= RECIPROCAL_HIGH ? run_high_word
              : in->value != AS_FP32      ? run_narrow
              : in->kind <= ROOT          ? algebraic_operations[in->kind]
                                          : run_fp32;
}

OPCODE_TABLE(special_functions) = {{"MUFU", decode_mufu}, {0}};

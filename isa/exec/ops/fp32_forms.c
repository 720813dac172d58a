/* Blackwell's further forms of FP32: two values at once, 16-bit factors, and the extreme of three. */
#include "isa/exec/compare.h"
#include "isa/exec/ops/rounding.h"

enum { FLUSHES = 1, SATURATES = 2, KEEPS_NAN = 4, IS_BF16 = 8 };
enum { ADD, MULTIPLY, FUSED };

ALWAYS_INLINE Floats half_of_pair(const ExecWarp *warp, const ExecInstr *in, size_t position, size_t half,
                                  size_t v)
{
    HalfSwizzle swizzle = (HalfSwizzle)in->sources[position].part;
    size_t word = swizzle == HALVES_LOW ? 0 : half ^ (swizzle == HALVES_SWAPPED);
    Words bits = bits_vector(signed_source(warp, in, position), word * VECTORS + v);
    return (Floats)(in->flags & FLUSHES ? flush_subnormals(bits) : bits);
}

static void run_pair(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Words result[2][VECTORS];
    for (size_t half = 0; half < 2; half++) {
        EACH_VECTOR (v) {
            Floats x = half_of_pair(warp, in, 0, half, v), y = half_of_pair(warp, in, 1, half, v);
            Words bits = in->kind == ADD ? (Words)(x + y) : (Words)(x * y);
            if (in->kind == FUSED)
                bits = (Words)fused(x, y, half_of_pair(warp, in, 2, half, v));
            result[half][v] = in->flags & FLUSHES ? flush_subnormals(bits) : bits;
        }
        make_nans_canonical(result[half]);
    }
    put_pair(warp, in, result[0], result[1], lanes);
}

static void decode_pair(Decoder *d)
{
    d->in->kind = (uint32_t)position_among(d->opcode, "FADD2|FMUL2|FFMA2");
    d->in->flags = take_modifier(d, "FTZ") ? FLUSHES : 0U;
    take_result(d, 2);
    take_sources(d, AS_FP32_PAIR, d->in->kind == FUSED ? 3 : 2);
    take_vector_rounding(d, run_pair);
}

ALWAYS_INLINE float narrow_lane(const ExecWarp *warp, const ExecInstr *in, size_t position, size_t lane)
{
    return narrow_value(in->flags & IS_BF16 ? &bf16_format : &fp16_format,
                        bits_lane(signed_source(warp, in, position), lane) >> in->sources[position].part);
}

static void run_mixed(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed addend = signed_source(warp, in, 2);
    Lanes result;
    EACH_LANE (i) {
        float value = fmaf(narrow_lane(warp, in, 0, i), narrow_lane(warp, in, 1, i),
                           float_of_bits(bits_lane(addend, i)));
        if (in->flags & SATURATES)
            value = value > 0 ? (value < 1 ? value : 1) : 0;
        result.u[i] = canonical_bits(value);
    }
    put(warp, in, &result, lanes);
}

static void decode_mixed(Decoder *d)
{
    bool is_bf16 = take_choice(d, "F16|BF16", 0);
    d->in->flags = (is_bf16 ? IS_BF16 : 0U) | (take_modifier(d, "SAT") ? SATURATES : 0U);
    take_result(d, 1);
    take_source(d, is_bf16 ? AS_BF16 : AS_FP16);
    if (ends_with(d->opcode, "ADD"))
        imply_source(d, narrow_bits(is_bf16 ? &bf16_format : &fp16_format, 1, FE_TONEAREST));
    else
        take_source(d, is_bf16 ? AS_BF16 : AS_FP16);
    take_source(d, AS_FP32);
    take_rounding(d, run_mixed);
}

ALWAYS_INLINE Floats picked(Floats x, Floats y, Ints wants_least, bool keeps_nan)
{
    Ints is_less = (x < y) | ((x == y) & ((Ints)x < 0));
    Words takes_x =
        blend(unordered(x, y), (Words)unordered(x, x) ^ all_if(!keeps_nan), (Words)(is_less == wants_least));
    return (Floats)blend((Ints)takes_x, (Words)x, (Words)y);
}

static void run_extreme_of_three(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Ints wants_least = mask_of(predicate(warp, in, 0), v);
        Floats best = half_of_pair(warp, in, 0, 0, v);
        for (size_t position = 1; position < 3; position++)
            best = picked(best, half_of_pair(warp, in, position, 0, v), wants_least, in->flags & KEEPS_NAN);
        result[v] = (Words)best;
    }
    make_nans_canonical(result);
    put_words(warp, in, result, lanes);
}

static void decode_extreme_of_three(Decoder *d)
{
    d->in->flags = (take_modifier(d, "FTZ") ? FLUSHES : 0U) | (take_modifier(d, "NAN") ? KEEPS_NAN : 0U);
    take_result(d, 1);
    take_sources(d, AS_FP32, 3);
    take_predicate(d);
    d->in->run = run_extreme_of_three;
}

OPCODE_TABLE(fp32_forms) = {{"FADD2|FMUL2|FFMA2", decode_pair},
                            {"FHADD|FHFMA", decode_mixed},
                            {"FMNMX3", decode_extreme_of_three},
                            {0}};

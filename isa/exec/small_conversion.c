#include "isa/exec/small_conversion.h"

#include "isa/exec/lanes.h"
#include "isa/exec/small_float.h"

#define SMALL_TYPES "E2M3|E3M2|E2M1|E8"
/* in->kind is the small type, and in->value the other. */
enum { E2M3, E3M2, E2M1, E8 };
enum { F16, BF16, F32 };
enum { RECTIFIES = 1, STAYS_FINITE = 2, ROUNDS_UP = 4 };

static SmallFormat small_format(const ExecInstr *in)
{
    return in->kind == E2M3 ? e2m3_format : in->kind == E3M2 ? e3m2_format : e2m1_format;
}

static const NarrowFormat *narrow_format(const ExecInstr *in)
{
    return in->value == F16 ? &fp16_format : &bf16_format;
}

/* That each small number takes in a register. */
static uint32_t field_bits(const ExecInstr *in)
{
    return in->kind == E2M1 ? 4 : 8;
}

static float rectified(const ExecInstr *in, float value)
{
    return in->flags & RECTIFIES && value <= 0 ? 0 : value;
}

/* Two numbers are shifted into the low end of the last source. */
static void run_pack(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    size_t last = in->value == F32 ? 2 : 1;
    Lanes result;
    EACH_LANE (i) {
        result.u[i] = source(warp, in, last)->u[i] >> in->sources[last].part;
        for (size_t position = 0; position < 2; position++) {
            float value = in->value == F32 ? float_of_bits(bits_lane(signed_source(warp, in, position), i))
                                           : narrow_value(narrow_format(in),
                                                          source(warp, in, 0)->u[i] >> (position ? 0 : 16));
            result.u[i] = result.u[i] << field_bits(in) |
                          (in->kind == E8 ? e8_bits(value, in->flags & ROUNDS_UP, in->flags & STAYS_FINITE)
                                          : small_bits(small_format(in), rectified(in, value)));
        }
    }
    put(warp, in, &result, lanes);
}

static void run_unpack(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Lanes result = {0};
    EACH_LANE (i) {
        for (uint32_t half = 0; half < 2; half++) {
            uint32_t bits = source(warp, in, 0)->u[i] >> in->sources[0].part >> field_bits(in) * half;
            float value = in->kind == E8 ? e8_value(bits) : small_value(small_format(in), bits);
            result.u[i] |= narrow_bits(narrow_format(in), rectified(in, value), FE_TONEAREST) << 16 * half;
        }
    }
    put(warp, in, &result, lanes);
}

/* The random bits are added to those that the format lacks, and the sum is cut. */
static uint32_t rounded_by_chance(const ExecInstr *in, float value, uint32_t random)
{
    const NarrowFormat *format = narrow_format(in);
    double magnitude = fabs((double)value);
    if (isfinite(value)) {
        double last_place = ldexp(1, ilogb(fmax(magnitude, format->least_normal)) - 23 + (int)format->shift);
        double chance = ldexp((double)(random & low_bits(format->shift)), -(int)format->shift);
        magnitude = floor(magnitude / last_place + chance) * last_place;
    }
    if (in->flags & STAYS_FINITE && magnitude > format->largest)
        magnitude = format->largest;
    return narrow_bits(format, copysign(magnitude, value), FE_TONEAREST);
}

static void run_pack_by_chance(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Lanes result = {0};
    EACH_LANE (i) {
        for (size_t position = 0; position < 2; position++) {
            float value = rectified(in, float_of_bits(bits_lane(signed_source(warp, in, position), i)));
            result.u[i] = result.u[i] << 16 |
                          rounded_by_chance(in, value, source(warp, in, 2)->u[i] >> (position ? 0 : 16));
        }
    }
    put(warp, in, &result, lanes);
}

static void decode_small(Decoder *d)
{
    ExecInstr *in = d->in;
    bool unpacks = take_choice(d, in->value == F32 ? "PACK_AB_MERGE_C" : "UNPACK_B_MERGE_C|UNPACK_B", -1);
    in->kind = (uint32_t)take_choice(d, SMALL_TYPES, -1);
    if (in->kind == E8 && !unpacks)
        in->flags |= take_choice(d, "RZ|RP", -1) ? ROUNDS_UP : 0U;
    else if (!unpacks && !(in->flags & STAYS_FINITE))
        decode_problem(d, "this form of %s", d->opcode);
    take_sources(d, in->value == F32 ? AS_FP32 : unpacks ? AS_PART : AS_BITS, in->value == F32 ? 2 : 1);
    if (!unpacks)
        take_source(d, AS_PART);
    in->run = unpacks ? run_unpack : run_pack;
}

bool small_conversion_decode(Decoder *d)
{
    bool is_small = has_modifier(d, SMALL_TYPES);
    if (!is_small && !(has_modifier(d, "RS") && has_modifier(d, "PACK_AB")))
        return false;
    d->in->flags =
        (take_modifier(d, "RELU") ? RECTIFIES : 0U) | (take_modifier(d, "SATFINITE") ? STAYS_FINITE : 0U);
    d->in->value = (uint32_t)take_choice(d, "F16|BF16|F32", -1);
    take_result(d, 1);
    if (is_small) {
        decode_small(d);
        return true;
    }
    skip_modifiers(d, "F32|RS|PACK_AB");
    take_sources(d, AS_FP32, 2);
    take_source(d, AS_BITS);
    d->in->run = run_pack_by_chance;
    return true;
}

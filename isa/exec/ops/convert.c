/* Conversions. in->kind is the result's type and in->value the source's. */
#include "isa/exec/ops/rounding.h"
#include "isa/exec/small_conversion.h"

#define INTEGER_TYPES "U8|S8|U16|S16|U32|S32|U64|S64"
#define FLOAT_TYPES "F16|BF16|F32|F64"
enum { U8, S8, U16, S16, U32, S32, U64, S64, F16, BF16, F32, F64, TF32 };
enum {
    FLUSHES = 1,
    TO_WHOLE = 2,
    RECTIFIES = 4,
    STAYS_FINITE = 8,
    WRAPS = 16,
    CLAMPS = 32,
    ZERO_EXTENDS = 64
};

static bool is_wide(uint32_t type)
{
    return type == U64 || type == S64 || type == F64;
}

static uint32_t integer_bits(uint32_t type)
{
    return 8U << type / 2;
}

static const NarrowFormat *narrow_format(uint32_t type)
{
    return type == F16 ? &fp16_format : &bf16_format;
}

/* A long double holds every value of every type. */
static long double plain_lane(const ExecInstr *in, Signed operand, size_t lane)
{
    uint32_t bits = bits_lane(operand, lane) >> in->sources[0].part;
    switch (in->value) {
    case U8: return (uint8_t)bits;
    case S8: return (int8_t)bits;
    case U16: return (uint16_t)bits;
    case S16: return (int16_t)bits;
    case U32: return bits;
    case S32: return (int32_t)bits;
    case U64: return wide_lane(operand.lanes, lane);
    case S64: return (int64_t)wide_lane(operand.lanes, lane);
    case F32: return float_of_bits(in->flags & FLUSHES ? flush_subnormal(bits) : bits);
    case F64: return double_lane(operand, lane);
    default: return narrow_value(narrow_format(in->value), bits);
    }
}

static long double read_lane(const ExecInstr *in, Signed operand, size_t lane)
{
    long double value = plain_lane(in, operand, lane);
    value = in->sources[0].absolute ? fabsl(value) : value;
    if (!in->sources[0].plus_one || value == 0)
        return value;
    return in->value % 2 ? -value : ldexpl(1, (int)integer_bits(in->value)) - value;
}

static uint64_t saturated(long double value, uint32_t bits, bool is_signed)
{
    uint64_t most = low_bits(bits - is_signed);
    if (value >= most)
        return most;
    if (value >= 0)
        return (uint64_t)value;
    return !is_signed ? 0 : value <= -(long double)most - 1 ? ~most : (uint64_t)(int64_t)value;
}

/* A 64-bit integer that a double cannot hold keeps a sticky bit, so that rounding it again cannot go wrong.
 */
static double rounded_to_odd(long double value)
{
    double near = (double)value;
    if (near == value || isnan(near))
        return near;
    return double_of_bits((bits_of_double(near) - (fabs(near) > fabsl(value))) | 1);
}

static uint64_t converted(const ExecInstr *in, long double value)
{
    if (in->flags & TO_WHOLE)
        value = nearbyint((double)value);
    /* The PTX manual: a NaN becomes 0, or the sign bit if either side has 64 bits. */
    if (in->kind < F16 && isnan(value))
        return is_wide(in->kind) || is_wide(in->value) ? bit(integer_bits(in->kind) - 1) : 0;
    if (in->flags & WRAPS) {
        uint64_t sign = in->kind % 2 ? bit(integer_bits(in->kind) - 1) : 0;
        return (((uint64_t)(int64_t)value & low_bits(integer_bits(in->kind))) ^ sign) - sign;
    }
    if (in->flags & CLAMPS)
        value = value > 0 ? fminl(value, 1) : 0;
    if (in->kind < F16)
        return saturated(value, integer_bits(in->kind), in->kind % 2) &
               low_bits(in->flags & ZERO_EXTENDS ? integer_bits(in->kind) : 64);
    if (in->kind == F64)
        return bits_of_double((double)value);
    if (in->kind != F32)
        return narrow_bits(narrow_format(in->kind), rounded_to_odd(value), in->rounding);
    return in->flags & FLUSHES ? flush_subnormal(canonical_bits((float)value)) : canonical_bits((float)value);
}

static void run_any(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    Lanes result[2] = {0};
    EACH_OF (i, lanes | all_if(in->result.file == FILE_UNIFORM))
        set_wide_lane(result, i, converted(in, read_lane(in, a, i)));
    put_wide(warp, in, result, is_wide(in->kind) ? 2 : 1, lanes);
}

/* The commonest ones, as vectors. The integers have at most 32 bits. */
ALWAYS_INLINE void read_integers(const ExecWarp *warp, const ExecInstr *in, Words out[VECTORS])
{
    uint32_t unused = 32 - integer_bits(in->value), part = in->sources[0].part;
    EACH_VECTOR (v) {
        Words top = source_words(warp, in, 0)[v] >> part << unused;
        out[v] = in->value % 2 ? (Words)((Ints)top >> unused) : top >> unused;
    }
}

static void run_integer_to_float(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Words result[VECTORS];
    read_integers(warp, in, result);
    EACH_VECTOR (v) {
        Words whole = result[v];
        result[v] = (Words)floats_of((Ints)whole);
        if (in->value == U32)
            result[v] = (Words)(floats_of((Ints)(whole >> 16)) * 0x1p16F + floats_of((Ints)(whole & 0xffff)));
    }
    put_words(warp, in, result, lanes);
}

static void run_integer_to_double(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t bias = in->value == U32 ? 0x80000000 : 0;
    Lanes values, result[2];
    read_integers(warp, in, (Words *)&values);
    EACH_LANE (i)
        set_wide_lane(result, i, bits_of_double((int32_t)(values.u[i] ^ bias) + (double)bias));
    put_wide(warp, in, result, 2, lanes);
}

#define ROUND_LANES(values, suffix, rounding)                                                                \
    do {                                                                                                     \
        if ((rounding) == FE_TOWARDZERO)                                                                     \
            EACH_LANE (i)                                                                                    \
                (values)[i] = trunc##suffix((values)[i]);                                                    \
        else if ((rounding) == FE_DOWNWARD)                                                                  \
            EACH_LANE (i)                                                                                    \
                (values)[i] = floor##suffix((values)[i]);                                                    \
        else if ((rounding) == FE_UPWARD)                                                                    \
            EACH_LANE (i)                                                                                    \
                (values)[i] = ceil##suffix((values)[i]);                                                     \
        else                                                                                                 \
            EACH_LANE (i)                                                                                    \
                (values)[i] = nearbyint##suffix((values)[i]);                                                \
    } while (0)

ALWAYS_INLINE void read_whole_floats(const ExecWarp *warp, const ExecInstr *in, Lanes *out)
{
    Signed a = signed_source(warp, in, 0);
    EACH_VECTOR (v)
        ((Words *)out)[v] = in->flags & FLUSHES ? flush_subnormals(bits_vector(a, v)) : bits_vector(a, v);
    ROUND_LANES(out->f, f, in->rounding);
}

static void run_round_float(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Lanes result;
    read_whole_floats(warp, in, &result);
    make_nans_canonical((Words *)&result);
    put(warp, in, &result, lanes);
}

static void run_float_to_integer(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Lanes whole;
    read_whole_floats(warp, in, &whole);
    uint32_t most = (uint32_t)low_bits(integer_bits(in->kind) - in->kind % 2);
    float beyond = (float)((uint64_t)most + 1), least = in->kind % 2 ? -beyond : 0;
    Words result[VECTORS];
    EACH_VECTOR (v) {
        Floats value = ((const Floats *)&whole)[v];
        Ints is_above = value >= beyond;
        value = (Floats)(blend(value < least, splat(bits_of_float(least)), (Words)value) &
                         ~(Words)(is_above | unordered(value, value)));
        /* The host converts only what fits a signed word. */
        Words is_large = (Words)(value >= 0x1p31F);
        Words bits = (Words)ints_of(value - (Floats)(is_large & bits_of_float(0x1p31F))) | is_large << 31;
        result[v] = blend(is_above, splat(most), bits);
    }
    put_words(warp, in, result, lanes);
}

/* To a whole double, or to a word. */
static void run_round_double(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    uint32_t bias = in->kind == U32 ? 0x80000000 : 0;
    double values[WARP_LANES];
    Lanes result[2];
    EACH_LANE (i)
        values[i] = double_lane(a, i);
    ROUND_LANES(values, , in->rounding);
    if (in->kind == F64) {
        EACH_LANE (i)
            set_wide_lane(result, i, bits_of_double(values[i]));
        put_wide(warp, in, result, 2, lanes);
        return;
    }
    EACH_LANE (i) {
        double whole = (isnan(values[i]) ? (double)INT32_MIN + 2. * bias : values[i]) - bias;
        whole = whole > INT32_MIN ? whole : INT32_MIN;
        result->u[i] = (uint32_t)(int32_t)(whole < INT32_MAX ? whole : INT32_MAX) ^ bias;
    }
    put(warp, in, result, lanes);
}

static void run_float_to_double(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    Lanes result[2];
    EACH_LANE (i)
        set_wide_lane(result, i, bits_of_double(float_of_bits(bits_lane(a, i))));
    put_wide(warp, in, result, 2, lanes);
}

static void run_double_to_float(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    Lanes result;
    EACH_LANE (i)
        result.u[i] = canonical_bits((float)double_lane(a, i));
    put(warp, in, &result, lanes);
}

ALWAYS_INLINE Words nearest_narrow(const ExecInstr *in, Signed operand, size_t vector)
{
    Floats values = (Floats)bits_vector(operand, vector);
    return in->kind == F16 ? nearest_fp16(values) : nearest_bf16(values);
}

static void run_float_to_narrow(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0);
    Words result[VECTORS];
    EACH_VECTOR (v)
        result[v] = nearest_narrow(in, a, v);
    put_words(warp, in, result, lanes);
}

/* One that needs no rounding mode of the host's, or NULL. */
static Operation modeless_operation(const ExecInstr *in)
{
    bool is_word = in->kind == U32 || in->kind == S32, keeps_range = !(in->flags & CLAMPS);
    if (in->value == F32 && in->kind <= S32)
        return run_float_to_integer;
    if (in->value == F32 && in->kind == F32 && in->flags & TO_WHOLE && keeps_range)
        return run_round_float;
    if (in->value == F64 && (is_word || in->kind == F64) && in->flags & TO_WHOLE && keeps_range)
        return run_round_double;
    if (in->flags)
        return NULL;
    if (in->kind == F64)
        return in->value <= S32 ? run_integer_to_double : in->value == F32 ? run_float_to_double : NULL;
    return in->value == F32 && (in->kind == F16 || in->kind == BF16) && in->rounding == FE_TONEAREST
               ? run_float_to_narrow
               : NULL;
}

static void choose_operation(ExecInstr *in)
{
    bool is_plain = !in->sources[0].absolute && !in->sources[0].plus_one;
    if (is_plain && modeless_operation(in))
        in->run = modeless_operation(in);
    else if (is_plain && in->kind == F32 && in->value <= S32 && !(in->flags & CLAMPS))
        set_rounded(in, run_integer_to_float, run_rounded_in_vectors);
    else if (!in->flags && in->kind == F32 && in->value == F64)
        set_rounded(in, run_double_to_float, run_rounded_in_vectors);
    else
        set_rounded(in, run_any, run_rounded);
}

static uint32_t take_type(Decoder *d, char side)
{
    return (uint32_t)(side == 'I' ? take_choice(d, INTEGER_TYPES, S32)
                                  : F16 + take_choice(d, FLOAT_TYPES, F32 - F16));
}

/* The result's type is named first. */
static void decode_conversion(Decoder *d)
{
    static const OperandType operand_types[] = {
        AS_SIGNED_PART, AS_SIGNED_PART, AS_SIGNED_PART, AS_SIGNED_PART, AS_SIGNED_PART, AS_SIGNED_PART,
        AS_SIGNED_64,   AS_SIGNED_64,   AS_FP16,        AS_BF16,        AS_FP32,        AS_FP64};
    ExecInstr *in = d->in;
    bool rounds = strcmp(plain_opcode(d), "FRND") == 0;
    in->kind = take_type(d, (char)(rounds ? 'F' : plain_opcode(d)[2]));
    in->value = rounds ? in->kind : take_type(d, plain_opcode(d)[0]);
    in->flags = (take_modifier(d, "FTZ") ? FLUSHES : 0U) | (rounds || in->kind < F16 ? TO_WHOLE : 0U);
    /* Before Volta, F2F also rounds to a whole number. */
    if (in->kind == in->value && has_modifier(d, "ROUND|FLOOR|CEIL|TRUNC"))
        in->flags |= TO_WHOLE;
    if (take_modifier(d, "SAT"))
        in->flags |= in->kind < F16 ? 0 : CLAMPS;
    else if (in->kind < F16 && in->value < F16)
        in->flags |= WRAPS;
    /* Code from before Volta relies on the upper half being zeros. */
    if (in->flags & WRAPS && in->kind == S16 && is_before_volta(d))
        in->kind = U16;
    /* From Volta on, so does code that saturates one integer to another. F2I extends the sign. */
    if (in->kind < U32 && in->value < F16 && !is_before_volta(d))
        in->flags |= ZERO_EXTENDS;
    skip_modifiers(d, in->kind < F16 ? "NTZ" : in->kind == in->value ? "PASS" : "");
    take_result(d, is_wide(in->kind) ? 2 : 1);
    take_source(d, operand_types[in->value]);
    take_rounding_mode(d);
    choose_operation(in);
}

/* What results are shifted into: a register, or with .H1 its upper half. */
ALWAYS_INLINE Lanes merged_source(const ExecWarp *warp, const ExecInstr *in, size_t position)
{
    Lanes merged;
    EACH_LANE (i)
        merged.u[i] = source(warp, in, position)->u[i] >> in->sources[position].part;
    return merged;
}

/* in->other_value is the number of values. */
static void run_f2fp(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const NarrowFormat format = *narrow_format(in->kind);
    float ceiling = !(in->flags & STAYS_FINITE) ? INFINITY
                    : in->kind == TF32          ? 0x1.ffcp127F
                                                : (float)format.largest;
    float floor = in->flags & RECTIFIES ? 0 : -ceiling;
    Lanes result = merged_source(warp, in, in->other_value);
    for (size_t position = 0; position < in->other_value; position++) {
        Signed operand = signed_source(warp, in, position);
        EACH_LANE (i) {
            float value = float_of_bits(bits_lane(operand, i));
            value = value <= floor ? floor : value > ceiling ? ceiling : value;
            result.u[i] = in->kind == TF32 ? tf32_bits(value, in->rounding)
                                           : result.u[i] << 16 | narrow_bits(&format, value, in->rounding);
        }
    }
    put(warp, in, &result, lanes);
}

static void run_plain_f2fp(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Signed a = signed_source(warp, in, 0), b = signed_source(warp, in, 1);
    Words result[VECTORS];
    EACH_VECTOR (v)
        result[v] = nearest_narrow(in, a, v) << 16 | nearest_narrow(in, b, v);
    put_words(warp, in, result, lanes);
}

/* in->other_value says whether the FP8 type is E5M2. */
static void run_pack_fp8(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Lanes result = merged_source(warp, in, in->value == F32 ? 2 : 1);
    for (size_t position = 0; position < 2; position++) {
        Signed operand = signed_source(warp, in, in->value == F32 ? position : 0);
        EACH_LANE (i) {
            float value = in->value == F32
                              ? float_of_bits(bits_lane(operand, i))
                              : narrow_value(&fp16_format, bits_lane(operand, i) >> (position ? 0 : 16));
            result.u[i] =
                result.u[i] << 8 | fp8_bits(in->other_value, in->flags & RECTIFIES && value <= 0 ? 0 : value);
        }
    }
    put(warp, in, &result, lanes);
}

static void run_unpack_fp8(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    Lanes result = {0};
    for (uint32_t half = 0; half < 2; half++) {
        EACH_LANE (i) {
            float value =
                fp8_value(in->other_value, source(warp, in, 0)->u[i] >> (in->sources[0].part + 8 * half));
            result.u[i] |=
                narrow_bits(&fp16_format, in->flags & RECTIFIES && value <= 0 ? 0 : value, FE_TONEAREST)
                << 16 * half;
        }
    }
    put(warp, in, &result, lanes);
}

static void decode_fp8_conversion(Decoder *d)
{
    ExecInstr *in = d->in;
    int form = take_choice(d, "PACK_AB_MERGE_C|UNPACK_B_MERGE_C|UNPACK_B", -1);
    in->other_value = (uint32_t)take_choice(d, "E4M3|E5M2", -1);
    in->value = form ? F16 : F32;
    in->flags = take_modifier(d, "RELU") ? RECTIFIES : 0;
    in->run = form == 2 ? run_unpack_fp8 : run_pack_fp8;
    take_choice(d, form ? "F16" : "F32", -1);
    take_result(d, 1);
    take_sources(d, form == 0 ? AS_FP32 : form == 1 ? AS_BITS : AS_PART, form ? 1 : 2);
    if (form != 2) {
        take_choice(d, "SATFINITE", -1);
        take_source(d, AS_PART);
    }
}

static void decode_f2fp(Decoder *d)
{
    if (small_conversion_decode(d))
        return;
    if (has_modifier(d, "E4M3|E5M2")) {
        decode_fp8_conversion(d);
        return;
    }
    static const uint32_t types[] = {F16, BF16, TF32};
    d->in->kind = types[take_choice(d, "F16|BF16|TF32", 0)];
    skip_modifiers(d, "F32");
    bool merges = take_choice(d, d->in->kind == TF32 ? "PACK_B" : "PACK_AB|MERGE_C", -1);
    d->in->flags =
        (take_modifier(d, "RELU") ? RECTIFIES : 0U) | (take_modifier(d, "SATFINITE") ? STAYS_FINITE : 0U);
    take_result(d, 1);
    d->in->other_value = d->in->kind == TF32 || merges ? 1 : 2;
    take_sources(d, AS_FP32, d->in->other_value);
    if (merges)
        take_source(d, AS_PART);
    take_vector_rounding(d, run_f2fp);
    if (d->in->other_value == 2 && !d->in->flags && d->in->rounding == FE_TONEAREST)
        d->in->run = run_plain_f2fp;
}

/* Saturates A and B, and shifts them into the low end of C. */
static void run_pack_integers(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    uint32_t bits = in->other_value;
    Lanes result = merged_source(warp, in, 2);
    for (size_t position = 0; position < 2; position++) {
        Signed operand = signed_source(warp, in, position);
        EACH_LANE (i) {
            long double value = nearbyint((double)read_lane(in, operand, i));
            result.u[i] = result.u[i] << bits |
                          (uint32_t)((isnan(value) ? 0 : saturated(value, bits, in->kind)) & low_bits(bits));
        }
    }
    put(warp, in, &result, lanes);
}

static void decode_pack_integers(Decoder *d)
{
    bool from_float = plain_opcode(d)[0] == 'F';
    uint32_t type = (uint32_t)take_choice(d, "U2|S2|U4|S4|U8|S8|U16|S16", -1);
    d->in->kind = type % 2;
    d->in->other_value = 2U << type / 2;
    d->in->value = from_float ? F32 : S32;
    skip_modifiers(d, from_float ? "F32|NTZ" : "S32|SAT");
    take_result(d, 1);
    take_sources(d, from_float ? AS_FP32 : AS_BITS, 2);
    /* For the narrowest types, C says how many of its bits are kept. */
    char *kept = d->next_operand < d->operand_count ? strchr(d->operands[d->next_operand], '.') : NULL;
    if (kept && strcmp(kept, d->in->other_value == 2 ? ".28" : ".24") == 0)
        *kept = '\0';
    take_source(d, AS_PART);
    take_rounding(d, run_pack_integers);
}

OPCODE_TABLE(convert) = {
    {"I2F|I2FP|F2I|F2F|I2I|FRND|UI2F|UI2FP|UF2I|UF2F|UI2I|UFRND", decode_conversion},
    {"F2FP|UF2FP", decode_f2fp},
    {"I2IP|F2IP|UI2IP|UF2IP", decode_pack_integers},
    {0},
};

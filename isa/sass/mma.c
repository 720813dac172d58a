/* The shape and types of a matrix multiply, from modifiers such as HMMA.16816.F32.BF16 or
 * HGMMA.64x128x16.F32. */
#include "isa/sass/instruction.h"

#include "base/numeric.h"
#include "base/text.h"

#include <stdlib.h>

enum { REGISTER_BITS = 32 * WARP_LANES, LARGEST_DIMENSION = 1024 };

typedef struct {
    uint32_t m;
    uint32_t n;
    uint32_t k;
} Shape;

static uint32_t read_dimension(const char **text)
{
    char *end = NULL;
    uint64_t value = strtoull(*text, &end, 10);
    *text = *end == 'x' || *end == 'X' ? end + 1 : end;
    return (uint32_t)min_u64(max_u64(value, 1), LARGEST_DIMENSION);
}

/* Without separators, m is 8 or 16, n is 8 and k is the rest. No shape at all means m16n8 and 128 bits of k.
 */
static Shape read_shape(const char *mnemonic, uint32_t input_bits)
{
    const char *text = strchr(mnemonic, '.');
    while (text && !is_digit(text[1]))
        text = strchr(text + 1, '.');
    Shape shape = {16, 8, 128 / input_bits};
    if (!text)
        return shape;
    text++;
    char after_digits = text[strspn(text, "0123456789")];
    if (after_digits == 'x' || after_digits == 'X') {
        shape.m = read_dimension(&text);
        shape.n = read_dimension(&text);
        shape.k = read_dimension(&text);
    } else if (starts_with(text, "168") || starts_with(text, "88")) {
        shape.m = text[0] == '8' ? 8 : 16;
        text += shape.m == 8 ? 2 : 3;
        shape.k = read_dimension(&text);
    }
    return shape;
}

static MmaType read_type(const char *mnemonic)
{
    switch (mnemonic[0]) {
    case 'D': return MMA_FP64;
    case 'Q': return MMA_FP8;
    case 'O': return MMA_FP4;
    case 'B': return MMA_BINARY;
    case 'I':
        return sass_has_modifier(mnemonic, "S4") || sass_has_modifier(mnemonic, "U4") ? MMA_INT4 : MMA_INT8;
    default: return sass_has_modifier(mnemonic, "TF32") ? MMA_TF32 : MMA_FP16;
    }
}

static uint8_t registers_for(uint32_t bits)
{
    return (uint8_t)min_u32(divide_up(bits, REGISTER_BITS), SASS_RZ);
}

/* Six-bit and unscaled four-bit numbers take a byte each, and count as MMA_FP8. */
static const uint8_t input_bits_of[] = {[MMA_FP16] = 16, [MMA_TF32] = 32,  [MMA_FP8] = 8,   [MMA_INT8] = 8,
                                        [MMA_INT4] = 4,  [MMA_BINARY] = 1, [MMA_FP64] = 64, [MMA_FP4] = 4};

SassMma sass_decode_queued_mma(const char *mnemonic)
{
    bool is_scaled_fp8 = starts_with(mnemonic, "UTCMXQ");
    MmaType type = is_scaled_fp8 ? MMA_FP8 : read_type(mnemonic + strlen("UTC"));
    return (SassMma){
        .type = type, .input_bits = input_bits_of[type], .is_scaled = is_scaled_fp8 || type == MMA_FP4};
}

SassMma sass_decode_mma(const char *mnemonic)
{
    SassMma mma = {.type = read_type(mnemonic), .warpgroup = mnemonic[1] == 'G'};
    mma.input_bits = input_bits_of[mma.type];
    mma.is_scaled = sass_has_modifier(mnemonic, "SF");
    bool floating =
        mma.type == MMA_FP16 || mma.type == MMA_TF32 || mma.type == MMA_FP8 || mma.type == MMA_FP4;
    mma.fp32_accumulator = floating && sass_has_modifier(mnemonic, "F32");
    Shape shape = read_shape(mnemonic, mma.input_bits);

    if (strstr(mnemonic, ".STEP")) {
        /* Volta does four 8x8x4 products at once, in four steps to FP32 or two to FP16. */
        mma.multiplies = 4 * shape.m * shape.n * shape.k / (mma.fp32_accumulator ? 4 : 2);
        mma.a_registers = mma.b_registers = mma.accumulator_registers = 2;
        return mma;
    }
    if (mma.warpgroup)
        shape.m = divide_up(shape.m, WARPGROUP_WARPS);
    uint32_t stored_k = sass_has_modifier(mnemonic, "SP") ? divide_up(shape.k, 2) : shape.k;
    uint32_t accumulator_bits = floating && !mma.fp32_accumulator ? 16 : max_u32(32, mma.input_bits);
    mma.multiplies = shape.m * shape.n * stored_k;
    mma.shared_bytes = mma.warpgroup ? shape.k * shape.n * mma.input_bits / 8 / WARPGROUP_WARPS : 0;
    mma.a_registers = registers_for(shape.m * stored_k * mma.input_bits);
    mma.b_registers = registers_for(shape.k * shape.n * mma.input_bits);
    mma.accumulator_registers = registers_for(shape.m * shape.n * accumulator_bits);
    return mma;
}

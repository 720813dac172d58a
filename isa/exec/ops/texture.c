/* Texture instructions. Their arguments are a layer, coordinates, a handle, a level of detail or gradients,
 * and offsets, which each generation orders and spreads over two runs of registers in its own way. */
#include "isa/exec/ops/flat_texture.h"
#include "isa/exec/texture_handles.h"

/* in->kind is the number of coordinates, in->value the mask of channels, and in->other_value how many
 * arguments are in the first run. */
enum {
    IS_FETCH = 1,
    IS_LAYERED = 2,
    HANDLE_COMES_FIRST = 4,
    HANDLE_COMES_LAST = 8,
    HAS_TWO_RESULTS = 16,
    HAS_LEVEL = 32,
    HAS_OFFSETS = 64,
    GIVES_HALVES = 128,
    IS_QUERY = 256,
    IS_GATHER = 512,
    IS_CUBE = 1024,
    HAS_GRADIENTS = 2048,
    LAYER_COMES_LAST = 4096,
    GATHERED_CHANNEL = 8192 /* and the next bit */
};

/* With gradients, the offsets are the high half of the layer's word. */
static bool has_layer_word(const ExecInstr *in)
{
    return in->flags & IS_LAYERED || (in->flags & HAS_GRADIENTS && in->flags & HAS_OFFSETS);
}

/* Where the arguments that follow the layer and the coordinates start. */
static uint32_t after_place(const ExecInstr *in)
{
    return (in->flags & HANDLE_COMES_FIRST ? 1U : 0U) + has_layer_word(in) + in->kind;
}

static uint32_t argument_count(const ExecInstr *in)
{
    return after_place(in) + bit_count(in->flags & (HANDLE_COMES_LAST | HAS_LEVEL | HAS_OFFSETS));
}

static const Lanes *argument(const ExecWarp *warp, const ExecInstr *in, size_t position)
{
    return position < in->other_value ? source(warp, in, 0) + position
                                      : source(warp, in, 1) + (position - in->other_value);
}

static const Lanes *handles_of(const ExecWarp *warp, const ExecInstr *in)
{
    if (in->flags & (HANDLE_COMES_FIRST | HANDLE_COMES_LAST))
        return argument(warp, in, in->flags & HANDLE_COMES_FIRST ? 0 : after_place(in));
    return source(warp, in, 2);
}

/* They share one word, with four bits each or, for a gather, six of eight. */
static int32_t offset_of(const ExecWarp *warp, const ExecInstr *in, size_t lane, uint32_t layer_word,
                         uint32_t axis)
{
    uint32_t word = !(in->flags & HAS_OFFSETS)  ? 0
                    : in->flags & HAS_GRADIENTS ? layer_word >> 16
                                                : argument(warp, in, argument_count(in) - 1)->u[lane];
    return in->flags & IS_GATHER ? (int32_t)(word >> 8 * axis << 26) >> 26
                                 : (int32_t)(word >> 4 * axis << 28) >> 28;
}

/* A whole number for a fetch, and otherwise a float. */
static uint32_t level_bits(const ExecWarp *warp, const ExecInstr *in, const Texture *texture, size_t lane)
{
    if (in->flags & HAS_LEVEL)
        return argument(warp, in, after_place(in) + (in->flags & HANDLE_COMES_LAST ? 1 : 0))->u[lane];
    if (!(in->flags & HAS_GRADIENTS))
        return 0;
    float gradients[TEXTURE_AXES][2];
    for (size_t i = 0; i < 2 * (size_t)in->kind; i++)
        gradients[i / 2][i % 2] = argument(warp, in, after_place(in) + i)->f[lane];
    return bits_of_float(sampler_level_for(texture, in->kind, gradients));
}

static Sample sizes_of(const Texture *texture, uint32_t level)
{
    const TextureDetail *detail = &texture->detail;
    const TextureLevel *asked = &detail->levels[min_u32(level, detail->level_count - 1)];
    return (Sample){{asked->sizes[0], asked->sizes[1], asked->sizes[2], detail->level_count}, asked->address};
}

static Sample sample_lane(const ExecWarp *warp, const ExecInstr *in, const Texture *texture, size_t lane)
{
    size_t first = in->flags & HANDLE_COMES_FIRST ? 1 : 0;
    if (in->flags & IS_QUERY)
        return sizes_of(texture, argument(warp, in, first)->u[lane]);
    uint32_t layer_word = 0, level = level_bits(warp, in, texture, lane);
    if (has_layer_word(in))
        layer_word = argument(warp, in, in->flags & LAYER_COMES_LAST ? first + in->kind : first++)->u[lane];
    TexturePlace place = {.axes = in->kind,
                          .is_direction = in->flags & IS_CUBE,
                          .layer = layer_word & 0xffff,
                          .level = float_of_bits(level)};
    int32_t index[TEXTURE_AXES] = {0, 0, (int32_t)place.layer};
    for (uint32_t axis = 0; axis < in->kind; axis++) {
        place.offsets[axis] = offset_of(warp, in, lane, layer_word, axis);
        place.coordinates[axis] = argument(warp, in, first + axis)->f[lane];
        index[axis] = (int32_t)(argument(warp, in, first + axis)->u[lane] + (uint32_t)place.offsets[axis]);
    }
    return in->flags & IS_FETCH    ? sampler_fetch(texture, level, index)
           : in->flags & IS_GATHER ? sampler_gather(texture, place, in->flags / GATHERED_CHANNEL)
                                   : sampler_sample(texture, place);
}

/* Each of the two results takes two channels: a pair of registers, or one register of halves. */
static void put_channels(ExecWarp *warp, const ExecInstr *in, Lanes channels[4], uint32_t lanes)
{
    uint32_t count = bit_count(in->value), in_first = 2;
    if (in->flags & GIVES_HALVES) {
        for (size_t i = 0; i < 2 * WARP_LANES; i++) {
            const Lanes *pair = &channels[i / WARP_LANES * 2];
            channels[i / WARP_LANES].u[i % WARP_LANES] =
                narrow_bits(&fp16_format, pair[0].f[i % WARP_LANES], FE_TONEAREST) |
                narrow_bits(&fp16_format, pair[1].f[i % WARP_LANES], FE_TONEAREST) << 16;
        }
        count = divide_up(count, 2);
        in_first = 1;
    }
    in_first = in->flags & HAS_TWO_RESULTS ? min_u32(count, in_first) : count;
    put_wide(warp, in, channels, in_first, lanes);
    for (uint32_t r = in_first; r < count; r++)
        put_register(vector_of(warp, &in->extra) + (r - in_first), in->extra.file,
                     (const Words *)&channels[r], lanes);
}

static bool can_sample_whole_warp(const ExecInstr *in, const Texture *texture)
{
    return !(in->flags & (HAS_OFFSETS | IS_QUERY | IS_GATHER | IS_CUBE | LAYER_COMES_LAST)) &&
           is_flat(texture) && texture->detail.levels[0].sizes[0] < INT32_MAX;
}

static void sample_whole_warp(const ExecWarp *warp, const ExecInstr *in, const Texture *texture,
                              Lanes results[4], Addresses *addresses)
{
    size_t first = in->flags & HANDLE_COMES_FIRST ? 1 : 0, count = 0;
    const Lanes *layers = has_layer_word(in) ? argument(warp, in, first++) : NULL,
                *coordinates[TEXTURE_AXES] = {0};
    for (size_t axis = 0; axis < in->kind; axis++)
        coordinates[axis] = argument(warp, in, first + axis);
    Lanes channels[4];
    sample_flat_texture(texture, coordinates, in->kind, layers, in->flags & IS_FETCH, channels, addresses);
    EACH_OF (channel, in->value) {
        if (channel < texture->object.channels)
            results[count] = channels[channel];
        count++;
    }
}

static void run_texture(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    const Lanes *handles = handles_of(warp, in);
    Lanes results[4] = {0};
    Addresses addresses = {0};
    for (uint32_t alike = 0, left = lanes; left; left &= ~alike) {
        Texture texture;
        if (!texture_find(warp, in, lowest_bit(left), handles->u[lowest_bit(left)],
                          in->flags & IS_QUERY ? HANDLE_OF_EITHER : HANDLE_OF_TEXTURE, &texture))
            return;
        alike = left & lanes_equal_to(handles, handles->u[lowest_bit(left)]);
        if (alike == lanes && can_sample_whole_warp(in, &texture)) {
            sample_whole_warp(warp, in, &texture, results, &addresses);
            break;
        }
        for (uint64_t rest = alike; rest;) {
            size_t lane = take_lowest_bit(&rest), count = 0;
            Sample sample = sample_lane(warp, in, &texture, lane);
            addresses.at[lane] = sample.address & ~(uint64_t)3;
            for (uint64_t channels = in->value; channels;)
                results[count++].u[lane] = sample.channels[take_lowest_bit(&channels)];
        }
    }
    report_values(warp, &addresses, 0, SPACE_GLOBAL, lanes);
    put_channels(warp, in, results, lanes);
    put_predicate(warp, in, 0, 0, lanes); /* no texel is missing, as in a sparse array */
}

static void take_shape_and_channels(Decoder *d)
{
    ExecInstr *in = d->in;
    int shape = position_among(next_operand(d), "1D|2D|3D|CUBE|ARRAY_1D|ARRAY_2D|ARRAY_3D|ARRAY_CUBE");
    d->next_operand += shape >= 0;
    in->kind = shape >= 0 ? min_u32((uint32_t)shape % 4 + 1, TEXTURE_AXES) : in->flags & IS_GATHER ? 2 : 1;
    in->flags |= (shape >= 4 ? IS_LAYERED : 0U) | (shape % 4 == 3 ? IS_CUBE : 0U);
    in->value = shape >= 0 ? sass_texture_channels(next_operand(d)) : in->flags & IS_GATHER ? 15 : 1;
    d->next_operand += shape >= 0 && next_operand(d)[0];
}

static void take_handle(Decoder *d)
{
    take_bound_handle(d, d->in->flags & (HANDLE_COMES_FIRST | HANDLE_COMES_LAST));
}

/* Only a texture's sizes can be asked for. The last operand is the mask of them. */
static void take_query(Decoder *d)
{
    if (!take_operand_named(d, "TEX_HEADER_DIMENSION") || d->next_operand >= d->operand_count) {
        decode_problem(d, "this form of %s", d->opcode);
        return;
    }
    d->in->kind = 1;
    d->in->value = sass_texture_channels(d->operands[--d->operand_count]);
    take_handle(d);
}

static uint32_t take_flags(Decoder *d, bool is_kepler, bool is_short)
{
    uint32_t flags = starts_with(d->opcode, "TLD4") ? IS_GATHER
                     : d->opcode[1] == 'L'          ? IS_FETCH
                     : ends_with(d->opcode, "XQ")   ? IS_QUERY
                     : ends_with(d->opcode, "XD")   ? HAS_GRADIENTS | (is_kepler ? 0U : LAYER_COMES_LAST)
                                                    : 0;
    /* A gather names its channel before the .B that says that the handle is an argument. */
    if (flags & IS_GATHER)
        flags |= (uint32_t)take_choice(d, "R|G|B|A", -1) * GATHERED_CHANNEL;
    if (take_modifier(d, "B"))
        flags |= is_kepler || flags & (IS_QUERY | HAS_GRADIENTS) ? HANDLE_COMES_FIRST : HANDLE_COMES_LAST;
    flags |= (is_short || !is_before_volta(d) ? HAS_TWO_RESULTS : 0U) |
             (take_modifier(d, "LL") ? HAS_LEVEL : 0U) | (take_modifier(d, "AOFFI") ? HAS_OFFSETS : 0U) |
             (take_modifier(d, "F16") ? GIVES_HALVES : 0U);
    skip_modifiers(d, "LZ|P|T|NODEP|NDV|RN");
    return flags;
}

static void decode_texture(Decoder *d)
{
    ExecInstr *in = d->in;
    bool is_kepler = d->program->module->cubin.sm_version < SASS_MAXWELL,
         is_short = ends_with(d->opcode, "S");
    bool is_balanced = is_short || take_modifier(d, "SCR");
    in->flags = take_flags(d, is_kepler, is_short);
    take_predicate_results(d, 1);
    if (in->flags & HAS_TWO_RESULTS)
        take_extra_register(d, 2);
    take_result(d, 4);
    take_wide_source(d, 4);
    if (next_is_register(d))
        take_wide_source(d, 4);
    else
        imply_source(d, 0);
    if (in->flags & IS_QUERY) {
        take_query(d);
    } else {
        take_handle(d);
        take_shape_and_channels(d);
    }
    in->other_value = is_kepler ? 4 : is_balanced ? divide_up(argument_count(in), 2) : after_place(in);
    if (in->flags & HAS_GRADIENTS && in->kind > 2)
        decode_problem(d, "this form of %s", d->opcode);
    in->run = run_texture;
}

OPCODE_TABLE(texture) = {{"TEX|TEXS|TLD|TLDS|TLD4|TLD4S|TXD|TXQ", decode_texture}, {0}};

/* Surface loads, stores and reductions, from Maxwell on. The sources are the coordinates, the data and the
 * handle. in->kind is the number of axes, and in->value and in->other_value are a reduction's operation and
 * type. */
#include "isa/exec/surface.h"

#include "isa/exec/addresses.h"
#include "isa/exec/texture_handles.h"
#include "isa/exec/update.h"

enum {
    IS_LAYERED = 1,
    COUNTS_BYTES = 2, /* x is in bytes, and otherwise in texels */
    IS_FORMATTED = 4, /* the data is a word for each channel, and is converted */
    TRAPS = 8,        /* outside the surface; with neither of these two it clamps */
    IGNORES = 16,
    TAKES_SIGN_FROM_FORMAT = 32,
    EXTENDS_SIGN = 64,
    WRITES = 128
};

/* One lane's access. */
typedef struct {
    int64_t at[TEXTURE_AXES]; /* x is in bytes, and a layer is z */
    uint32_t bytes;
    bool is_misaligned;
    bool is_outside;
} Spot;

static Spot spot_of(const ExecWarp *warp, const ExecInstr *in, const Texture *surface, size_t lane)
{
    const Lanes *coordinates = source(warp, in, 0);
    const uint32_t *sizes = surface->object.sizes;
    Spot spot = {.bytes = in->flags & IS_FORMATTED ? texel_bytes(surface) : in->bytes};
    for (size_t axis = 0; axis < in->kind; axis++)
        spot.at[axis] = coordinates[axis].s[lane];
    if (in->flags & IS_LAYERED)
        spot.at[2] = coordinates[in->kind].u[lane];
    spot.at[0] *= in->flags & COUNTS_BYTES ? 1 : texel_bytes(surface);
    spot.is_misaligned = spot.at[0] % spot.bytes != 0;
    int64_t whole_accesses = (int64_t)sizes[0] * texel_bytes(surface) / spot.bytes;
    int64_t lasts[TEXTURE_AXES] = {(whole_accesses - 1) * spot.bytes, sizes[1] - 1, sizes[2] - 1};
    for (size_t axis = 0; axis < TEXTURE_AXES; axis++) {
        if (spot.at[axis] >= 0 && spot.at[axis] <= lasts[axis])
            continue;
        if (in->flags & (TRAPS | IGNORES) || lasts[axis] < 0)
            spot.is_outside = true;
        else
            spot.at[axis] = spot.at[axis] < 0 ? 0 : lasts[axis];
    }
    return spot;
}

static uint8_t *place_of_spot(const Texture *surface, const Spot *spot)
{
    const TextureObject *object = &surface->object;
    return device_memory_at(surface->memory, object->address + (uint64_t)spot->at[2] * object->layer_bytes +
                                                 (uint64_t)spot->at[1] * object->pitch +
                                                 (uint64_t)spot->at[0]);
}

static bool is_allowed(ExecWarp *warp, const ExecInstr *in, uint32_t lane, const Texture *surface,
                       const Spot *spot)
{
    ExecDevice *device = warp->launch->device;
    const uint32_t *sizes = surface->object.sizes;
    const char *verb = in->flags & WRITES ? "store" : "load";
    bool traps = spot->is_outside && in->flags & TRAPS;
    if (spot->is_misaligned)
        exec_fault(warp, in, lane, "A surface's x is in bytes: multiply it by the size of the element.",
                   "misaligned surface %s of %u bytes at x = %lld", verb, spot->bytes,
                   (long long)spot->at[0]);
    else if (traps && device->allow_out_of_bounds)
        warnings_add(device->warnings, exec_place(warp, in),
                     "an out-of-bounds surface %s in %.200s was let through", verb,
                     warp->launch->program->kernel->name);
    else if (traps)
        exec_fault(
            warp, in, lane,
            "Check the coordinates, of which x is in bytes, or pass cudaBoundaryModeZero or "
            "cudaBoundaryModeClamp.",
            "out-of-bounds surface %s of %u bytes at (%lld, %lld, %lld), outside %llu bytes by %u by %u",
            verb, spot->bytes, (long long)spot->at[0], (long long)spot->at[1], (long long)spot->at[2],
            (unsigned long long)sizes[0] * texel_bytes(surface), sizes[1], sizes[2]);
    return !spot->is_misaligned && !spot->is_outside;
}

/* An integer is saturated to its channel. */
static uint32_t formatted_channel(const TextureObject *object, uint32_t word)
{
    uint32_t bits = 8 * object->channel_bytes;
    if (object->kind == CHANNEL_FLOAT)
        return bits == 16 ? narrow_bits(&fp16_format, float_of_bits(word), FE_TONEAREST) : word;
    if (object->kind == CHANNEL_UNSIGNED)
        return (uint32_t)min_u64(word, low_bits(bits));
    double limit = (double)bit(bits - 1);
    return (uint32_t)(int32_t)fmin(fmax((int32_t)word, -limit), limit - 1);
}

/* What one lane does at its place. `data` is the registers that a load fills, or that the others read. */
typedef void (*LaneAccess)(const ExecInstr *in, const TextureObject *object, uint8_t *place,
                           uint32_t data[4]);

static void load_lane(const ExecInstr *in, const TextureObject *object, uint8_t *place, uint32_t data[4])
{
    (void)object;
    memcpy(data, place, in->bytes);
    uint32_t sign = in->flags & EXTENDS_SIGN ? 1U << (8 * in->bytes - 1) : 0;
    data[0] = (data[0] ^ sign) - sign;
}

static void store_lane(const ExecInstr *in, const TextureObject *object, uint8_t *place, uint32_t data[4])
{
    if (!(in->flags & IS_FORMATTED)) {
        memcpy(place, data, in->bytes);
        return;
    }
    for (size_t channel = 0; channel < object->channels; channel++) {
        data[channel] = formatted_channel(object, data[channel]);
        memcpy(place + channel * object->channel_bytes, &data[channel], object->channel_bytes);
    }
}

static void reduce_lane(const ExecInstr *in, const TextureObject *object, uint8_t *place, uint32_t data[4])
{
    bool becomes_signed = in->flags & TAKES_SIGN_FROM_FORMAT && object->kind == CHANNEL_SIGNED;
    Update how = {in->value, becomes_signed ? in->other_value + (S32 - U32) : in->other_value, false,
                  in->bytes};
    uint64_t value = 0;
    memcpy(&value, place, in->bytes);
    value = update_value(how, value, (uint64_t)data[1] << 32 | data[0], 0);
    memcpy(place, &value, in->bytes);
    memset(data, 0, in->bytes); /* it gives nothing back */
}

static void access_lanes(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, LaneAccess access)
{
    const Lanes *handles = source(warp, in, 2);
    uint32_t registers = divide_up(in->bytes, 4), inside = 0;
    Lanes results[4] = {0};
    Addresses addresses = {0};
    for (uint32_t alike = 0, rest = lanes; rest; rest &= ~alike) {
        Texture surface;
        uint32_t first = lowest_bit(rest);
        if (!texture_find(warp, in, first, handles->u[first], HANDLE_OF_SURFACE, &surface))
            return;
        alike = rest & lanes_equal_to(handles, handles->u[first]);
        EACH_OF (lane, alike) {
            Spot spot = spot_of(warp, in, &surface, lane);
            if (!is_allowed(warp, in, (uint32_t)lane, &surface, &spot))
                continue;
            uint32_t data[4] = {0};
            for (size_t i = 0; i < registers && in->flags & WRITES; i++)
                data[i] = source(warp, in, 1)[i].u[lane];
            if (!warp->block->log || !(in->flags & WRITES)) /* only a dry run has a log here */
                access(in, &surface.object, place_of_spot(&surface, &spot), data);
            for (size_t i = 0; i < registers; i++)
                results[i].u[lane] = data[i];
            inside |= lane_bit(lane);
            addresses.at[lane] = sampler_tiled_address(&surface, surface.detail.levels, (uint64_t)spot.at[0],
                                                       (uint64_t)spot.at[1], (uint64_t)spot.at[2]) &
                                 ~(uint64_t)(in->flags & IS_FORMATTED ? 3 : 0);
        }
    }
    warp->outcome.lanes = inside;
    warp->outcome.changed_memory = in->flags & WRITES;
    if (inside)
        report_values(warp, &addresses, 0, SPACE_GLOBAL, inside);
    if (!(in->flags & WRITES))
        put_wide(warp, in, results, registers, lanes);
}

static void run_load(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    access_lanes(warp, in, lanes, load_lane);
}

static void run_store(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    access_lanes(warp, in, lanes, store_lane);
}

static void run_reduction(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    access_lanes(warp, in, lanes, reduce_lane);
}

void surface_find_writes(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, NextWrites *writes)
{
    writes->is_local = false;
    EACH_OF (lane, lanes) {
        Texture surface;
        if (!texture_look_up(&warp->launch->device->memory, source(warp, in, 2)->u[lane], HANDLE_OF_SURFACE,
                             &surface))
            continue;
        Spot spot = spot_of(warp, in, &surface, lane);
        if (spot.is_misaligned || spot.is_outside)
            continue;
        writes->places[writes->count++] = place_of_spot(&surface, &spot);
        writes->bytes = max_u32(writes->bytes, spot.bytes);
    }
}

static void take_shape_and_mode(Decoder *d)
{
    ExecInstr *in = d->in;
    uint32_t shape = (uint32_t)take_choice(d, "1D|2D|3D|1D_ARRAY|2D_ARRAY", -1);
    in->kind = shape % 3 + 1;
    in->flags |= (shape >= 3 ? IS_LAYERED : 0U) | (take_modifier(d, "BA") ? COUNTS_BYTES : 0U) |
                 (take_modifier(d, "TRAP") ? TRAPS : 0U) | (take_modifier(d, "IGN") ? IGNORES : 0U);
    skip_modifiers(d, "D|WB|" CACHE_HINTS);
}

static void take_size(Decoder *d)
{
    static const uint8_t sizes[] = {1, 2, 1, 2, 4, 8, 16};
    int size = take_choice(d, "S8|S16|U8|U16|32|64|128", 4);
    d->in->bytes = sizes[size];
    d->in->flags |= size < 2 ? EXTENDS_SIGN : 0U;
}

static void take_operands(Decoder *d)
{
    ExecInstr *in = d->in;
    take_register_block(d, "", in->kind + (in->flags & IS_LAYERED ? 1 : 0), "");
    if (in->flags & WRITES)
        take_wide_source(d, divide_up(in->bytes, 4));
    else
        imply_source(d, 0);
    if (next_is_register(d))
        take_source(d, AS_BITS);
    else
        take_bound_handle(d, false);
}

static void decode_load(Decoder *d)
{
    if (has_modifier(d, "P"))
        decode_problem(d, "this form of %s", d->opcode);
    take_shape_and_mode(d);
    take_size(d);
    take_result(d, divide_up(d->in->bytes, 4));
    take_operands(d);
    d->in->run = run_load;
}

static void decode_store(Decoder *d)
{
    ExecInstr *in = d->in;
    in->flags = WRITES | (take_modifier(d, "P") ? IS_FORMATTED : 0U);
    take_shape_and_mode(d);
    if (in->flags & IS_FORMATTED)
        in->bytes = (uint8_t)(4 << take_choice(d, "R|RG|RGBA", 2));
    else
        take_size(d);
    take_operands(d);
    in->run = run_store;
}

static void decode_reduction(Decoder *d)
{
    ExecInstr *in = d->in;
    in->flags = WRITES;
    take_shape_and_mode(d);
    in->value = (uint32_t)take_choice(d, "ADD|MIN|MAX|INC|DEC|AND|OR|XOR", -1);
    /* The first four are in the order of UPDATE_TYPES. */
    uint32_t type = (uint32_t)take_choice(d, "U32|S32|U64|S64|SD32|SD64", U32);
    in->flags |= type > S64 ? TAKES_SIGN_FROM_FORMAT : 0U;
    in->other_value = type > S64 ? 2 * (type - S64 - 1) : type;
    in->bytes = in->other_value >= U64 ? 8 : 4;
    take_operands(d);
    in->run = run_reduction;
}

const OpcodeRow surface_opcodes[] = {
    {"SULD", decode_load}, {"SUST", decode_store}, {"SURED", decode_reduction}, {0}};

/* Sampling a texture with one level for a whole warp at once. It gives what sampler.c gives, lane by lane,
 * for any texture. */
#ifndef SMSIM_EXEC_OPS_FLAT_TEXTURE_H
#define SMSIM_EXEC_OPS_FLAT_TEXTURE_H

#include "isa/exec/addresses.h"
#include "isa/exec/sampler.h"

/* The two texels that each lane mixes along one axis. */
typedef struct {
    Lanes indices[2]; /* one outside the texture is beyond its size */
    double weights[2][WARP_LANES];
} AxisTexels;

static inline bool is_flat(const Texture *texture)
{
    return texture->detail.level_count == 1 && !texture->detail.is_srgb && texture->object.channel_bytes != 3;
}

ALWAYS_INLINE void address_axis(const double *restrict at, uint32_t mode, bool is_normalised, double size,
                                Lanes *restrict indices)
{
    bool repeats = mode != ADDRESS_BORDER && mode != ADDRESS_CLAMP && is_normalised;
    double period = mode == ADDRESS_WRAP ? size : 2 * size, folded[WARP_LANES];
    double least = mode == ADDRESS_BORDER ? -1 : 0, most = size - 1 - least;
    if (repeats) {
        EACH_LANE (i) {
            double index = at[i] - floor(at[i] / period) * period;
            folded[i] = index < size ? index : period - 1 - index;
        }
    }
    const double *index = repeats ? folded : at;
    EACH_LANE (i) {
        double above = index[i] > least ? index[i] : least;
        indices->s[i] = (int32_t)(above < most ? above : most);
    }
}

static inline void sample_axis(const Texture *texture, size_t axis, const Lanes *restrict coordinates,
                               AxisTexels *restrict out)
{
    const TextureObject *object = &texture->object;
    double size = texture->detail.levels[0].sizes[axis], scale = object->normalises_coordinates ? size : 1;
    double firsts[WARP_LANES];
    bool filters = object->filters;
    EACH_LANE (i) {
        double at = (isnan(coordinates->f[i]) ? 0 : coordinates->f[i]) * scale;
        at = filters ? nearbyint((at - 0.5) * WEIGHT_STEPS) / WEIGHT_STEPS : at;
        firsts[i] = floor(at);
        out->weights[1][i] = fabs(at) == INFINITY ? 0 : at - firsts[i];
        out->weights[0][i] = 1 - out->weights[1][i];
    }
    for (size_t which = 0; which <= filters; which++) {
        address_axis(firsts, object->modes[axis], object->normalises_coordinates, size, &out->indices[which]);
        EACH_LANE (i)
            firsts[i] += 1;
    }
}

ALWAYS_INLINE void read_channel(const uint8_t *start, const uint64_t *restrict offsets, size_t bytes,
                                Lanes *restrict out)
{
    EACH_LANE (i) {
        uint32_t bits = 0;
        memcpy(&bits, start + offsets[i], bytes);
        out->u[i] = bits;
    }
}

static inline void convert_channel(const TextureObject *object, Lanes *values)
{
    uint32_t top_bit = 1U << (8 * object->channel_bytes - 1),
             sign = object->kind == CHANNEL_SIGNED ? top_bit : 0;
    float largest = (float)((sign ? top_bit : 2 * top_bit) - 1);
    if (object->kind == CHANNEL_FLOAT && object->channel_bytes == 2) {
        EACH_LANE (i)
            values->f[i] = narrow_value(&fp16_format, values->u[i]);
    } else if (object->kind != CHANNEL_FLOAT && object->normalises_values) {
        EACH_LANE (i) {
            float value = (float)(int32_t)((values->u[i] ^ sign) - sign) / largest;
            values->f[i] = value > -1 ? value : -1;
        }
    } else if (sign) {
        EACH_LANE (i)
            values->u[i] = (values->u[i] ^ sign) - sign;
    }
}

/* Returns the lanes that are inside the texture. The others get `border`, or zeros if that is NULL. */
static inline uint32_t read_texels(const Texture *texture, const Lanes *const indices[TEXTURE_AXES],
                                   const float *border, Lanes channels[4])
{
    const TextureObject *object = &texture->object;
    const TextureLevel level = texture->detail.levels[0];
    const Lanes *x = indices[0], *y = indices[1], *z = indices[2];
    uint64_t offsets[WARP_LANES], bytes = texel_bytes(texture);
    uint32_t inside = 0;
    EACH_LANE (i) {
        bool is_inside = (x->u[i] < level.sizes[0]) & (y->u[i] < level.sizes[1]) & (z->u[i] < level.sizes[2]);
        inside |= lane_bit(i) & all_if(is_inside);
        offsets[i] = (x->u[i] * bytes + y->u[i] * level.pitch + z->u[i] * level.layer_bytes) &
                     (0 - (uint64_t)is_inside);
    }
    for (size_t channel = 0; channel < object->channels; channel++) {
        const uint8_t *start =
            device_memory_at(texture->memory, level.address) + channel * object->channel_bytes;
        if (object->channel_bytes == 4)
            read_channel(start, offsets, 4, &channels[channel]);
        else if (object->channel_bytes == 2)
            read_channel(start, offsets, 2, &channels[channel]);
        else
            read_channel(start, offsets, 1, &channels[channel]);
        convert_channel(object, &channels[channel]);
        Words *out = (Words *)&channels[channel],
              outside = splat(border ? bits_of_float(border[channel]) : 0);
        EACH_VECTOR (v)
            out[v] = blend(mask_of(inside, v), out[v], outside);
    }
    return inside;
}

static inline void texel_addresses(const Texture *texture, const Lanes *const indices[TEXTURE_AXES],
                                   uint32_t inside, Addresses *restrict out)
{
    const TextureLevel level = texture->detail.levels[0];
    uint64_t bytes = texel_bytes(texture), is_tiled = 0 - (uint64_t)sampler_is_tiled(texture, &level);
    EACH_LANE (i) {
        uint64_t byte = indices[0]->u[i] * bytes, row = indices[1]->u[i];
        uint64_t offset = indices[2]->u[i] * level.layer_bytes +
                          (row & ~(is_tiled & (TILE_ROWS - 1))) * level.pitch +
                          ((offset_in_row_of_tiles(byte, row) & is_tiled) | (byte & ~is_tiled));
        out->at[i] = (level.address + (offset & (0 - (uint64_t)has_lane(inside, i)))) & ~(uint64_t)3;
    }
}

static inline void filter_texels(const Texture *texture, const AxisTexels *axes, uint32_t axis_count,
                                 const Lanes *indices[TEXTURE_AXES], Lanes channels[4])
{
    double sums[4][WARP_LANES], weights[WARP_LANES];
    size_t count = texture->object.channels;
    memset(sums, 0, count * sizeof *sums);
    for (uint32_t corner = 0; corner < 1U << axis_count; corner++) {
        EACH_LANE (i)
            weights[i] = 1;
        for (size_t axis = 0; axis < axis_count; axis++) {
            indices[axis] = &axes[axis].indices[corner >> axis & 1];
            EACH_LANE (i)
                weights[i] *= axes[axis].weights[corner >> axis & 1][i];
        }
        if (corner) /* the caller has read the first */
            read_texels(texture, indices, texture->object.border, channels);
        for (size_t channel = 0; channel < count; channel++) {
            EACH_LANE (i) {
                double term = weights[i] * channels[channel].f[i];
                sums[channel][i] += weights[i] == 0 ? 0 : term;
            }
        }
    }
    for (size_t channel = 0; channel < count; channel++) {
        EACH_LANE (i)
            channels[channel].u[i] = canonical_bits((float)sums[channel][i]);
    }
}

/* A fetch takes whole numbers, and does not filter. `layers` serve for the third axis if there are fewer.
 * Only the texture's own channels are set. */
static inline void sample_flat_texture(const Texture *texture, const Lanes *const coordinates[TEXTURE_AXES],
                                       uint32_t axis_count, const Lanes *layers, bool is_fetch,
                                       Lanes channels[4], Addresses *addresses)
{
    static const Lanes zeros;
    AxisTexels axes[TEXTURE_AXES];
    Lanes layer;
    uint32_t last_layer = is_fetch ? UINT32_MAX : texture->detail.levels[0].sizes[2] - 1;
    EACH_LANE (i)
        layer.u[i] = min_u32((layers ? layers : &zeros)->u[i] & 0xffff, last_layer);
    const Lanes *indices[TEXTURE_AXES] = {&zeros, &zeros, &layer};
    for (size_t axis = 0; axis < axis_count; axis++) {
        if (!is_fetch)
            sample_axis(texture, axis, coordinates[axis], &axes[axis]);
        indices[axis] = is_fetch ? coordinates[axis] : &axes[axis].indices[0];
    }
    uint32_t inside = read_texels(texture, indices, is_fetch ? NULL : texture->object.border, channels);
    texel_addresses(texture, indices, inside, addresses);
    if (!is_fetch && texture->object.filters)
        filter_texels(texture, axes, axis_count, indices, channels);
}

#endif

#include "isa/exec/sampler.h"

#include "base/numeric.h"
#include "isa/exec/narrow_float.h"

#include <string.h>

enum { OUTSIDE = -1, ALPHA = 3 };

uint64_t sampler_tiled_address(const Texture *texture, const TextureLevel *level, uint64_t byte, uint64_t row,
                               uint64_t layer)
{
    uint64_t start = level->address + layer * level->layer_bytes;
    if (!sampler_is_tiled(texture, level))
        return start + row * level->pitch + byte;
    return start + row / TILE_ROWS * TILE_ROWS * level->pitch + offset_in_row_of_tiles(byte, row);
}

static float linear_from_srgb(float value)
{
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static uint32_t channel_value(const Texture *texture, const uint8_t *texel, size_t channel)
{
    const TextureObject *object = &texture->object;
    uint32_t bits = 0, sign = 1U << (8 * object->channel_bytes - 1);
    memcpy(&bits, texel + channel * object->channel_bytes, object->channel_bytes);
    if (object->kind == CHANNEL_FLOAT)
        return object->channel_bytes == 2 ? bits_of_float(narrow_value(&fp16_format, bits)) : bits;
    bits = object->kind == CHANNEL_SIGNED ? (bits ^ sign) - sign : bits;
    if (!object->normalises_values)
        return bits;
    float value =
        fmaxf((float)(int32_t)bits / (float)((object->kind == CHANNEL_SIGNED ? sign : 2 * sign) - 1), -1);
    return bits_of_float(texture->detail.is_srgb && channel != ALPHA ? linear_from_srgb(value) : value);
}

static Sample texel_at(const Texture *texture, const TextureLevel *level, const int32_t index[TEXTURE_AXES],
                       const float *border)
{
    Sample sample = {.address = level->address};
    for (size_t axis = 0; axis < TEXTURE_AXES; axis++) {
        if ((uint32_t)index[axis] < level->sizes[axis])
            continue;
        if (border)
            memcpy(sample.channels, border, texture->object.channels * sizeof(float));
        return sample;
    }
    uint64_t byte = (uint64_t)index[0] * texel_bytes(texture), row = (uint64_t)index[1],
             layer = (uint64_t)index[2];
    const uint8_t *texel = device_memory_at(texture->memory, level->address + layer * level->layer_bytes +
                                                                 row * level->pitch + byte);
    for (size_t channel = 0; channel < texture->object.channels; channel++)
        sample.channels[channel] = channel_value(texture, texel, channel);
    sample.address = sampler_tiled_address(texture, level, byte, row, layer);
    return sample;
}

Sample sampler_fetch(const Texture *texture, uint32_t level, const int32_t index[TEXTURE_AXES])
{
    const TextureDetail *detail = &texture->detail;
    /* A texture with one level ignores the one that is asked for. */
    if (level >= detail->level_count && detail->level_count > 1)
        return (Sample){.address = detail->levels[0].address};
    return texel_at(texture, &detail->levels[min_u32(level, detail->level_count - 1)], index, NULL);
}

/* For each face of a cube, the axes of the direction that become s and t, and their signs. */
static const struct {
    uint8_t axes[2];
    int8_t signs[2];
} faces[CUBE_FACES] = {{{2, 1}, {-1, -1}}, {{2, 1}, {1, -1}}, {{0, 2}, {1, 1}},
                       {{0, 2}, {1, -1}},  {{0, 1}, {1, -1}}, {{0, 1}, {-1, -1}}};

/* Returns the face that a direction points at, and the place on it, from 0 to 1. */
static uint32_t project_on_cube(const float direction[TEXTURE_AXES], float place[2])
{
    uint32_t major = fabsf(direction[0]) > fabsf(direction[1]) ? 0 : 1;
    major = fabsf(direction[major]) > fabsf(direction[2]) ? major : 2;
    uint32_t face = 2 * major + (direction[major] < 0);
    for (size_t i = 0; i < 2; i++)
        place[i] =
            ((float)faces[face].signs[i] * direction[faces[face].axes[i]] / fabsf(direction[major]) + 1) / 2;
    return face;
}

static TexturePlace on_face(const Texture *texture, TexturePlace place)
{
    uint32_t cubes = max_u32(texture->detail.levels[0].sizes[2] / CUBE_FACES, 1);
    TexturePlace flat = {.axes = 2, .is_direction = true, .level = place.level};
    flat.layer =
        min_u32(place.layer, cubes - 1) * CUBE_FACES + project_on_cube(place.coordinates, flat.coordinates);
    return flat;
}

/* Moves a texel that lies beyond one edge of a face to the face that adjoins there. */
static void cross_edge(const TextureLevel *level, int32_t index[TEXTURE_AXES])
{
    uint32_t face = (uint32_t)index[2] % CUBE_FACES;
    float size = (float)level->sizes[0], direction[TEXTURE_AXES], place[2];
    direction[face / 2] = face % 2 ? -1 : 1;
    for (size_t i = 0; i < 2; i++)
        direction[faces[face].axes[i]] = (float)faces[face].signs[i] * ((2 * (float)index[i] + 1) / size - 1);
    index[2] += (int32_t)project_on_cube(direction, place) - (int32_t)face;
    for (size_t i = 0; i < 2; i++)
        index[i] = (int32_t)fminf(place[i] * size, size - 1);
}

/* Only normalised coordinates can wrap or mirror. */
static int32_t addressed(uint32_t mode, bool is_normalised, double size, double index)
{
    if (mode == ADDRESS_BORDER)
        return index >= 0 && index < size ? (int32_t)index : OUTSIDE;
    if (mode != ADDRESS_CLAMP && is_normalised) {
        double period = mode == ADDRESS_WRAP ? size : 2 * size;
        index -= floor(index / period) * period;
        index = index < size ? index : period - 1 - index;
    }
    return (int32_t)fmin(fmax(index, 0), size - 1);
}

/* The texels of one level that a sample mixes: on each axis the first, and the weight of the second. */
typedef struct {
    const Texture *texture;
    const TextureLevel *level;
    const TexturePlace *place;
    bool is_normalised;
    bool filters;
    double firsts[TEXTURE_AXES];
    double weights[TEXTURE_AXES];
} Footprint;

static Footprint footprint_of(const Texture *texture, uint32_t level, const TexturePlace *place, bool filters)
{
    const TextureLevel *levels = texture->detail.levels;
    Footprint footprint = {.texture = texture,
                           .level = &levels[level],
                           .place = place,
                           .is_normalised = texture->object.normalises_coordinates || place->is_direction,
                           .filters = filters};
    for (size_t axis = 0; axis < place->axes; axis++) {
        double at = isnan(place->coordinates[axis]) ? 0 : place->coordinates[axis];
        at *= (double)levels[level].sizes[axis] / (footprint.is_normalised ? 1 : levels[0].sizes[axis]);
        at = filters ? nearbyint((at - 0.5) * WEIGHT_STEPS) / WEIGHT_STEPS : floor(at);
        footprint.firsts[axis] = floor(at) + place->offsets[axis];
        footprint.weights[axis] = isinf(at) ? 0 : at - floor(at);
    }
    return footprint;
}

static bool is_seamless(const Footprint *footprint)
{
    return footprint->place->is_direction && footprint->texture->detail.is_seamless;
}

/* `corner` has a bit for each axis. */
static uint32_t edges_crossed(const Footprint *footprint, uint32_t corner)
{
    uint32_t count = 0;
    for (size_t axis = 0; axis < 2 && is_seamless(footprint) && footprint->filters; axis++) {
        double index = footprint->firsts[axis] + (corner >> axis & 1);
        count += index < 0 || index >= footprint->level->sizes[axis];
    }
    return count;
}

static Sample corner_of(const Footprint *footprint, uint32_t corner)
{
    const TextureObject *object = &footprint->texture->object;
    const TextureLevel *level = footprint->level;
    bool is_on_next_face = edges_crossed(footprint, corner) == 1;
    int32_t index[TEXTURE_AXES] = {0, 0, (int32_t)min_u32(footprint->place->layer, level->sizes[2] - 1)};
    for (size_t axis = 0; axis < footprint->place->axes; axis++) {
        double at = footprint->firsts[axis] + (corner >> axis & 1);
        index[axis] = is_on_next_face
                          ? (int32_t)fmin(fmax(at, -1), level->sizes[axis])
                          : addressed(is_seamless(footprint) ? ADDRESS_CLAMP : object->modes[axis],
                                      footprint->is_normalised, level->sizes[axis], at);
    }
    if (is_on_next_face)
        cross_edge(level, index);
    return texel_at(footprint->texture, level, index, object->border);
}

static void weigh_corners(const Footprint *footprint, double weights[1 << TEXTURE_AXES])
{
    uint32_t corners = 1U << footprint->place->axes;
    for (uint32_t corner = 0; corner < corners; corner++) {
        weights[corner] = 1;
        for (size_t axis = 0; axis < footprint->place->axes; axis++)
            weights[corner] *= corner >> axis & 1 ? footprint->weights[axis] : 1 - footprint->weights[axis];
    }
    /* Only three texels meet at a cube's vertex. Their mean stands in for the fourth. */
    for (uint32_t missing = 0; missing < corners && is_seamless(footprint); missing++) {
        double share = edges_crossed(footprint, missing) == 2 ? weights[missing] / 3 : 0;
        for (uint32_t corner = 0; corner < corners && share != 0; corner++)
            weights[corner] = corner == missing ? 0 : weights[corner] + share;
    }
}

/* Adds the level's share to `sums`, and returns its first texel. */
static Sample mix_level(const Texture *texture, uint32_t level, const TexturePlace *place, double share,
                        double sums[4])
{
    Footprint footprint = footprint_of(texture, level, place, texture->object.filters);
    double weights[1 << TEXTURE_AXES] = {1};
    if (footprint.filters)
        weigh_corners(&footprint, weights);
    Sample first = corner_of(&footprint, 0);
    for (uint32_t corner = 0; corner < (footprint.filters ? 1U << place->axes : 1); corner++) {
        if (weights[corner] == 0)
            continue;
        Sample texel = corner ? corner_of(&footprint, corner) : first;
        for (size_t channel = 0; channel < texture->object.channels; channel++)
            sums[channel] += share * weights[corner] * float_of_bits(texel.channels[channel]);
    }
    return first;
}

/* Its fraction has as many bits as the weights within a level. */
static double level_of(const TextureDetail *detail, float asked)
{
    double level =
        fmin(fmax((double)asked + detail->level_bias, detail->least_level), detail->greatest_level);
    level = fmin(fmax(level, 0), detail->level_count - 1);
    return detail->filters_levels ? nearbyint(level * WEIGHT_STEPS) / WEIGHT_STEPS : floor(level + 0.5);
}

Sample sampler_sample(const Texture *texture, TexturePlace place)
{
    place = place.is_direction ? on_face(texture, place) : place;
    double level = texture->detail.level_count > 1 ? level_of(&texture->detail, place.level) : 0;
    double fraction = level - floor(level), sums[4] = {0};
    Sample sample = mix_level(texture, (uint32_t)level, &place, 1 - fraction, sums);
    if (fraction != 0)
        mix_level(texture, (uint32_t)level + 1, &place, fraction, sums);
    bool is_mixed = texture->object.filters || fraction != 0;
    for (size_t channel = 0; is_mixed && channel < texture->object.channels; channel++)
        sample.channels[channel] = canonical_bits((float)sums[channel]);
    return sample;
}

Sample sampler_gather(const Texture *texture, TexturePlace place, uint32_t channel)
{
    static const uint8_t corners[] = {2, 3, 1, 0};
    place = place.is_direction ? on_face(texture, place) : place;
    Footprint footprint = footprint_of(texture, 0, &place, true);
    Sample gathered;
    for (size_t i = 0; i < sizeof corners; i++) {
        Sample texel = corner_of(&footprint, corners[i]);
        gathered.channels[i] = texel.channels[channel];
        gathered.address = texel.address;
    }
    return gathered;
}

float sampler_level_for(const Texture *texture, uint32_t axes, float gradients[TEXTURE_AXES][2])
{
    double squares[2] = {0};
    for (size_t axis = 0; axis < axes; axis++) {
        double scale = texture->object.normalises_coordinates ? texture->detail.levels[0].sizes[axis] : 1;
        for (size_t i = 0; i < 2; i++)
            squares[i] += pow(gradients[axis][i] * scale, 2);
    }
    return (float)(log2(fmax(squares[0], squares[1])) / 2);
}

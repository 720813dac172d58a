/* Addressing and filtering, as in the texture appendix of the CUDA programming guide. */
#ifndef SMSIM_EXEC_SAMPLER_H
#define SMSIM_EXEC_SAMPLER_H

#include "isa/exec/device_memory.h"
#include "isa/exec/texture_object.h"

enum { WEIGHT_STEPS = 256 };

/* Every one has a detail here, whose levels say where the texels are. */
typedef struct {
    const DeviceMemory *memory;
    TextureObject object;
    TextureDetail detail;
} Texture;

typedef struct {
    uint32_t channels[4];
    uint64_t address; /* of its first texel, as the hardware would lay the texture out */
} Sample;

typedef struct {
    uint32_t axes;
    bool is_direction; /* the three coordinates point at a cube */
    uint32_t layer;    /* it serves for the third axis if there are fewer */
    float level;
    float coordinates[TEXTURE_AXES];
    int32_t offsets[TEXTURE_AXES]; /* in texels */
} TexturePlace;

static inline uint32_t texel_bytes(const Texture *texture)
{
    return texture->object.channels * texture->object.channel_bytes;
}

static inline bool sampler_is_tiled(const Texture *texture, const TextureLevel *level)
{
    return texture->object.is_array && level->sizes[1] != 1;
}

static inline uint64_t offset_in_row_of_tiles(uint64_t byte, uint64_t row)
{
    return byte / TILE_ROW_BYTES * TILE_ROW_BYTES * TILE_ROWS + byte % 64 / 32 * 256 + row % 8 / 2 * 64 +
           byte % 32 / 16 * 32 + row % 2 * 16 + byte % 16;
}

/* Where hardware's tiles would put that byte of a level. The timing model sees these addresses. */
uint64_t sampler_tiled_address(const Texture *texture, const TextureLevel *level, uint64_t byte, uint64_t row,
                               uint64_t layer);

Sample sampler_sample(const Texture *texture, TexturePlace place);
/* One channel of each of the four texels that a filter in two axes would mix. */
Sample sampler_gather(const Texture *texture, TexturePlace place, uint32_t channel);
/* By whole number, without filtering. Outside the texture it gives zeros. */
Sample sampler_fetch(const Texture *texture, uint32_t level, const int32_t index[TEXTURE_AXES]);
/* The level of detail for these changes of the coordinates along the screen's x and y. */
float sampler_level_for(const Texture *texture, uint32_t axes, float gradients[TEXTURE_AXES][2]);

#endif

/* Most warps of a regular kernel are encoded alike, and differ only in their anchor. Such a warp is decoded
 * once, for an anchor of 0, and the rest share its steps. */
#ifndef SMSIM_NATIVE_COMMON_STEPS_H
#define SMSIM_NATIVE_COMMON_STEPS_H

#include "traces/native/step_codec.h"

typedef struct {
    uint64_t *words; /* NULL if they cannot be shared */
    size_t word_count;
    size_t size;
    uint8_t bytes[];
} CommonWarp;

typedef struct Sighting Sighting;

/* Zero-initialise it. */
typedef struct {
    Sighting *sightings;
    size_t kept_bytes;
    const CommonWarp *latest;
} CommonSteps;

/* For a warp of one chunk. Returns NULL unless it is common, sound and short. */
const CommonWarp *common_steps_find(CommonSteps *common, ByteCursor chunk, const ShapeTable *shapes,
                                    uint32_t instructions);
void common_steps_free(CommonSteps *common);

#endif

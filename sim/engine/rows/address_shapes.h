/* Remembers an answer for each of the latest shapes of access. A shape is the lanes' addresses relative to
 * the first, so the accesses of a loop, and those of different warps, mostly have the same few. Comparing two
 * shapes takes a few vector instructions. */
#ifndef SMSIM_ROWS_ADDRESS_SHAPES_H
#define SMSIM_ROWS_ADDRESS_SHAPES_H

#include "base/numeric.h"

#include <stddef.h>

enum { SHAPE_LANES = 32, KEPT_SHAPES = 32 };

typedef struct {
    uint64_t offsets[SHAPE_LANES];
    uint32_t question; /* whatever else the answer depends on; never 0 */
    uint32_t answer;   /* 0 until the caller has set it */
} AddressShape;

/* Zero-initialise it. */
typedef struct {
    AddressShape shapes[KEPT_SHAPES];
} AddressShapes;

/* Returns where the answer for all 32 addresses is kept. It is 0 if it is not known. */
static inline uint32_t *address_shapes_find(AddressShapes *kept, const uint64_t *restrict addresses,
                                            uint32_t question)
{
    uint64_t first = addresses[0];
    uint64_t hint =
        (addresses[1] - first) + 3 * (addresses[6] - first) + 5 * (addresses[SHAPE_LANES - 1] - first);
    AddressShape *shape = &kept->shapes[scramble(hint << 16 ^ question) % KEPT_SHAPES];
    uint64_t differences = 0;
    for (size_t lane = 0; lane < SHAPE_LANES; lane++)
        differences |= (addresses[lane] - first) ^ shape->offsets[lane];
    if (differences || shape->question != question) {
        for (size_t lane = 0; lane < SHAPE_LANES; lane++)
            shape->offsets[lane] = addresses[lane] - first;
        shape->question = question;
        shape->answer = 0;
    }
    return &shape->answer;
}

#endif

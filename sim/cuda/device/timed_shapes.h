/* The cycles of the latest timed launch of each kernel and shape. They are the estimate for untimed launches
 * of the same kernel and shape. */
#ifndef SMSIM_CUDA_DEVICE_TIMED_SHAPES_H
#define SMSIM_CUDA_DEVICE_TIMED_SHAPES_H

#include "base/alloc.h"
#include "base/map.h"

typedef struct {
    Map places; /* by key: an index into `cycles`, plus one */
    uint64_t *cycles;
    size_t capacity;
} TimedShapes;

static inline void timed_shapes_note(TimedShapes *shapes, uint64_t key, uint64_t cycles)
{
    uint32_t *place = map_slot(&shapes->places, key);
    if (!*place) {
        shapes->cycles =
            alloc_reserve(shapes->cycles, &shapes->capacity, shapes->places.count, sizeof cycles);
        *place = (uint32_t)shapes->places.count;
    }
    shapes->cycles[*place - 1] = cycles;
}

/* 0 if none has been timed. */
static inline uint64_t timed_shapes_cycles(const TimedShapes *shapes, uint64_t key)
{
    uint32_t place = map_get(&shapes->places, key);
    return place ? shapes->cycles[place - 1] : 0;
}

static inline void timed_shapes_free(TimedShapes *shapes)
{
    map_free(&shapes->places);
    free(shapes->cycles);
    *shapes = (TimedShapes){0};
}

#endif

/* The lines that launches without timing touch, so that they still warm the caches for a later one. A line
 * that is touched again is only given a later time. */
#ifndef SMSIM_TRACES_FOOTPRINT_H
#define SMSIM_TRACES_FOOTPRINT_H

#include "base/map.h"
#include "traces/stream.h"

enum { FOOTPRINT_LINE_BYTES = 128, FOOTPRINT_SECTOR_BYTES = 32 };
#define MANY_BLOCKS UINT32_MAX

typedef struct {
    uint64_t line;
    uint32_t block; /* the number of the one that touched it, or MANY_BLOCKS */
    uint8_t read;   /* masks of sectors */
    uint8_t written;
} TouchedLine;

/* It is given lines in order of their last use. */
typedef struct {
    void (*receive)(void *context, const TouchedLine *lines, size_t count);
    void *context;
} FootprintSink;

/* In order of use. A line may come again. Zeros make an empty list; free its `lines`. */
typedef struct {
    TouchedLine *lines;
    size_t count;
    size_t capacity;
} TouchedLines;

/* Set the sink, and zero the rest. */
typedef struct {
    FootprintSink sink;
    TouchedLines held;   /* in order of first use */
    uint32_t *last_uses; /* for each, by `now`, which counts touches */
    uint32_t now;
    uint32_t *positions; /* in `held`, by a line's low bits; another line may have taken the place */
    TouchedLines latest; /* of one step */
} Footprint;

/* Whether the step is a request to global memory. */
static inline bool step_is_global(const SassInstr *instr, const uint64_t *step)
{
    return step_form(*step) == ADDRESSES_TRANSFER ||
           (step_form(*step) != ADDRESSES_NONE && step_view(step).space == SPACE_GLOBAL &&
            step_lanes(*step) && instr->class != SASS_CONSTANT_LOAD);
}

/* These three are for such a step. Only neighbouring lanes are seen to share a sector. */
uint64_t step_sectors(const uint64_t *step);
/* It also returns step_sectors. */
uint64_t touched_lines_add(TouchedLines *list, const SassInstr *instr, const uint64_t *step, uint64_t block);
void footprint_add_access(Footprint *footprint, const SassInstr *instr, const uint64_t *step, uint64_t block);

static inline void footprint_add_step(Footprint *footprint, const SassProgram *program, const uint64_t *step,
                                      uint64_t block)
{
    if (step_form(*step) != ADDRESSES_NONE && step_is_global(program->instrs[step_index(*step)], step))
        footprint_add_access(footprint, program->instrs[step_index(*step)], step, block);
}

/* For a load or a store of the sectors from `first` to `last`. */
void touched_lines_add_sectors(TouchedLines *list, uint64_t first, uint64_t last, bool writes,
                               uint64_t block);

void footprint_add_lines(Footprint *footprint, const TouchedLine *lines, size_t count);

/* Hands all that it holds to the sink. It also does that by itself when it has grown large. */
void footprint_drain(Footprint *footprint);
void footprint_free(Footprint *footprint);

#endif

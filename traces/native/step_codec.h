/* One warp's steps as bytes. Each is written as its difference from what is expected, so that a loop gives
 * the same bytes each time round, and so does the next warp; compression then removes the repeats.
 *
 *     1nnnnnnn    n + 1 steps that follow on, with the same lanes and no addresses
 *     0cssfflj    one step: j a jump follows, l lanes follow, f the form, s the space, c a poll's mark
 * follows
 */
#ifndef SMSIM_NATIVE_STEP_CODEC_H
#define SMSIM_NATIVE_STEP_CODEC_H

#include "base/bytes.h"
#include "base/map.h"
#include "traces/native/waits.h"

enum {
    PREDICTOR_ENTRIES = 61,
    MAX_SHAPES = 1024,
    MAX_ENCODED_STEP_BYTES = 16 + WARP_LANES * (MAX_NUMBER_BYTES + 5)
};

/* The lanes' addresses less the first one's. A kernel has few of these, and uses each many times. */
typedef struct {
    uint64_t offsets[WARP_LANES];
} Shape;

typedef struct {
    Shape *shapes;
    size_t count;
    size_t capacity;
    Map by_hash;
    uint16_t latest[256]; /* by instruction: the likeliest shape, plus one */
} ShapeTable;

void shape_table_write(Bytes *out, const ShapeTable *table);
void shape_table_read(ByteCursor *in, ShapeTable *table);
void shape_table_free(ShapeTable *table);

/* An instruction's latest global address. Instructions whose numbers are equal modulo PREDICTOR_ENTRIES share
 * one. */
typedef struct {
    uint64_t address;
    uint32_t owner;
} Prediction;

/* The same on both sides. Zero it up to `predictions`; a decoder then sets `global` to the warp's anchor. */
typedef struct {
    uint32_t next_index;
    uint32_t inverted_lanes;
    uint32_t run; /* of plain steps, not yet written or not yet given out */
    bool has_anchor;
    uint64_t anchor; /* the warp's first global address */
    uint64_t global; /* the latest addresses */
    uint64_t other;
    /* Predictions are stored in order of first use, as a short warp makes few. */
    uint8_t prediction_count;
    uint8_t places[PREDICTOR_ENTRIES]; /* plus one; 0 while unused */
    Prediction predictions[PREDICTOR_ENTRIES];
} StepCoder;

enum { LONGEST_RUN = 128 };

static inline bool step_extends_run(StepCoder *coder, uint64_t header)
{
    if (header != step_header(coder->next_index, ~coder->inverted_lanes, ADDRESSES_NONE, SPACE_GENERIC) ||
        coder->run == LONGEST_RUN)
        return false;
    coder->next_index++;
    coder->run++;
    return true;
}

/* `mark` may be NULL; see waits.h. Both return the end of what they wrote. */
uint8_t *step_encode(StepCoder *coder, ShapeTable *shapes, const uint64_t *words, const PollMark *mark,
                     uint8_t *out);
uint8_t *step_end_run(StepCoder *coder, uint8_t *out);

/* Returns whether it filled in `mark`. The step has room for STEP_MAX_WORDS. */
bool step_decode(StepCoder *coder, const ShapeTable *shapes, ByteCursor *in, uint64_t *step, PollMark *mark);

/* Gives out up to `most` more steps of the run that step_decode is in. Returns how many. */
static inline uint32_t step_decode_run(StepCoder *coder, uint64_t *steps, uint32_t most)
{
    uint32_t count = min_u32(coder->run, most);
    uint64_t header = step_header(coder->next_index, ~coder->inverted_lanes, ADDRESSES_NONE, SPACE_GENERIC);
    for (uint32_t i = 0; i < count; i++)
        steps[i] = header + i;
    coder->run -= count;
    coder->next_index += count;
    return count;
}

#endif

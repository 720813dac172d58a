/* Ranges as users write them. Blanks may stand round each number. */
#ifndef SMSIM_BASE_RANGE_H
#define SMSIM_BASE_RANGE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t first;
    uint64_t last;
    bool is_one_number;
} WholeRange;

/* "A..B", "A..", "..B" or "A", within `least` to `most`. An end that is left out is that limit. */
bool range_read_whole(const char *text, uint64_t least, uint64_t most, WholeRange *range);

typedef struct {
    double first;
    double last;
    double step;
    bool multiplies;
} SteppedRange;

/* "A..B", "A..B:STEP" or "A..B:xFACTOR", which must rise. A colon may stand for the dots. */
bool range_read_stepped(const char *text, SteppedRange *range);

#endif

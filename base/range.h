/* Ranges as users write them. Blanks are allowed around each number. */
#ifndef SMSIM_BASE_RANGE_H
#define SMSIM_BASE_RANGE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t first;
    uint64_t last;
    bool is_one_number;
} WholeRange;

/* Reads "A..B", "A..", "..B" or "A", which must lie between `least` and `most`. Those two are the defaults
 * for a missing end. */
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

/* Finds each line of an old version of some code in the new version. */
#ifndef SMSIM_STATS_LINE_PAIRS_H
#define SMSIM_STATS_LINE_PAIRS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_PARTNER SIZE_MAX

typedef struct {
    uint64_t text; /* checksums of its text and of its opcodes; 0 where a result lacks one */
    uint64_t code;
    double executed;
    double number;
    size_t partner; /* the index on the other side */
} PairedLine;

typedef struct {
    PairedLine *lines; /* in their order in the file */
    size_t count;
} LineList;

/* Sets every `partner`. With `pairs_edits`, a line that was rewritten is paired with what took its place. */
void lines_pair(LineList before, LineList after, bool pairs_edits);

#endif

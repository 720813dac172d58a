/* What is known of a launch's lines and work, and a store of that for launches whose steps are known to
 * repeat. */
#ifndef SMSIM_SAMPLING_OUTLINES_H
#define SMSIM_SAMPLING_OUTLINES_H

#include "sim/engine/sampling/repeats.h"
#include "sim/engine/sampling/survey.h"

/* Where a launch's lines are at its start. */
typedef struct {
    LaunchWork work; /* with the misses */
    bool uses_host_memory;
    bool moves_pages;
} Situation;

Situation outline_situation(const Outline *outline, Gpu *gpu);

/* By KernelReader.steps_key. Zero-initialise it. */
typedef struct {
    Outline *outlines;
    size_t count;
    size_t capacity;
    size_t bytes;
    Map by_key; /* from 1 */
} Outlines;

/* NULL if there is none. It holds until the next call. */
const Outline *outlines_find(const Outlines *outlines, uint64_t key);
/* Keeps a copy, unless the key is 0. */
void outlines_add(Outlines *outlines, uint64_t key, const Outline *outline);
void outlines_free(Outlines *outlines);

#endif

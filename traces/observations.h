/* What a program learnt about the GPU that it was recorded on. On a GPU that would give other answers, the
 * program might do other work, so the recording may not apply. */
#ifndef SMSIM_TRACES_OBSERVATIONS_H
#define SMSIM_TRACES_OBSERVATIONS_H

#include <stdbool.h>
#include <stdint.h>

/* sim/cuda/device/facts.h numbers them. */
enum { MAX_DEVICE_FACTS = 256 };

typedef struct {
    bool was_read[MAX_DEVICE_FACTS];
    uint64_t values[MAX_DEVICE_FACTS];
    uint64_t most_allocated_bytes;
    /* Set if a kernel's path or results depend on timing, or the program has read an event's time. */
    bool depends_on_timing;
} Observations;

#endif

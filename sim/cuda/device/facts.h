/* What a program can learn of its GPU, and whether a recording still holds on another. Recordings store these
 * numbers. */
#ifndef SMSIM_CUDA_FACTS_H
#define SMSIM_CUDA_FACTS_H

#include "sim/cuda/protocol.h"
#include "sim/model/config/config.h"
#include "traces/observations.h"

/* The first are the cudaDeviceAttr values. Each of the last four is a hash of the keys that it depends on. */
enum {
    FACT_NAME = 200,
    FACT_MEMORY_BYTES,
    FACT_OCCUPANCY,         /* the answer to a query */
    FACT_CLUSTER_OCCUPANCY, /* likewise */
    FACT_LAUNCH_LIMITS,     /* whether a block fits on an SM */
    FACT_GPU_LIMITS         /* and a cooperative grid or a cluster on the GPU */
};

typedef struct {
    uint64_t values[MAX_DEVICE_FACTS];
} DeviceFacts;

/* All of it but the span of the memory. */
void device_describe(const Config *config, Greeting *greeting);
void device_facts(const Config *config, DeviceFacts *facts);

/* Whether the program would get the same answers from this GPU. */
bool facts_hold_on(const Observations *observations, const Config *config);
/* Warns if one that programs size their grids from differs, and returns whether it did. */
bool facts_warn_of_sizes(const Observations *observations, const Config *config, Place place,
                         Warnings *warnings);

#endif

/* The facts that a program can learn about its GPU, and whether a recording still applies on another GPU.
 * Recordings store the facts' numbers, so these must not change. */
#ifndef SMSIM_CUDA_FACTS_H
#define SMSIM_CUDA_FACTS_H

#include "sim/cuda/protocol.h"
#include "sim/model/config/config.h"
#include "traces/observations.h"

/* Lower numbers are cudaDeviceAttr values. The value of each of the last four facts is a hash of the
 * configuration keys that decide it. */
enum {
    FACT_NAME = 200,
    FACT_MEMORY_BYTES,
    FACT_OCCUPANCY,         /* the answer to an occupancy query */
    FACT_CLUSTER_OCCUPANCY, /* the same for clusters */
    FACT_LAUNCH_LIMITS,     /* whether a block fits on an SM */
    FACT_GPU_LIMITS         /* whether a cooperative grid or a cluster fits on the GPU */
};

typedef struct {
    uint64_t values[MAX_DEVICE_FACTS];
} DeviceFacts;

/* Fills in the greeting, except for memory_span_bytes. */
void device_describe(const Config *config, Greeting *greeting);
void device_facts(const Config *config, DeviceFacts *facts);

/* Whether the program would get the same answers from this GPU. */
bool facts_hold_on(const Observations *observations, const Config *config);
/* Warns if the program read a fact that programs use to size their grids, such as the number of SMs, and this
 * GPU differs in it. Returns whether it warned. */
bool facts_warn_of_sizes(const Observations *observations, const Config *config, Place place,
                         Warnings *warnings);

#endif

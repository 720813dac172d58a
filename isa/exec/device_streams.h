/* The streams and events that one grid's threads make. They only say which children a new child follows. */
#ifndef SMSIM_EXEC_DEVICE_STREAMS_H
#define SMSIM_EXEC_DEVICE_STREAMS_H

#include "base/map.h"

#include <stdbool.h>

/* The children that the next one in a stream, or whatever waits for an event, must follow. */
typedef struct {
    uint64_t *children;
    size_t count;
} Frontier;

/* Zero-initialise it. */
typedef struct {
    Frontier **frontiers; /* each stays at its address */
    size_t count;
    size_t capacity;
    Map places; /* by key, plus one */
} DeviceStreams;

/* NULL if the key has not been opened, or has been closed. */
Frontier *device_streams_find(const DeviceStreams *streams, uint64_t key);
/* Finds it, or makes an empty one. */
Frontier *device_streams_open(DeviceStreams *streams, uint64_t key);
bool device_streams_close(DeviceStreams *streams, uint64_t key);
void device_streams_free(DeviceStreams *streams);

void frontier_add(Frontier *frontier, const Frontier *more);

static inline void frontier_set(Frontier *frontier, const Frontier *to)
{
    frontier->count = 0;
    frontier_add(frontier, to);
}

#endif

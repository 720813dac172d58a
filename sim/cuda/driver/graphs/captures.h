/* The captures that are under way. smsim_lock guards them. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_CAPTURES_H
#define SMSIM_CUDA_DRIVER_GRAPHS_CAPTURES_H

#include "sim/cuda/driver/graphs/graph.h"

#include <pthread.h>

/* CUstreamCaptureMode */
enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED };

typedef struct Capture {
    uint64_t id;
    Graph *graph;
    bool owns_graph;
    bool is_invalid;
    unsigned mode;
    pthread_t thread;
    const StreamState *origin;
    struct CapturedStream *streams;
    struct Capture *next;
} Capture;

typedef struct CapturedStream {
    Capture *capture;
    StreamState *state;
    Edges last; /* what its next node waits for */
    bool has_work;
    struct CapturedStream *next;
} CapturedStream;

Capture *capture_begin(StreamState *origin, Graph *graph, unsigned mode);
void capture_end(Capture *capture);
/* Whether a capture is adding to this graph, or to one nested in it. This takes the lock itself. */
bool capture_uses(const Graph *graph);
/* Adds the edges that `last` lacks. */
void capture_merge(Edges *last, const Edges *edges);
/* Whether the stream is the legacy one, and would wait for one that is being captured. */
bool capture_blocks(const StreamState *stream);

#endif

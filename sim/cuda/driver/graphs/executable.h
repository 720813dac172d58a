/* An executable graph is a sorted copy of a graph. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_EXECUTABLE_H
#define SMSIM_CUDA_DRIVER_GRAPHS_EXECUTABLE_H

#include "sim/cuda/driver/graphs/graph.h"

/* CUgraphInstantiate_flags */
enum { FREES_ON_LAUNCH = 1, UPLOADS = 2, FOR_DEVICE_LAUNCH = 4, USES_NODE_PRIORITIES = 8 };

struct Executable {
    uint32_t mark;
    uint64_t flags;
    Graph *graph;
    Graph *only_source;   /* a graph that may have no other executable while this one lives */
    uint64_t last_launch; /* the last command of its latest launch, or 0 */
    bool is_in_use;       /* a launch may yet read `graph`, or need its user objects */
};

bool is_executable(const Executable *executable);
/* Replaces the executable's graph with another sorted graph, or with NULL. The old one is freed once no
 * launch needs it. */
void executable_replace_graph(Executable *executable, Graph *graph);

#endif

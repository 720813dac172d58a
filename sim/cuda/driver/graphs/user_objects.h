/* User objects: reference-counted resources of the program, which live while it or a graph refers to them. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_USER_OBJECTS_H
#define SMSIM_CUDA_DRIVER_GRAPHS_USER_OBJECTS_H

#include "sim/cuda/driver/graphs/graph.h"

void references_share(Graph *copy, const Graph *graph);
void references_drop(Graph *graph);

#endif

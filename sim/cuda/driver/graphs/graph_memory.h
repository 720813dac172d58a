/* The memory of allocation nodes. Its addresses are set aside when the node is made. Each launch backs them,
 * and a free node, cuMemFree or cuMemFreeAsync releases them. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_GRAPH_MEMORY_H
#define SMSIM_CUDA_DRIVER_GRAPHS_GRAPH_MEMORY_H

#include "sim/cuda/driver/graphs/graph.h"

/* These give the new node a reference. An allocation may reuse the addresses of memory that is freed before
 * it in the graph. */
CudaStatus graph_memory_for_allocation(const Graph *graph, const Edges *before, size_t bytes,
                                       GraphMemory **memory);
CudaStatus graph_memory_for_free(const Graph *graph, uint64_t address, GraphMemory **memory);
void graph_memory_share(GraphMemory *memory);
void graph_memory_drop(GraphMemory *memory);
uint64_t graph_memory_address(const GraphMemory *memory);

/* Whether the work submitted so far leaves this memory allocated. */
bool graph_memory_is_allocated(const GraphMemory *memory);
CudaStatus graph_memory_allocate(GraphMemory *memory);
CudaStatus graph_memory_release(GraphMemory *memory, Order order, uint64_t *command);
/* NULL if no allocation node gave that address. */
GraphMemory *graph_memory_at(uint64_t address);
void graph_memory_reset(void);

#endif

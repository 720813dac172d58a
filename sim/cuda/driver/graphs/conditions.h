/* The values that conditional nodes test. A handle is the address of a word of device memory, which the
 * device's cudaGraphSetConditional writes. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_CONDITIONS_H
#define SMSIM_CUDA_DRIVER_GRAPHS_CONDITIONS_H

#include "sim/cuda/driver/graphs/graph.h"

#include <stdatomic.h>

struct Condition {
    uint64_t address;
    uint32_t default_value;
    bool has_default;
    bool is_claimed;
    uint32_t resets;    /* how many device resets came before its creation */
    atomic_uint graphs; /* reference count: the graphs that share it */
};

/* Assigns a condition to a conditional node. The handle must belong to this graph or an enclosing one, and no
 * other node may have it. NULL otherwise. */
Condition *condition_claim(const Graph *graph, uint64_t handle);
uint32_t condition_value(const Condition *condition);
/* Sets the graph's conditions to their defaults. It has the signature of a host function. */
void conditions_assign_defaults(void *graph);
/* Whether every condition has a node, in nested graphs too. */
bool conditions_are_all_claimed(const Graph *graph);
void conditions_share(Graph *copy, const Graph *graph);
void conditions_drop(Graph *graph);
/* The last context has ended, which has freed the conditions' memory. */
void conditions_reset(void);

#endif

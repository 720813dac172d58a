/* What a node does. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_CONTENTS_H
#define SMSIM_CUDA_DRIVER_GRAPHS_CONTENTS_H

#include "sim/cuda/driver/graphs/api.h"

typedef struct Condition Condition;
typedef struct GraphMemory GraphMemory;
struct Edges;

/* It owns, or holds a reference to, everything that it points to. */
typedef struct {
    NodeType type;
    Work work;        /* for the types of node that are also a stream's work; otherwise empty */
    void **arguments; /* of its kernel, once the program has asked for them */
    bool has_old_arguments;
    Event *event;
    Graph **graphs; /* a child graph, or a conditional's bodies */
    size_t graph_count;
    Condition *condition;
    unsigned conditional_kind;
    GraphMemory *memory;
    AllocationParameters allocation;
} Contents;

/* Checks the parameters, and fills in their output fields. The node is to follow `before` in `graph`. */
CudaStatus contents_make(Contents *contents, Graph *graph, const struct Edges *before,
                         NodeParameters *parameters);
/* Like contents_make, for new parameters of an existing node. A kernel keeps its attributes. */
CudaStatus contents_remake(Contents *contents, const Node *node, NodeParameters *parameters);
/* Copies what the work points to, such as a kernel's parameters. */
Contents contents_of_work(const Work *work);
Contents contents_of_event(NodeType type, Event *event);
Contents contents_copy(const Contents *contents, bool keeps_origins);
void contents_free(Contents *contents);

#endif

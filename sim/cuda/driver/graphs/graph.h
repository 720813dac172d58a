/* Nodes and edges. As in CUDA, only one thread at a time may use a graph. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_GRAPH_H
#define SMSIM_CUDA_DRIVER_GRAPHS_GRAPH_H

#include "sim/cuda/driver/graphs/contents.h"

/* Two parallel arrays, as CUDA's calls hand them to programs. */
typedef struct Edges {
    Node **nodes;
    EdgeData *data;
    size_t count;
} Edges;

struct Node {
    uint32_t mark;
    Graph *graph;
    size_t index;
    uint64_t id;
    uint64_t origin; /* the id of the node that it was copied from */
    uint64_t visit;  /* the id of the latest search that reached it */
    bool is_disabled;
    Edges before;
    Edges after;
    Contents contents;
};

struct Graph {
    uint32_t mark;
    uint64_t id;
    Node **nodes; /* in the order in which they were added */
    size_t count;
    Node **order;                /* set by graph_sort: each after those that it waits for */
    Node *parent;                /* the child-graph or conditional node that owns it, or NULL */
    Executable *only_executable; /* of a graph that may have only one */
    Condition **conditions;
    size_t condition_count;
    struct Reference *references; /* to user objects */
};

/* These end the program if memory runs out, as smsim itself does. graph_make_room makes room for one more
 * item; it works out the array's capacity from `count`. */
void graph_needs(bool has_memory);
void *graph_allocate(size_t count, size_t bytes);
void *graph_make_room(void *array, size_t count, size_t bytes);

bool is_graph(const Graph *graph);
bool is_node(const Node *node);
bool is_node_of(const Node *node, NodeType type);
/* Whether it is `outer`, or lies in it at any depth. */
bool graph_is_inside(const Graph *graph, const Graph *outer);

Graph *graph_new(void);
/* A deep copy. Each new node's `origin` is the node that it was copied from or, with `keeps_origins`, that
 * node's own origin. */
Graph *graph_copy(const Graph *graph, bool keeps_origins);
void graph_free(Graph *graph);
/* Takes over the contents. */
Node *graph_add(Graph *graph, Contents contents, const Edges *before);
void graph_remove(Node *node);
void node_set_contents(Node *node, Contents contents);
/* The node that was copied from `original`, at any depth, or NULL. */
Node *graph_find_copy(const Graph *graph, const Node *original);
/* A node at any depth whose type is in the mask, or NULL. */
Node *graph_find_type(const Graph *graph, uint32_t types);
enum {
    MEMORY_NODES = 1 << NODE_ALLOCATION | 1 << NODE_FREE,
    UNIQUE_NODES = MEMORY_NODES | 1 << NODE_CONDITIONAL
};

/* Sorts the graph and its nested graphs topologically. Returns a node on a cycle, or NULL. */
Node *graph_sort(Graph *graph);
/* Marks these nodes and all their ancestors by setting their `visit` to a new id, which it returns. */
uint64_t graph_visit_before(const Edges *edges);

bool edge_is_plain(EdgeData data);
/* Whether such an edge may go from `from` to a node of that type. */
bool edge_is_valid(const Node *from, NodeType to, EdgeData data);
void edge_connect(Node *from, Node *to, EdgeData data);
void edge_disconnect(Node *from, Node *to);

/* edges->count if it is not there. */
size_t edges_find(const Edges *edges, const Node *node);
void edges_append(Edges *edges, Node *node, EdgeData data);
void edges_remove(Edges *edges, const Node *node);
void edges_free(Edges *edges);
/* Checks a program's list: nodes of the graph, none twice. `data` may be NULL. Free the edges in any case. */
CudaStatus edges_from_list(Edges *edges, const Graph *graph, Node *const *nodes, const EdgeData *data,
                           size_t count);

#endif

#include "sim/cuda/driver/graphs/graph.h"

#include "sim/cuda/driver/graphs/conditions.h"
#include "sim/cuda/driver/graphs/user_objects.h"

#include <stdatomic.h>
#include <stdio.h>

enum { GRAPH_MARK = 0x47726170, NODE_MARK = 0x4e6f6465 };

/* The source of ids for graphs, nodes and searches. */
static atomic_uint_fast64_t last_number;

void graph_needs(bool has_memory)
{
    if (!has_memory) {
        fputs("smsim: error: the program has run out of memory for its CUDA graphs.\n", stderr);
        abort();
    }
}

static void *or_end(void *memory)
{
    graph_needs(memory);
    return memory;
}

void *graph_allocate(size_t count, size_t bytes)
{
    return or_end(calloc(count ? count : 1, bytes));
}

void *graph_make_room(void *array, size_t count, size_t bytes)
{
    return count & (count - 1) ? array : or_end(reallocarray(array, count ? 2 * count : 1, bytes));
}

bool is_graph(const Graph *graph)
{
    return graph && graph->mark == GRAPH_MARK;
}

bool is_node(const Node *node)
{
    return node && node->mark == NODE_MARK;
}

bool is_node_of(const Node *node, NodeType type)
{
    return is_node(node) && node->contents.type == type;
}

bool graph_is_inside(const Graph *graph, const Graph *outer)
{
    while (graph != outer && graph->parent)
        graph = graph->parent->graph;
    return graph == outer;
}

size_t edges_find(const Edges *edges, const Node *node)
{
    size_t i = 0;
    while (i < edges->count && edges->nodes[i] != node)
        i++;
    return i;
}

void edges_append(Edges *edges, Node *node, EdgeData data)
{
    edges->nodes = graph_make_room(edges->nodes, edges->count, sizeof(Node *));
    edges->data = graph_make_room(edges->data, edges->count, sizeof data);
    edges->nodes[edges->count] = node;
    edges->data[edges->count++] = data;
}

void edges_remove(Edges *edges, const Node *node)
{
    size_t i = edges_find(edges, node);
    if (i == edges->count)
        return;
    size_t following = --edges->count - i;
    memmove(edges->nodes + i, edges->nodes + i + 1, following * sizeof(Node *));
    memmove(edges->data + i, edges->data + i + 1, following * sizeof(EdgeData));
}

void edges_free(Edges *edges)
{
    free(edges->nodes);
    free(edges->data);
    *edges = (Edges){0};
}

CudaStatus edges_from_list(Edges *edges, const Graph *graph, Node *const *nodes, const EdgeData *data,
                           size_t count)
{
    uint64_t visit = ++last_number;
    *edges = (Edges){0};
    for (size_t i = 0; i < count; i++) {
        if (!nodes || !is_node(nodes[i]) || nodes[i]->graph != graph || nodes[i]->visit == visit)
            return CUDA_INVALID_VALUE;
        nodes[i]->visit = visit;
        edges_append(edges, nodes[i], data ? data[i] : (EdgeData){0});
    }
    return CUDA_SUCCESS;
}

bool edge_is_plain(EdgeData data)
{
    return memcmp(&data, &(EdgeData){0}, sizeof data) == 0;
}

bool edge_is_valid(const Node *from, NodeType to, EdgeData data)
{
    EdgeData rest = data;
    rest.from_port = rest.is_programmatic = 0;
    if (!edge_is_plain(rest) || data.from_port > ON_BLOCKS_STARTED || data.is_programmatic > 1 ||
        (data.from_port != ON_FINISH && from->contents.type != NODE_KERNEL))
        return false;
    return data.is_programmatic ? data.from_port != ON_FINISH && to == NODE_KERNEL
                                : data.from_port != ON_TRIGGER;
}

void edge_connect(Node *from, Node *to, EdgeData data)
{
    edges_append(&from->after, to, data);
    edges_append(&to->before, from, data);
}

void edge_disconnect(Node *from, Node *to)
{
    edges_remove(&from->after, to);
    edges_remove(&to->before, from);
}

Graph *graph_new(void)
{
    Graph *graph = graph_allocate(1, sizeof *graph);
    graph->mark = GRAPH_MARK;
    graph->id = ++last_number;
    return graph;
}

void node_set_contents(Node *node, Contents contents)
{
    contents_free(&node->contents);
    node->contents = contents;
    for (size_t i = 0; i < contents.graph_count; i++)
        contents.graphs[i]->parent = node;
}

Node *graph_add(Graph *graph, Contents contents, const Edges *before)
{
    Node *node = graph_allocate(1, sizeof *node);
    *node = (Node){NODE_MARK, graph, graph->count, ++last_number, .contents.type = NODE_EMPTY};
    node_set_contents(node, contents);
    graph->nodes = graph_make_room(graph->nodes, graph->count, sizeof(Node *));
    graph->nodes[graph->count++] = node;
    for (size_t i = 0; i < before->count; i++)
        edge_connect(before->nodes[i], node, before->data[i]);
    return node;
}

static void node_free(Node *node)
{
    contents_free(&node->contents);
    edges_free(&node->before);
    edges_free(&node->after);
    explicit_bzero(node, sizeof *node);
    free(node);
}

void graph_remove(Node *node)
{
    Graph *graph = node->graph;
    for (size_t i = 0; i < node->before.count; i++)
        edges_remove(&node->before.nodes[i]->after, node);
    for (size_t i = 0; i < node->after.count; i++)
        edges_remove(&node->after.nodes[i]->before, node);
    graph->count--;
    for (size_t i = node->index; i < graph->count; i++) {
        graph->nodes[i] = graph->nodes[i + 1];
        graph->nodes[i]->index = i;
    }
    node_free(node);
}

void graph_free(Graph *graph)
{
    for (size_t i = 0; i < graph->count; i++)
        node_free(graph->nodes[i]);
    conditions_drop(graph);
    references_drop(graph);
    free(graph->nodes);
    free(graph->order);
    explicit_bzero(graph, sizeof *graph);
    free(graph);
}

static void copy_edges(Edges *to, const Edges *from, const Graph *copy)
{
    for (size_t i = 0; i < from->count; i++)
        edges_append(to, copy->nodes[from->nodes[i]->index], from->data[i]);
}

Graph *graph_copy(const Graph *graph, bool keeps_origins)
{
    Graph *copy = graph_new();
    for (size_t i = 0; i < graph->count; i++) {
        const Node *node = graph->nodes[i];
        Node *twin = graph_add(copy, contents_copy(&node->contents, keeps_origins), &(Edges){0});
        twin->origin = keeps_origins ? node->origin : node->id;
        twin->is_disabled = node->is_disabled;
    }
    for (size_t i = 0; i < graph->count; i++) {
        copy_edges(&copy->nodes[i]->before, &graph->nodes[i]->before, copy);
        copy_edges(&copy->nodes[i]->after, &graph->nodes[i]->after, copy);
    }
    conditions_share(copy, graph);
    references_share(copy, graph);
    return copy;
}

Node *graph_find_copy(const Graph *graph, const Node *original)
{
    if (original->index < graph->count && graph->nodes[original->index]->origin == original->id)
        return graph->nodes[original->index];
    for (size_t i = 0; i < graph->count; i++) {
        Node *node = graph->nodes[i], *found = node->origin == original->id ? node : NULL;
        for (size_t inner = 0; inner < node->contents.graph_count && !found; inner++)
            found = graph_find_copy(node->contents.graphs[inner], original);
        if (found)
            return found;
    }
    return NULL;
}

Node *graph_find_type(const Graph *graph, uint32_t types)
{
    for (size_t i = 0; i < graph->count; i++) {
        Node *node = graph->nodes[i], *found = types >> node->contents.type & 1 ? node : NULL;
        for (size_t inner = 0; inner < node->contents.graph_count && !found; inner++)
            found = graph_find_type(node->contents.graphs[inner], types);
        if (found)
            return found;
    }
    return NULL;
}

/* A depth-first search. It keeps its own stack, as a long chain of nodes would overflow the thread's. */
typedef struct {
    Node **stack;
    size_t *next_edges; /* by node */
    size_t sorted;
    uint64_t entered, done;
} Sorting;

static Node *sort_from(Sorting *sorting, Node *last)
{
    size_t depth = 0;
    sorting->stack[depth++] = last;
    while (depth) {
        Node *node = sorting->stack[depth - 1];
        node->visit = sorting->entered;
        if (sorting->next_edges[node->index] == node->before.count) {
            node->visit = sorting->done;
            node->graph->order[sorting->sorted++] = node;
            depth--;
            continue;
        }
        Node *earlier = node->before.nodes[sorting->next_edges[node->index]++];
        if (earlier->visit == sorting->entered)
            return earlier;
        if (earlier->visit != sorting->done)
            sorting->stack[depth++] = earlier;
    }
    return NULL;
}

Node *graph_sort(Graph *graph)
{
    Sorting sorting = {.stack = graph_allocate(graph->count, sizeof(Node *)),
                       .next_edges = graph_allocate(graph->count, sizeof(size_t))};
    sorting.entered = ++last_number;
    sorting.done = ++last_number;
    free(graph->order);
    graph->order = graph_allocate(graph->count, sizeof(Node *));
    Node *in_cycle = NULL;
    for (size_t i = 0; i < graph->count && !in_cycle; i++) {
        Node *node = graph->nodes[i];
        in_cycle = node->visit == sorting.done ? NULL : sort_from(&sorting, node);
        for (size_t inner = 0; inner < node->contents.graph_count && !in_cycle; inner++)
            in_cycle = graph_sort(node->contents.graphs[inner]);
    }
    free(sorting.stack);
    free(sorting.next_edges);
    return in_cycle;
}

static void visit_each(Edges *found, const Edges *edges, uint64_t visit)
{
    for (size_t i = 0; i < edges->count; i++) {
        if (edges->nodes[i]->visit != visit)
            edges_append(found, edges->nodes[i], edges->data[i]);
        edges->nodes[i]->visit = visit;
    }
}

uint64_t graph_visit_before(const Edges *edges)
{
    uint64_t visit = ++last_number;
    Edges found = {0};
    visit_each(&found, edges, visit);
    for (size_t i = 0; i < found.count; i++)
        visit_each(&found, &found.nodes[i]->before, visit);
    edges_free(&found);
    return visit;
}

/* The calls that ask for a graph's nodes and edges. */
#include "sim/cuda/driver/graphs/graph.h"

/* The arrays that a program has given for a list. If `nodes` is NULL, it wants only the length. */
typedef struct {
    Node **nodes;
    Node **others;
    EdgeData *data;
    size_t *room;
    size_t count;
    bool loses_data;
} Answer;

static void answer_add(Answer *answer, Node *node, Node *other, EdgeData data)
{
    size_t place = answer->count++;
    if (!answer->nodes || place >= *answer->room)
        return;
    answer->nodes[place] = node;
    if (answer->others)
        answer->others[place] = other;
    if (answer->data)
        answer->data[place] = data;
    answer->loses_data |= !answer->data && !edge_is_plain(data);
}

static CudaStatus answer_end(Answer *answer)
{
    size_t count = answer->nodes && answer->count > *answer->room ? *answer->room : answer->count;
    while (answer->nodes && answer->count < *answer->room)
        answer_add(answer, NULL, NULL, (EdgeData){0});
    *answer->room = count;
    return answer->loses_data ? CUDA_LOSSY_QUERY : CUDA_SUCCESS;
}

static CudaStatus list_nodes(const Graph *graph, Answer answer, bool only_roots)
{
    if (!is_graph(graph) || !answer.room)
        return CUDA_INVALID_VALUE;
    for (size_t i = 0; i < graph->count; i++) {
        if (!only_roots || !graph->nodes[i]->before.count)
            answer_add(&answer, graph->nodes[i], NULL, (EdgeData){0});
    }
    return answer_end(&answer);
}

CudaStatus cuGraphGetNodes(Graph *graph, Node **nodes, size_t *count)
{
    return list_nodes(graph, (Answer){.nodes = nodes, .room = count}, false);
}

CudaStatus cuGraphGetRootNodes(Graph *graph, Node **nodes, size_t *count)
{
    return list_nodes(graph, (Answer){.nodes = nodes, .room = count}, true);
}

static void add_edges(Answer *answer, const Edges *edges, Node *other)
{
    for (size_t i = 0; i < edges->count; i++)
        answer_add(answer, edges->nodes[i], other, edges->data[i]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): answer_end writes the count */
CudaStatus cuGraphGetEdges_v2(Graph *graph, Node **from, Node **to, EdgeData *data, size_t *count)
{
    if (!is_graph(graph) || !count || !from != !to || (data && !from))
        return CUDA_INVALID_VALUE;
    Answer answer = {.nodes = from, .others = to, .data = data, .room = count};
    for (size_t i = 0; i < graph->count; i++)
        add_edges(&answer, &graph->nodes[i]->before, graph->nodes[i]);
    return answer_end(&answer);
}

static CudaStatus list_neighbours(const Node *node, Answer answer, bool are_before)
{
    if (!is_node(node) || !answer.room || (answer.data && !answer.nodes))
        return CUDA_INVALID_VALUE;
    add_edges(&answer, are_before ? &node->before : &node->after, NULL);
    return answer_end(&answer);
}

CudaStatus cuGraphNodeGetDependencies_v2(Node *node, Node **nodes, EdgeData *data, size_t *count)
{
    return list_neighbours(node, (Answer){.nodes = nodes, .data = data, .room = count}, true);
}

CudaStatus cuGraphNodeGetDependentNodes_v2(Node *node, Node **nodes, EdgeData *data, size_t *count)
{
    return list_neighbours(node, (Answer){.nodes = nodes, .data = data, .room = count}, false);
}

CudaStatus cuGraphGetEdges(Graph *graph, Node **from, Node **to, size_t *count)
{
    return cuGraphGetEdges_v2(graph, from, to, NULL, count);
}

CudaStatus cuGraphNodeGetDependencies(Node *node, Node **nodes, size_t *count)
{
    return cuGraphNodeGetDependencies_v2(node, nodes, NULL, count);
}

CudaStatus cuGraphNodeGetDependentNodes(Node *node, Node **nodes, size_t *count)
{
    return cuGraphNodeGetDependentNodes_v2(node, nodes, NULL, count);
}

CudaStatus cuGraphNodeGetType(Node *node, NodeType *type)
{
    return is_node(node) ? GIVE(type, node->contents.type) : CUDA_INVALID_VALUE;
}

CudaStatus cuGraphNodeFindInClone(Node **found, Node *original, Graph *clone)
{
    Node *copy = is_node(original) && is_graph(clone) ? graph_find_copy(clone, original) : NULL;
    return copy ? GIVE(found, copy) : CUDA_INVALID_VALUE;
}

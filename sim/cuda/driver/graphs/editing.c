/* The calls that make and change graphs. */
#include "sim/cuda/driver/graphs/captures.h"
#include "sim/cuda/driver/graphs/conditions.h"
#include "sim/cuda/driver/graphs/executable.h"

CudaStatus cuGraphCreate(Graph **graph, unsigned flags)
{
    return flags ? CUDA_INVALID_VALUE : GIVE(graph, graph_new());
}

CudaStatus cuGraphDestroy(Graph *graph)
{
    if (!is_graph(graph) || graph->parent)
        return CUDA_INVALID_VALUE;
    if (capture_uses(graph))
        return CUDA_ILLEGAL_STATE;
    if (graph->only_executable)
        graph->only_executable->only_source = NULL;
    graph_free(graph);
    return CUDA_SUCCESS;
}

CudaStatus cuGraphClone(Graph **clone, Graph *graph)
{
    if (!is_graph(graph))
        return CUDA_INVALID_VALUE;
    return graph_find_type(graph, UNIQUE_NODES) ? CUDA_NOT_SUPPORTED : GIVE(clone, graph_copy(graph, false));
}

CudaStatus cuGraphAddNode_v2(Node **node, Graph *graph, Node *const *before, const EdgeData *data,
                             size_t count, NodeParameters *parameters)
{
    if (!node || !is_graph(graph) || !parameters)
        return CUDA_INVALID_VALUE;
    Edges edges;
    Contents contents;
    CudaStatus status = edges_from_list(&edges, graph, before, data, count);
    for (size_t i = 0; i < edges.count && !status; i++)
        status = edge_is_valid(edges.nodes[i], parameters->type, edges.data[i]) ? status : CUDA_INVALID_VALUE;
    status = status ? status : contents_make(&contents, graph, &edges, parameters);
    if (!status)
        *node = graph_add(graph, contents, &edges);
    edges_free(&edges);
    return status;
}

CudaStatus cuGraphAddNode(NEW_NODE, NodeParameters *parameters)
{
    return cuGraphAddNode_v2(node, graph, before, NULL, count, parameters);
}

/* Nothing may be removed from a graph with memory nodes. Its allocations reuse each other's addresses
 * wherever edges order them, so those edges must stay. */
static CudaStatus check_removal(const Graph *graph)
{
    return graph_find_type(graph, MEMORY_NODES) ? CUDA_NOT_SUPPORTED
           : capture_uses(graph)                ? CUDA_ILLEGAL_STATE
                                                : CUDA_SUCCESS;
}

CudaStatus cuGraphDestroyNode(Node *node)
{
    CudaStatus status = is_node(node) ? check_removal(node->graph) : CUDA_INVALID_VALUE;
    if (status)
        return status;
    if (node->contents.condition)
        node->contents.condition->is_claimed = false;
    graph_remove(node);
    return CUDA_SUCCESS;
}

/* Some programs change an argument through the pointers from cuGraphKernelNodeGetParams, set the parameters,
 * and later reuse the same pointers. So the argument buffer keeps its address for as long as the node has the
 * same kernel. */
static void keep_arguments_in_place(Contents *contents, Contents *earlier)
{
    KernelWork *kernel = &contents->work.kernel, *old = &earlier->work.kernel;
    if (!earlier->arguments || kernel->function != old->function ||
        kernel->parameter_bytes != old->parameter_bytes || !kernel->parameter_bytes)
        return;
    const void *spare = kernel->parameters;
    kernel->parameters = memcpy((void *)old->parameters, spare, kernel->parameter_bytes);
    old->parameters = spare;
    contents->arguments = earlier->arguments;
    contents->has_old_arguments = true;
    earlier->arguments = NULL;
}

CudaStatus cuGraphNodeSetParams(Node *node, NodeParameters *parameters)
{
    Contents contents;
    CudaStatus status = is_node(node) ? contents_remake(&contents, node, parameters) : CUDA_INVALID_VALUE;
    if (status)
        return status;
    keep_arguments_in_place(&contents, &node->contents);
    node_set_contents(node, contents);
    return CUDA_SUCCESS;
}

static bool are_nodes_of(const Graph *graph, const Node *from, const Node *to)
{
    return is_node(from) && is_node(to) && from->graph == graph && to->graph == graph && from != to;
}

static bool add_edge(Graph *graph, Node *from, Node *to, EdgeData data)
{
    if (!are_nodes_of(graph, from, to) || !edge_is_valid(from, to->contents.type, data) ||
        edges_find(&to->before, from) < to->before.count)
        return false;
    edge_connect(from, to, data);
    return true;
}

static bool has_edge(const Graph *graph, const Node *from, const Node *to, EdgeData data)
{
    if (!are_nodes_of(graph, from, to))
        return false;
    size_t place = edges_find(&to->before, from);
    return place < to->before.count && memcmp(&to->before.data[place], &data, sizeof data) == 0;
}

CudaStatus cuGraphAddDependencies_v2(Graph *graph, Node *const *from, Node *const *to, const EdgeData *data,
                                     size_t count)
{
    if (!is_graph(graph) || (count && (!from || !to)))
        return CUDA_INVALID_VALUE;
    size_t added = 0;
    while (added < count && add_edge(graph, from[added], to[added], data ? data[added] : (EdgeData){0}))
        added++;
    if (added == count)
        return CUDA_SUCCESS;
    while (added--)
        edge_disconnect(from[added], to[added]);
    return CUDA_INVALID_VALUE;
}

CudaStatus cuGraphRemoveDependencies_v2(Graph *graph, Node *const *from, Node *const *to,
                                        const EdgeData *data, size_t count)
{
    if (!is_graph(graph) || (count && (!from || !to)))
        return CUDA_INVALID_VALUE;
    CudaStatus status = count ? check_removal(graph) : CUDA_SUCCESS;
    for (size_t i = 0; i < count && !status; i++)
        status =
            has_edge(graph, from[i], to[i], data ? data[i] : (EdgeData){0}) ? status : CUDA_INVALID_VALUE;
    for (size_t i = 0; i < count && !status; i++)
        edge_disconnect(from[i], to[i]);
    return status;
}

CudaStatus cuGraphAddDependencies(Graph *graph, Node *const *from, Node *const *to, size_t count)
{
    return cuGraphAddDependencies_v2(graph, from, to, NULL, count);
}

CudaStatus cuGraphRemoveDependencies(Graph *graph, Node *const *from, Node *const *to, size_t count)
{
    return cuGraphRemoveDependencies_v2(graph, from, to, NULL, count);
}

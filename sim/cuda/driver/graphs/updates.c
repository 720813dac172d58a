/* Changing an executable graph. Launches that have been made stay as they were. */
#include "sim/cuda/driver/graphs/captures.h"
#include "sim/cuda/driver/graphs/executable.h"
#include "sim/cuda/driver/memory.h"

/* CUgraphExecUpdateResult */
enum { UPDATED, FAILED, TOPOLOGY_CHANGED, TYPE_CHANGED, PARAMETERS_CHANGED = 5, ATTRIBUTES_CHANGED = 8 };
enum { SWITCHABLE_NODES = 1 << NODE_KERNEL | 1 << NODE_COPY | 1 << NODE_FILL };

static bool is_array(const CopySide *side)
{
    return side->memory_type == MEMORY_TYPE_ARRAY;
}

static bool is_one_row(const CopyWork *copy)
{
    return copy->height <= 1 && copy->depth <= 1 && !is_array(&copy->from) && !is_array(&copy->to);
}

/* Returns UPDATED, or the reason why NVIDIA's driver would refuse this change to a node's parameters. */
static unsigned compare_contents(const Contents *old, const Contents *new, uint64_t flags)
{
    const Work *a = &old->work, *b = &new->work;
    bool is_allowed = true;
    if (old->type != new->type)
        return TYPE_CHANGED;
    if (old->type == NODE_KERNEL &&
        (a->kernel.shape.cooperative != b->kernel.shape.cooperative ||
         (flags & USES_NODE_PRIORITIES && a->kernel.priority != b->kernel.priority)))
        return ATTRIBUTES_CHANGED;
    if (old->type == NODE_COPY)
        is_allowed = is_array(&a->copy.from) == is_array(&b->copy.from) &&
                     is_array(&a->copy.to) == is_array(&b->copy.to);
    if (old->type == NODE_FILL && (a->fill.height > 1 || b->fill.height > 1))
        is_allowed = a->fill.height == b->fill.height && a->fill.width == b->fill.width &&
                     a->fill.pitch == b->fill.pitch && a->fill.element_bytes == b->fill.element_bytes;
    is_allowed &= old->conditional_kind == new->conditional_kind && old->graph_count == new->graph_count;
    return is_allowed ? UPDATED : PARAMETERS_CHANGED;
}

/* Pairs the nodes of the old and the new graph. It starts with the nodes that have no successor and works
 * backwards, matching dependencies by the order of their edges. */
typedef struct {
    uint64_t flags;
    UpdateOutcome *outcome;
    Node **partners; /* in the old graph, by the new node's index */
    bool *is_taken;  /* by the old node's index */
    Edges paired;    /* new nodes, in the order of their pairing */
} Pairing;

static bool refuse(UpdateOutcome *outcome, unsigned result, Node *node, Node *from)
{
    *outcome = (UpdateOutcome){result, node, from};
    return false;
}

static bool pair(Pairing *pairing, Node *old, Node *new)
{
    if (pairing->partners[new->index] || pairing->is_taken[old->index])
        return pairing->partners[new->index] == old;
    pairing->partners[new->index] = old;
    pairing->is_taken[old->index] = true;
    edges_append(&pairing->paired, new, (EdgeData){0});
    return true;
}

static bool pair_last_nodes(Pairing *pairing, const Graph *old, const Graph *new)
{
    for (size_t i = 0, next_old = 0; i < new->count; i++) {
        if (new->nodes[i]->after.count)
            continue;
        while (next_old < old->count && old->nodes[next_old]->after.count)
            next_old++;
        if (next_old == old->count)
            return refuse(pairing->outcome, TOPOLOGY_CHANGED, new->nodes[i], NULL);
        pair(pairing, old->nodes[next_old++], new->nodes[i]);
    }
    return true;
}

static bool pair_earlier_nodes(Pairing *pairing, Node *new)
{
    const Edges *edges = &new->before, *old_edges = &pairing->partners[new->index]->before;
    if (edges->count != old_edges->count)
        return refuse(pairing->outcome, TOPOLOGY_CHANGED, new, NULL);
    for (size_t i = 0; i < edges->count; i++) {
        if (memcmp(&edges->data[i], &old_edges->data[i], sizeof(EdgeData)) != 0 ||
            !pair(pairing, old_edges->nodes[i], edges->nodes[i]))
            return refuse(pairing->outcome, TOPOLOGY_CHANGED, new, edges->nodes[i]);
    }
    return true;
}

static bool match(const Graph *old, const Graph *new, Graph *copy, uint64_t flags, UpdateOutcome *outcome);

static bool match_node(const Pairing *pairing, Node *new, Node *copy)
{
    const Node *old = pairing->partners[new->index];
    unsigned result = compare_contents(&old->contents, &new->contents, pairing->flags);
    bool matches = result == UPDATED || refuse(pairing->outcome, result, new, NULL);
    for (size_t i = 0; i < new->contents.graph_count &&matches; i++)
        matches = match(old->contents.graphs[i], new->contents.graphs[i], copy->contents.graphs[i],
                        pairing->flags, pairing->outcome);
    copy->origin = old->origin;
    copy->is_disabled = old->is_disabled;
    return matches;
}

/* Whether `new` may replace `old`. If so, each node of `copy`, a copy of `new`, takes over the origin of its
 * old partner, so that the program's handles still find it. */
static bool match(const Graph *old, const Graph *new, Graph *copy, uint64_t flags, UpdateOutcome *outcome)
{
    if (old->count != new->count)
        return refuse(outcome, TOPOLOGY_CHANGED, NULL, NULL);
    Pairing pairing = {.flags = flags,
                       .outcome = outcome,
                       .partners = graph_allocate(new->count, sizeof(Node *)),
                       .is_taken = graph_allocate(old->count, sizeof(bool))};
    bool matches = pair_last_nodes(&pairing, old, new);
    for (size_t i = 0; i < pairing.paired.count && matches; i++)
        matches = pair_earlier_nodes(&pairing, pairing.paired.nodes[i]);
    if (matches && pairing.paired.count < new->count)
        matches = refuse(outcome, TOPOLOGY_CHANGED, NULL, NULL);
    for (size_t i = 0; i < new->count &&matches; i++)
        matches = match_node(&pairing, new->nodes[i], copy->nodes[i]);
    free(pairing.partners);
    free(pairing.is_taken);
    edges_free(&pairing.paired);
    return matches;
}

CudaStatus cuGraphExecUpdate_v2(Executable *executable, Graph *graph, UpdateOutcome *outcome)
{
    if (!outcome)
        return CUDA_INVALID_VALUE;
    *outcome = (UpdateOutcome){.result = FAILED};
    if (!is_executable(executable) || !is_graph(graph) || graph->parent || capture_uses(graph))
        return CUDA_INVALID_VALUE;
    Graph *copy = graph_copy(graph, false);
    if (!match(executable->graph, graph, copy, executable->flags, outcome)) {
        graph_free(copy);
        return CUDA_GRAPH_UPDATE_FAILURE;
    }
    graph_sort(copy);
    executable_replace_graph(executable, copy);
    outcome->result = UPDATED;
    return CUDA_SUCCESS;
}

CudaStatus cuGraphExecUpdate(Executable *executable, Graph *graph, Node **error_node, unsigned *result)
{
    UpdateOutcome outcome;
    CudaStatus status = cuGraphExecUpdate_v2(executable, graph, &outcome);
    if (error_node)
        *error_node = outcome.error_node;
    if (result)
        *result = outcome.result;
    return status;
}

static Node *node_in(const Executable *executable, const Node *original)
{
    return is_executable(executable) && is_node(original) ? graph_find_copy(executable->graph, original)
                                                          : NULL;
}

static Node *node_to_change(Executable *executable, const Node *original)
{
    if (node_in(executable, original) && executable->is_in_use) {
        Graph *copy = graph_copy(executable->graph, true);
        graph_sort(copy);
        executable_replace_graph(executable, copy);
    }
    return node_in(executable, original);
}

static bool may_replace(const Contents *old, const Contents *new, uint64_t flags)
{
    if (compare_contents(old, new, flags) != UPDATED)
        return false;
    if (old->type == NODE_COPY)
        return is_one_row(&old->work.copy) && is_one_row(&new->work.copy);
    return old->type != NODE_CHILD ||
           (match(old->graphs[0], new->graphs[0], new->graphs[0], flags, &(UpdateOutcome){0}) &&
            !graph_sort(new->graphs[0]));
}

CudaStatus cuGraphExecNodeSetParams(Executable *executable, Node *node, NodeParameters *parameters)
{
    bool moves_child = parameters && parameters->type == NODE_CHILD && parameters->child.is_moved;
    Node *copy = moves_child ? NULL : node_to_change(executable, node);
    Contents contents;
    CudaStatus status = copy ? contents_remake(&contents, copy, parameters) : CUDA_INVALID_VALUE;
    if (status)
        return status;
    if (!may_replace(&copy->contents, &contents, executable->flags)) {
        contents_free(&contents);
        return CUDA_INVALID_VALUE;
    }
    node_set_contents(copy, contents);
    return CUDA_SUCCESS;
}

static bool is_switchable(const Node *node)
{
    return node && SWITCHABLE_NODES >> node->contents.type & 1;
}

CudaStatus cuGraphNodeSetEnabled(Executable *executable, Node *node, unsigned is_enabled)
{
    Node *copy = node_to_change(executable, node);
    if (!is_switchable(copy))
        return CUDA_INVALID_VALUE;
    copy->is_disabled = !is_enabled;
    return CUDA_SUCCESS;
}

CudaStatus cuGraphNodeGetEnabled(Executable *executable, Node *node, unsigned *is_enabled)
{
    const Node *copy = node_in(executable, node);
    return is_switchable(copy) ? GIVE(is_enabled, !copy->is_disabled) : CUDA_INVALID_VALUE;
}

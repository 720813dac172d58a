/* A graph in Graphviz's language. */
#include "sim/cuda/driver/graphs/conditions.h"
#include "sim/cuda/driver/graphs/graph_memory.h"

#include <inttypes.h>
#include <stdio.h>

/* CUgraphDebugDot_flags */
enum { SHOWS_ALL = 1, SHOWS_HANDLES = 1 << 10 };

static const struct {
    const char *name;
    unsigned flag; /* the flag that makes its parameters appear */
} kinds[NODE_TYPES] = {[NODE_KERNEL] = {"KERNEL", 1 << 2},
                       [NODE_COPY] = {"MEMCPY", 1 << 3},
                       [NODE_FILL] = {"MEMSET", 1 << 4},
                       [NODE_HOST] = {"HOST", 1 << 5},
                       [NODE_CHILD] = {"GRAPH", 0},
                       [NODE_EMPTY] = {"EMPTY", 0},
                       [NODE_EVENT_WAIT] = {"EVENT_WAIT", 1 << 6},
                       [NODE_EVENT_RECORD] = {"EVENT_RECORD", 1 << 6},
                       [NODE_ALLOCATION] = {"MEM_ALLOC", 1 << 11},
                       [NODE_FREE] = {"MEM_FREE", 1 << 12},
                       [NODE_MEMORY_OPERATIONS] = {"BATCH_MEM_OP", 1 << 13},
                       [NODE_CONDITIONAL] = {"CONDITIONAL", 1 << 15}};

static void print_parameters(FILE *file, const Contents *contents)
{
    static const char *const conditionals[] = {"IF", "WHILE", "SWITCH"};
    const Work *work = &contents->work;
    const LaunchShape *shape = &work->kernel.shape;
    switch (contents->type) {
    case NODE_KERNEL:
        fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %" PRIu64 ">>>", shape->grid[0], shape->grid[1],
                shape->grid[2], shape->block[0], shape->block[1], shape->block[2], shape->shared_bytes);
        break;
    case NODE_COPY:
        fprintf(file, "\\n%zu bytes by %zu by %zu", work->copy.width_bytes, work->copy.height,
                work->copy.depth);
        break;
    case NODE_FILL:
        fprintf(file, "\\n%zu by %zu of %u bytes at %#" PRIx64 " = %#x", work->fill.width, work->fill.height,
                work->fill.element_bytes, work->fill.to, work->fill.value);
        break;
    case NODE_HOST:
        fprintf(file, "\\n%#" PRIxPTR "(%p)", (uintptr_t)work->host.function, work->host.data);
        break;
    case NODE_EVENT_WAIT:
    case NODE_EVENT_RECORD: fprintf(file, "\\n%p", (void *)contents->event); break;
    case NODE_ALLOCATION:
        fprintf(file, "\\n%zu bytes at %#" PRIx64, contents->allocation.bytes, contents->allocation.address);
        break;
    case NODE_FREE: fprintf(file, "\\n%#" PRIx64, graph_memory_address(contents->memory)); break;
    case NODE_MEMORY_OPERATIONS: fprintf(file, "\\n%u operations", work->memory.count); break;
    case NODE_CONDITIONAL:
        fprintf(file, "\\n%s %#" PRIx64, conditionals[contents->conditional_kind],
                contents->condition->address);
        break;
    default: break;
    }
}

static void print_label(FILE *file, const Node *node, unsigned flags)
{
    const Contents *contents = &node->contents;
    fprintf(file, "%zu\\n%s", node->index, kinds[contents->type].name);
    if (contents->type == NODE_KERNEL) {
        fputs("\\n", file);
        for (const char *letter = smsim_function_name(contents->work.kernel.function); *letter; letter++)
            fprintf(file, "%s%c", strchr("\"\\", *letter) ? "\\" : "", *letter);
    }
    if (flags & (SHOWS_ALL | kinds[contents->type].flag))
        print_parameters(file, contents);
    if (flags & (SHOWS_ALL | SHOWS_HANDLES))
        fprintf(file, "\\nnode %p", (const void *)node);
    for (size_t i = 0; i < contents->graph_count; i++)
        fprintf(file, "\\ngraph_%" PRIu64, contents->graphs[i]->id);
}

static void print_graph(FILE *file, const Graph *graph, unsigned flags)
{
    static const char *const ports[] = {"", " [label=\"programmatic\"]", " [label=\"launch order\"]"};
    fprintf(file, "subgraph cluster_%" PRIu64 " {\nlabel=\"graph_%" PRIu64 "\";\n", graph->id, graph->id);
    for (size_t i = 0; i < graph->count; i++) {
        const Node *node = graph->nodes[i];
        fprintf(file, "node_%" PRIu64 " [shape=box label=\"", node->id);
        print_label(file, node, flags);
        fputs("\"];\n", file);
        for (size_t edge = 0; edge < node->before.count; edge++)
            fprintf(file, "node_%" PRIu64 " -> node_%" PRIu64 "%s;\n", node->before.nodes[edge]->id, node->id,
                    ports[node->before.data[edge].from_port]);
        for (size_t inner = 0; inner < node->contents.graph_count; inner++)
            print_graph(file, node->contents.graphs[inner], flags);
    }
    fputs("}\n", file);
}

CudaStatus cuGraphDebugDotPrint(Graph *graph, const char *path, unsigned flags)
{
    if (!is_graph(graph) || !path)
        return CUDA_INVALID_VALUE;
    FILE *file = fopen(path, "we");
    if (!file)
        return CUDA_OPERATING_SYSTEM;
    fputs("digraph dot {\n", file);
    print_graph(file, graph, flags);
    fputs("}\n", file);
    bool has_failed = ferror(file);
    return fclose(file) != 0 || has_failed ? CUDA_OPERATING_SYSTEM : CUDA_SUCCESS;
}

/* The calls for each type of node. They wrap the three generic calls that take a CUgraphNodeParams. */
#include "sim/cuda/driver/graphs/graph_memory.h"

/* Defines three calls: adding a node, setting its parameters, and setting them in an executable graph.
 * `Given` is the type of their parameters. `more` says whether the first and the last also take a context. */
#define NODE_CALLS(add, set, set_in_executable, node_type, Given, more, ...)                                 \
    CudaStatus add(NEW_NODE, Given given more(, Context *context))                                           \
    {                                                                                                        \
        more((void)context;) return given                                                                    \
            ? cuGraphAddNode(THAT_NODE, &(NodeParameters){node_type, __VA_ARGS__})                           \
            : CUDA_INVALID_VALUE;                                                                            \
    }                                                                                                        \
    CudaStatus set(Node *node, Given given)                                                                  \
    {                                                                                                        \
        return given ? cuGraphNodeSetParams(node, &(NodeParameters){node_type, __VA_ARGS__})                 \
                     : CUDA_INVALID_VALUE;                                                                   \
    }                                                                                                        \
    CudaStatus set_in_executable(Executable *executable, Node *node, Given given more(, Context *context))   \
    {                                                                                                        \
        more((void)context;) return given                                                                    \
            ? cuGraphExecNodeSetParams(executable, node, &(NodeParameters){node_type, __VA_ARGS__})          \
            : CUDA_INVALID_VALUE;                                                                            \
    }
#define WITH_CONTEXT(...) __VA_ARGS__
#define ALONE(...)

/* clang-format off */
NODE_CALLS(cuGraphAddKernelNode, cuGraphKernelNodeSetParams, cuGraphExecKernelNodeSetParams,
           NODE_KERNEL, const LaunchParameters *, ALONE, .kernel.launch = *given)
NODE_CALLS(cuGraphAddKernelNode_v2, cuGraphKernelNodeSetParams_v2, cuGraphExecKernelNodeSetParams_v2,
           NODE_KERNEL, const KernelParameters *, ALONE, .kernel = *given)
NODE_CALLS(cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams,
           NODE_COPY, const CopyWork *, WITH_CONTEXT, .copy.work = *given)
NODE_CALLS(cuGraphAddMemsetNode, cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams,
           NODE_FILL, const FillWork *, WITH_CONTEXT, .fill = *given)
NODE_CALLS(cuGraphAddHostNode, cuGraphHostNodeSetParams, cuGraphExecHostNodeSetParams,
           NODE_HOST, const HostParameters *, ALONE, .host = *given)
NODE_CALLS(cuGraphAddEventRecordNode, cuGraphEventRecordNodeSetEvent, cuGraphExecEventRecordNodeSetEvent,
           NODE_EVENT_RECORD, Event *, ALONE, .event = given)
NODE_CALLS(cuGraphAddEventWaitNode, cuGraphEventWaitNodeSetEvent, cuGraphExecEventWaitNodeSetEvent,
           NODE_EVENT_WAIT, Event *, ALONE, .event = given)
NODE_CALLS(cuGraphAddBatchMemOpNode, cuGraphBatchMemOpNodeSetParams, cuGraphExecBatchMemOpNodeSetParams,
           NODE_MEMORY_OPERATIONS, const OperationsParameters *, ALONE, .operations = *given)
/* clang-format on */

CudaStatus cuGraphAddEmptyNode(NEW_NODE)
{
    return cuGraphAddNode(THAT_NODE, &(NodeParameters){.type = NODE_EMPTY});
}

CudaStatus cuGraphAddChildGraphNode(NEW_NODE, Graph *child)
{
    return cuGraphAddNode(THAT_NODE, &(NodeParameters){NODE_CHILD, .child.graph = child});
}

CudaStatus cuGraphExecChildGraphNodeSetParams(Executable *executable, Node *node, Graph *child)
{
    return cuGraphExecNodeSetParams(executable, node, &(NodeParameters){NODE_CHILD, .child.graph = child});
}

CudaStatus cuGraphAddMemAllocNode(NEW_NODE, AllocationParameters *allocation)
{
    if (!allocation)
        return CUDA_INVALID_VALUE;
    NodeParameters parameters = {NODE_ALLOCATION, .allocation = *allocation};
    CudaStatus status = cuGraphAddNode(THAT_NODE, &parameters);
    allocation->address = parameters.allocation.address;
    return status;
}

CudaStatus cuGraphAddMemFreeNode(NEW_NODE, uint64_t address)
{
    return cuGraphAddNode(THAT_NODE, &(NodeParameters){NODE_FREE, .freed_address = address});
}

static LaunchParameters launch_of(Contents *contents)
{
    const KernelWork *kernel = &contents->work.kernel;
    const uint32_t *grid = kernel->shape.grid, *block = kernel->shape.block;
    /* Rebuild the list after new parameters were set, as the program may have put its own pointers in the old
     * one. */
    if (!contents->arguments || contents->has_old_arguments) {
        free(contents->arguments);
        contents->arguments = kernel_work_arguments(kernel);
        contents->has_old_arguments = false;
    }
    return (LaunchParameters){.function = kernel->function,
                              .grid = {grid[0], grid[1], grid[2]},
                              .block = {block[0], block[1], block[2]},
                              .shared_bytes = (unsigned)kernel->shape.shared_bytes,
                              .arguments = contents->arguments};
}

#define GETTER(name, node_type, Answer, ...)                                                                 \
    CudaStatus name(Node *node, Answer *answer)                                                              \
    {                                                                                                        \
        if (!is_node_of(node, node_type) || !answer)                                                         \
            return CUDA_INVALID_VALUE;                                                                       \
        Contents *contents = &node->contents;                                                                \
        *answer = __VA_ARGS__;                                                                               \
        return CUDA_SUCCESS;                                                                                 \
    }

/* clang-format off */
GETTER(cuGraphKernelNodeGetParams, NODE_KERNEL, LaunchParameters, launch_of(contents))
GETTER(cuGraphKernelNodeGetParams_v2, NODE_KERNEL, KernelParameters,
       (KernelParameters){launch_of(contents), contents->work.kernel.function, context_current()})
GETTER(cuGraphMemcpyNodeGetParams, NODE_COPY, CopyWork, contents->work.copy)
GETTER(cuGraphMemsetNodeGetParams, NODE_FILL, FillWork, contents->work.fill)
GETTER(cuGraphHostNodeGetParams, NODE_HOST, HostParameters,
       (HostParameters){contents->work.host.function, contents->work.host.data})
GETTER(cuGraphChildGraphNodeGetGraph, NODE_CHILD, Graph *, contents->graphs[0])
GETTER(cuGraphEventRecordNodeGetEvent, NODE_EVENT_RECORD, Event *, contents->event)
GETTER(cuGraphEventWaitNodeGetEvent, NODE_EVENT_WAIT, Event *, contents->event)
GETTER(cuGraphMemAllocNodeGetParams, NODE_ALLOCATION, AllocationParameters, contents->allocation)
GETTER(cuGraphMemFreeNodeGetParams, NODE_FREE, uint64_t, graph_memory_address(contents->memory))
GETTER(cuGraphBatchMemOpNodeGetParams, NODE_MEMORY_OPERATIONS, OperationsParameters,
       (OperationsParameters){context_current(), contents->work.memory.count, contents->work.memory.operations, 0})
/* clang-format on */

CudaStatus cuGraphKernelNodeGetAttribute(Node *node, unsigned id, LaunchValue *value)
{
    return is_node_of(node, NODE_KERNEL) && value
               ? kernel_work_get_attribute(&node->contents.work.kernel, id, value)
               : CUDA_INVALID_VALUE;
}

/* In a graph, edges take the place of the attributes for programmatic launches and events, so those are
 * refused. */
CudaStatus cuGraphKernelNodeSetAttribute(Node *node, unsigned id, const LaunchValue *value)
{
    bool ties_launches =
        id == LAUNCH_STARTS_EARLY || id == LAUNCH_PROGRAMMATIC_EVENT || id == LAUNCH_COMPLETION_EVENT;
    return is_node_of(node, NODE_KERNEL) && value && !ties_launches
               ? kernel_work_set_attribute(&node->contents.work.kernel, id, value)
               : CUDA_INVALID_VALUE;
}

CudaStatus cuGraphKernelNodeCopyAttributes(Node *to, Node *from)
{
    if (!is_node_of(to, NODE_KERNEL) || !is_node_of(from, NODE_KERNEL))
        return CUDA_INVALID_VALUE;
    kernel_work_copy_attributes(&to->contents.work.kernel, &from->contents.work.kernel);
    return CUDA_SUCCESS;
}

/* The driver's calls and structures for graphs, as far as the runtime uses them too. */
#ifndef SMSIM_CUDA_DRIVER_GRAPHS_API_H
#define SMSIM_CUDA_DRIVER_GRAPHS_API_H

#include "sim/cuda/driver/events.h"
#include "sim/cuda/driver/placement.h"

typedef struct Graph Graph;
typedef struct Node Node;
typedef struct Executable Executable;
typedef struct UserObject UserObject;

/* CUgraphNodeType */
typedef enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_FILL,
    NODE_HOST,
    NODE_CHILD,
    NODE_EMPTY,
    NODE_EVENT_WAIT,
    NODE_EVENT_RECORD,
    NODE_SEMAPHORE_SIGNAL,
    NODE_SEMAPHORE_WAIT,
    NODE_ALLOCATION,
    NODE_FREE,
    NODE_MEMORY_OPERATIONS,
    NODE_CONDITIONAL,
    NODE_TYPES
} NodeType;

/* CUgraphEdgeData. A port is one of the ON_ constants of requests/commands.h. */
typedef struct {
    uint8_t from_port;
    uint8_t to_port;
    uint8_t is_programmatic;
    uint8_t reserved[5];
} EdgeData;

/* CUDA_KERNEL_NODE_PARAMS_v1 and, with a host function, cudaKernelNodeParams */
typedef struct {
    const void *function;
    Dim3 grid, block;
    unsigned shared_bytes;
    void **arguments;
    void **extra;
} LaunchParameters;

/* CUDA_KERNEL_NODE_PARAMS_v2 */
typedef struct {
    LaunchParameters launch;
    Function *kernel; /* used if the launch has no function */
    Context *context;
} KernelParameters;

/* CUDA_MEMCPY_NODE_PARAMS */
typedef struct {
    int flags, reserved;
    Context *context;
    CopyWork work;
} CopyParameters;

/* CUDA_HOST_NODE_PARAMS */
typedef struct {
    void (*function)(void *);
    void *data;
} HostParameters;

/* CUDA_CHILD_GRAPH_NODE_PARAMS */
typedef struct {
    Graph *graph;
    unsigned is_moved;
} ChildParameters;

/* CUDA_MEM_ALLOC_NODE_PARAMS */
typedef struct {
    Placement placement;
    uint64_t rest_of_pool[9];
    const AccessRight *accesses;
    size_t access_count;
    size_t bytes;
    uint64_t address;
} AllocationParameters;

/* CUDA_BATCH_MEM_OP_NODE_PARAMS */
typedef struct {
    Context *context;
    unsigned count;
    const MemoryOperation *operations;
    unsigned flags;
} OperationsParameters;

enum { CONDITIONAL_IF, CONDITIONAL_WHILE, CONDITIONAL_SWITCH };

/* CUDA_CONDITIONAL_NODE_PARAMS, without its context */
typedef struct {
    uint64_t handle;
    unsigned kind;
    unsigned body_count;
    Graph **bodies;
} ConditionalParameters;

/* CUgraphNodeParams */
typedef struct {
    NodeType type;
    int reserved[3];
    union {
        long long room[29];
        KernelParameters kernel;
        CopyParameters copy;
        FillWork fill;
        HostParameters host;
        ChildParameters child;
        Event *event;
        AllocationParameters allocation;
        uint64_t freed_address;
        OperationsParameters operations;
        ConditionalParameters conditional;
    };
    long long last_reserved;
} NodeParameters;

/* CUDA_GRAPH_INSTANTIATE_PARAMS */
typedef struct {
    uint64_t flags;
    Stream *upload_stream;
    Node *error_node;
    unsigned result;
} Instantiation;

/* CUgraphExecUpdateResultInfo */
typedef struct {
    unsigned result;
    Node *error_node;
    Node *error_from_node;
} UpdateOutcome;

/* The parameters and the arguments with which every call that adds a node starts. */
#define NEW_NODE Node **node, Graph *graph, Node *const *before, size_t count
#define THAT_NODE node, graph, before, count

CudaStatus cuGraphCreate(Graph **graph, unsigned flags);
CudaStatus cuGraphDestroy(Graph *graph);
CudaStatus cuGraphClone(Graph **clone, Graph *graph);
CudaStatus cuGraphAddNode(NEW_NODE, NodeParameters *parameters);
CudaStatus cuGraphAddNode_v2(Node **node, Graph *graph, Node *const *before, const EdgeData *data,
                             size_t count, NodeParameters *parameters);
CudaStatus cuGraphDestroyNode(Node *node);
CudaStatus cuGraphNodeSetParams(Node *node, NodeParameters *parameters);
CudaStatus cuGraphAddDependencies_v2(Graph *graph, Node *const *from, Node *const *to, const EdgeData *data,
                                     size_t count);
CudaStatus cuGraphRemoveDependencies_v2(Graph *graph, Node *const *from, Node *const *to,
                                        const EdgeData *data, size_t count);
CudaStatus cuGraphConditionalHandleCreate(uint64_t *handle, Graph *graph, Context *context,
                                          unsigned default_value, unsigned flags);

CudaStatus cuGraphGetNodes(Graph *graph, Node **nodes, size_t *count);
CudaStatus cuGraphGetRootNodes(Graph *graph, Node **nodes, size_t *count);
CudaStatus cuGraphGetEdges_v2(Graph *graph, Node **from, Node **to, EdgeData *data, size_t *count);
CudaStatus cuGraphNodeGetDependencies_v2(Node *node, Node **nodes, EdgeData *data, size_t *count);
CudaStatus cuGraphNodeGetDependentNodes_v2(Node *node, Node **nodes, EdgeData *data, size_t *count);
CudaStatus cuGraphNodeGetType(Node *node, NodeType *type);
CudaStatus cuGraphNodeFindInClone(Node **found, Node *original, Graph *clone);
CudaStatus cuGraphDebugDotPrint(Graph *graph, const char *path, unsigned flags);

CudaStatus cuGraphAddEmptyNode(NEW_NODE);
CudaStatus cuGraphAddMemsetNode(NEW_NODE, const FillWork *given, Context *context);
CudaStatus cuGraphMemsetNodeGetParams(Node *node, FillWork *answer);
CudaStatus cuGraphMemsetNodeSetParams(Node *node, const FillWork *given);
CudaStatus cuGraphExecMemsetNodeSetParams(Executable *executable, Node *node, const FillWork *given,
                                          Context *context);
CudaStatus cuGraphAddHostNode(NEW_NODE, const HostParameters *given);
CudaStatus cuGraphHostNodeGetParams(Node *node, HostParameters *answer);
CudaStatus cuGraphHostNodeSetParams(Node *node, const HostParameters *given);
CudaStatus cuGraphExecHostNodeSetParams(Executable *executable, Node *node, const HostParameters *given);
CudaStatus cuGraphAddChildGraphNode(NEW_NODE, Graph *child);
CudaStatus cuGraphChildGraphNodeGetGraph(Node *node, Graph **answer);
CudaStatus cuGraphExecChildGraphNodeSetParams(Executable *executable, Node *node, Graph *child);
CudaStatus cuGraphAddEventRecordNode(NEW_NODE, Event *given);
CudaStatus cuGraphEventRecordNodeGetEvent(Node *node, Event **answer);
CudaStatus cuGraphEventRecordNodeSetEvent(Node *node, Event *given);
CudaStatus cuGraphExecEventRecordNodeSetEvent(Executable *executable, Node *node, Event *given);
CudaStatus cuGraphAddEventWaitNode(NEW_NODE, Event *given);
CudaStatus cuGraphEventWaitNodeGetEvent(Node *node, Event **answer);
CudaStatus cuGraphEventWaitNodeSetEvent(Node *node, Event *given);
CudaStatus cuGraphExecEventWaitNodeSetEvent(Executable *executable, Node *node, Event *given);
CudaStatus cuGraphAddMemAllocNode(NEW_NODE, AllocationParameters *allocation);
CudaStatus cuGraphMemAllocNodeGetParams(Node *node, AllocationParameters *answer);
CudaStatus cuGraphAddMemFreeNode(NEW_NODE, uint64_t address);
CudaStatus cuGraphMemFreeNodeGetParams(Node *node, uint64_t *answer);
CudaStatus cuGraphMemcpyNodeGetParams(Node *node, CopyWork *answer);
CudaStatus cuGraphAddKernelNode(NEW_NODE, const LaunchParameters *given);
CudaStatus cuGraphKernelNodeSetParams(Node *node, const LaunchParameters *given);
CudaStatus cuGraphExecKernelNodeSetParams(Executable *executable, Node *node, const LaunchParameters *given);
CudaStatus cuGraphKernelNodeGetParams(Node *node, LaunchParameters *answer);
CudaStatus cuGraphKernelNodeGetAttribute(Node *node, unsigned id, LaunchValue *value);
CudaStatus cuGraphKernelNodeSetAttribute(Node *node, unsigned id, const LaunchValue *value);
CudaStatus cuGraphKernelNodeCopyAttributes(Node *to, Node *from);

CudaStatus cuGraphInstantiateWithFlags(Executable **executable, Graph *graph, unsigned long long flags);
CudaStatus cuGraphInstantiateWithParams(Executable **executable, Graph *graph, Instantiation *how);
CudaStatus cuGraphExecDestroy(Executable *executable);
CudaStatus cuGraphExecGetFlags(Executable *executable, uint64_t *flags);
CudaStatus cuGraphExecUpdate_v2(Executable *executable, Graph *graph, UpdateOutcome *outcome);
CudaStatus cuGraphExecNodeSetParams(Executable *executable, Node *node, NodeParameters *parameters);
CudaStatus cuGraphNodeSetEnabled(Executable *executable, Node *node, unsigned is_enabled);
CudaStatus cuGraphNodeGetEnabled(Executable *executable, Node *node, unsigned *is_enabled);
CudaStatus cuGraphUpload(Executable *executable, Stream *stream);
CudaStatus cuGraphLaunch(Executable *executable, Stream *stream);

CudaStatus cuDeviceGraphMemTrim(int device);
CudaStatus cuDeviceGetGraphMemAttribute(int device, unsigned attribute, uint64_t *value);
CudaStatus cuDeviceSetGraphMemAttribute(int device, unsigned attribute, const uint64_t *value);

CudaStatus cuUserObjectCreate(UserObject **object, void *data, void (*destroy)(void *), unsigned references,
                              unsigned flags);
CudaStatus cuUserObjectRetain(UserObject *object, unsigned count);
CudaStatus cuUserObjectRelease(UserObject *object, unsigned count);
CudaStatus cuGraphRetainUserObject(Graph *graph, UserObject *object, unsigned count, unsigned flags);
CudaStatus cuGraphReleaseUserObject(Graph *graph, UserObject *object, unsigned count);

CudaStatus cuStreamBeginCapture_v2(Stream *stream, unsigned mode);
CudaStatus cuStreamBeginCaptureToGraph(Stream *stream, Graph *graph, Node *const *before,
                                       const EdgeData *data, size_t count, unsigned mode);
CudaStatus cuStreamEndCapture(Stream *stream, Graph **graph);
CudaStatus cuStreamIsCapturing(Stream *stream, unsigned *state);
CudaStatus cuStreamGetCaptureInfo(Stream *stream, unsigned *state, uint64_t *id);
CudaStatus cuStreamGetCaptureInfo_v2(Stream *stream, unsigned *state, uint64_t *id, Graph **graph,
                                     Node ***last, size_t *count);
CudaStatus cuStreamGetCaptureInfo_v3(Stream *stream, unsigned *state, uint64_t *id, Graph **graph,
                                     Node ***last, EdgeData **data, size_t *count);
CudaStatus cuStreamUpdateCaptureDependencies(Stream *stream, Node *const *nodes, size_t count,
                                             unsigned flags);
CudaStatus cuStreamUpdateCaptureDependencies_v2(Stream *stream, Node *const *nodes, const EdgeData *data,
                                                size_t count, unsigned flags);
CudaStatus cuThreadExchangeStreamCaptureMode(unsigned *mode);

#endif

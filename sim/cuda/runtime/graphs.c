/* Graphs and capture. */
#include "sim/cuda/driver/graphs/api.h"
#include "sim/cuda/runtime/runtime.h"

/* clang-format off */
SAME_AS(cudaGraphCreate, cuGraphCreate, (Graph **graph, unsigned flags), graph, flags)
SAME_AS(cudaGraphDestroy, cuGraphDestroy, (Graph *graph), graph)
SAME_AS(cudaGraphClone, cuGraphClone, (Graph **clone, Graph *graph), clone, graph)
SAME_AS(cudaGraphDestroyNode, cuGraphDestroyNode, (Node *node), node)
SAME_AS(cudaGraphConditionalHandleCreate, cuGraphConditionalHandleCreate,
        (uint64_t *handle, Graph *graph, unsigned value, unsigned flags), handle, graph, NULL, value, flags)
SAME_AS(cudaGraphGetNodes, cuGraphGetNodes, (Graph *graph, Node **nodes, size_t *count), graph, nodes, count)
SAME_AS(cudaGraphGetRootNodes, cuGraphGetRootNodes, (Graph *graph, Node **nodes, size_t *count),
        graph, nodes, count)
SAME_AS(cudaGraphNodeGetType, cuGraphNodeGetType, (Node *node, NodeType *type), node, type)
SAME_AS(cudaGraphNodeFindInClone, cuGraphNodeFindInClone, (Node **found, Node *original, Graph *clone),
        found, original, clone)
SAME_AS(cudaGraphDebugDotPrint, cuGraphDebugDotPrint, (Graph *graph, const char *path, unsigned flags),
        graph, path, flags)

SAME_AS(cudaGraphInstantiate, cuGraphInstantiateWithFlags,
        (Executable **executable, Graph *graph, unsigned long long flags), executable, graph, flags)
SAME_AS(cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags,
        (Executable **executable, Graph *graph, unsigned long long flags), executable, graph, flags)
SAME_AS_WITH_VARIANT(cudaGraphInstantiateWithParams, _ptsz, cuGraphInstantiateWithParams,
                     (Executable **executable, Graph *graph, Instantiation *how), executable, graph, how)
SAME_AS(cudaGraphExecDestroy, cuGraphExecDestroy, (Executable *executable), executable)
SAME_AS(cudaGraphExecGetFlags, cuGraphExecGetFlags, (Executable *executable, uint64_t *flags), executable, flags)
SAME_AS(cudaGraphExecUpdate, cuGraphExecUpdate_v2,
        (Executable *executable, Graph *graph, UpdateOutcome *outcome), executable, graph, outcome)
SAME_AS(cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled, (Executable *executable, Node *node, unsigned is_enabled),
        executable, node, is_enabled)
SAME_AS(cudaGraphNodeGetEnabled, cuGraphNodeGetEnabled,
        (Executable *executable, Node *node, unsigned *is_enabled), executable, node, is_enabled)
SAME_AS_WITH_VARIANT(cudaGraphUpload, _ptsz, cuGraphUpload, (Executable *executable, Stream *stream),
                     executable, stream)
SAME_AS_WITH_VARIANT(cudaGraphLaunch, _ptsz, cuGraphLaunch, (Executable *executable, Stream *stream),
                     executable, stream)

SAME_AS(cudaDeviceGraphMemTrim, cuDeviceGraphMemTrim, (int device), device)
SAME_AS(cudaDeviceGetGraphMemAttribute, cuDeviceGetGraphMemAttribute,
        (int device, unsigned attribute, uint64_t *value), device, attribute, value)
SAME_AS(cudaDeviceSetGraphMemAttribute, cuDeviceSetGraphMemAttribute,
        (int device, unsigned attribute, const uint64_t *value), device, attribute, value)

SAME_AS(cudaUserObjectCreate, cuUserObjectCreate,
        (UserObject **object, void *data, void (*destroy)(void *), unsigned references, unsigned flags),
        object, data, destroy, references, flags)
SAME_AS(cudaUserObjectRetain, cuUserObjectRetain, (UserObject *object, unsigned count), object, count)
SAME_AS(cudaUserObjectRelease, cuUserObjectRelease, (UserObject *object, unsigned count), object, count)
SAME_AS(cudaGraphRetainUserObject, cuGraphRetainUserObject,
        (Graph *graph, UserObject *object, unsigned count, unsigned flags), graph, object, count, flags)
SAME_AS(cudaGraphReleaseUserObject, cuGraphReleaseUserObject, (Graph *graph, UserObject *object, unsigned count),
        graph, object, count)

SAME_AS_WITH_VARIANT(cudaStreamBeginCapture, _ptsz, cuStreamBeginCapture_v2, (Stream *stream, unsigned mode),
                     stream, mode)
SAME_AS_WITH_VARIANT(cudaStreamBeginCaptureToGraph, _ptsz, cuStreamBeginCaptureToGraph,
                     (Stream *stream, Graph *graph, Node *const *before, const EdgeData *data, size_t count,
                      unsigned mode), stream, graph, before, data, count, mode)
SAME_AS_WITH_VARIANT(cudaStreamEndCapture, _ptsz, cuStreamEndCapture, (Stream *stream, Graph **graph),
                     stream, graph)
SAME_AS_WITH_VARIANT(cudaStreamIsCapturing, _ptsz, cuStreamIsCapturing, (Stream *stream, unsigned *state),
                     stream, state)
SAME_AS(cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode, (unsigned *mode), mode)

/* CUDA 12 has two forms of each of these calls: one without edge data, and a later one with a suffix. CUDA 13
 * keeps only the later form, under the plain name. */
#if CUDA_RELEASE < 13
#define LATER(name, version) name##version
SAME_AS(cudaGraphGetEdges, cuGraphGetEdges_v2, (Graph *graph, Node **from, Node **to, size_t *count),
        graph, from, to, NULL, count)
SAME_AS(cudaGraphNodeGetDependencies, cuGraphNodeGetDependencies_v2, (Node *node, Node **nodes, size_t *count),
        node, nodes, NULL, count)
SAME_AS(cudaGraphNodeGetDependentNodes, cuGraphNodeGetDependentNodes_v2,
        (Node *node, Node **nodes, size_t *count), node, nodes, NULL, count)
SAME_AS(cudaGraphAddDependencies, cuGraphAddDependencies_v2,
        (Graph *graph, Node *const *from, Node *const *to, size_t count), graph, from, to, NULL, count)
SAME_AS(cudaGraphRemoveDependencies, cuGraphRemoveDependencies_v2,
        (Graph *graph, Node *const *from, Node *const *to, size_t count), graph, from, to, NULL, count)
SAME_AS_WITH_VARIANT(cudaStreamGetCaptureInfo, _ptsz, cuStreamGetCaptureInfo,
                     (Stream *stream, unsigned *state, uint64_t *id), stream, state, id)
SAME_AS_WITH_VARIANT(cudaStreamGetCaptureInfo_v2, _ptsz, cuStreamGetCaptureInfo_v2,
                     (Stream *stream, unsigned *state, uint64_t *id, Graph **graph, Node ***last, size_t *count),
                     stream, state, id, graph, last, count)
SAME_AS_WITH_VARIANT(cudaStreamUpdateCaptureDependencies, _ptsz, cuStreamUpdateCaptureDependencies,
                     (Stream *stream, Node *const *nodes, size_t count, unsigned flags),
                     stream, nodes, count, flags)
#else
#define LATER(name, version) name
#endif
SAME_AS(LATER(cudaGraphGetEdges, _v2), cuGraphGetEdges_v2,
        (Graph *graph, Node **from, Node **to, EdgeData *data, size_t *count), graph, from, to, data, count)
SAME_AS(LATER(cudaGraphNodeGetDependencies, _v2), cuGraphNodeGetDependencies_v2,
        (Node *node, Node **nodes, EdgeData *data, size_t *count), node, nodes, data, count)
SAME_AS(LATER(cudaGraphNodeGetDependentNodes, _v2), cuGraphNodeGetDependentNodes_v2,
        (Node *node, Node **nodes, EdgeData *data, size_t *count), node, nodes, data, count)
SAME_AS(LATER(cudaGraphAddDependencies, _v2), cuGraphAddDependencies_v2,
        (Graph *graph, Node *const *from, Node *const *to, const EdgeData *data, size_t count),
        graph, from, to, data, count)
SAME_AS(LATER(cudaGraphRemoveDependencies, _v2), cuGraphRemoveDependencies_v2,
        (Graph *graph, Node *const *from, Node *const *to, const EdgeData *data, size_t count),
        graph, from, to, data, count)
SAME_AS_WITH_VARIANT(LATER(cudaStreamGetCaptureInfo, _v3), _ptsz, cuStreamGetCaptureInfo_v3,
                     (Stream *stream, unsigned *state, uint64_t *id, Graph **graph, Node ***last,
                      EdgeData **data, size_t *count), stream, state, id, graph, last, data, count)
SAME_AS_WITH_VARIANT(LATER(cudaStreamUpdateCaptureDependencies, _v2), _ptsz,
                     cuStreamUpdateCaptureDependencies_v2,
                     (Stream *stream, Node *const *nodes, const EdgeData *data, size_t count, unsigned flags),
                     stream, nodes, data, count, flags)
/* clang-format on */

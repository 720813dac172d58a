/* The calls that begin, steer and end a capture. */
#include "sim/cuda/driver/graphs/captures.h"

/* CUstreamCaptureStatus */
enum { NOT_CAPTURING, CAPTURING, INVALIDATED };
enum { REPLACES_DEPENDENCIES = 1 };

/* Captures into `graph`, or into a new graph if that is NULL. */
static CudaStatus begin(Stream *stream, Graph *graph, const Edges *before, unsigned mode)
{
    StreamState *state = stream_state(stream);
    if (!state || mode > CAPTURE_RELAXED)
        return state ? CUDA_INVALID_VALUE : CUDA_INVALID_HANDLE;
    smsim_lock();
    CudaStatus status = !state->id        ? CUDA_CAPTURE_UNSUPPORTED
                        : state->captured ? CUDA_ILLEGAL_STATE
                                          : CUDA_SUCCESS;
    if (!status)
        capture_merge(&capture_begin(state, graph, mode)->streams->last, before);
    smsim_unlock();
    return status;
}

WITH_PER_THREAD_VARIANT(cuStreamBeginCapture_v2, _ptsz, (Stream * stream, unsigned mode), stream, mode)
{
    return begin(stream, NULL, &(Edges){0}, mode);
}

WITH_PER_THREAD_VARIANT(cuStreamBeginCapture, _ptsz, (Stream * stream), stream)
{
    return cuStreamBeginCapture_v2(stream, CAPTURE_GLOBAL);
}

WITH_PER_THREAD_VARIANT(cuStreamBeginCaptureToGraph, _ptsz,
                        (Stream * stream, Graph *graph, Node *const *before, const EdgeData *data,
                         size_t count, unsigned mode),
                        stream, graph, before, data, count, mode)
{
    Edges edges = {0};
    CudaStatus status =
        is_graph(graph) ? edges_from_list(&edges, graph, before, data, count) : CUDA_INVALID_VALUE;
    status = status ? status : begin(stream, graph, &edges, mode);
    edges_free(&edges);
    return status;
}

/* Whether the stream that began the capture has waited for all the work of the other streams in it. */
static bool is_joined(const Capture *capture)
{
    uint64_t visit = graph_visit_before(&capture->origin->captured->last);
    for (const CapturedStream *stream = capture->streams; stream; stream = stream->next) {
        for (size_t i = 0; stream->has_work && i < stream->last.count; i++) {
            if (stream->last.nodes[i]->visit != visit)
                return false;
        }
    }
    return true;
}

/* If the capture created its graph and the program does not get it, `unwanted` gets it, for the caller to
 * free. */
static CudaStatus end(const StreamState *state, Graph **graph, Graph **unwanted)
{
    if (!state->captured)
        return CUDA_ILLEGAL_STATE;
    Capture *capture = state->captured->capture;
    if (capture->origin != state) {
        capture->is_invalid = true;
        return CUDA_CAPTURE_UNMATCHED;
    }
    bool is_stranger = capture->mode != CAPTURE_RELAXED && !pthread_equal(capture->thread, pthread_self());
    CudaStatus status = is_stranger           ? CUDA_CAPTURE_WRONG_THREAD
                        : capture->is_invalid ? CUDA_CAPTURE_INVALIDATED
                        : is_joined(capture)  ? CUDA_SUCCESS
                                              : CUDA_CAPTURE_UNJOINED;
    if (!status && graph)
        *graph = capture->graph;
    else if (capture->owns_graph)
        *unwanted = capture->graph;
    capture_end(capture);
    return status;
}

WITH_PER_THREAD_VARIANT(cuStreamEndCapture, _ptsz, (Stream * stream, Graph **graph), stream, graph)
{
    const StreamState *state = stream_state(stream);
    Graph *unwanted = NULL;
    if (graph)
        *graph = NULL;
    smsim_lock();
    CudaStatus status = state ? end(state, graph, &unwanted) : CUDA_INVALID_HANDLE;
    smsim_unlock();
    if (unwanted)
        graph_free(unwanted);
    return status;
}

static CudaStatus describe(const CapturedStream *stream, uint64_t *id, Graph **graph, Node ***last,
                           EdgeData **data, size_t *count)
{
    for (size_t i = 0; last && !data && i < stream->last.count; i++) {
        if (!edge_is_plain(stream->last.data[i]))
            return CUDA_LOSSY_QUERY;
    }
    (void)GIVE(id, stream->capture->id);
    (void)GIVE(graph, stream->capture->graph);
    (void)GIVE(last, stream->last.nodes);
    (void)GIVE(data, stream->last.data);
    (void)GIVE(count, stream->last.count);
    return CUDA_SUCCESS;
}

WITH_PER_THREAD_VARIANT(cuStreamGetCaptureInfo_v3, _ptsz,
                        (Stream * stream, unsigned *state, uint64_t *id, Graph **graph, Node ***last,
                         EdgeData **data, size_t *count),
                        stream, state, id, graph, last, data, count)
{
    const StreamState *asked = stream_state(stream);
    if (!asked || !state || (data && !last))
        return asked ? CUDA_INVALID_VALUE : CUDA_INVALID_HANDLE;
    smsim_lock();
    const CapturedStream *captured = asked->captured;
    *state = !captured ? NOT_CAPTURING : captured->capture->is_invalid ? INVALIDATED : CAPTURING;
    CudaStatus status = capture_blocks(asked) ? CUDA_CAPTURE_IMPLICIT
                        : captured            ? describe(captured, id, graph, last, data, count)
                                              : CUDA_SUCCESS;
    smsim_unlock();
    return status;
}

WITH_PER_THREAD_VARIANT(cuStreamGetCaptureInfo_v2, _ptsz,
                        (Stream * stream, unsigned *state, uint64_t *id, Graph **graph, Node ***last,
                         size_t *count),
                        stream, state, id, graph, last, count)
{
    return cuStreamGetCaptureInfo_v3(stream, state, id, graph, last, NULL, count);
}

WITH_PER_THREAD_VARIANT(cuStreamGetCaptureInfo, _ptsz, (Stream * stream, unsigned *state, uint64_t *id),
                        stream, state, id)
{
    return cuStreamGetCaptureInfo_v3(stream, state, id, NULL, NULL, NULL, NULL);
}

WITH_PER_THREAD_VARIANT(cuStreamIsCapturing, _ptsz, (Stream * stream, unsigned *state), stream, state)
{
    return cuStreamGetCaptureInfo(stream, state, NULL);
}

WITH_PER_THREAD_VARIANT(cuStreamUpdateCaptureDependencies_v2, _ptsz,
                        (Stream * stream, Node *const *nodes, const EdgeData *data, size_t count,
                         unsigned flags),
                        stream, nodes, data, count, flags)
{
    const StreamState *state = stream_state(stream);
    if (!state || flags > REPLACES_DEPENDENCIES)
        return state ? CUDA_INVALID_VALUE : CUDA_INVALID_HANDLE;
    smsim_lock();
    CapturedStream *captured = state->captured;
    Edges edges = {0};
    CudaStatus status = !captured ? CUDA_ILLEGAL_STATE
                        : captured->capture->is_invalid
                            ? CUDA_CAPTURE_INVALIDATED
                            : edges_from_list(&edges, captured->capture->graph, nodes, data, count);
    if (!status) {
        captured->last.count = flags ? 0 : captured->last.count;
        capture_merge(&captured->last, &edges);
    }
    smsim_unlock();
    edges_free(&edges);
    return status;
}

WITH_PER_THREAD_VARIANT(cuStreamUpdateCaptureDependencies, _ptsz,
                        (Stream * stream, Node *const *nodes, size_t count, unsigned flags), stream, nodes,
                        count, flags)
{
    return cuStreamUpdateCaptureDependencies_v2(stream, nodes, NULL, count, flags);
}

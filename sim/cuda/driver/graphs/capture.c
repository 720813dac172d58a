/* What the driver's calls do in a stream that is being captured. */
#include "sim/cuda/driver/capture.h"

#include "sim/cuda/driver/graphs/captures.h"
#include "sim/cuda/driver/graphs/conditions.h"
#include "sim/cuda/driver/graphs/graph_memory.h"

/* An event that was recorded in a capture: the nodes that a wait for it must follow. */
typedef struct CapturedRecord {
    uint64_t capture;
    Edges last;
} CapturedRecord;

static Capture *captures;
static uint64_t last_id;
static _Thread_local unsigned thread_mode;

static void join(Capture *capture, StreamState *stream)
{
    stream->captured = graph_allocate(1, sizeof *stream->captured);
    *stream->captured = (CapturedStream){.capture = capture, .state = stream, .next = capture->streams};
    capture->streams = stream->captured;
}

Capture *capture_begin(StreamState *origin, Graph *graph, unsigned mode)
{
    Capture *capture = graph_allocate(1, sizeof *capture);
    *capture = (Capture){.id = ++last_id,
                         .graph = graph ? graph : graph_new(),
                         .owns_graph = !graph,
                         .mode = mode,
                         .thread = pthread_self(),
                         .origin = origin,
                         .next = captures};
    join(capture, origin);
    return captures = capture;
}

void capture_end(Capture *capture)
{
    while (capture->streams) {
        CapturedStream *stream = capture->streams;
        capture->streams = stream->next;
        stream->state->captured = NULL;
        edges_free(&stream->last);
        free(stream);
    }
    Capture **place = &captures;
    while (*place != capture)
        place = &(*place)->next;
    *place = capture->next;
    free(capture);
}

static void abandon(Capture *capture)
{
    Graph *graph = capture->owns_graph ? capture->graph : NULL;
    capture_end(capture);
    if (graph)
        graph_free(graph);
}

void capture_forget_stream(StreamState *stream)
{
    smsim_lock();
    if (stream->captured && stream->captured->capture->origin == stream)
        abandon(stream->captured->capture);
    smsim_unlock();
}

void graphs_reset(void)
{
    smsim_lock();
    graph_memory_reset();
    conditions_reset();
    while (captures)
        abandon(captures);
    smsim_unlock();
}

bool capture_uses(const Graph *graph)
{
    bool is_used = false;
    smsim_lock();
    for (const Capture *capture = captures; capture; capture = capture->next)
        is_used |= graph_is_inside(capture->graph, graph);
    smsim_unlock();
    return is_used;
}

static CudaStatus invalidate(Capture *capture, CudaStatus reason)
{
    reason = capture->is_invalid ? CUDA_CAPTURE_INVALIDATED : reason;
    capture->is_invalid = true;
    return reason;
}

/* Invalidates every capture that meets the test. */
static CudaStatus invalidate_all(bool (*is_affected)(const Capture *), CudaStatus reason)
{
    CudaStatus status = CUDA_SUCCESS;
    smsim_lock();
    for (Capture *capture = captures; capture; capture = capture->next) {
        if (is_affected(capture)) {
            capture->is_invalid = true;
            status = reason;
        }
    }
    smsim_unlock();
    return status;
}

static bool has_blocking_stream(const Capture *capture)
{
    const CapturedStream *stream = capture->streams;
    while (stream && stream->state->flags & STREAM_NON_BLOCKING)
        stream = stream->next;
    return stream;
}

bool capture_blocks(const StreamState *stream)
{
    const Capture *capture = stream->id ? NULL : captures;
    while (capture && !has_blocking_stream(capture))
        capture = capture->next;
    return capture;
}

CudaStatus capture_check_stream(const StreamState *stream)
{
    if (!stream->id)
        return invalidate_all(has_blocking_stream, CUDA_CAPTURE_IMPLICIT);
    smsim_lock();
    CudaStatus status =
        stream->captured ? invalidate(stream->captured->capture, CUDA_CAPTURE_UNSUPPORTED) : CUDA_SUCCESS;
    smsim_unlock();
    return status;
}

static bool is_any(const Capture *capture)
{
    return capture;
}

CudaStatus capture_check_device(void)
{
    return invalidate_all(is_any, CUDA_CAPTURE_UNSUPPORTED);
}

static bool forbids_unsafe_calls(const Capture *capture)
{
    if (thread_mode == CAPTURE_RELAXED || capture->mode == CAPTURE_RELAXED)
        return false;
    return pthread_equal(capture->thread, pthread_self()) ||
           (thread_mode == CAPTURE_GLOBAL && capture->mode == CAPTURE_GLOBAL);
}

CudaStatus capture_check_unsafe_call(void)
{
    return invalidate_all(forbids_unsafe_calls, CUDA_CAPTURE_UNSUPPORTED);
}

CudaStatus cuThreadExchangeStreamCaptureMode(unsigned *mode)
{
    if (!mode || *mode > CAPTURE_RELAXED)
        return CUDA_INVALID_VALUE;
    unsigned earlier = thread_mode;
    thread_mode = *mode;
    *mode = earlier;
    return CUDA_SUCCESS;
}

/* NULL unless the event's latest record is in a capture that is still under way. */
static Capture *capture_of(const Event *event)
{
    Capture *capture = event->captured ? captures : NULL;
    while (capture && capture->id != event->captured->capture)
        capture = capture->next;
    return capture;
}

CudaStatus capture_check_event(const Event *event)
{
    smsim_lock();
    Capture *capture = capture_of(event);
    if (capture)
        capture->is_invalid = true;
    smsim_unlock();
    return event->captured ? CUDA_CAPTURED_EVENT : CUDA_SUCCESS;
}

void capture_forget_event(Event *event)
{
    smsim_lock();
    if (event->captured)
        edges_free(&event->captured->last);
    free(event->captured);
    event->captured = NULL;
    smsim_unlock();
}

void capture_merge(Edges *last, const Edges *edges)
{
    for (size_t i = 0; i < edges->count; i++) {
        size_t place = edges_find(last, edges->nodes[i]);
        if (place >= last->count)
            edges_append(last, edges->nodes[i], edges->data[i]);
        else if (edges->data[i].from_port == ON_FINISH)
            last->data[place] = edges->data[i];
    }
}

static void record(Event *event, const Capture *capture, const Edges *last)
{
    capture_forget_event(event);
    *event->recorded = (After){0};
    event->captured = graph_allocate(1, sizeof *event->captured);
    event->captured->capture = capture->id;
    capture_merge(&event->captured->last, last);
}

/* Adds a node after the stream's latest ones. An edge of a kind that the new node does not allow becomes a
 * plain edge. */
static Node *append(CapturedStream *stream, Contents contents, bool starts_early)
{
    for (size_t i = 0; i < stream->last.count; i++) {
        EdgeData *data = &stream->last.data[i];
        if (starts_early && edge_is_plain(*data))
            *data = (EdgeData){.from_port = ON_TRIGGER, .is_programmatic = true};
        if (!edge_is_valid(stream->last.nodes[i], contents.type, *data))
            *data = (EdgeData){0};
    }
    Node *node = graph_add(stream->capture->graph, contents, &stream->last);
    stream->last.count = 0;
    edges_append(&stream->last, node, (EdgeData){0});
    stream->has_work = true;
    return node;
}

/* A launch's programmatic attributes and events become edges. The node takes its stream's priority, unless
 * the launch has its own. */
static void append_kernel(CapturedStream *stream, const KernelWork *kernel)
{
    Work work = {WORK_KERNEL, .kernel = *kernel};
    work.kernel.shape.starts_early = false;
    work.kernel.programmatic_event = work.kernel.completion_event = (LaunchEvent){0};
    work.kernel.priority = kernel->has_priority ? kernel->priority : stream->state->priority;
    work.kernel.has_priority = true;
    Node *node = append(stream, contents_of_work(&work), kernel->shape.starts_early);
    EdgeData trigger = {.from_port = (uint8_t)launch_event_point(&kernel->programmatic_event),
                        .is_programmatic = true};
    if (kernel->programmatic_event.event)
        record(kernel->programmatic_event.event, stream->capture, &(Edges){&node, &trigger, 1});
    if (kernel->completion_event.event)
        record(kernel->completion_event.event, stream->capture,
               &(Edges){&node, &(EdgeData){.from_port = ON_BLOCKS_STARTED}, 1});
}

/* Takes the lock. Returns the captured stream, or NULL if the stream is not being captured or its capture is
 * invalid. */
static CapturedStream *enter(const StreamState *stream, CudaStatus *status)
{
    smsim_lock();
    CapturedStream *captured = stream ? stream->captured : NULL;
    *status = captured && captured->capture->is_invalid ? CUDA_CAPTURE_INVALIDATED : CUDA_SUCCESS;
    return *status ? NULL : captured;
}

static bool leave(const StreamState *stream)
{
    bool is_captured = stream && stream->captured;
    smsim_unlock();
    return is_captured;
}

bool capture_work(StreamState *stream, const Work *work, CudaStatus *status)
{
    if (stream->captured && work->kind == WORK_KERNEL && (*status = kernel_check(&work->kernel)))
        return true;
    CapturedStream *captured = enter(stream, status);
    if (captured && work->kind == WORK_KERNEL)
        append_kernel(captured, &work->kernel);
    else if (captured && work->kind != WORK_EMPTY)
        append(captured, contents_of_work(work), false);
    return leave(stream);
}

bool capture_record(StreamState *stream, Event *event, bool is_external, CudaStatus *status)
{
    CapturedStream *captured = enter(stream, status);
    if (captured && is_external)
        append(captured, contents_of_event(NODE_EVENT_RECORD, event), false);
    else if (captured)
        record(event, captured->capture, &captured->last);
    return leave(stream);
}

static CudaStatus wait_for_captured(StreamState *stream, const Event *event, Capture *capture)
{
    if (capture->is_invalid || !stream->id)
        return invalidate(capture, CUDA_CAPTURE_IMPLICIT);
    if (!stream->captured)
        join(capture, stream);
    if (stream->captured->capture != capture) {
        capture->is_invalid = true;
        return invalidate(stream->captured->capture, CUDA_CAPTURE_MERGE);
    }
    capture_merge(&stream->captured->last, &event->captured->last);
    return CUDA_SUCCESS;
}

bool capture_wait(StreamState *stream, Event *event, bool is_external, CudaStatus *status)
{
    /* Waiting for an event from outside the capture is an error only while that event's work is
     * unfinished. */
    bool is_pending =
        stream->captured && !is_external && !event->captured && cuEventQuery(event) == CUDA_NOT_READY;
    CapturedStream *captured = enter(stream, status);
    Capture *source = *status ? NULL : capture_of(event);
    if (captured && is_external)
        append(captured, contents_of_event(NODE_EVENT_WAIT, event), false);
    else if (source)
        *status = wait_for_captured(stream, event, source);
    else if (captured && is_pending)
        *status = invalidate(captured->capture, CUDA_CAPTURE_ISOLATION);
    return leave(stream) || source;
}

/* Adds no node if `parameters` is NULL. contents_make may call smsim, which releases the lock, so the capture
 * may have ended by the time it returns. */
static bool capture_node(const StreamState *stream, NodeParameters *parameters, CudaStatus *status)
{
    CapturedStream *captured = enter(stream, status);
    Contents contents;
    if (captured && parameters)
        *status = contents_make(&contents, captured->capture->graph, &captured->last, parameters);
    if (captured && parameters && !*status && stream->captured)
        append(stream->captured, contents, false);
    return leave(stream);
}

bool capture_allocation(Stream *stream, size_t bytes, uint64_t *address, CudaStatus *status)
{
    Placement placement = {.type = ALLOCATION_PINNED, .place.type = PLACE_DEVICE};
    NodeParameters parameters = {NODE_ALLOCATION, .allocation = {.placement = placement, .bytes = bytes}};
    if (!capture_node(stream_state(stream), bytes ? &parameters : NULL, status))
        return false;
    *address = parameters.allocation.address;
    return true;
}

bool capture_free(Stream *stream, uint64_t address, CudaStatus *status)
{
    NodeParameters parameters = {NODE_FREE, .freed_address = address};
    if (capture_node(stream_state(stream), address ? &parameters : NULL, status))
        return true;
    GraphMemory *memory = graph_memory_at(address);
    Order order;
    *status = memory ? smsim_stream_order(stream, false, &order) : CUDA_SUCCESS;
    if (memory && !*status)
        *status = graph_memory_release(memory, order, &(uint64_t){0});
    return memory;
}

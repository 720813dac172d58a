#include "sim/cuda/driver/streams.h"

#include "sim/cuda/driver/capture.h"
#include "sim/cuda/driver/host_calls.h"
#include "sim/cuda/driver/managed.h"
#include "sim/cuda/driver/memory_operations.h"
#include "sim/cuda/driver/pools.h"

/* A stream's handle is its number times this step. Numbers are never reused, so a stale handle is
 * recognised. */
enum { STREAM_HANDLE_STEP = 256, LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

static StreamState legacy_stream = {.exists = true};
static StreamState **streams;
static size_t stream_count;
static _Thread_local Stream *own_stream;
_Thread_local bool smsim_null_stream_is_per_thread;

CudaStatus cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = 0;
    if (greatest)
        *greatest = smsim_device()->greatest_priority;
    return CUDA_SUCCESS;
}

CudaStatus cuStreamCreateWithPriority(Stream **stream, unsigned flags, int priority)
{
    CudaStatus status = stream && flags <= STREAM_NON_BLOCKING ? context_check() : CUDA_INVALID_VALUE;
    if (status)
        return status;
    StreamState *state = malloc(sizeof *state);
    priority = nearest_valid_priority(priority);
    smsim_lock();
    StreamState **grown = state ? reallocarray(streams, stream_count + 1, sizeof(StreamState *)) : NULL;
    if (grown) {
        streams = grown;
        streams[stream_count++] = state;
        *state = (StreamState){.id = stream_count, .exists = true, .flags = flags, .priority = priority};
        *stream = pointer_to(stream_count * STREAM_HANDLE_STEP);
    } else {
        free(state);
    }
    smsim_unlock();
    return grown ? CUDA_SUCCESS : CUDA_OUT_OF_MEMORY;
}

CudaStatus cuStreamCreate(Stream **stream, unsigned flags)
{
    return cuStreamCreateWithPriority(stream, flags, 0);
}

StreamState *stream_state(Stream *stream)
{
    if ((uintptr_t)stream == PER_THREAD_STREAM || (!stream && smsim_null_stream_is_per_thread)) {
        if (!own_stream)
            cuStreamCreate(&own_stream, 0);
        stream = own_stream;
    }
    if ((uintptr_t)stream <= LEGACY_STREAM)
        return &legacy_stream;
    size_t index = (uintptr_t)stream / STREAM_HANDLE_STEP - 1;
    smsim_lock();
    StreamState *state = index < stream_count && streams[index]->exists ? streams[index] : NULL;
    smsim_unlock();
    return state;
}

CudaStatus smsim_stream_check(Stream *stream)
{
    return stream_state(stream) ? CUDA_SUCCESS : CUDA_INVALID_HANDLE;
}

CudaStatus cuStreamDestroy_v2(Stream *stream)
{
    StreamState *state = (uintptr_t)stream >= STREAM_HANDLE_STEP ? stream_state(stream) : NULL;
    if (!state)
        return CUDA_INVALID_HANDLE;
    capture_forget_stream(state);
    state->exists = false;
    return CUDA_SUCCESS;
}

ALSO_NAMED(cuStreamDestroy, cuStreamDestroy_v2);

CudaStatus smsim_stream_order(Stream *stream, bool host_waits, Order *order)
{
    const StreamState *state = stream_state(stream);
    if (!state)
        return CUDA_INVALID_HANDLE;
    *order = (Order){.stream = state->id,
                     .ordering = state->flags ? AFTER_OWN_STREAM : AFTER_BLOCKING_STREAM,
                     .priority = state->priority,
                     .host_waits = host_waits};
    return capture_check_stream(state);
}

CudaStatus work_send(const Work *work, Order order, uint64_t *command)
{
    switch (work->kind) {
    case WORK_KERNEL: return kernel_send(&work->kernel, order, command);
    case WORK_COPY: return copy_send(&work->copy, order, command);
    case WORK_FILL: return fill_send(&work->fill, order, command);
    case WORK_HOST: return host_send(&work->host, order, command);
    case WORK_MEMORY_OPERATIONS: return operations_send(&work->memory, order, command);
    default: return smsim_send_command((RuntimeRequest){.kind = REQUEST_MARK, .order = order}, NULL, command);
    }
}

static void record_launch_events(const KernelWork *kernel, uint64_t command)
{
    if (kernel->programmatic_event.event)
        event_follow(kernel->programmatic_event.event, command,
                     launch_event_point(&kernel->programmatic_event));
    if (kernel->completion_event.event)
        event_follow(kernel->completion_event.event, command, ON_BLOCKS_STARTED);
}

CudaStatus smsim_stream_submit(Stream *stream, const Work *work, bool host_waits)
{
    StreamState *state = stream_state(stream);
    if (!state)
        return CUDA_INVALID_HANDLE;
    Work own = *work;
    if (own.kind == WORK_KERNEL && !own.kernel.shape.window.bytes)
        own.kernel.shape.window = state->window;
    CudaStatus status = CUDA_SUCCESS;
    if (!host_waits && capture_work(state, &own, &status))
        return status;
    Order order;
    uint64_t command = 0;
    status = smsim_stream_order(stream, host_waits, &order);
    if (status)
        return status;
    managed_report_touches();
    status = work_send(&own, order, &command);
    if (!status && own.kind == WORK_KERNEL)
        record_launch_events(&own.kernel, command);
    return status;
}

CudaStatus after_wait(CudaStatus status)
{
    if (!status)
        pools_after_wait();
    return status;
}

static CudaStatus ask_about(Stream *stream, RequestKind kind)
{
    RuntimeRequest request = {.kind = kind};
    CudaStatus status = smsim_stream_order(stream, kind == REQUEST_MARK, &request.order);
    return status ? status : smsim_call(request, NULL);
}

WITH_PER_THREAD_VARIANT(cuStreamSynchronize, _ptsz, (Stream * stream), stream)
{
    return after_wait(ask_about(stream, REQUEST_MARK));
}

WITH_PER_THREAD_VARIANT(cuStreamQuery, _ptsz, (Stream * stream), stream)
{
    return ask_about(stream, REQUEST_QUERY);
}

CudaStatus smsim_synchronize(void)
{
    Order order = {.ordering = AFTER_ALL, .host_waits = true};
    return smsim_call((RuntimeRequest){.kind = REQUEST_MARK, .order = order}, NULL);
}

CudaStatus smsim_synchronize_for_program(void)
{
    CudaStatus status = capture_check_device();
    return status ? status : after_wait(smsim_synchronize());
}

WITH_PER_THREAD_VARIANT(cuStreamGetFlags, _ptsz, (Stream * stream, unsigned *flags), stream, flags)
{
    const StreamState *state = stream_state(stream);
    return state ? GIVE(flags, state->flags) : CUDA_INVALID_HANDLE;
}

WITH_PER_THREAD_VARIANT(cuStreamGetPriority, _ptsz, (Stream * stream, int *priority), stream, priority)
{
    const StreamState *state = stream_state(stream);
    return state ? GIVE(priority, state->priority) : CUDA_INVALID_HANDLE;
}

WITH_PER_THREAD_VARIANT(cuStreamGetId, _ptsz, (Stream * stream, unsigned long long *id), stream, id)
{
    const StreamState *state = stream_state(stream);
    return state ? GIVE(id, state->id) : CUDA_INVALID_HANDLE;
}

WITH_PER_THREAD_VARIANT(cuStreamGetDevice, _ptsz, (Stream * stream, int *ordinal), stream, ordinal)
{
    return stream_state(stream) ? GIVE(ordinal, 0) : CUDA_INVALID_HANDLE;
}

/* NULL for an attribute that streams lack. */
static void *attribute_of(StreamState *state, int attribute, size_t *bytes)
{
    *bytes = attribute == LAUNCH_ACCESS_WINDOW ? sizeof state->window : sizeof(int32_t);
    switch (attribute) {
    case LAUNCH_ACCESS_WINDOW: return &state->window;
    case LAUNCH_PRIORITY: return &state->priority;
    case LAUNCH_SYNCHRONIZATION_POLICY: return &state->settings[0];
    case LAUNCH_SYNC_DOMAIN_MAP: return &state->settings[1];
    case LAUNCH_SYNC_DOMAIN: return &state->settings[2];
    default: return NULL;
    }
}

WITH_PER_THREAD_VARIANT(cuStreamGetAttribute, _ptsz, (Stream * stream, int attribute, LaunchValue *value),
                        stream, attribute, value)
{
    StreamState *state = stream_state(stream);
    size_t bytes = 0;
    const void *kept = state && value ? attribute_of(state, attribute, &bytes) : NULL;
    if (kept)
        memcpy(value, kept, bytes);
    return kept ? CUDA_SUCCESS : state ? CUDA_INVALID_VALUE : CUDA_INVALID_HANDLE;
}

WITH_PER_THREAD_VARIANT(cuStreamSetAttribute, _ptsz,
                        (Stream * stream, int attribute, const LaunchValue *value), stream, attribute, value)
{
    StreamState *state = stream_state(stream);
    size_t bytes = 0;
    void *kept = state && value ? attribute_of(state, attribute, &bytes) : NULL;
    if (!kept)
        return state ? CUDA_INVALID_VALUE : CUDA_INVALID_HANDLE;
    if (attribute == LAUNCH_ACCESS_WINDOW && !access_window_is_valid(&value->window))
        return CUDA_INVALID_VALUE;
    memcpy(kept, value, bytes);
    state->priority = nearest_valid_priority(state->priority);
    return CUDA_SUCCESS;
}

WITH_PER_THREAD_VARIANT(cuStreamCopyAttributes, _ptsz, (Stream * to, Stream *from), to, from)
{
    StreamState *target = stream_state(to);
    const StreamState *source = stream_state(from);
    if (!target || !source)
        return CUDA_INVALID_HANDLE;
    target->priority = source->priority;
    target->window = source->window;
    memmove(target->settings, source->settings, sizeof target->settings);
    return CUDA_SUCCESS;
}

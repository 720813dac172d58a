#include "sim/cuda/driver/events.h"

#include "sim/cuda/driver/capture.h"
#include "sim/cuda/driver/contexts.h"

enum { ALL_EVENT_FLAGS = 7, EXTERNAL = 1, EVENT_MARK = 0x45766e74 };

CudaStatus cuEventCreate(Event **event, unsigned flags)
{
    CudaStatus status = context_check();
    if (status)
        return status;
    if (!event || flags > ALL_EVENT_FLAGS || (flags & EVENT_INTERPROCESS && !(flags & EVENT_WITHOUT_TIMING)))
        return CUDA_INVALID_VALUE;
    if (!(*event = malloc(sizeof **event)))
        return CUDA_OUT_OF_MEMORY;
    **event = (Event){.mark = EVENT_MARK, .flags = flags, .recorded = &(*event)->own_record, .shares = 1};
    return CUDA_SUCCESS;
}

CudaStatus event_check(const Event *event)
{
    return event && event->mark == EVENT_MARK ? CUDA_SUCCESS : CUDA_INVALID_HANDLE;
}

Event *event_share(Event *event)
{
    event->shares++;
    return event;
}

void event_drop(Event *event)
{
    if (!--event->shares)
        free(event);
}

CudaStatus cuEventDestroy_v2(Event *event)
{
    if (event_check(event))
        return CUDA_INVALID_HANDLE;
    capture_forget_event(event);
    explicit_bzero(&event->mark, sizeof event->mark);
    event_drop(event);
    return CUDA_SUCCESS;
}

ALSO_NAMED(cuEventDestroy, cuEventDestroy_v2);

CudaStatus event_follow(Event *event, uint64_t command, uint32_t kind)
{
    if (event_check(event))
        return CUDA_INVALID_HANDLE;
    capture_forget_event(event);
    *event->recorded = (After){command, kind};
    return CUDA_SUCCESS;
}

static CudaStatus check_use(const Event *event, const StreamState *stream, unsigned flags)
{
    return flags > EXTERNAL ? CUDA_INVALID_VALUE : stream ? event_check(event) : CUDA_INVALID_HANDLE;
}

WITH_PER_THREAD_VARIANT(cuEventRecordWithFlags, _ptsz, (Event * event, Stream *stream, unsigned flags), event,
                        stream, flags)
{
    Order order;
    uint64_t command = 0;
    StreamState *state = stream_state(stream);
    CudaStatus status = check_use(event, state, flags);
    if (status || capture_record(state, event, flags, &status))
        return status;
    status = smsim_stream_order(stream, false, &order);
    status = status ? status : work_send(&(Work){.kind = WORK_EMPTY}, order, &command);
    return status ? status : event_follow(event, command, ON_FINISH);
}

WITH_PER_THREAD_VARIANT(cuEventRecord, _ptsz, (Event * event, Stream *stream), event, stream)
{
    return cuEventRecordWithFlags(event, stream, 0);
}

static CudaStatus send_after(const Event *event, RequestKind kind, Order order)
{
    After recorded = *event->recorded;
    order.after = &recorded;
    order.after_count = recorded.command != 0;
    return smsim_call((RuntimeRequest){.kind = kind, .order = order}, NULL);
}

WITH_PER_THREAD_VARIANT(cuStreamWaitEvent, _ptsz, (Stream * stream, Event *event, unsigned flags), stream,
                        event, flags)
{
    Order order;
    StreamState *state = stream_state(stream);
    CudaStatus status = check_use(event, state, flags);
    if (status || capture_wait(state, event, flags, &status))
        return status;
    status = smsim_stream_order(stream, false, &order);
    return status ? status : send_after(event, REQUEST_MARK, order);
}

static CudaStatus check_question(const Event *event)
{
    return event_check(event) ? CUDA_INVALID_HANDLE : capture_check_event(event);
}

CudaStatus cuEventSynchronize(Event *event)
{
    CudaStatus status = check_question(event);
    return status ? status
                  : after_wait(send_after(event, REQUEST_MARK,
                                          (Order){.ordering = AFTER_NOTHING, .host_waits = true}));
}

CudaStatus cuEventQuery(Event *event)
{
    CudaStatus status = check_question(event);
    return status ? status : send_after(event, REQUEST_QUERY, (Order){.ordering = AFTER_NOTHING});
}

static CudaStatus picoseconds_of(const Event *event, double *picoseconds)
{
    RuntimeReply reply = {0};
    CudaStatus status = check_question(event);
    if (status || event->flags & EVENT_WITHOUT_TIMING || !event->recorded->command)
        return status ? status : CUDA_INVALID_HANDLE;
    status = smsim_call((RuntimeRequest){.kind = REQUEST_TIME, .value = event->recorded->command}, &reply);
    *picoseconds = (double)reply.value;
    return status;
}

CudaStatus cuEventElapsedTime(float *ms, Event *start, Event *end)
{
    double from = 0, to = 0;
    if (!ms)
        return CUDA_INVALID_VALUE;
    CudaStatus status = picoseconds_of(start, &from);
    status = status ? status : picoseconds_of(end, &to);
    if (!status)
        *ms = (float)((to - from) / 1e9);
    return status;
}

ALSO_NAMED(cuEventElapsedTime_v2, cuEventElapsedTime);

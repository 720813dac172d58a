#include "sim/cuda/device/session_state.h"

HostCall *host_calls_next_for(const HostCalls *calls, uint32_t peer)
{
    for (size_t i = 0; i < calls->count; i++) {
        if (calls->ready[i].peer == peer)
            return &calls->ready[i];
    }
    return NULL;
}

static HostCall take(HostCalls *calls, HostCall *ready)
{
    HostCall call = *ready;
    memmove(ready, ready + 1, (--calls->count - (size_t)(ready - calls->ready)) * sizeof call);
    calls->programs_own_count -= !call.is_devices_work;
    return call;
}

void host_calls_drop_orphans(HostCalls *calls, const Child *child)
{
    for (size_t i = calls->count; i--;) {
        if (!child_has_peer(child, calls->ready[i].peer))
            take(calls, &calls->ready[i]);
    }
    calls->devices_work_runs &= child_has_peer(child, calls->latest_peer);
}

static double make_ready(Session *session, const Finish *finish)
{
    HostCalls *calls = &session->host_calls;
    calls->ready = alloc_reserve(calls->ready, &calls->capacity, calls->count + 1, sizeof(HostCall));
    calls->ready[calls->count++] = *(const HostCall *)finish->data;
    if (!child_has_peer(&session->child, calls->ready[calls->count - 1].peer))
        take(calls, &calls->ready[calls->count - 1]);
    return 0;
}

CudaStatus serve_host_call(Session *session)
{
    const RuntimeRequest *request = &session->request;
    HostCall *call = alloc_uninitialised(1, sizeof *call);
    size_t end = session_add_gate(session, request->order, (Effect){.finish = make_ready, .data = call});
    *call = (HostCall){request->value, end - 1, end, request->id != 0, session_peer(session)};
    session->host_calls.programs_own_count += !call->is_devices_work;
    return CUDA_SUCCESS;
}

CudaStatus serve_next_host_call(Session *session)
{
    HostCalls *calls = &session->host_calls;
    HostThread *thread = session->host.serving;
    calls->devices_work_runs = false;
    if (!thread->has_waited) {
        if (session->request.value - 1 < session->setup.workload->count)
            workload_release(session->setup.workload, session->request.value, NULL, 0);
        host_wait(session, (Wait){WAIT_FOR_HOST_CALL, .until_cycle = UINT64_MAX, .serves_again = true});
        return CUDA_SUCCESS;
    }
    HostCall call = take(calls, host_calls_next_for(calls, thread->peer));
    calls->latest_peer = call.peer;
    calls->devices_work_runs = call.is_devices_work;
    thread->anchor = call.start;
    thread->was_passed_over = false;
    session->reply.value = call.token;
    session->reply.bytes = call.end;
    return CUDA_SUCCESS;
}

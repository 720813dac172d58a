#include "sim/cuda/device/session_state.h"

static double make_ready(Session *session, const Finish *finish)
{
    HostCalls *calls = &session->host_calls;
    calls->ready = alloc_reserve(calls->ready, &calls->capacity, calls->count + 1, sizeof(HostCall));
    calls->ready[calls->count++] = *(const HostCall *)finish->data;
    return 0;
}

CudaStatus serve_host_call(Session *session)
{
    const RuntimeRequest *request = &session->request;
    HostCall *call = alloc_uninitialised(1, sizeof *call);
    size_t end = session_add_gate(session, request->order, (Effect){.finish = make_ready, .data = call});
    *call = (HostCall){request->value, end - 1, end, request->id != 0};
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
    HostCall call = calls->ready[calls->next++];
    if (calls->next == calls->count)
        calls->next = calls->count = 0;
    calls->programs_own_count -= !call.is_devices_work;
    calls->devices_work_runs = call.is_devices_work;
    thread->anchor = call.start;
    thread->was_passed_over = false;
    session->reply.value = call.token;
    session->reply.bytes = call.end;
    return CUDA_SUCCESS;
}

#include "sim/cuda/driver/host_calls.h"

#include <pthread.h>
#include <signal.h>

/* Either `work` or `callback` has a function. The HostCall's address is the token that smsim hands back when
 * the call is due. */
typedef struct {
    HostWork work;
    StreamCallback callback;
    Stream *stream;
} HostCall;

static bool has_thread;

static void *make_calls(void *unused)
{
    connection_mark_own_thread();
    for (RuntimeReply reply = {0};;) {
        CudaStatus status =
            smsim_call((RuntimeRequest){.kind = REQUEST_NEXT_HOST_CALL, .value = reply.bytes}, &reply);
        HostCall *call = pointer_to(reply.value);
        if (call->callback)
            call->callback(call->stream, status, call->work.data);
        else if (!status)
            call->work.function(call->work.data);
        free(call);
    }
    return unused;
}

/* The thread blocks all signals, so that the program's handlers never run on it. */
static void start_thread(void)
{
    sigset_t all, earlier;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    has_thread = pthread_create(&thread, NULL, make_calls, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
}

static CudaStatus send_call(HostCall call, Order order, uint64_t *command)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!connection_has_device())
        return CUDA_INITIALIZATION_ERROR;
    smsim_clock_stop();
    pthread_once(&once, start_thread);
    smsim_clock_start();
    HostCall *kept = has_thread ? malloc(sizeof call) : NULL;
    if (!kept)
        return CUDA_OUT_OF_MEMORY;
    *kept = call;
    RuntimeRequest request = {
        .kind = REQUEST_HOST_CALL, .id = call.work.is_devices_work, .value = (uintptr_t)kept, .order = order};
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): make_calls frees it */
    return smsim_send_command(request, NULL, command);
}

CudaStatus host_send(const HostWork *work, Order order, uint64_t *command)
{
    return send_call((HostCall){.work = *work}, order, command);
}

CudaStatus command_hold(Order order, uint64_t *command)
{
    return smsim_send_command((RuntimeRequest){.kind = REQUEST_HOLD, .order = order}, NULL, command);
}

CudaStatus command_release(uint64_t command, const After *after, uint32_t after_count)
{
    Order order = {.after = after, .after_count = after_count};
    return smsim_call((RuntimeRequest){.kind = REQUEST_RELEASE, .value = command, .order = order}, NULL);
}

WITH_PER_THREAD_VARIANT(cuLaunchHostFunc, _ptsz, (Stream * stream, void (*function)(void *), void *data),
                        stream, function, data)
{
    return function ? smsim_stream_submit(stream, &(Work){WORK_HOST, .host = {function, data, false}}, false)
                    : CUDA_INVALID_VALUE;
}

WITH_PER_THREAD_VARIANT(cuStreamAddCallback, _ptsz,
                        (Stream * stream, StreamCallback function, void *data, unsigned flags), stream,
                        function, data, flags)
{
    Order order;
    CudaStatus status = function && !flags ? smsim_stream_order(stream, false, &order) : CUDA_INVALID_VALUE;
    return status ? status : send_call((HostCall){{.data = data}, function, stream}, order, &(uint64_t){0});
}

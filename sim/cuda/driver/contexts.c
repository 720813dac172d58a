#include "sim/cuda/driver/contexts.h"

#include "sim/cuda/attributes.h"
#include "sim/cuda/driver/capture.h"
#include "sim/cuda/driver/memory.h"
#include "sim/cuda/driver/modules.h"
#include "sim/cuda/driver/streams.h"

#include <stdatomic.h>

enum { SCHEDULE_FLAGS = 7, ALL_CONTEXT_FLAGS = 0xff, CONTEXT_API_VERSION = 3020, AFFINITY_OF_SMS = 0 };

struct Context {
    atomic_bool is_alive;
    atomic_uint flags;
    unsigned uses;
    unsigned long long id;
    Context *next;
};

/* A place in a thread's stack of contexts. */
typedef struct Pushed {
    Context *context;
    struct Pushed *below;
} Pushed;

/* CUexecAffinityParam */
typedef struct {
    unsigned type;
    unsigned sms;
} Affinity;

/* The start of CUctxCreateParams. */
typedef struct {
    const Affinity *affinities;
    int affinity_count;
    const void *graphics;
} ContextChoices;

static atomic_bool is_initialised;
static Context primary; /* also the head of the list of all contexts */
static atomic_bool runtime_holds_primary;
static unsigned long long last_id;
static size_t living_count;
static _Thread_local Pushed top;

CudaStatus cuInit(unsigned flags)
{
    if (flags)
        return CUDA_INVALID_VALUE;
    smsim_device();
    is_initialised = true;
    return CUDA_SUCCESS;
}

CudaStatus device_check(int device)
{
    return !is_initialised ? CUDA_INITIALIZATION_ERROR : device ? CUDA_INVALID_DEVICE : CUDA_SUCCESS;
}

Context *context_current(void)
{
    return top.context;
}

unsigned context_flags(void)
{
    return top.context ? top.context->flags : 0;
}

static bool is_context(const Context *context)
{
    if (context == top.context)
        return context != NULL;
    smsim_lock();
    const Context *found = &primary;
    while (found && found != context)
        found = found->next;
    smsim_unlock();
    return found != NULL;
}

static CudaStatus check_alive(const Context *context)
{
    return !is_initialised        ? CUDA_INITIALIZATION_ERROR
           : !is_context(context) ? CUDA_INVALID_CONTEXT
           : !context->is_alive   ? CUDA_CONTEXT_IS_DESTROYED
                                  : CUDA_SUCCESS;
}

CudaStatus context_check_named(const Context *context)
{
    CudaStatus status = check_alive(context ? context : top.context);
    return status ? status : smsim_lasting_error();
}

CudaStatus context_check(void)
{
    return context_check_named(NULL);
}

static void begin(Context *context)
{
    smsim_lock();
    if (!context->is_alive) {
        context->id = ++last_id;
        context->is_alive = true;
        living_count++;
    }
    smsim_unlock();
}

/* Limits and modules belong to the device, and start afresh when the last context has gone. */
static CudaStatus end(Context *context)
{
    if (!context->is_alive)
        return CUDA_SUCCESS;
    CudaStatus status = smsim_synchronize();
    memory_end_context(context);
    modules_end_context(context);
    smsim_lock();
    living_count -= atomic_exchange(&context->is_alive, false);
    context->flags = 0;
    bool was_last = !living_count;
    smsim_unlock();
    if (!was_last || status)
        return status;
    modules_reset();
    graphs_reset();
    return smsim_call((RuntimeRequest){.kind = REQUEST_RESET}, NULL);
}

static bool are_flags(unsigned flags)
{
    return flags <= ALL_CONTEXT_FLAGS && __builtin_popcount(flags & SCHEDULE_FLAGS) <= 1;
}

CudaStatus smsim_choose_primary_context(void)
{
    cuInit(0);
    smsim_lock();
    primary.uses += !runtime_holds_primary;
    runtime_holds_primary = true;
    begin(&primary);
    smsim_unlock();
    top.context = &primary;
    return CUDA_SUCCESS;
}

CudaStatus smsim_enter_runtime(void)
{
    if (!top.context || (top.context == &primary && !(primary.is_alive && runtime_holds_primary)))
        return smsim_choose_primary_context();
    return top.context->is_alive ? CUDA_SUCCESS : CUDA_CONTEXT_IS_DESTROYED;
}

CudaStatus cuDevicePrimaryCtxRetain(Context **context, int device)
{
    CudaStatus status = device_check(device);
    if (status || !context)
        return status ? status : CUDA_INVALID_VALUE;
    smsim_lock();
    primary.uses++;
    begin(&primary);
    smsim_unlock();
    *context = &primary;
    return CUDA_SUCCESS;
}

CudaStatus cuDevicePrimaryCtxRelease_v2(int device)
{
    if (device_check(device))
        return device_check(device);
    smsim_lock();
    unsigned uses = primary.uses;
    primary.uses -= uses > 0;
    runtime_holds_primary = runtime_holds_primary && uses > 1;
    smsim_unlock();
    return !uses ? CUDA_INVALID_CONTEXT : uses == 1 ? end(&primary) : CUDA_SUCCESS;
}

CudaStatus cuDevicePrimaryCtxReset_v2(int device)
{
    return device_check(device) ? device_check(device) : end(&primary);
}

CudaStatus cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags)
{
    CudaStatus status = are_flags(flags) ? device_check(device) : CUDA_INVALID_VALUE;
    if (!status)
        primary.flags = flags;
    return status;
}

CudaStatus cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active)
{
    CudaStatus status = device_check(device);
    status = status ? status : GIVE(flags, primary.flags);
    return status ? status : GIVE(is_active, primary.is_alive);
}

CudaStatus cuCtxPushCurrent_v2(Context *context)
{
    /* The primary context may be made current before it is active. */
    CudaStatus status = context == &primary ? CUDA_SUCCESS : check_alive(context);
    Pushed *below = !status && top.context ? malloc(sizeof top) : NULL;
    if (status || (top.context && !below))
        return status ? status : CUDA_OUT_OF_MEMORY;
    if (below)
        *below = top;
    top = (Pushed){context, below};
    return CUDA_SUCCESS;
}

CudaStatus cuCtxPopCurrent_v2(Context **context)
{
    if (!top.context)
        return is_initialised ? CUDA_INVALID_CONTEXT : CUDA_INITIALIZATION_ERROR;
    if (context)
        *context = top.context;
    Pushed *below = top.below;
    top = below ? *below : (Pushed){0};
    free(below);
    return CUDA_SUCCESS;
}

CudaStatus cuCtxSetCurrent(Context *context)
{
    if (!context)
        return top.context ? cuCtxPopCurrent_v2(NULL) : device_check(0);
    CudaStatus status = context == &primary ? CUDA_SUCCESS : check_alive(context);
    if (!status)
        top.context = context;
    return status;
}

CudaStatus cuCtxGetCurrent(Context **context)
{
    return device_check(0) ? device_check(0) : GIVE(context, top.context);
}

CudaStatus cuCtxCreate_v2(Context **context, unsigned flags, int device)
{
    CudaStatus status = context && are_flags(flags) ? device_check(device) : CUDA_INVALID_VALUE;
    Context *made = status ? NULL : calloc(1, sizeof *made);
    if (!made)
        return status ? status : CUDA_OUT_OF_MEMORY;
    made->flags = flags;
    made->uses = 1;
    smsim_lock();
    made->next = primary.next;
    primary.next = made;
    begin(made);
    smsim_unlock();
    *context = made;
    return cuCtxPushCurrent_v2(made);
}

/* Execution affinity limits a context to some of the SMs. It needs MPS, without which hardware refuses it
 * too. */
CudaStatus cuCtxCreate_v3(Context **context, const Affinity *affinities, int count, unsigned flags,
                          int device)
{
    return affinities && count ? CUDA_UNSUPPORTED_AFFINITY : cuCtxCreate_v2(context, flags, device);
}

CudaStatus cuCtxCreate_v4(Context **context, const ContextChoices *choices, unsigned flags, int device)
{
    ContextChoices chosen = choices ? *choices : (ContextChoices){0};
    return chosen.graphics ? smsim_unsupported("cuCtxCreate for CUDA in graphics")
                           : cuCtxCreate_v3(context, chosen.affinities, chosen.affinity_count, flags, device);
}

CudaStatus cuCtxDestroy_v2(Context *context)
{
    CudaStatus status = !context              ? CUDA_INVALID_VALUE
                        : context == &primary ? CUDA_INVALID_CONTEXT
                                              : check_alive(context);
    if (status)
        return status;
    status = end(context);
    if (top.context == context)
        cuCtxPopCurrent_v2(NULL);
    return status;
}

CudaStatus cuCtxAttach(Context **context, unsigned flags)
{
    CudaStatus status = flags ? CUDA_INVALID_VALUE : context_check();
    status = status ? status : GIVE(context, top.context);
    smsim_lock();
    if (!status)
        top.context->uses++;
    smsim_unlock();
    return status;
}

CudaStatus cuCtxDetach(Context *context)
{
    CudaStatus status = check_alive(context);
    if (status || context == &primary)
        return status ? status : cuDevicePrimaryCtxRelease_v2(0);
    smsim_lock();
    bool was_last = --context->uses == 0;
    smsim_unlock();
    return was_last ? cuCtxDestroy_v2(context) : CUDA_SUCCESS;
}

/* CUDA 13 added a context to two calls. Numba calls the newest version that it finds with the old arguments,
 * so whatever is no context means the current one. */
static const Context *named_or_current(const Context *context)
{
    return is_context(context) ? context : top.context;
}

CudaStatus cuCtxGetDevice_v2(int *device, const Context *context)
{
    context = named_or_current(context);
    CudaStatus status = context == &primary ? CUDA_SUCCESS : check_alive(context);
    return status ? status : GIVE(device, 0);
}

CudaStatus cuCtxGetDevice(int *device)
{
    return cuCtxGetDevice_v2(device, NULL);
}

CudaStatus cuCtxGetFlags(unsigned *flags)
{
    return context_check() ? context_check() : GIVE(flags, context_flags());
}

CudaStatus cuCtxSetFlags(unsigned flags)
{
    CudaStatus status = are_flags(flags) ? context_check() : CUDA_INVALID_VALUE;
    if (!status)
        top.context->flags = flags;
    return status;
}

CudaStatus cuCtxGetId(const Context *context, unsigned long long *id)
{
    context = context ? context : top.context;
    CudaStatus status = check_alive(context);
    return status ? status : GIVE(id, context->id);
}

CudaStatus cuCtxGetApiVersion(const Context *context, unsigned *version)
{
    CudaStatus status = check_alive(context ? context : top.context);
    return status ? status : GIVE(version, CONTEXT_API_VERSION);
}

CudaStatus cuCtxSynchronize_v2(const Context *context)
{
    CudaStatus status = check_alive(named_or_current(context));
    return status ? status : smsim_synchronize_for_program();
}

CudaStatus cuCtxSynchronize(void)
{
    return cuCtxSynchronize_v2(NULL);
}

/* Streams belong to the device here, so a stream's context is the caller's current one. */
WITH_PER_THREAD_VARIANT(cuStreamGetCtx, _ptsz, (Stream * stream, Context **context), stream, context)
{
    CudaStatus status = context_check();
    status = status ? status : smsim_stream_check(stream);
    return status ? status : GIVE(context, top.context);
}

WITH_PER_THREAD_VARIANT(cuStreamGetCtx_v2, _ptsz, (Stream * stream, Context **context, void **green), stream,
                        context, green)
{
    if (green)
        *green = NULL;
    return cuStreamGetCtx(stream, context ? context : &(Context *){NULL});
}

CudaStatus cuStreamGetGreenCtx(Stream *stream, void **green)
{
    return green ? cuStreamGetCtx_v2(stream, NULL, green) : CUDA_INVALID_VALUE;
}

CudaStatus cuCtxSetLimit(unsigned limit, size_t value)
{
    RuntimeRequest request = {.kind = REQUEST_LIMIT, .id = limit, .value = value + (value < SIZE_MAX)};
    return context_check() ? context_check() : smsim_call(request, NULL);
}

CudaStatus cuCtxGetLimit(size_t *value, unsigned limit)
{
    RuntimeReply reply;
    CudaStatus status = context_check();
    status = status ? status : smsim_call((RuntimeRequest){.kind = REQUEST_LIMIT, .id = limit}, &reply);
    return status ? status : GIVE(value, reply.value);
}

CudaStatus cuCtxGetExecAffinity(Affinity *affinity, unsigned type)
{
    CudaStatus status = type == AFFINITY_OF_SMS ? context_check() : CUDA_UNSUPPORTED_AFFINITY;
    return status ? status
                  : GIVE(affinity, ((Affinity){type, (unsigned)smsim_device()->attributes[ATTRIBUTE_SMS]}));
}

/* A device is not its own peer. */
CudaStatus cuCtxEnablePeerAccess(const Context *peer, unsigned flags)
{
    CudaStatus status = flags ? CUDA_INVALID_VALUE : check_alive(peer);
    return status ? status : CUDA_PEER_ACCESS_UNSUPPORTED;
}

CudaStatus cuCtxDisablePeerAccess(const Context *peer)
{
    CudaStatus status = check_alive(peer);
    return status ? status : CUDA_PEER_ACCESS_NOT_ENABLED;
}

ALSO_NAMED(cuCtxCreate, cuCtxCreate_v2);
ALSO_NAMED(cuCtxDestroy, cuCtxDestroy_v2);
ALSO_NAMED(cuCtxPushCurrent, cuCtxPushCurrent_v2);
ALSO_NAMED(cuCtxPopCurrent, cuCtxPopCurrent_v2);
ALSO_NAMED(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2);
ALSO_NAMED(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2);
ALSO_NAMED(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2);

/* The whole GPU: SMs, the memory system and the front end. */
#ifndef SMSIM_GPU_GPU_H
#define SMSIM_GPU_GPU_H

#include "sim/model/gpu/block_scheduler.h"
#include "sim/model/gpu/copy_engines.h"
#include "sim/model/gpu/inbox.h"
#include "sim/model/gpu/sampler.h"
#include "sim/model/memory/memory.h"
#include "traces/command_order.h"

typedef struct {
    KernelRun *run; /* NULL if it is no timed kernel */
    Cycle start;
    Cycle arrival; /* of a launch from the device */
} CommandState;

typedef struct {
    Cycle next_cycle;
    Cycle own_next_cycle; /* without the feed's */
    Cycle latest_cycle;   /* in which more happened than a call of the feed */
    CommandOrder order;
    CommandState *commands;
    size_t command_capacity;
    Heap ready_kernels; /* by priority; they wait for one of the GPU's slots */
    Heap ready_others;
    Heap under_way;   /* those others, by their ends */
    size_t transfers; /* that the copy engines have */
    Feed *feed;       /* NULL once no more commands can come */
    KernelRun **runs; /* by launch number */
    size_t run_count;
    size_t run_capacity;
    KernelRun *running; /* by priority, and then by start */
    Cycle busy_since;
    Cycle busy_cycles; /* in which kernels ran before that */
    uint32_t running_count;
    BlockScheduler scheduler;
    Port dispatcher;
    SmsimProgress progress;
} FrontEnd;

static inline void front_end_wake_at(FrontEnd *front, Cycle cycle)
{
    front->own_next_cycle = min_u64(front->own_next_cycle, cycle);
    front->next_cycle = min_u64(front->next_cycle, cycle);
}

typedef struct Delivery Delivery;

/* The engine's; see gpu_pause. */
typedef struct {
    void (*pause)(void *context, Cycle now, bool commits);
    void *context;
} Pauser;

struct Gpu {
    const GpuConfig *config;
    const GpuConfig *compiled_for; /* the same pointer if no stall count can be affected */
    const SmsimOptions *options;
    const Observer *observer;
    Sampler *sampler; /* NULL in a full run */
    Workload *workload;
    SmsimResult *result;
    SmsimError *error;

    Sm **sms;              /* each made when it gets its first block */
    Cycle *sm_next_cycles; /* when each next runs or has a request leaving */
    uint32_t threads;
    L2Layout l2_layout;

    /* The rest is the exchange's, and apart from what other threads read. */
    _Alignas(CACHE_LINE_BYTES) Memory memory;
    bool has_special_memory; /* see kernel_memory.h */
    HostMemory *host_memory;
    CopyEngines *copy_engines;
    Inbox *inboxes;
    FrontEnd front_end;
    Pauser pauser;
    bool interrupted;
    Delivery *deliveries;
    size_t delivery_capacity;
};

/* Sets `interrupted` if the caller wants no more, and then does not ask again. */
static inline void gpu_report_progress(Gpu *gpu)
{
    const SmsimOptions *options = gpu->options;
    if (options->progress && !gpu->interrupted)
        gpu->interrupted = !options->progress(options->progress_context, &gpu->front_end.progress);
}

/* SMs may be running while the front end is. This stops them until the end of the window, at a cycle that
 * depends on `now` alone. Call it before the host has a turn, and before reading an SM's state. */
static inline void gpu_pause(const Gpu *gpu, Cycle now)
{
    if (gpu->pauser.pause)
        gpu->pauser.pause(gpu->pauser.context, now, false);
}

/* The same, and all that running kernels have written takes effect. Call it before a kernel's source is
 * opened or closed, and before blocks run untimed. */
static inline void gpu_settle(const Gpu *gpu, Cycle now)
{
    if (gpu->pauser.pause)
        gpu->pauser.pause(gpu->pauser.context, now, true);
}

Inbox *gpu_new_inboxes(const GpuConfig *config);
void gpu_free_inboxes(Inbox *inboxes, const GpuConfig *config);

#endif

/* The optional stream of everything that warps do. Observing never changes timing.
 * Events are in order for each warp, and issues for each SM. Pointers hold only during the call. */
#ifndef SMSIM_SM_EVENTS_H
#define SMSIM_SM_EVENTS_H

#include "sim/model/sm/timed_program.h"
#include "traces/stream.h"

typedef enum {
    EVENT_WARP_START,
    EVENT_ISSUE,
    EVENT_RESULT, /* of the issue at `cycle`, whose end was not known then; NEVER means the oldest such */
    EVENT_STATE,  /* a warp's states cover its life, with no gap and no overlap */
    EVENT_WARP_END,
    EVENT_BLOCK, /* sent at its end */
    EVENT_LAUNCH_START,
    EVENT_LAUNCH_END,
} EventKind;

/* An instruction's way through its unit. */
typedef struct {
    WarpStep step;
    GateId gate;        /* FP32's says which half it took */
    Cycle start;        /* when it leaves its queue, or has its operands */
    Cycle sources_read; /* 0 unless they are held until then */
    uint32_t operands_late_cycles;
    Traffic traffic;
} Execution;

typedef struct {
    EventKind kind;
    Cycle cycle;
    /* STATE and BLOCK: the first cycle after it. ISSUE and RESULT: when the result is ready; NEVER if a
     * RESULT will tell. LAUNCH_START: when its first block can start. */
    Cycle end_cycle;
    Stall stall;     /* STATE */
    bool saturated;  /* STATE: the SM has all the requests in flight that it can */
    uint32_t pc;     /* ISSUE and STATE */
    uint32_t kernel; /* launch number, from 0 */
    uint64_t block;  /* in order of dispatch */
    uint32_t warp;   /* in its block */
    uint32_t sm;
    uint32_t subcore;
    uint32_t place; /* in the sub-core */

    const TimedInstr *instr;     /* ISSUE, RESULT and STATE */
    const Execution *execution;  /* ISSUE */
    const Kernel *launch;        /* LAUNCH_START */
    const GpuConfig *config;     /* LAUNCH_START */
    const TimedProgram *program; /* LAUNCH_END */
} Event;

typedef struct {
    void (*receive)(void *context, const Event *event);
    void *context;
    /* If set, it is asked as each block is placed, and an SM sends its warps' events while it says yes.
     */
    bool (*follows)(void *context, uint32_t kernel, uint32_t sm);
} Observer;

static inline void observer_send(const Observer *observer, Event event)
{
    if (observer)
        observer->receive(observer->context, &event);
}

#endif

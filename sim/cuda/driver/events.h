/* A recorded event refers to a command, and has happened once that command reaches the recorded stage. */
#ifndef SMSIM_CUDA_DRIVER_EVENTS_H
#define SMSIM_CUDA_DRIVER_EVENTS_H

#include "sim/cuda/driver/streams.h"

#include <stdatomic.h>

typedef struct Event {
    uint32_t mark;
    unsigned flags;
    After *recorded;                 /* its command is 0 until the event is recorded */
    After own_record;                /* where that is, unless other processes can open the event */
    uint64_t shared_address;         /* where it is if they can, in the device's memory */
    struct CapturedRecord *captured; /* NULL unless its latest record was in a capture */
    atomic_uint shares;              /* reference count: the program, and each graph node */
} Event;

enum { EVENT_WITHOUT_TIMING = 2, EVENT_INTERPROCESS = 4 };

CudaStatus event_check(const Event *event);
/* Records the event at a stage of the command. `kind` is ON_FINISH or another ON_ constant. */
CudaStatus event_follow(Event *event, uint64_t command, uint32_t kind);

/* Reference counting. A graph's nodes keep the Event allocated after the program has destroyed it. */
Event *event_share(Event *event);
void event_drop(Event *event);

static inline uint32_t launch_event_point(const LaunchEvent *programmatic)
{
    return programmatic->triggers_at_block_start ? ON_BLOCKS_STARTED : ON_TRIGGER;
}

CudaStatus cuEventCreate(Event **event, unsigned flags);
CudaStatus cuEventDestroy_v2(Event *event);
CudaStatus cuEventRecord(Event *event, Stream *stream);
CudaStatus cuEventRecordWithFlags(Event *event, Stream *stream, unsigned flags);
CudaStatus cuStreamWaitEvent(Stream *stream, Event *event, unsigned flags);
CudaStatus cuEventSynchronize(Event *event);
CudaStatus cuEventQuery(Event *event);
CudaStatus cuEventElapsedTime(float *ms, Event *start, Event *end);

#endif

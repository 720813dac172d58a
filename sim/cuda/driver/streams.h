/* Streams, and the work that goes into them. */
#ifndef SMSIM_CUDA_DRIVER_STREAMS_H
#define SMSIM_CUDA_DRIVER_STREAMS_H

#include "sim/cuda/driver/kernel_work.h"
#include "sim/cuda/driver/transfer_work.h"

typedef enum { WORK_EMPTY, WORK_KERNEL, WORK_COPY, WORK_FILL, WORK_HOST, WORK_MEMORY_OPERATIONS } WorkKind;

/* Its first fields match CUDA_HOST_NODE_PARAMS. */
typedef struct {
    void (*function)(void *);
    void *data;
    /* Set if the function does what the GPU itself would do, such as testing a graph's condition. However
     * long it takes, the program's clocks stand still and no other thread is served. */
    bool is_devices_work;
} HostWork;

typedef struct {
    const MemoryOperation *operations;
    unsigned count;
} OperationsWork;

/* What a stream takes, and what a graph's node holds. */
typedef struct {
    WorkKind kind;
    union {
        KernelWork kernel;
        CopyWork copy;
        FillWork fill;
        HostWork host;
        OperationsWork memory;
    };
} Work;

enum { STREAM_NON_BLOCKING = 1, STREAM_SETTINGS = 3 };

/* It is never freed or moved, so a pointer to it stays valid. */
typedef struct {
    uint64_t id; /* 0 for the legacy stream */
    bool exists;
    unsigned flags;
    int32_t priority;
    AccessWindow window;
    int32_t settings[STREAM_SETTINGS]; /* attributes that change nothing on one GPU */
    struct CapturedStream *captured;   /* NULL unless it is being captured */
} StreamState;

/* NULL for a stream that does not exist. */
StreamState *stream_state(Stream *stream);

/* Captures the work if the stream is being captured, and otherwise sends it. */
CudaStatus smsim_stream_submit(Stream *stream, const Work *work, bool host_waits);
/* `command` gets the number of the last command that the work makes. If the work can use managed memory, call
 * managed_report_touches first. */
CudaStatus work_send(const Work *work, Order order, uint64_t *command);

/* Fills in `order` for work that cannot be captured. Fails if the stream does not exist or is being
 * captured. */
CudaStatus smsim_stream_order(Stream *stream, bool host_waits, Order *order);
CudaStatus smsim_stream_check(Stream *stream);

CudaStatus cuStreamCreate(Stream **stream, unsigned flags);
CudaStatus cuStreamCreateWithPriority(Stream **stream, unsigned flags, int priority);
CudaStatus cuStreamDestroy_v2(Stream *stream);
CudaStatus cuStreamGetFlags(Stream *stream, unsigned *flags);
CudaStatus cuStreamGetPriority(Stream *stream, int *priority);
CudaStatus cuStreamGetId(Stream *stream, unsigned long long *id);
CudaStatus cuStreamGetDevice(Stream *stream, int *ordinal);
CudaStatus cuStreamGetAttribute(Stream *stream, int attribute, LaunchValue *value);
CudaStatus cuStreamSetAttribute(Stream *stream, int attribute, const LaunchValue *value);
CudaStatus cuStreamCopyAttributes(Stream *to, Stream *from);
CudaStatus cuStreamQuery(Stream *stream);
CudaStatus cuStreamSynchronize(Stream *stream);
CudaStatus cuCtxGetStreamPriorityRange(int *least, int *greatest);
/* Call this after any wait by the program, so that the pools can release memory. Returns `status`. */
CudaStatus after_wait(CudaStatus status);
/* Both wait for all streams. smsim_synchronize_for_program also fails during a capture, as cuCtxSynchronize
 * does. */
CudaStatus smsim_synchronize(void);
CudaStatus smsim_synchronize_for_program(void);

#endif

/* The threads of the program that have called CUDA: their requests, and whether the process has gone quiet.
 */
#ifndef SMSIM_CUDA_DEVICE_HOST_THREADS_H
#define SMSIM_CUDA_DEVICE_HOST_THREADS_H

#include "base/bytes.h"
#include "sim/cuda/device/child.h"
#include "sim/cuda/host_clock.h"

typedef enum { THREAD_RUNS, THREAD_ASKS, THREAD_WAITS } ThreadState;

typedef enum {
    WAIT_FOR_COMMAND,
    WAIT_FOR_HOST_CALL,
    /* These two also end when the GPU is idle, or when a kernel is seen to poll. */
    WAIT_ASLEEP,
    WAIT_AS_POLL, /* and this one when any command finishes */
} WaitKind;

static inline bool is_short_wait(WaitKind kind)
{
    return kind >= WAIT_ASLEEP;
}

typedef struct {
    WaitKind kind;
    size_t command;       /* whose finish ends it, from 1; may be 0 */
    uint64_t until_cycle; /* UINT64_MAX for no limit */
    bool serves_again;    /* the request is then served once more, with `has_waited` set */
} Wait;

typedef struct {
    int socket;
    ThreadState state;
    RuntimeRequest request;
    Bytes after; /* the request's order points here */
    Bytes payload;
    Bytes range;
    RuntimeReply reply;
    Bytes reply_payload;

    Wait wait;
    bool has_waited;
    uint64_t wait_cycle; /* when the wait began */
    int64_t wait_ns;     /* the same on the program's clock */
    uint64_t polling_since;

    size_t anchor; /* for a recording: a command that stands for all that it has waited for; may be 0 */
    bool was_passed_over;
} HostThread;

typedef struct {
    HostThread **all;
    size_t count;
    size_t capacity;
    HostThread *current; /* the last that got a reply, until it waits or is passed over */
    struct pollfd *sockets;
    size_t socket_capacity;
    HostClock *clock;
    bool holds_clock; /* smsim itself */
} HostThreads;

/* Makes the clock, and sets child->files.clock. Free the threads whatever this returns. */
bool host_threads_init(HostThreads *threads, Child *child, SmsimError *error);
void host_threads_free(HostThreads *threads, const Child *child);
/* Closes their sockets. Any that is waiting for a reply then flushes the program's output and exits. */
void host_threads_drop(HostThreads *threads);

/* Takes in connections and requests, waiting this long for the first. Returns whether there were any. */
bool host_threads_gather(HostThreads *threads, Child *child, int64_t timeout_ns);
/* `output` and `errors` are for the program to write. */
void host_threads_reply(HostThreads *threads, HostThread *thread, struct iovec output, struct iovec errors);

/* Whether every thread of the process is waiting for smsim. */
bool host_threads_all_wait(const HostThreads *threads, const Child *child);
/* Whether the threads that do not wait for smsim are all blocked, for example on a lock or in a join. */
bool host_threads_rest_are_blocked(const HostThreads *threads, const Child *child);
int64_t host_threads_cpu_ns(const Child *child);

void host_threads_hold_clock(HostThreads *threads, bool holds);
int64_t host_threads_clock_ns(const HostThreads *threads);
int64_t real_ns(void);

#endif

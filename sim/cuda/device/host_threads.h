/* The threads of the program that have called CUDA: their requests, and whether their processes have gone
 * quiet.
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
    /* The two short waits. They also end when the GPU is idle, or when a kernel is seen to poll. */
    WAIT_ASLEEP,
    WAIT_AS_POLL, /* also ends when any command finishes */
} WaitKind;

static inline bool is_short_wait(WaitKind kind)
{
    return kind >= WAIT_ASLEEP;
}

typedef struct {
    WaitKind kind;
    size_t command;       /* its finish ends the wait; from 1, or 0 for none */
    uint64_t until_cycle; /* UINT64_MAX for no limit */
    bool serves_again;    /* serve the request again afterwards, with `has_waited` set */
} Wait;

typedef struct {
    int socket;
    uint32_t peer; /* its process */
    ThreadState state;
    RuntimeRequest request;
    Bytes after; /* storage for request.order.after */
    Bytes payload;
    Bytes range;
    RuntimeReply reply;
    Bytes reply_payload;

    Wait wait;
    bool has_waited;
    uint64_t wait_cycle; /* when the wait began */
    int64_t wait_ns;     /* the same on the program's clock */
    uint64_t polling_since;

    size_t anchor; /* see host_order.h; 0 for none */
    bool was_passed_over;
} HostThread;

typedef struct {
    HostThread **all;
    size_t count;
    size_t capacity;
    /* The thread that last got a reply, until it waits or another is served in its place. */
    HostThread *current;
    struct pollfd *sockets;
    size_t socket_capacity;
    HostClock *clock;
    bool holds_clock; /* whether smsim itself has stopped the clock */
} HostThreads;

/* Makes the clock, and sets child->files.clock. Free the threads whatever this returns. */
bool host_threads_init(HostThreads *threads, Child *child, SmsimError *error);
void host_threads_free(HostThreads *threads, const Child *child);
/* Closes the threads' sockets. A thread that is waiting for a reply then flushes the program's output and
 * exits. */
void host_threads_drop(HostThreads *threads);

/* Accepts new connections and reads requests, waiting up to `timeout_ns` for the first. Returns whether
 * anything arrived. */
bool host_threads_gather(HostThreads *threads, Child *child, int64_t timeout_ns);
/* Sends the thread's reply. The program writes `output` and `errors` to its own standard output and error. */
void host_threads_reply(HostThreads *threads, HostThread *thread, struct iovec output, struct iovec errors);

/* These three are about all processes that use the device. Whether every thread is waiting for smsim: */
bool host_threads_all_wait(const HostThreads *threads, const Child *child);
/* Whether the threads that do not wait for smsim are all blocked, for example on a lock or in a join. */
bool host_threads_rest_are_blocked(const HostThreads *threads, const Child *child);
int64_t host_threads_cpu_ns(const Child *child);

void host_threads_hold_clock(HostThreads *threads, bool holds);
int64_t host_threads_clock_ns(const HostThreads *threads);
int64_t real_ns(void);

#endif

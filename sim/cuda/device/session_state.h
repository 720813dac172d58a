/* For the session's own files. */
#ifndef SMSIM_CUDA_SESSION_STATE_H
#define SMSIM_CUDA_SESSION_STATE_H

#include "isa/exec/check/check.h"
#include "sim/cuda/device/child.h"
#include "sim/cuda/device/code.h"
#include "sim/cuda/device/device_launches.h"
#include "sim/cuda/device/facts.h"
#include "sim/cuda/device/host.h"
#include "sim/cuda/device/host_calls.h"
#include "sim/cuda/device/host_order.h"
#include "sim/cuda/device/memory.h"
#include "sim/cuda/device/memory_waits.h"
#include "sim/cuda/device/session.h"
#include "sim/cuda/device/timed_shapes.h"
#include "sim/cuda/device/transfers.h"
#include "traces/live/live_kernel.h"

/* A command that has just finished. */
typedef struct {
    const Command *command;
    void *data; /* its effect's */
    uint64_t start_cycle;
    uint64_t cycle;
    Footprint *footprint; /* gets the sectors that an untimed launch touches; may be NULL */
} Finish;

/* What a command does, apart from ordering other commands. The session frees `launch` and `data`. */
typedef struct {
    LiveLaunch *launch;
    /* May be NULL. For work that the model did not time, it returns an estimate in nanoseconds, and otherwise
     * 0. */
    double (*finish)(Session *session, const Finish *finish);
    void *data;
    /* The session fills in the rest. */
    uint64_t finished_ps; /* UINT64_MAX until it has finished */
    int64_t submitted_ns; /* on the program's clock */
    uint32_t peer;        /* the process that submitted it, or 0 */
    bool is_hosts_choice; /* a launch that counts for --stop-after */
    bool may_signal_host;
    bool was_followed;
} Effect;

struct Session {
    Feed feed;
    SessionSetup setup;
    const GpuConfig *gpu;
    char *build_folder;
    Child child;
    ExecDevice device;
    Recorder *recorder; /* NULL unless there is a writer */
    DeviceFacts facts;

    CodeState code;
    MemoryState memory;
    TransferState transfers;
    Host host;
    HostOrder order;
    HostCalls host_calls;
    MemoryWaits memory_waits;
    DeviceLaunches device_launches;

    Effect *effects; /* by command */
    size_t effect_capacity;
    size_t finished_count;
    size_t latest_finished;  /* the command that finished last, from 1 */
    size_t working_commands; /* all commands so far that are not markers */
    size_t finished_working_commands;
    size_t finished_timed_launches;
    size_t blocking_commands;   /* unfinished, in streams that the legacy stream waits for */
    size_t signalling_launches; /* unfinished, with may_signal_host */
    Map stream_ends;            /* each stream's latest command */
    TimedShapes timed;
    /* The estimated time of all untimed launches so far. Events' times include it. */
    double estimated_ns;
    uint32_t launches;
    size_t first_unadmitted; /* the first command that the model has not seen */
    size_t first_unfinished;
    /* A lower bound on the cycles of the recording's untimed launches so far. */
    uint64_t recorded_cycles;
    uint64_t recorded_stream; /* the stream of the latest such launch */
    bool has_read_input;
    bool has_leftovers; /* of processes that have gone while others stay */

    /* Of the thread that is being served. */
    RuntimeRequest request;
    Bytes payload;
    RuntimeReply reply;
    Bytes reply_payload;
};

/* Adds a command for the thread that is being served, and fills in its place in the order. With
 * order.host_waits, the reply is sent when the command has finished. */
Command *session_add(Session *session, Command command, Order order, Effect effect);
/* Adds a marker that comes from no thread, and so gets no anchor. Returns its number. */
size_t session_add_own_marker(Session *session, Order order);
/* For a launch from the device, which has no place in the host's order. */
Command *session_add_child(Session *session, Command command, Effect effect);
/* Adds a marker with the effect, and then a held marker that follows it. Returns the held marker's number. */
size_t session_add_gate(Session *session, Order order, Effect effect);
/* Releases every held command. Returns whether there were any. */
bool session_release_all(Session *session);
/* As Feed.finish. */
void session_finish(Feed *feed, size_t number, uint64_t start_cycle, uint64_t cycle, Footprint *footprint);

/* Commands count from 1. */
static inline bool session_has_finished(const Session *session, size_t command)
{
    return session->effects[command - 1].finished_ps != UINT64_MAX;
}

static inline bool session_is_idle(const Session *session)
{
    return session->finished_count == session->setup.workload->count;
}

uint64_t session_cycles_of(const Session *session, double ns);
double session_ns_of(const Session *session, uint64_t cycles);

/* Whether the work from before the current request is done. If not, the thread waits, and its request is
 * served again afterwards. */
bool session_wait_for_earlier_work(Session *session);
/* Like session_wait_for_earlier_work, but also waits for work that other threads have submitted since. */
bool session_wait_until_idle(Session *session);

/* Serves the thread's request, and stores the reply in the thread without sending it. */
void session_serve(Session *session, HostThread *thread);
/* The process of the thread that is being served. */
static inline uint32_t session_peer(const Session *session)
{
    return session->host.serving->peer;
}

/* A process has gone. Its commands no longer wait for it. */
void session_note_departure(Session *session);
/* Once the GPU is idle, frees the memory and the modules of the processes that have gone. */
void session_tidy_after_departures(Session *session);
/* The last process has gone, and its work is done. */
void session_forget_program(Session *session);

/* Notes that the program has read this fact about the device; see facts.h. */
void session_note_fact(Session *session, uint32_t fact);
/* Calls the user's progress function. If that asks to stop, this sets the error and returns false. */
bool session_goes_on(Session *session, const SmsimProgress *progress);

/* Each serves session->request. A failure that should stop the run sets the session's error. */
typedef CudaStatus (*Service)(Session *session);

#define X(kind, service) CudaStatus service(Session *session);
ALL_REQUESTS(X)
#undef X

/* While recording, decides which of the new launches must be timed. Call it before the model admits them. */
void launches_choose_timing(Session *session);
/* Effect.finish of a launch. A kernel that the model did not time runs now, all at once. */
double launch_finish(Session *session, const Finish *finish);

#endif

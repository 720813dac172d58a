/* The host and the GPU take turns, so that a run gives the same cycles every time.
 *
 * The host takes no simulated time. Its threads are served one at a time. The thread that had the last reply
 * goes on until it waits or blocks, and then the oldest thread with a request is served. The GPU has its turn
 * when no thread is running and at least one waits for the GPU. A query, a sleep and a loop that only reads
 * the clock are "short waits": they let the GPU run for a limited time.
 *
 * A thread that spins on mapped memory makes no request, so smsim cannot know that it waits. The GPU
 * therefore also starts once the program has been silent for a while, and the two then run side by side. */
#ifndef SMSIM_CUDA_DEVICE_HOST_H
#define SMSIM_CUDA_DEVICE_HOST_H

#include "sim/cuda/device/host_threads.h"
#include "sim/cuda/device/session.h"

typedef enum {
    TURN_OF_HOST,
    TURN_OF_GPU,
    TURN_OF_BOTH_AS_HOST_POLLS,
    TURN_OF_BOTH_AS_HOST_COMPUTES, /* the program's clock then runs in real time */
} WhoseTurn;

typedef struct {
    HostThreads threads;
    HostThread *serving; /* the thread whose request is being served, or NULL */
    WhoseTurn turn;
    uint64_t cycle;
    uint64_t turn_cycle;      /* when the GPU's turn began */
    uint64_t finish_cycle;    /* when a command last finished */
    size_t changes_when_idle; /* how many commands and releases the GPU had when it ran out of work */
    uint32_t unbroken_requests;
    uint32_t silences;
    bool kernel_polls;
    size_t standstill_commands; /* Session.working_commands when the warps were first seen to be stuck */
    int64_t standstill_ns;

    /* The program's clock follows the GPU's progress: cycle `gpu_cycle` is time `gpu_ns` on that clock. */
    double gpu_ns;
    uint64_t gpu_cycle;
    int64_t reply_ns; /* the program's clock at the latest reply */
} Host;

/* The host's turn, as Feed.extend. Returns false once the program has ended, or the run must stop. */
bool host_take_turn(Session *session, uint64_t cycle, bool gpu_is_idle);
/* Gives the host a turn in the middle of an untimed launch whose warps are polling. Such a launch executes in
 * one go, so it cannot return to the model to end the GPU's turn. */
void host_take_turn_in_launch(Session *session);
/* A command has finished. `extra_ns` is the estimated time of its work that the model did not time. */
void host_note_finish(Session *session, uint64_t cycle, int64_t submitted_ns, double extra_ns);
/* The run is over. A thread that is waiting gets the kernels' last output, and ends the program. */
void host_dismiss(Session *session);

/* Called while serving a request: delays the reply until the wait is over. */
void host_wait(Session *session, Wait wait);
/* Like host_wait, for a short time that grows as the thread keeps polling. The request is then served
 * again. */
void host_poll(Session *session, size_t command);

/* When warps poll, these say whether the host could still write to mapped memory, or send more work. If not,
 * the warps may be deadlocked. */
bool host_may_write(Session *session);
bool host_may_add_work(Session *session);

#endif

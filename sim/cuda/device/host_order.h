/* In a live run, the commands that a thread submits after a wait do not exist until the wait is over. A
 * replay has all commands from the start, so a recording must express that order as dependencies. Each thread
 * therefore has an anchor: a finished command that all its later commands depend on. */
#ifndef SMSIM_CUDA_DEVICE_HOST_ORDER_H
#define SMSIM_CUDA_DEVICE_HOST_ORDER_H

#include "sim/cuda/device/host_threads.h"
#include "sim/cuda/device/session.h"

typedef struct {
    Bytes awaited;    /* a list of After: what any thread has waited for, since `summary` */
    size_t summary;   /* a command that comes after all earlier waits, or 0 */
    size_t full_stop; /* the latest command that waited for all earlier ones */
    pid_t submitter;  /* the thread that last submitted work */
} HostOrder;

/* The command that the thread's next one must follow. 0 if there is none, or if `thread` is NULL. */
size_t host_order_anchor(Session *session, HostThread *thread);
/* The thread has learnt that this command has finished. */
void host_order_follow(Session *session, HostThread *thread, size_t command);
/* The thread's wait is over, so its anchor moves to what it waited for. */
void host_order_note_wait(Session *session, HostThread *thread);
/* The GPU has run out of work while the program was silent. */
void host_order_note_silence(Session *session);
/* Whether the recording's last command waits for all earlier ones, so that a replay would also be idle here.
 * Always true without a recording. */
bool host_order_is_settled(const Session *session);

#endif

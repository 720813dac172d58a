/* In a live run a thread's commands do not exist until its waits are over. A recording must say that with
 * dependencies, so each thread has an anchor: a finished command that its later ones come after. */
#ifndef SMSIM_CUDA_DEVICE_HOST_ORDER_H
#define SMSIM_CUDA_DEVICE_HOST_ORDER_H

#include "sim/cuda/device/host_threads.h"
#include "sim/cuda/device/session.h"

typedef struct {
    Bytes awaited;    /* a list of After: what any thread has waited for, since `summary` */
    size_t summary;   /* a command that comes after all earlier waits, or 0 */
    size_t full_stop; /* the latest command that waited for all */
    pid_t submitter;  /* of the latest work */
} HostOrder;

/* The command that the thread's next one must follow. 0 if there is none, or if `thread` is NULL. */
size_t host_order_anchor(Session *session, HostThread *thread);
/* The thread has learnt that this command has finished. */
void host_order_follow(Session *session, HostThread *thread, size_t command);
/* Its wait is over. */
void host_order_note_wait(Session *session, HostThread *thread);
/* The GPU has run out of work while the program was silent. */
void host_order_note_silence(Session *session);
/* Whether a replay too would have nothing left to do at this point. */
bool host_order_is_settled(const Session *session);

#endif

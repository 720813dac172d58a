/* The simulated program as a process: starting it, letting it connect and waiting for its end. */
#ifndef SMSIM_CUDA_CHILD_H
#define SMSIM_CUDA_CHILD_H

#include "base/error.h"
#include "sim/cuda/device/program_start.h"
#include "sim/cuda/protocol.h"

typedef struct {
    pid_t process; /* 0 once it has ended */
    int exit_code;
    int listener;
    int connection; /* which stays silent; -1 between programs, as a script may run several in turn */
    pid_t peer;     /* at its other end */
    bool ever_connected;
    Greeting greeting;
    SharedFiles files;
    ProgramStart start;
} Child;

/* Set the greeting and the files first. Stop the child whatever this returns. */
bool child_start(Child *child, const char *path, const SmsimOptions *options, SmsimError *error);
/* Takes a connection that is waiting. A process's first is greeted, and each later one is a thread's, whose
 * socket is returned. Otherwise this returns -1. */
int child_accept(Child *child);
void child_hang_up(Child *child);
bool child_has_ended(Child *child);
/* Kills it if it is still running. */
void child_stop(Child *child);

#endif

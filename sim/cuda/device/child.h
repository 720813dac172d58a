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
    /* The process's first socket. The program sends nothing on it, and its closing shows that the process has
     * gone. It is -1 between processes, as a script may run several programs in turn. */
    int connection;
    pid_t peer; /* the process at the other end of `connection` */
    bool ever_connected;
    Greeting greeting;
    SharedFiles files;
    ProgramStart start;
} Child;

/* Set the greeting and the files first. Stop the child whatever this returns. */
bool child_start(Child *child, const char *path, const SmsimOptions *options, SmsimError *error);
/* Accepts a waiting connection. A process's first connection gets the greeting and becomes child->connection.
 * Each later one belongs to a thread, and its socket is returned. In all other cases this returns -1. */
int child_accept(Child *child);
void child_hang_up(Child *child);
bool child_has_ended(Child *child);
/* Kills it if it is still running. */
void child_stop(Child *child);

#endif

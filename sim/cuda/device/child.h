/* The simulated program: starting it, letting its processes connect and waiting for its end. */
#ifndef SMSIM_CUDA_CHILD_H
#define SMSIM_CUDA_CHILD_H

#include "base/error.h"
#include "sim/cuda/device/program_start.h"
#include "sim/cuda/protocol.h"

/* A process that uses the device. It is the program itself, or one that the program has started. */
typedef struct {
    uint32_t number; /* from 1, in the order of joining */
    pid_t id;
    int connection; /* the process sends nothing on it, and its closing shows that the process has gone */
} Peer;

typedef struct {
    pid_t process; /* 0 once it has ended */
    int exit_code;
    int listener;
    Peer *peers;
    size_t peer_count;
    size_t peer_capacity;
    uint32_t peers_so_far;
    bool ever_connected;
    Greeting greeting;
    SharedFiles files;
    ProgramStart start;
} Child;

/* Set the greeting and the files first. Stop the child whatever this returns. */
bool child_start(Child *child, const char *path, const SmsimOptions *options, SmsimError *error);
/* Accepts a waiting connection, and greets it if it asks for that. If it is a thread's, this returns its
 * socket and sets `*peer` to its process's number. Otherwise it returns -1. */
int child_accept(Child *child, uint32_t *peer);
void child_hang_up(Child *child, size_t peer_index);
bool child_has_peer(const Child *child, uint32_t number);
bool child_has_ended(Child *child);
/* Kills it if it is still running. */
void child_stop(Child *child);

#endif

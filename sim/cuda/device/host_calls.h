/* Host functions, which run in the program in stream order. Each is two commands: a marker, whose finish
 * makes the call ready, and a held marker that is released when the function has returned. */
#ifndef SMSIM_CUDA_DEVICE_HOST_CALLS_H
#define SMSIM_CUDA_DEVICE_HOST_CALLS_H

#include "sim/cuda/device/child.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t token;
    size_t start; /* the two commands, from 1 */
    size_t end;
    bool is_devices_work;
    uint32_t peer;
} HostCall;

typedef struct {
    HostCall *ready; /* oldest first */
    size_t count;
    size_t capacity;
    /* Calls that have not started, other than those that do the device's work. */
    size_t programs_own_count;
    bool devices_work_runs;
    uint32_t latest_peer; /* of the call that started last */
} HostCalls;

/* NULL if none of that process's calls is ready. */
HostCall *host_calls_next_for(const HostCalls *calls, uint32_t peer);
/* Drops the ready calls of the processes that have gone. */
void host_calls_drop_orphans(HostCalls *calls, const Child *child);

#endif

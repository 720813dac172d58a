/* Host functions, which run in the program in stream order. Each is two commands: a marker, whose finish
 * makes the call ready, and a held marker that is released when the function has returned. */
#ifndef SMSIM_CUDA_DEVICE_HOST_CALLS_H
#define SMSIM_CUDA_DEVICE_HOST_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t token;
    size_t start; /* the two commands, from 1 */
    size_t end;
    bool is_devices_work;
} HostCall;

typedef struct {
    HostCall *ready; /* a queue, whose head is at `next` */
    size_t next;
    size_t count;
    size_t capacity;
    /* Calls that have not started, other than those that do the device's work. */
    size_t programs_own_count;
    bool devices_work_runs;
} HostCalls;

static inline bool host_calls_one_is_ready(const HostCalls *calls)
{
    return calls->next < calls->count;
}

#endif

/* Dynamic parallelism. The child of a timed launch becomes a command. The child of a launch that is left out
 * is left out too, and waits here to be executed after its parent. */
#ifndef SMSIM_CUDA_DEVICE_DEVICE_LAUNCHES_H
#define SMSIM_CUDA_DEVICE_DEVICE_LAUNCHES_H

#include "isa/exec/device_runtime.h"
#include "sim/cuda/device/session.h"

typedef struct {
    Command command;
    uint32_t depth; /* 1 for a child of the host's launch */
} UntimedChild;

typedef struct {
    DeviceServices services;
    Session *session;
    /* A stack. Its first `sorted` items are in order, with the next to run on top. */
    UntimedChild *untimed;
    size_t count;
    size_t capacity;
    size_t sorted;
    UntimedChild taken;
} DeviceLaunches;

void device_launches_init(Session *session);
void device_launches_free(Session *session);
/* The next child to execute without timing. Call this after an untimed launch, and again after executing each
 * child, until it gives NULL. */
const UntimedChild *device_launches_next_untimed(Session *session);

#endif

/* A call to a closed library is a launch with no code. It takes the time of an open kernel that does the same
 * work, which is simulated apart. */
#ifndef SMSIM_GPU_STAND_IN_TIMER_H
#define SMSIM_GPU_STAND_IN_TIMER_H

#include "sim/model/stats/result.h"

typedef struct StandInTimer {
    /* That kernel alone on the GPU, from cycle 0: its sizes, occupancy, cycles, counters and estimate. It has
     * no name, instructions or lines, and lasts until the next call. Returns NULL on failure. */
    const KernelResult *(*time)(struct StandInTimer *timer, const Kernel *stand_in, SmsimError *error);
} StandInTimer;

#endif

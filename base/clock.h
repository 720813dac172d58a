#ifndef SMSIM_BASE_CLOCK_H
#define SMSIM_BASE_CLOCK_H

#include <time.h>

static inline double wall_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#endif

/* The clock that a simulated program sees, in memory that it shares with smsim. It runs in real time, except
 * while it is held, which stops it. smsim holds it while it simulates, and then advances it by the simulated
 * time that the program has waited. */
#ifndef SMSIM_CUDA_HOST_CLOCK_H
#define SMSIM_CUDA_HOST_CLOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { CLOCK_HOLDS = 1 << 11, NS_PER_SECOND = 1000000000 };

/* Times are in nanoseconds since `origin_ns`. */
typedef struct {
    /* A time multiplied by CLOCK_HOLDS, plus the number of holds, so that both change in one atomic step.
     * While the clock is held, the time is the clock's reading. Otherwise it is how far the clock lags behind
     * real time. */
    _Atomic int64_t state;
    _Atomic int64_t latest_read_ns;
    _Atomic int64_t waited_ns; /* total time spent waiting for the GPU */
    _Atomic bool gpu_is_busy;
    int64_t origin_ns; /* on the real CLOCK_MONOTONIC */
} HostClock;

static inline int64_t timespec_ns(struct timespec time)
{
    return (int64_t)time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static inline struct timespec ns_timespec(int64_t ns)
{
    return (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}

static inline int64_t clock_state_holds(int64_t state)
{
    return state & (CLOCK_HOLDS - 1);
}

static inline int64_t clock_state_time(int64_t state)
{
    return (state - clock_state_holds(state)) / CLOCK_HOLDS;
}

static inline int64_t host_clock_read(const HostClock *clock, int64_t real_ns)
{
    int64_t state = clock->state, time = clock_state_time(state);
    return clock_state_holds(state) ? time : real_ns - clock->origin_ns - time;
}

/* `change` is 1 to take a hold, and -1 to give it up. */
static inline void host_clock_hold(HostClock *clock, int change, int64_t real_ns)
{
    int64_t state = clock->state, next = 0;
    do {
        int64_t holds = clock_state_holds(state), time = clock_state_time(state);
        bool starts_or_stops = !holds || !(holds + change);
        next = (starts_or_stops ? real_ns - clock->origin_ns - time : time) * CLOCK_HOLDS + holds + change;
    } while (!atomic_compare_exchange_weak(&clock->state, &state, next));
}

/* The caller must hold the clock. */
static inline void host_clock_move(HostClock *clock, int64_t by_ns)
{
    clock->state += by_ns * CLOCK_HOLDS;
}

#endif

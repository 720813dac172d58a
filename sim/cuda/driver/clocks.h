/* The program's own clocks, which follow simulated time while it waits for the GPU. */
#ifndef SMSIM_CUDA_DRIVER_CLOCKS_H
#define SMSIM_CUDA_DRIVER_CLOCKS_H

#include "sim/cuda/host_clock.h"

/* Until this is called, the program sees the system's clocks. */
void clocks_follow(HostClock *shared);
/* For a forked process: its clocks go on from where they are, at the real rate. */
void clocks_detach(void);
/* How far the program's clocks are behind the system's. */
int64_t clocks_lag_ns(void);
/* Reads one of the program's clocks. Returns false for a clock that does not count elapsed time. */
bool clocks_read(clockid_t id, int64_t *ns);
bool clocks_gpu_is_busy(void);

#define FIND_ONCE(pointer, search)                                                                           \
    do {                                                                                                     \
        static void *_Atomic found;                                                                          \
        void *address = found;                                                                               \
        if (!address)                                                                                        \
            found = address = (search);                                                                      \
        memcpy(&(pointer), &address, sizeof address);                                                        \
    } while (0)
/* Sets the pointer to the C library's function of that name, which this library has replaced. */
#define NEXT_FUNCTION(pointer, name) FIND_ONCE(pointer, dlsym(RTLD_NEXT, name))

#endif

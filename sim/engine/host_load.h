/* Notices when the host has no core to spare, as in a sweep. More threads then only wait for each other, so a
 * run does without them for a while, and tries again ever more seldom. */
#ifndef SMSIM_ENGINE_HOST_LOAD_H
#define SMSIM_ENGINE_HOST_LOAD_H

#include <stdbool.h>
#include <stdint.h>

/* Zero-initialise it. */
typedef struct {
    uint64_t wall_ns; /* with threads, since the last verdict */
    uint64_t cpu_ns;
    uint64_t latest_wall_ns;
    uint64_t latest_cpu_ns;
    uint64_t rest_ns;
    uint64_t rests_until_ns; /* 0 unless it is resting */
    uint32_t questions;
} HostLoad;

uint64_t host_now_ns(void);

/* Cheap enough to ask for each window. */
bool host_load_allows_threads(HostLoad *load);
/* The time from a start to the next measure counts as time with threads. */
void host_load_start(HostLoad *load);
/* Ends a measured span, and starts the next. */
void host_load_measure(HostLoad *load);

/* Adds a span to the measurements, and begins a rest if they show that threads did not run side by side. */
void host_load_add(HostLoad *load, uint64_t wall_ns, uint64_t cpu_ns);

#endif

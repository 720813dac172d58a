/* Time is in SM clock cycles. Rates that are not a whole number of cycles use fixed-point ticks. */
#ifndef SMSIM_BASE_CYCLES_H
#define SMSIM_BASE_CYCLES_H

#include "base/numeric.h"

typedef uint64_t Cycle;
typedef uint64_t Ticks;

#define NEVER UINT64_MAX
enum { TICKS_PER_CYCLE = 4096 };

static inline Ticks ticks_of(double cycles)
{
    return (Ticks)(cycles * TICKS_PER_CYCLE) +
           (cycles * TICKS_PER_CYCLE > (double)(Ticks)(cycles * TICKS_PER_CYCLE));
}

/* Anything that serves one user at a time, first come first served: a pipe, a port, a bus. */
typedef struct {
    Ticks free_at;
} Port;

static inline Cycle port_free_cycle(const Port *port)
{
    return port->free_at / TICKS_PER_CYCLE;
}

/* Holds the port for `duration` from `arrival` or as soon after as it is free; returns the starting cycle. */
static inline Cycle port_reserve(Port *port, Cycle arrival, Ticks duration)
{
    Ticks start = max_u64(port->free_at, arrival * TICKS_PER_CYCLE);
    port->free_at = start + duration;
    return start / TICKS_PER_CYCLE;
}

#endif

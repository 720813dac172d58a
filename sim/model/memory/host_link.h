/* The link between the GPU and the host: PCIe or NVLink. Each direction has the whole bandwidth. */
#ifndef SMSIM_MEMORY_HOST_LINK_H
#define SMSIM_MEMORY_HOST_LINK_H

#include "sim/model/config/gpu_config.h"

typedef enum { TO_DEVICE, TO_HOST, DIRECTIONS } Direction;

typedef struct {
    Port ports[DIRECTIONS];
    double cycles_per_byte;
    Cycle latency_cycles;
} HostLink;

static inline HostLink host_link_of(const GpuConfig *config)
{
    return (HostLink){.cycles_per_byte = config_cycles_of_ns(config, 1 / config->host_link_gbs),
                      .latency_cycles = config_whole_cycles_of_ns(config, config->host_link_latency_ns)};
}

static inline Ticks host_link_time(const HostLink *link, uint64_t bytes)
{
    return ticks_of((double)bytes * link->cycles_per_byte);
}

/* Returns when the last byte has crossed. */
static inline Cycle host_link_send(HostLink *link, Direction direction, uint64_t bytes, Cycle now)
{
    port_reserve(&link->ports[direction], now, host_link_time(link, bytes));
    return port_free_cycle(&link->ports[direction]);
}

#endif

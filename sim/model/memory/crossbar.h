/* The crossbar between the SMs and L2. SMs share their TPC's link, and TPCs their GPC's.
 *
 * Both links are booked from the same cycle, and the slower decides. That keeps each link in order of time,
 * and gives it its full bandwidth whatever the other does. The fixed latency of both directions, the trip, is
 * added once, to the reply. */
#ifndef SMSIM_MEMORY_CROSSBAR_H
#define SMSIM_MEMORY_CROSSBAR_H

#include "sim/model/config/gpu_config.h"

typedef enum { TOWARDS_L2, TOWARDS_SM, LINK_DIRECTIONS } LinkDirection;

typedef struct {
    Port ports[LINK_DIRECTIONS];
} Link;

typedef struct {
    uint16_t tpc;
    uint16_t gpc;
    uint16_t partition; /* of L2: the one that serves its GPC */
} Route;

typedef struct {
    Route *routes; /* by SM */
    Link *tpc_links;
    Link *gpc_links;
    Ticks tpc_sector_time;
    Ticks gpc_sector_time;
    Cycle trip_cycles;
} Crossbar;

void crossbar_init(Crossbar *crossbar, const GpuConfig *config);
void crossbar_free(Crossbar *crossbar);

/* Books this many sectors from `now`, and returns when they start to cross. */
static inline Cycle crossbar_cross(Crossbar *crossbar, uint32_t sm, LinkDirection direction, uint32_t sectors,
                                   Cycle now)
{
    Route route = crossbar->routes[sm];
    Port *tpc = &crossbar->tpc_links[route.tpc].ports[direction];
    Port *gpc = &crossbar->gpc_links[route.gpc].ports[direction];
    return max_u64(port_reserve(tpc, now, sectors * crossbar->tpc_sector_time),
                   port_reserve(gpc, now, sectors * crossbar->gpc_sector_time));
}

/* Call it in the cycle in which L2 has the data. The reply leaves no sooner than `ready`, and one without
 * data needs no link. Returns when it reaches the SM. */
static inline Cycle crossbar_reply(Crossbar *crossbar, uint32_t sm, uint32_t sectors, Cycle ready, Cycle now)
{
    if (sectors)
        ready = max_u64(ready, crossbar_cross(crossbar, sm, TOWARDS_SM, sectors, now));
    return ready + crossbar->trip_cycles;
}

#endif

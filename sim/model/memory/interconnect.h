/* The crossbar between the SMs and L2. SMs share their TPC's port, and TPCs their GPC's. */
#ifndef SMSIM_MEMORY_INTERCONNECT_H
#define SMSIM_MEMORY_INTERCONNECT_H

#include "sim/model/memory/l2.h"
#include "sim/model/memory/tlb.h"

typedef struct {
    Port to_l2;
    Port from_l2;
} Link;

typedef struct {
    Link *tpc;
    Link *gpc;
    uint32_t partition;
} Route;

typedef struct {
    Route *routes; /* by SM */
    Link *tpc_links;
    Link *gpc_links;
    Ticks tpc_sector_time;
    Ticks gpc_sector_time;
    Cycle trip_cycles;
    Tlb tlb;
    L2 l2;
} Interconnect;

void interconnect_init(Interconnect *interconnect, const GpuConfig *config);
void interconnect_free(Interconnect *interconnect);

/* Takes requests in order of their cycle. Returns when the reply reaches the SM: at least trip_cycles later.
 */
Cycle interconnect_send(Interconnect *interconnect, uint32_t sm, const Request *request, L2Location location);
/* The same for a request that L2 passes on, and whose reply starts back at `served`. */
Cycle interconnect_pass_on(Interconnect *interconnect, uint32_t sm, const Request *request, Cycle served);

#endif

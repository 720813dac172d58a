#include "sim/model/memory/crossbar.h"

#include "base/alloc.h"
#include "sim/model/memory/l2_layout.h"
#include "sim/model/memory/request.h"

void crossbar_init(Crossbar *crossbar, const GpuConfig *config)
{
    *crossbar = (Crossbar){
        .routes = alloc_zeroed(config->gpu_sms, sizeof(Route)),
        .tpc_links = alloc_zeroed(config_tpcs(config), sizeof(Link)),
        .gpc_links = alloc_zeroed(config_gpcs(config), sizeof(Link)),
        .tpc_sector_time = config_l2_ticks(config, SECTOR_BYTES / config->interconnect_tpc_bytes_per_cycle),
        .gpc_sector_time = config_l2_ticks(config, SECTOR_BYTES / config->interconnect_gpc_bytes_per_cycle),
        .trip_cycles = config_l2_trip_cycles(config),
    };
    for (uint32_t sm = 0; sm < config->gpu_sms; sm++) {
        uint32_t gpc = config_gpc_of_sm(config, sm);
        crossbar->routes[sm] = (Route){(uint16_t)(sm / config->gpu_sms_per_tpc), (uint16_t)gpc,
                                       (uint16_t)l2_partition_of_sm(config, sm)};
    }
}

void crossbar_free(Crossbar *crossbar)
{
    free(crossbar->routes);
    free(crossbar->tpc_links);
    free(crossbar->gpc_links);
}

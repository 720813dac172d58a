#include "sim/model/memory/interconnect.h"

#include "base/alloc.h"

void interconnect_init(Interconnect *interconnect, const GpuConfig *config)
{
    *interconnect = (Interconnect){
        .routes = alloc_zeroed(config->gpu_sms, sizeof(Route)),
        .tpc_links = alloc_zeroed(config_tpcs(config), sizeof(Link)),
        .gpc_links = alloc_zeroed(config_gpcs(config), sizeof(Link)),
        .tpc_sector_time = config_l2_ticks(config, SECTOR_BYTES / config->interconnect_tpc_bytes_per_cycle),
        .gpc_sector_time = config_l2_ticks(config, SECTOR_BYTES / config->interconnect_gpc_bytes_per_cycle),
        .trip_cycles = config_l2_trip_cycles(config),
    };
    for (uint32_t sm = 0; sm < config->gpu_sms; sm++) {
        uint32_t tpc = sm / config->gpu_sms_per_tpc;
        uint32_t gpc = config_gpc_of_sm(config, sm);
        interconnect->routes[sm] = (Route){&interconnect->tpc_links[tpc], &interconnect->gpc_links[gpc],
                                           gpc % config->l2_partitions};
    }
    tlb_init(&interconnect->tlb, config);
    l2_init(&interconnect->l2, config);
}

void interconnect_free(Interconnect *interconnect)
{
    tlb_free(&interconnect->tlb);
    l2_free(&interconnect->l2);
    free(interconnect->routes);
    free(interconnect->tpc_links);
    free(interconnect->gpc_links);
}

static Cycle cross(const Interconnect *interconnect, Port *tpc, Port *gpc, const Request *request)
{
    uint32_t sectors = sector_count(request->access.sectors);
    return max_u64(port_reserve(tpc, request->cycle, sectors * interconnect->tpc_sector_time),
                   port_reserve(gpc, request->cycle, sectors * interconnect->gpc_sector_time));
}

/* Every port on the way is booked from the request's own cycle, and the slowest decides. That keeps each port
 * in order of time, and gives it its full bandwidth whatever the others do. */
static IN_LINE Cycle travel(Interconnect *interconnect, const Route *route, const Request *request,
                            Cycle done)
{
    if (request->kind != ACCESS_LOAD)
        done = max_u64(done, cross(interconnect, &route->tpc->to_l2, &route->gpc->to_l2, request));
    if ((request->kind == ACCESS_LOAD && request->action == CACHE_ACCESS) || request->kind == ACCESS_ATOMIC)
        done = max_u64(done, cross(interconnect, &route->tpc->from_l2, &route->gpc->from_l2, request));
    /* Code and local memory have addresses of the model's own making. */
    if (request->access.line < FIRST_PRIVATE_LINE)
        done += tlb_delay(&interconnect->tlb, request->access.line, request->cycle);
    return done + interconnect->trip_cycles;
}

Cycle interconnect_send(Interconnect *interconnect, uint32_t sm, const Request *request, L2Location location)
{
    if (request->resident)
        return request->cycle + interconnect->trip_cycles;
    const Route *route = &interconnect->routes[sm];
    return travel(interconnect, route, request,
                  l2_access(&interconnect->l2, request, location, route->partition, request->cycle));
}

Cycle interconnect_pass_on(Interconnect *interconnect, uint32_t sm, const Request *request, Cycle served)
{
    return travel(interconnect, &interconnect->routes[sm], request, served);
}

#include "sim/model/gpu/kernel_memory.h"

Cycle kernel_memory_begin(Gpu *gpu, KernelRun *run, Cycle now)
{
    HostMemory *host = gpu->host_memory;
    gpu->has_special_memory |=
        host->count || run->launch.window.bytes || gpu->config->l2_page_placement == PAGES_AT_FIRST_TOUCH;
    if (gpu->options->cold_cache)
        memory_flush_for_profiler(&gpu->memory);
    else if (!gpu->config->managed_demand_paging)
        return host_memory_move_for_launch(host, now, &run->result.counters);
    return now;
}

void kernel_memory_end(Gpu *gpu, const KernelRun *run)
{
    if (run->result.estimate.method != ESTIMATE_NONE)
        host_memory_settle(gpu->host_memory, run->result.start_cycle);
}

bool kernel_memory_warm(Gpu *gpu, uint64_t line, bool writes)
{
    const HostRange *range = host_memory_find(gpu->host_memory, line * LINE_BYTES);
    return !range || (range->managed && !managed_warm(range->managed, line * LINE_BYTES, writes));
}

/* Nsight Compute replays a kernel, and its passes find managed memory where the first one left it. So with
 * --cache cold, which stands for that, a page moves at once. */
static Whereabouts locate(Gpu *gpu, const Request *request)
{
    uint64_t address = request->access.line * LINE_BYTES;
    const HostRange *range =
        request->access.line < FIRST_PRIVATE_LINE ? host_memory_find(gpu->host_memory, address) : NULL;
    if (!range || !range->managed)
        return (Whereabouts){.is_remote = range != NULL};
    bool writes = request->kind != ACCESS_LOAD;
    if (request->action != CACHE_ACCESS || request->is_speculative) /* a prefetch never faults */
        return (Whereabouts){.is_remote = managed_is_only_on_host(range->managed, address)};
    if (gpu->options->cold_cache)
        return (Whereabouts){.is_remote = managed_warm(range->managed, address, writes)};
    return managed_access(&gpu->host_memory->pager, range->managed, address, writes, request->cycle,
                          request->counters);
}

/* L2 keeps nothing of the host's memory. Returns when the reply starts back. */
static Cycle cross_link(Gpu *gpu, const Request *request)
{
    HostLink *link = &gpu->host_memory->link;
    Counters *counters = request->counters;
    uint64_t sectors = sector_count(request->access.sectors), bytes = sectors * SECTOR_BYTES;
    counters->l2_sectors[request->kind] += sectors;
    counters->host_sectors += sectors;
    Cycle crossed = request->cycle;
    if (request->action > CACHE_PREFETCH_TO_L1)
        return crossed;
    if (request->kind != ACCESS_STORE) {
        counters->link_read_bytes += bytes;
        crossed = host_link_send(link, TO_DEVICE, bytes, request->cycle);
    }
    if (request->kind != ACCESS_LOAD) {
        counters->link_write_bytes += bytes;
        crossed = max_u64(crossed, host_link_send(link, TO_HOST, bytes, request->cycle));
    }
    return crossed + link->latency_cycles;
}

/* NULL unless the request is in its launch's window. An instruction's own policy comes before that. */
static const L2Window *window_of(const Gpu *gpu, const Request *request)
{
    if (request->eviction != EVICT_UNCHANGED || request->access.line >= FIRST_PRIVATE_LINE)
        return NULL;
    const KernelRun *run = gpu->front_end.runs[request->launch];
    const L2Window *window = &run->launch.window;
    uint64_t offset = request->access.line * LINE_BYTES - window->start / LINE_BYTES * LINE_BYTES;
    return offset < min_u64(window->bytes, (uint64_t)gpu->config->l2_max_window_mib << 20) ? window : NULL;
}

/* A line always gets the same property. Multiples of the golden ratio spread the hits evenly. */
static AccessProperty property_of(const L2Window *window, uint64_t line)
{
    return (double)(line * 0x9e3779b97f4a7c15ULL >> 11) * 0x1p-53 < window->hit_ratio ? window->hit
                                                                                      : window->miss;
}

static void apply_window(const L2Window *window, Request *request)
{
    AccessProperty property = property_of(window, request->access.line);
    request->eviction = property == PROPERTY_STREAMING ? EVICT_FIRST
                        : property == PROPERTY_NORMAL  ? EVICT_NORMAL
                                                       : EVICT_UNCHANGED;
    request->persists = property == PROPERTY_PERSISTING;
}

uint16_t kernel_memory_touch(Gpu *gpu, uint32_t sm, uint64_t line)
{
    L2 *l2 = memory_l2(&gpu->memory);
    return page_homes_claim(&l2->homes, &l2->layout, line, l2_partition_of_sm(gpu->config, sm));
}

/* A request that faults sets out again when its page has come. */
Cycle kernel_memory_send(Gpu *gpu, uint32_t sm, const Request *request, L2Location location)
{
    Whereabouts page = locate(gpu, request);
    if (page.is_remote) {
        Cycle mapped = page.ready + gpu->host_memory->link.latency_cycles;
        memory_pass_on(&gpu->memory, sm, request, max_u64(cross_link(gpu, request), mapped));
        return QUEUED;
    }
    if (gpu->config->l2_page_placement == PAGES_AT_FIRST_TOUCH)
        location.home = kernel_memory_touch(gpu, sm, request->access.line);
    Request sent = *request;
    const L2Window *window = window_of(gpu, request);
    if (window)
        apply_window(window, &sent);
    if (page.ready <= request->cycle)
        return memory_accept(&gpu->memory, sm, &sent, location);
    memory_accept_later(&gpu->memory, sm, &sent, location, page.ready);
    return QUEUED;
}

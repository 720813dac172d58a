#include "sim/model/gpu/occupancy.h"

const char *limit_name(Limit limit)
{
    static const char *const names[LIMIT_COUNT] = {"warps", "registers", "shared memory", "block slots",
                                                   "barriers"};
    return names[limit];
}

/* The smallest shared-memory carve-out that is enough, which leaves the most for L1. */
static uint32_t choose_carveout(const GpuConfig *config, uint32_t needed_bytes)
{
    uint32_t best = config->shared_size_kib * 1024;
    for (uint32_t i = 0; config->l1_unified && i < config->shared_carveouts_kib.count; i++) {
        uint32_t bytes = config->shared_carveouts_kib.items[i] * 1024;
        if (bytes >= needed_bytes)
            best = min_u32(best, bytes);
    }
    return best;
}

static void find_limiter(Occupancy *occupancy)
{
    occupancy->limiter = LIMIT_WARPS;
    for (int limit = 1; limit < LIMIT_COUNT; limit++) {
        if (occupancy->limits[limit] < occupancy->limits[occupancy->limiter])
            occupancy->limiter = (Limit)limit;
    }
    occupancy->blocks_per_sm = occupancy->limits[occupancy->limiter];
}

Occupancy occupancy_of(const Kernel *kernel, const GpuConfig *config)
{
    uint32_t warps = kernel_block_warps(kernel);
    uint32_t warp_registers = round_up(kernel->registers * WARP_LANES, config->sm_register_granularity);
    uint32_t shared_bytes =
        round_up(kernel->shared_bytes + config->shared_reserved_bytes, config->shared_granularity_bytes);
    /* The preferred carve-out is raised if one block needs more. */
    uint32_t most_shared = config->shared_size_kib * 1024;
    if (kernel->choices.carveout)
        most_shared = choose_carveout(
            config,
            max_u32(shared_bytes, (uint32_t)((uint64_t)most_shared * (kernel->choices.carveout - 1) / 100)));
    /* A warp's registers all lie in its own sub-core. */
    uint32_t subcore_registers = config->sm_registers / config->sm_schedulers;
    uint32_t barriers = config_sm_version(config) >= SASS_HOPPER ? kernel->barriers : 0;
    Occupancy occupancy = {
        .cluster_blocks = kernel_cluster_blocks(kernel),
        .block_needs = {[LIMIT_WARPS] = warps,
                        [LIMIT_REGISTERS] = warps * warp_registers,
                        [LIMIT_SHARED] = shared_bytes,
                        [LIMIT_BLOCKS] = 1,
                        [LIMIT_BARRIERS] = barriers},
        .limits =
            {
                [LIMIT_WARPS] = config_max_warps(config) / warps,
                [LIMIT_REGISTERS] = warp_registers
                                        ? subcore_registers / warp_registers * config->sm_schedulers / warps
                                        : NO_LIMIT,
                [LIMIT_SHARED] = shared_bytes ? most_shared / shared_bytes : NO_LIMIT,
                [LIMIT_BLOCKS] = config->sm_max_blocks,
                [LIMIT_BARRIERS] = barriers ? occupancy_barriers(config) / barriers : NO_LIMIT,
            },
    };
    find_limiter(&occupancy);
    occupancy.carveout_bytes = kernel->choices.carveout || !config->shared_adapts_carveout
                                   ? most_shared
                                   : choose_carveout(config, occupancy.blocks_per_sm * shared_bytes);
    return occupancy;
}

/* From the table of compute capabilities in the CUDA programming guide. */
Occupancy occupancy_of_launch(const Kernel *kernel, const GpuConfig *config)
{
    enum { JETSON_NANO = 53, GP100 = 60, JETSON_TX2 = 62, OLD_BLOCK_SHARED_BYTES = 48 * 1024 };
    Occupancy occupancy = occupancy_of(kernel, config);
    uint32_t version = config_sm_version(config), warps = kernel_block_warps(kernel);
    /* GP100 has two sub-cores, but refuses a block that would not fit the four of the other Pascal chips. */
    uint64_t assumed_registers = (uint64_t)occupancy.block_needs[LIMIT_REGISTERS] / warps *
                                 round_up(warps, version == GP100 ? 4 : config->sm_schedulers);
    if (kernel_block_threads(kernel) > MAX_LAUNCH_THREADS)
        occupancy.limits[LIMIT_WARPS] = 0;
    if (kernel->registers > (version < 32           ? 63U
                             : version < SASS_VOLTA ? 255U
                                                    : 256U) ||
        assumed_registers > config->sm_registers / (version == JETSON_NANO || version == JETSON_TX2 ? 2 : 1))
        occupancy.limits[LIMIT_REGISTERS] = 0;
    if (version < SASS_VOLTA && kernel->shared_bytes > OLD_BLOCK_SHARED_BYTES)
        occupancy.limits[LIMIT_SHARED] = 0;
    find_limiter(&occupancy);
    return occupancy;
}

uint32_t occupancy_clusters(const Occupancy *occupancy, const GpuConfig *config)
{
    uint32_t rooms[MAX_GPCS] = {0}, clusters = 0;
    for (uint32_t sm = 0; sm < config->gpu_sms; sm++)
        rooms[config_gpc_of_sm(config, sm)] += occupancy->blocks_per_sm;
    for (uint32_t gpc = 0;
         gpc < config_gpcs(config) && occupancy->cluster_blocks <= config->cluster_max_blocks; gpc++)
        clusters += rooms[gpc] / max_u32(occupancy->cluster_blocks, 1);
    return clusters;
}

bool occupancy_check(const Occupancy *occupancy, const Kernel *kernel, const GpuConfig *config,
                     SmsimError *error)
{
    Place place = place_of(kernel->path);
    if (occupancy->cluster_blocks > config->cluster_max_blocks)
        return bad_input(error, place, "Choose a Hopper GPU, or raise cluster.max_blocks with --set.",
                         "%.80s runs in clusters of %u blocks, but this GPU %s", kernel->name,
                         occupancy->cluster_blocks,
                         config->cluster_max_blocks ? "allows fewer" : "has no clusters");
    if (occupancy->blocks_per_sm > 0)
        return !occupancy->cluster_blocks || occupancy_clusters(occupancy, config) > 0 ||
               bad_input(error, place, "Use smaller clusters, or lower gpu.gpcs with --set.",
                         "a cluster of %u blocks does not fit in a GPC, at %u blocks an SM",
                         occupancy->cluster_blocks, occupancy->blocks_per_sm);
    if (occupancy->limiter == LIMIT_SHARED)
        return bad_input(
            error, place, "Choose a GPU with more shared memory, or raise shared.size_kib with --set.",
            "a block needs %u bytes of shared memory (%u with the driver's share), but an SM has %u",
            kernel->shared_bytes, occupancy->block_needs[LIMIT_SHARED], config->shared_size_kib * 1024);
    if (occupancy->limiter == LIMIT_REGISTERS)
        return bad_input(
            error, place, "Use smaller blocks, or raise sm.registers with --set.",
            "a block needs %u registers (%u threads with %u each), but an SM has %u, in %u equal parts",
            occupancy->block_needs[LIMIT_REGISTERS], kernel_block_threads(kernel), kernel->registers,
            config->sm_registers, config->sm_schedulers);
    return bad_input(error, place, "Use smaller blocks, or raise sm.max_threads with --set.",
                     "a block has %u threads, but an SM holds %u", kernel_block_threads(kernel),
                     config->sm_max_threads);
}

#include "sim/model/gpu/placeholders.h"

uint64_t wave_blocks(const Occupancy *occupancy, const GpuConfig *config)
{
    return max_u64(occupancy->cluster_blocks
                       ? (uint64_t)occupancy_clusters(occupancy, config) * occupancy->cluster_blocks
                       : (uint64_t)occupancy->blocks_per_sm * config->gpu_sms,
                   1);
}

void placeholders_begin(const Gpu *gpu, KernelRun *run, Cycle cycles, uint64_t most_waves)
{
    uint64_t blocks = kernel_grid_blocks(&run->result.kernel);
    uint64_t wave = wave_blocks(&run->result.occupancy, gpu->config), waves = (blocks - 1) / wave + 1;
    if (waves > most_waves)
        blocks = most_waves == 1 ? wave : blocks - (waves - most_waves) * wave;
    run->placeholders = (Placeholders){.blocks = blocks, .cycles = cycles, .waits_for_room = most_waves > 1};
}

void placeholders_hold(KernelRun *run, uint32_t sm, Cycle until)
{
    heap_add(&run->placeholders.held, until, sm);
}

void placeholders_dispatch(Gpu *gpu, KernelRun *run, Cycle now)
{
    const Placeholders *own = &run->placeholders;
    const Occupancy *occupancy = &run->result.occupancy;
    uint64_t wave = wave_blocks(occupancy, gpu->config), waves = (own->blocks - 1) / wave + 1;
    for (; run->blocks_read < own->blocks; run->blocks_read++) {
        bool starts_cluster = run->blocks_read % max_u32(occupancy->cluster_blocks, 1) == 0;
        uint32_t sm = block_scheduler_place(&gpu->front_end.scheduler, occupancy, starts_cluster);
        if (sm == NO_SM)
            break;
        /* The waves' times add up exactly. */
        placeholders_hold(run, sm,
                          now + own->cycles / waves + (run->blocks_read / wave < own->cycles % waves));
    }
    run->all_blocks_read = own->waits_for_room ? run->blocks_read == own->blocks : run->blocks_read > 0;
}

void placeholders_retire(Gpu *gpu, KernelRun *run, Cycle now)
{
    Heap *held = &run->placeholders.held;
    while (heap_first(held).key <= now)
        block_scheduler_release(&gpu->front_end.scheduler, (uint32_t)heap_take(held), &run->result.occupancy);
    if (run->placeholders.blocks && run->all_blocks_read && !held->count && run->end == NEVER) {
        run->end = now;
        gpu->front_end.progress.blocks_done += kernel_grid_blocks(run->kernel);
    }
}

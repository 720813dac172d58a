#include "sim/model/gpu/stand_in_launch.h"

#include "sim/model/gpu/stand_in_timer.h"

void stand_in_launch_begin(Gpu *gpu, KernelRun *run)
{
    StandInTimer *timer = gpu->workload->stand_in_timer;
    if (!timer)
        error_set(gpu->error, SMSIM_BAD_INPUT, place_of(run->kernel->path), "Leave it out with --kernel.",
                  "%.200s stands in for a library's kernel, which cannot be timed here",
                  run->result.demangled_name);
    const KernelResult *alone = timer ? timer->time(timer, run->kernel, gpu->error) : NULL;
    if (!alone) {
        run->all_blocks_read = true;
        return;
    }
    KernelResult *result = &run->result;
    memcpy(result->kernel.grid, alone->kernel.grid, sizeof result->kernel.grid);
    memcpy(result->kernel.block, alone->kernel.block, sizeof result->kernel.block);
    result->kernel.shared_bytes = alone->kernel.shared_bytes;
    result->kernel.registers = alone->kernel.registers;
    result->kernel.barriers = alone->kernel.barriers;
    result->kernel.choices = alone->kernel.choices;
    result->occupancy = alone->occupancy;
    result->counters = alone->counters;
    result->estimate = alone->estimate;
    result->used_control_bits = alone->used_control_bits;
    run->stand_in_cycles = kernel_cycles(alone) - alone->launch_cycles;
}

static uint64_t wave_blocks(const Gpu *gpu, const Occupancy *occupancy)
{
    return occupancy->cluster_blocks
               ? (uint64_t)occupancy_clusters(occupancy, gpu->config) * occupancy->cluster_blocks
               : (uint64_t)occupancy->blocks_per_sm * gpu->config->gpu_sms;
}

void stand_in_launch_dispatch(Gpu *gpu, KernelRun *run, Cycle now)
{
    const Occupancy *occupancy = &run->result.occupancy;
    uint64_t blocks = kernel_grid_blocks(&run->result.kernel),
             wave_size = max_u64(wave_blocks(gpu, occupancy), 1), waves = (blocks - 1) / wave_size + 1;
    for (; run->blocks_read < blocks; run->blocks_read++, run->blocks_in_flight++) {
        bool starts_cluster = run->blocks_read % max_u32(occupancy->cluster_blocks, 1) == 0;
        uint32_t sm = block_scheduler_place(&gpu->front_end.scheduler, occupancy, starts_cluster);
        if (sm == NO_SM)
            return;
        /* The waves' times add up exactly. */
        Cycle cycles =
            run->stand_in_cycles / waves + (run->blocks_read / wave_size < run->stand_in_cycles % waves);
        command_queue_add(&run->stand_in_blocks, now + cycles, sm);
    }
    run->all_blocks_read = true;
}

void stand_in_launch_retire(Gpu *gpu, KernelRun *run, Cycle now)
{
    for (; command_queue_first(&run->stand_in_blocks).key <= now; run->blocks_in_flight--)
        block_scheduler_release(&gpu->front_end.scheduler,
                                (uint32_t)command_queue_take(&run->stand_in_blocks), &run->result.occupancy);
    if (run->all_blocks_read && !run->blocks_in_flight && run->end == NEVER) {
        run->end = now;
        gpu->front_end.progress.blocks_done += kernel_grid_blocks(run->kernel);
    }
}

void stand_in_launch_close(KernelRun *run)
{
    free(run->stand_in_blocks.entries);
    if (!run->result.finished)
        run->result.counters = (Counters){0};
}

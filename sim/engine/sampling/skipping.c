#include "sim/engine/sampling/skipping.h"

#include "sim/model/gpu/deadlock.h"

enum { BLOCKS_PER_PROGRESS_CALL = 16 };

static bool must_execute(const Gpu *gpu, const KernelReader *reader)
{
    return reader->run_untimed && !gpu->options->timing_only;
}

static bool goes_on(Gpu *gpu)
{
    if (++gpu->front_end.progress.blocks_done % BLOCKS_PER_PROGRESS_CALL == 0)
        gpu_report_progress(gpu);
    return !gpu->interrupted && gpu->error->status == SMSIM_OK;
}

/* Returns how many steps that took. The block may never end. */
static uint64_t execute_rest(Gpu *gpu, const KernelRun *run, const KernelReader *reader, TraceBlock *block,
                             Cycle now)
{
    uint64_t steps = 0, most_cycles = gpu->options->max_cycles;
    Standstill standstill = {0};
    for (uint64_t more = 1; more && !gpu->interrupted && gpu->error->status == SMSIM_OK; steps += more) {
        more = reader->run_untimed(block, now + steps);
        if (!more || steps < standstill.next_check)
            continue;
        char *waits = standstill_check(&standstill, steps, &(ResidentBlock){.block = block}, 1, 0);
        if (waits) {
            deadlock_report_polling(gpu, waits);
        } else if (most_cycles &&
                   steps / run->launch.block_warps / gpu->config->sm_dispatch_units > most_cycles) {
            standstill_report_overrun(gpu->workload, gpu->error, place_of(gpu->result->input), run->kernel,
                                      most_cycles);
        } else if (steps) {
            gpu_report_progress(gpu);
        }
    }
    return steps;
}

void skip_rest_of_block(Gpu *gpu, const KernelRun *run, TraceBlock *block, Cycle now)
{
    if (goes_on(gpu) && must_execute(gpu, run->reader))
        execute_rest(gpu, run, run->reader, block, now);
}

void skip_blocks(Gpu *gpu, KernelRun *run, uint64_t count, Cycle now)
{
    for (TraceBlock *block = NULL; count-- && !gpu->interrupted && gpu->error->status == SMSIM_OK &&
                                   run->reader->next_block(run->reader, &block) && block;) {
        run->blocks_read++;
        skip_rest_of_block(gpu, run, block, now);
        block->release(block);
    }
}

static uint64_t count_steps(TraceBlock *block, uint32_t warps)
{
    uint64_t steps = 0;
    for (uint32_t warp = 0, index = 0; warp < warps; warp++) {
        for (; warp_stream_peek(block->warps[warp], &index); steps++)
            warp_stream_skip(block->warps[warp]);
    }
    return steps;
}

bool skip_launch(Gpu *gpu, const KernelRun *run, Cycle now, uint64_t *instructions)
{
    KernelReader *reader =
        run->launch.cluster_blocks ? NULL : run->kernel->open(run->kernel, gpu->workload, gpu->error);
    if (!reader)
        return false;
    bool can_skip = reader->scope == SCOPE_BLOCK,
         reads = can_skip && (!reader->run_untimed || must_execute(gpu, reader));
    uint64_t done_before = gpu->front_end.progress.blocks_done;
    for (TraceBlock *block = NULL; reads && goes_on(gpu) && reader->next_block(reader, &block) && block;) {
        if (reader->drop_waits)
            reader->drop_waits(block);
        *instructions += reader->run_untimed ? execute_rest(gpu, run, reader, block, now)
                                             : count_steps(block, run->launch.block_warps);
        block->release(block);
    }
    gpu->front_end.progress.blocks_done = done_before;
    reader->close(reader);
    return can_skip;
}

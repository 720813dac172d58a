#include "sim/model/gpu/deadlock.h"

#include <inttypes.h>

enum { MAX_STUCK_WARPS_SHOWN = 16 };

/* Memory always answers, so only other warps can hold one for ever. */
static void describe_stuck_block(const Gpu *gpu, const Block *block, Text *text, size_t *count)
{
    const uint32_t *id = block->trace->id;
    for (uint64_t running = block->running; running;) {
        uint32_t warp = take_lowest_bit(&running);
        if ((*count)++ >= MAX_STUCK_WARPS_SHOWN)
            continue;
        text_append(text, "\n  %.60s, SM %u, block (%u,%u,%u): warp %u waits ",
                    gpu->front_end.runs[block->launch->number]->result.kernel.name, block->sm, id[0], id[1],
                    id[2], warp);
        for (uint32_t number = 0; number < SASS_BARRIERS; number++) {
            const Barrier *barrier = &block->barriers[number];
            if (barrier->waiting & bit(warp))
                text_append(text, "at barrier %u for warp %u", number,
                            lowest_bit(block->running & ~barrier->arrived));
        }
        if (block->waiting_for_cluster & bit(warp))
            text_append(text, "at the cluster's barrier");
        if (block->waiting_for_registers & bit(warp))
            text_append(text, "in setmaxnreg for registers that no other warp gives up");
        if (block->waiting_for_warpgroup & bit(warp))
            text_append(text, "for a wgmma that the rest of its warpgroup has not issued");
        if (block->waiting_for_grids & bit(warp))
            text_append(text, "in griddepcontrol.wait for the kernels before it");
    }
}

void deadlock_report_waiting(const Gpu *gpu)
{
    Text text = {0};
    size_t count = 0;
    for (uint32_t sm = 0; sm < gpu->config->gpu_sms; sm++) {
        for (const Block *block = gpu->sms[sm] ? gpu->sms[sm]->resident : NULL; block; block = block->next)
            describe_stuck_block(gpu, block, &text, &count);
    }
    char *warps = text_take(&text);
    error_set(gpu->error, SMSIM_FAILED, place_of(gpu->result->input),
              "Check that all of a block's warps reach the same barriers.",
              "deadlock: %zu warps wait for each other:%s", count, warps);
    free(warps);
}

void deadlock_report_polling(const Gpu *gpu, char *waits)
{
    const FrontEnd *front = &gpu->front_end;
    Text more = {0};
    const char *remedy = NULL;
    for (const KernelRun *run = front->running; run; run = run->next) {
        uint64_t left = kernel_grid_blocks(run->kernel) - run->blocks_read + (run->next_block != NULL);
        if (!left || run->all_blocks_read)
            continue;
        text_append(&more, "\n  %" PRIu64 " more block%s of %.60s cannot start until one of these ends", left,
                    plural(left), run->result.demangled_name);
        remedy = "Blocks that wait for each other must all fit on the GPU at once. Launch fewer, or check "
                 "what should end these waits.";
    }
    for (size_t i = 0; gpu->result->serial && front->running && i < front->run_count; i++) {
        const KernelRun *run = front->runs[i];
        if (run->result.started || run->kernel->stream == front->running->kernel->stream)
            continue;
        text_append(&more,
                    "\n  %.60s, of another stream, cannot start, as --serial runs one kernel at a time",
                    run->result.demangled_name);
        remedy = "Kernels that wait for each other must overlap: use `smsim run` without that option.";
        break;
    }
    standstill_report(gpu->workload, gpu->error, place_of(gpu->result->input), waits, more.data, remedy);
    free(more.data);
    free(waits);
}

void deadlock_check_polling(Gpu *gpu, Standstill *standstill, Cycle now)
{
    const FrontEnd *front = &gpu->front_end;
    size_t placed = 0, count = 0;
    for (const KernelRun *run = front->running; run; run = run->next)
        placed += run->blocks_in_flight;
    ResidentBlock *blocks = alloc_zeroed(placed + 1, sizeof *blocks);
    for (uint32_t sm = 0; sm < gpu->config->gpu_sms; sm++) {
        for (const Block *block = gpu->sms[sm] ? gpu->sms[sm]->resident : NULL; block; block = block->next)
            blocks[count++] =
                (ResidentBlock){block->trace, block->waiting_for_registers | block->waiting_for_grids};
    }
    /* Something is on its way if the front end has a next cycle, or a block has yet to reach its SM. */
    bool is_quiet = front->own_next_cycle == NEVER && count == placed;
    char *waits = standstill_check(standstill, now, blocks, count, is_quiet ? front->latest_cycle : now);
    if (waits && front->feed && front->feed->may_add_work && front->feed->may_add_work(front->feed)) {
        standstill_postpone(standstill, now, blocks, count);
        free(waits);
    } else if (waits) {
        deadlock_report_polling(gpu, waits);
    }
    free(blocks);
}

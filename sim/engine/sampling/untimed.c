#include "sim/engine/sampling/untimed.h"

#include "sim/model/gpu/deadlock.h"

bool site_goes_on(Site site)
{
    gpu_report_progress(site.gpu);
    return !site.gpu->interrupted && site.gpu->error->status == SMSIM_OK;
}

/* The caller's callbacks have a context of their own. */
typedef struct {
    Site site;
    const UntimedBlocks *blocks;
    bool has_effects;
} Scan;

static void report(void *context, const BlockWork *work)
{
    const UntimedBlocks *blocks = ((const Scan *)context)->blocks;
    blocks->report(blocks->context, work);
}

/* A block may never end. No GPU issues a warp's instructions faster than its dispatch units allow. */
static bool keep_going(void *context, const UntimedProgress *progress)
{
    const Scan *scan = context;
    Gpu *gpu = scan->site.gpu;
    uint64_t most_cycles = gpu->options->max_cycles;
    if (most_cycles && progress->longest_warp_instructions / gpu->config->sm_dispatch_units > most_cycles) {
        if (scan->has_effects)
            standstill_report_overrun(gpu->workload, gpu->error, place_of(gpu->result->input),
                                      scan->site.run->kernel, most_cycles);
        return false;
    }
    return site_goes_on(scan->site) &&
           (!scan->blocks->keep_going || scan->blocks->keep_going(scan->blocks->context, progress));
}

static void decode_warp(WarpStream *stream, const SassProgram *program, const UntimedBlocks *blocks,
                        uint64_t block, BlockWork *work)
{
    uint64_t room[STEP_MAX_WORDS], steps = 0;
    for (uint32_t index = 0; warp_stream_peek(stream, &index); steps++) {
        const uint64_t *step = warp_stream_take(stream, 0, room);
        work->by_class[program->instrs[index]->class]++;
        if (step_form(*step) == ADDRESSES_NONE)
            continue;
        if (blocks->report)
            block_work_add_access(work, program->instrs[index], step);
        if (blocks->footprint)
            footprint_add_step(blocks->footprint, program, step, block);
    }
    work->instructions += steps;
    work->longest_warp_instructions = max_u64(work->longest_warp_instructions, steps);
}

/* Returns false if the trace has no further cluster. */
static bool decode_cluster(const Kernel *kernel, KernelReader *reader, const UntimedBlocks *blocks,
                           BlockWork *work)
{
    TraceBlock *members[MAX_CLUSTER_BLOCKS];
    uint32_t count = 0, wanted = max_u32(kernel_cluster_blocks(kernel), 1);
    while (count < wanted && reader->next_block(reader, &members[count]) && members[count])
        count++;
    for (uint32_t rank = 0; rank < count && reader->drop_waits; rank++)
        reader->drop_waits(members[rank]);
    for (uint32_t rank = 0; rank < count; rank++) {
        for (uint32_t warp = 0; warp < kernel_block_warps(kernel); warp++)
            decode_warp(members[rank]->warps[warp], reader->program, blocks, work->first_block + rank, work);
    }
    for (uint32_t rank = 0; rank < count; rank++)
        members[rank]->release(members[rank]);
    return count == wanted;
}

static void decode(Scan *scan, KernelReader *reader)
{
    enum { INSTRUCTIONS_PER_CALL = 1 << 20 };
    const UntimedBlocks *blocks = scan->blocks;
    const Kernel *kernel = scan->site.run->kernel;
    UntimedProgress progress = {0};
    for (uint64_t next_call = INSTRUCTIONS_PER_CALL; progress.blocks_done < blocks->count;) {
        BlockWork work = {.first_block = blocks->first_block + progress.blocks_done};
        if (!decode_cluster(kernel, reader, blocks, &work))
            return;
        if (blocks->report)
            blocks->report(blocks->context, &work);
        progress.blocks_done += max_u32(kernel_cluster_blocks(kernel), 1);
        progress.instructions += work.instructions;
        if (progress.instructions < next_call)
            continue;
        next_call = progress.instructions + INSTRUCTIONS_PER_CALL;
        if (!keep_going(scan, &progress))
            return;
    }
}

void untimed_scan(Site site, KernelReader *reader, UntimedBlocks blocks)
{
    Scan scan = {site, &blocks, site_is_live(site) && reader == site.run->reader && !blocks.is_dry_run};
    if (!blocks.count)
        return;
    if (!reader->run_blocks) {
        decode(&scan, reader);
        return;
    }
    UntimedBlocks own = blocks;
    own.start_cycle = site.now;
    own.threads = max_u32(site.gpu->options->threads, 1);
    own.report = blocks.report ? report : NULL;
    own.keep_going = keep_going;
    own.context = &scan;
    gpu_settle(site.gpu, site.now);
    char *waits = reader->run_blocks(reader, &own);
    if (waits && !scan.has_effects)
        free(waits);
    else if (waits)
        deadlock_report_polling(site.gpu, waits);
}

KernelReader *untimed_open_copy(Site site)
{
    KernelReader *own = site.run->reader;
    const Kernel *kernel = site.run->kernel;
    if (site_is_live(site)) {
        gpu_settle(site.gpu, site.now);
        return own->open_dry(own);
    }
    KernelReader *reader = kernel->open(kernel, site.gpu->workload, site.gpu->error);
    if (reader)
        reader->allows_bases = true;
    return reader;
}

void untimed_seek(KernelRun *run, uint64_t block)
{
    KernelReader *reader = run->reader;
    if (reader->seek) {
        reader->seek(reader, block);
        run->blocks_read = block;
    }
    for (TraceBlock *passed = NULL; run->blocks_read < block && reader->next_block(reader, &passed) && passed;
         run->blocks_read++)
        passed->release(passed);
}

void untimed_pass(Site site, uint64_t count, uint64_t warming)
{
    KernelRun *run = site.run;
    bool has_effects = site_is_live(site) && !site_is_timing_only(site);
    uint64_t end = run->blocks_read + count, first_warming = end - min_u64(warming, count);
    if (has_effects)
        untimed_scan(site, run->reader, (UntimedBlocks){.count = first_warming - run->blocks_read});
    else
        untimed_seek(run, first_warming);
    Footprint footprint = {.sink = site.gpu->workload->footprint.sink};
    bool is_dry_run = site_is_live(site) && !has_effects;
    if (site_goes_on(site))
        untimed_scan(site, run->reader,
                     (UntimedBlocks){.first_block = first_warming,
                                     .count = end - first_warming,
                                     .is_dry_run = is_dry_run,
                                     .most_instructions = MOST_DRY_INSTRUCTIONS,
                                     .footprint = &footprint});
    footprint_drain(&footprint);
    footprint_free(&footprint);
    if (is_dry_run)
        untimed_seek(run, end);
    run->blocks_read = end;
}

#include "isa/exec/check/check.h"
#include "isa/exec/deliveries.h"
#include "isa/exec/launch_control.h"
#include "isa/exec/mbarrier.h"
#include "traces/live/dry_reader.h"
#include "traces/live/live_step.h"
#include "traces/live/run_ahead.h"
#include "traces/live/untimed.h"

static void set_spin_watch(TraceBlock *base, bool is_on)
{
    LiveBlock *block = (LiveBlock *)base;
    if (!block->exec)
        return;
    spin_watch_free(block->spin);
    block->spin = is_on ? spin_watch_new(block->exec) : NULL;
    bool is_watched = is_on || block->reader->watched;
    for (uint32_t i = 0; i < block->exec->warp_count; i++)
        block->warps[i].watched_block = is_watched ? block : NULL;
}

static Headway judge_spin(const TraceBlock *base, uint64_t held_warps)
{
    const SpinWatch *spin = ((const LiveBlock *)base)->spin;
    return spin ? spin_watch_judge(spin, held_warps) : HEADWAY_MADE;
}

static void describe_spin(const TraceBlock *base, Text *text)
{
    spin_watch_describe(((const LiveBlock *)base)->spin, text);
}

__attribute__((noinline)) void live_watched_step(LiveWarp *warp, LiveBlock *block)
{
    const LiveReader *reader = block->reader;
    if (block->spin)
        spin_watch_before(block->spin, warp->exec);
    if (reader->watched)
        recorder_before(reader->watched, warp->exec);
    live_plain_step(warp);
    if (reader->watched)
        recorder_after(reader->watched, &block->watched, warp->exec, warp->words);
    if (block->spin && !spin_watch_after(block->spin, warp->exec, warp->words))
        set_spin_watch(&block->block, false);
}

static void deliver(TraceBlock *base, uint32_t offset)
{
    LiveBlock *block = (LiveBlock *)base;
    if (block->exec)
        mbarrier_deliver(block->exec, offset);
    if (block->writer)
        signals_note_delivery(&block->shared_signals, offset);
}

static void leave_cluster(LiveCluster *cluster)
{
    if (cluster && --cluster->users == 0)
        free(cluster);
}

static void release(TraceBlock *base)
{
    LiveBlock *block = (LiveBlock *)base;
    for (uint32_t i = 0; block->writer && i < kernel_block_warps(block->reader->kernel); i++)
        wait_finder_end(block->warps[i].finder);
    if (block->writer)
        block_writer_end(block->writer);
    map_free(&block->shared_signals);
    shadow_free(&block->watched.shared);
    spin_watch_free(block->spin);
    if (block->exec)
        exec_block_free(block->exec);
    leave_cluster(block->cluster);
    for (uint32_t i = 0; block->streams_left && i < kernel_block_warps(block->reader->kernel); i++)
        free(block->warps[i].buffer);
    if (block->reader->source->block_ended)
        block->reader->source->block_ended(block->reader->source);
    free(block);
}

void live_block_start(LiveBlock *block, ExecLaunch *launch)
{
    if (!block->exec)
        block->exec = exec_block_new(launch, block->watched.number);
    for (uint32_t i = 0; i < block->exec->warp_count; i++) {
        LiveWarp *warp = &block->warps[i];
        warp->exec = &block->exec->warps[i];
        warp->exec->launch = launch;
        warp->exec->outcome.values = warp->words + 1;
        warp->instruction_count = launch->program->sass.count;
        warp->fault = &launch->device->fault.status;
    }
    set_spin_watch(&block->block, false);
}

void live_block_stop(LiveBlock *block)
{
    if (!block->exec)
        return;
    deliveries_complete_due(block->exec, UINT64_MAX);
    if (block->cluster)
        return;
    set_spin_watch(&block->block, false);
    for (uint32_t i = 0; i < block->exec->warp_count; i++)
        block->warps[i].exec = NULL;
    exec_block_free(block->exec);
    block->exec = NULL;
}

static void join_cluster(LiveReader *reader, LiveBlock *block)
{
    if (block->exec->rank == 0) {
        leave_cluster(reader->latest_cluster);
        reader->latest_cluster = alloc_zeroed(1, sizeof(LiveCluster));
        reader->latest_cluster->users = 1;
    }
    block->cluster = reader->latest_cluster;
    block->cluster->users++;
}

static void place_block(LiveReader *reader, LiveBlock *block)
{
    bool has_cluster = kernel_cluster_blocks(reader->kernel);
    if (reader->reader.is_for_model && !has_cluster) {
        uint64_t number = block->watched.number;
        for (size_t axis = 0; axis < 3; number /= reader->kernel->grid[axis++])
            block->block.id[axis] = (uint32_t)(number % reader->kernel->grid[axis]);
        return;
    }
    live_block_start(block, reader->launch);
    memcpy(block->block.id, block->exec->id, sizeof block->block.id);
    if (reader->reader.is_for_model)
        join_cluster(reader, block);
}

static void skip_cancelled_clusters(LiveReader *reader)
{
    uint32_t size = max_u32(kernel_cluster_blocks(reader->kernel), 1);
    while (reader->launch && reader->launch->fates && reader->next_block % size == 0 &&
           cluster_is_cancelled(reader->launch->fates, reader->next_block / size))
        reader->next_block += size;
}

static bool next_block(KernelReader *base, TraceBlock **out)
{
    static const BlockWatch watch = {set_spin_watch, judge_spin, describe_spin};
    LiveReader *reader = (LiveReader *)base;
    *out = NULL;
    skip_cancelled_clusters(reader);
    if (reader->next_block == kernel_grid_blocks(reader->kernel) || reader->device->fault.status != SMSIM_OK)
        return true;
    uint32_t warps = kernel_block_warps(reader->kernel);
    LiveBlock *block = alloc_zeroed(1, sizeof *block + warps * sizeof(LiveWarp));
    block->block.release = release;
    block->block.deliver = deliver;
    block->block.watch = &watch;
    block->reader = reader;
    block->watched.number = reader->next_block++;
    place_block(reader, block);
    block->writer = reader->writer ? block_writer_begin(reader->writer, block->block.id) : NULL;
    for (uint32_t i = 0; i < warps; i++) {
        LiveWarp *warp = &block->warps[i];
        warp->block = block;
        run_ahead_attach(warp);
        if (block->writer) {
            warp->writer = block_writer_warp(block->writer, i);
            warp->finder = wait_finder_new(&reader->waits, &block->shared_signals, warp->writer);
        }
        block->block.warps[i] = &warp->stream;
    }
    *out = &block->block;
    return true;
}

static void commit(KernelReader *base)
{
    LiveReader *reader = (LiveReader *)base;
    if (reader->views)
        views_commit(reader->views);
    if (reader->device->fault.status != SMSIM_OK && reader->source->block_ended)
        reader->source->block_ended(reader->source);
}

static void resume(KernelReader *base, uint32_t sms)
{
    LiveReader *reader = (LiveReader *)base;
    bool buffers_writes = base->stream_scope != SCOPE_GRID;
    if (reader->views)
        views_refresh(reader->views);
    else
        reader->views = views_new(reader->launch, buffers_writes ? sms : 1, buffers_writes);
}

/* A buffer knows its lines by address, so it cannot tell that two addresses are one memory. */
static void prepare_for_threads(LiveReader *reader)
{
    const ExecProgram *program = reader->launch->program;
    KernelReader *base = &reader->reader;
    bool buffers_writes = program->writes_can_wait && !reader->device->memory.alias_count;
    base->stream_scope = buffers_writes ? kernel_least_scope(reader->kernel) : SCOPE_GRID;
    base->needs_one_thread = program->changes_device || program->cancels_clusters || reader->writer;
    base->commit = program->changes_device ? NULL : commit;
    base->resume = program->changes_device ? NULL : resume;
}

static void close_reader(KernelReader *base)
{
    LiveReader *reader = (LiveReader *)base;
    if (reader->views)
        views_commit(reader->views);
    views_free(reader->views);
    leave_cluster(reader->latest_cluster);
    if (reader->writer)
        kernel_writer_end(reader->writer, base->program, kernel_waits_conclude(&reader->waits));
    kernel_waits_free(&reader->waits);
    bool needs_program = reader->launch && reader->launch->runtime;
    if (reader->launch && reader->launch->checked)
        check_end_launch(reader->launch);
    if (reader->launch) {
        cluster_fates_free(reader->launch->fates);
        exec_launch_free(reader->launch);
    }
    if (reader->watched)
        recorder_end(reader->watched, needs_program);
    if (reader->source->closed)
        reader->source->closed(reader->source, reader->next_block > 0);
    free(reader);
}

KernelReader *live_open(const Kernel *kernel, const LiveLaunch *source)
{
    LiveReader *reader = alloc_zeroed(1, sizeof *reader);
    reader->reader = (KernelReader){
        .program = &source->request.program->sass,
        .next_block = next_block,
        .close = close_reader,
        .run_blocks = untimed_run_blocks,
        .open_dry = live_open_dry,
        .seek = live_seek,
        .steps_key = live_steps_key,
        .only_tells_time = source->request.program->only_tells_time,
        .scope = source->request.program->spans_grid ? SCOPE_GRID : kernel_least_scope(kernel)};
    reader->kernel = kernel;
    reader->source = source;
    reader->device = source->device;
    if (source->recorder) {
        reader->writer = kernel_writer_begin(recorder_writer(source->recorder), source->command, kernel);
        kernel_waits_init(&reader->waits, source->request.program);
        reader->watched =
            recorder_begin(source->recorder,
                           (CapturedLaunch){source->command, source->request,
                                            kernel_grid_blocks(kernel) <= source->resident_blocks},
                           source->has_company);
    }
    reader->launch = exec_launch_new(source->device, &source->request);
    if (reader->launch) {
        reader->launch->is_timed = true;
        reader->launch->owner = source;
        if (source->request.program->cancels_clusters)
            reader->launch->fates =
                cluster_fates_new(kernel_grid_blocks(kernel) / max_u32(kernel_cluster_blocks(kernel), 1));
        prepare_for_threads(reader);
        if (source->device->checker)
            check_begin_launch(reader->launch, source->request.number);
    }
    return &reader->reader;
}

KernelReader *live_open_kernel(const Kernel *kernel, Workload *workload, SmsimError *error)
{
    (void)workload;
    (void)error;
    return live_open(kernel, kernel->source);
}

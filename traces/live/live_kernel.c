#include "isa/exec/deliveries.h"
#include "isa/exec/mbarrier.h"
#include "traces/live/live_step.h"
#include "traces/live/untimed_turns.h"

__attribute__((noinline, cold)) void live_stop_at_end_of_code(ExecWarp *exec)
{
    exec->index = 0;
    if (exec->alive)
        exec_fault(exec, exec->code, lowest_bit(exec->alive), "Record the program again.",
                   "the kernel ran past the end of its code");
}

static void set_spin_watch(TraceBlock *base, bool is_on)
{
    LiveBlock *block = (LiveBlock *)base;
    spin_watch_free(block->spin);
    block->spin = is_on ? spin_watch_new(block->exec) : NULL;
    bool is_watched = is_on || block->reader->watched || block->reader->footprint;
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
    if (reader->footprint)
        footprint_add_step(reader->footprint, reader->reader.program, warp->words, block->watched.number);
    if (block->spin && !spin_watch_after(block->spin, warp->exec, warp->words))
        set_spin_watch(&block->block, false);
}

/* Until it issues, a step has only its instruction. */
static bool refill(WarpStream *stream)
{
    LiveWarp *warp = (LiveWarp *)stream;
    if (!live_is_running(warp))
        return false;
    warp->words[0] = warp->exec->index;
    stream->cursor = warp->words;
    stream->end = warp->words + 1;
    return true;
}

static void issue(WarpStream *stream, uint64_t cycle)
{
    LiveWarp *warp = (LiveWarp *)stream;
    if (!live_is_running(warp))
        return;
    if (cycle >= warp->exec->block->first_due)
        deliveries_complete_due(warp->exec->block, cycle);
    warp->exec->cycle = cycle;
    warp->exec->sm = stream->sm;
    warp->exec->place = stream->place;
    live_step(warp);
    stream->end = warp->words + step_words(warp->words[0]);
}

static bool would_wait(WarpStream *stream)
{
    LiveWarp *warp = (LiveWarp *)stream;
    return live_is_running(warp) && mbarrier_would_wait(warp->exec);
}

static void complete_copy(WarpStream *stream, uint64_t issued, uint64_t done)
{
    deliveries_set_due(((LiveWarp *)stream)->exec, issued, done);
}

static void deliver(TraceBlock *base, uint32_t offset)
{
    LiveBlock *block = (LiveBlock *)base;
    mbarrier_deliver(block->exec, offset);
    if (block->writer)
        signals_note_delivery(&block->shared_signals, offset);
}

static void release(TraceBlock *base)
{
    LiveBlock *block = (LiveBlock *)base;
    for (uint32_t i = 0; i < block->exec->warp_count; i++)
        wait_finder_end(block->warps[i].finder);
    if (block->writer)
        block_writer_end(block->writer);
    map_free(&block->shared_signals);
    shadow_free(&block->watched.shared);
    spin_watch_free(block->spin);
    exec_block_free(block->exec);
    if (block->reader->source->block_ended)
        block->reader->source->block_ended(block->reader->source);
    free(block);
}

static bool next_block(KernelReader *base, TraceBlock **out)
{
    static const BlockWatch watch = {set_spin_watch, judge_spin, describe_spin};
    LiveReader *reader = (LiveReader *)base;
    *out = NULL;
    if (reader->next_block == kernel_grid_blocks(reader->kernel) || reader->device->fault.status != SMSIM_OK)
        return true;
    ExecBlock *exec = exec_block_new(reader->launch, reader->next_block++);
    LiveBlock *block = alloc_zeroed(1, sizeof *block + exec->warp_count * sizeof(LiveWarp));
    memcpy(block->block.id, exec->id, sizeof exec->id);
    block->block.release = release;
    block->block.deliver = deliver;
    block->block.watch = &watch;
    block->reader = reader;
    block->watched.number = reader->next_block - 1;
    block->exec = exec;
    block->writer = reader->writer ? block_writer_begin(reader->writer, exec->id) : NULL;
    for (uint32_t i = 0; i < exec->warp_count; i++) {
        LiveWarp *warp = &block->warps[i];
        warp->stream = (WarpStream){
            .refill = refill, .issue = issue, .would_wait = would_wait, .complete_copy = complete_copy};
        warp->exec = &exec->warps[i];
        warp->exec->outcome.values = warp->words + 1;
        warp->instruction_count = base->program->count;
        warp->fault = &reader->device->fault.status;
        if (block->writer) {
            warp->writer = block_writer_warp(block->writer, i);
            warp->finder = wait_finder_new(&reader->waits, &block->shared_signals, warp->writer);
        }
        block->block.warps[i] = &warp->stream;
    }
    set_spin_watch(&block->block, false);
    *out = &block->block;
    return true;
}

static void close_reader(KernelReader *base)
{
    LiveReader *reader = (LiveReader *)base;
    if (reader->writer)
        kernel_writer_end(reader->writer, base->program, kernel_waits_conclude(&reader->waits));
    kernel_waits_free(&reader->waits);
    bool needs_program = reader->launch && reader->launch->runtime;
    if (reader->launch)
        exec_launch_free(reader->launch);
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
        .run_untimed = live_run_alone,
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
    }
    return &reader->reader;
}

KernelReader *live_open_kernel(const Kernel *kernel, Workload *workload, SmsimError *error)
{
    (void)workload;
    (void)error;
    return live_open(kernel, kernel->source);
}

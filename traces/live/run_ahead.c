#include "traces/live/run_ahead.h"

#include "isa/exec/deliveries.h"
#include "isa/exec/launch_control.h"
#include "isa/exec/mbarrier.h"
#include "isa/exec/pacing.h"
#include "traces/live/live_step.h"

/* A burst ends once it has this many words. Longer ones save little, and crowd the host's caches. */
enum { BURST_WORDS = 192, BUFFER_WORDS = BURST_WORDS + STEP_MAX_WORDS };

/* A cluster's blocks can pass data through global memory, so they share the view of the first one's SM. */
static ExecLaunch *launch_seen_from(const LiveBlock *block, uint32_t sm)
{
    const LiveReader *reader = block->reader;
    if (!reader->views)
        return reader->launch;
    if (reader->reader.stream_scope == SCOPE_GRID)
        return views_launch(reader->views, 0);
    if (!block->cluster)
        return views_launch(reader->views, sm);
    if (!block->cluster->launch)
        block->cluster->launch = views_launch(reader->views, sm);
    return block->cluster->launch;
}

static __attribute__((noinline)) void start_block(LiveBlock *block, uint32_t sm)
{
    live_block_start(block, launch_seen_from(block, sm));
    block->streams_left = block->exec->warp_count;
    block->has_started = true;
    const ExecLaunch *launch = block->reader->launch;
    if (!launch->fates ||
        cluster_try_start(launch->fates, block->watched.number / max_u32(launch->cluster_blocks, 1)))
        return;
    /* The model had read the block already, so it is there, but does nothing. */
    for (uint32_t i = 0; i < block->exec->warp_count; i++)
        block->exec->warps[i].alive = 0;
}

static inline bool may_run_ahead(const ExecWarp *exec, const InstrPace *paces, uint32_t timed_kinds)
{
    return !exec->at_barrier && !(paces[exec->index].kinds & timed_kinds);
}

/* A short warp never needs a buffer. */
static const uint64_t *keep_steps(LiveWarp *warp, const uint64_t *steps, size_t words)
{
    if (words > COUNT_OF(warp->words))
        warp->buffer = alloc_uninitialised(BUFFER_WORDS, sizeof *steps);
    return memcpy(warp->buffer ? warp->buffer : warp->words, steps, words * sizeof *steps);
}

/* The first instruction runs whatever its kind. */
static inline void run_burst(LiveWarp *warp, bool is_watched)
{
    ExecWarp *exec = warp->exec;
    const InstrPace *paces = warp->paces;
    uint64_t scratch[BUFFER_WORDS];
    uint64_t *first = warp->buffer ? warp->buffer : scratch, *out = first, *full = first + BURST_WORDS;
    uint32_t timed_kinds = warp->timed_kinds;
    do {
        InstrPace pace = paces[exec->index];
        timed_kinds = (timed_kinds & pace.keeps) | pace.adds;
        if (is_watched) {
            exec->outcome.values = warp->words + 1;
            live_step(warp);
            memcpy(out, warp->words, step_words(*warp->words) * sizeof *out);
        } else {
            exec->outcome.values = out + 1;
            *out = live_execute(warp);
        }
        out += step_words(*out);
    } while (out <= full && live_is_running(warp) && may_run_ahead(exec, paces, timed_kinds));
    exec->outcome.values = warp->words + 1;
    warp->timed_kinds = (uint8_t)timed_kinds;
    size_t words = (size_t)(out - first);
    warp->stream.cursor = warp->buffer ? warp->buffer : keep_steps(warp, scratch, words);
    warp->stream.end = warp->stream.cursor + words;
}

static __attribute__((hot, noinline)) void run_ahead(LiveWarp *warp)
{
    ExecWarp *exec = warp->exec;
    exec->sm = warp->stream.sm;
    exec->place = warp->stream.place;
    warp->stream.issue = NULL;
    if (warp->watched_block || warp->writer)
        run_burst(warp, true);
    else
        run_burst(warp, false);
    if (!exec->alive && !exec->block->running)
        live_block_stop(warp->block);
}

static void issue(WarpStream *stream, uint64_t cycle)
{
    LiveWarp *warp = (LiveWarp *)stream;
    if (!live_is_running(warp))
        return;
    if (cycle >= warp->exec->block->first_due)
        deliveries_complete_due(warp->exec->block, cycle);
    warp->exec->cycle = cycle;
    run_ahead(warp);
}

static bool end_stream(LiveWarp *warp)
{
    free(warp->buffer);
    warp->buffer = NULL;
    if (--warp->block->streams_left == 0)
        live_block_stop(warp->block);
    return false;
}

static bool refill(WarpStream *stream)
{
    LiveWarp *warp = (LiveWarp *)stream;
    if (!warp->block->has_started)
        start_block(warp->block, stream->sm);
    if (!warp->exec || !live_is_running(warp))
        return end_stream(warp);
    if (may_run_ahead(warp->exec, warp->paces, warp->timed_kinds)) {
        run_ahead(warp);
        return true;
    }
    /* Until it issues, this step has only its instruction. */
    warp->words[0] = warp->exec->index;
    stream->cursor = warp->words;
    stream->end = warp->words + 1;
    stream->issue = issue;
    return true;
}

static bool would_wait(WarpStream *stream)
{
    LiveWarp *warp = (LiveWarp *)stream;
    return live_is_running(warp) && mbarrier_would_wait(warp->exec);
}

static void complete_copy(WarpStream *stream, uint64_t issued, uint64_t done)
{
    LiveWarp *warp = (LiveWarp *)stream;
    if (warp->exec)
        deliveries_set_due(warp->exec, issued, done);
}

void run_ahead_attach(LiveWarp *warp)
{
    warp->stream = (WarpStream){.refill = refill, .would_wait = would_wait, .complete_copy = complete_copy};
    warp->paces = warp->block->reader->launch->program->paces;
    warp->timed_kinds = PACE_TIMED;
}

#include "traces/native/kernel_reader.h"

/* With fewer blocks resident than when it was recorded, a wait can be for a block that cannot start. It is
 * given up when no warp has done anything else for this long. */
enum { PATIENCE_POLLS = 16, PATIENCE_CYCLES = 50000, MOST_CYCLES_PER_NS = 4 };

static bool decode_next(NativeWarp *warp)
{
    while (warp->skips_search && native_decode_step(warp, warp->words))
        warp->skips_search = !warp->is_poll || warp->mark.continues;
    if (!native_decode_step(warp, warp->words))
        return false;
    warp->site = warp->is_poll ? wait_sites_find(&warp->reader->sites, step_index(warp->words[0])) : NULL;
    return true;
}

static bool is_over(NativeWarp *warp, const WarpStep *poll)
{
    uint32_t counts[WARP_LANES];
    signals_count(warp->signals, poll, counts);
    bool over = true;
    for (uint32_t lane = 0; lane < bit_count(poll->lanes); lane++)
        over &= counts[lane] >= min_u32(warp->mark.counts[lane], warp->site->enough);
    return over;
}

static bool gives_up(const NativeWarp *warp, uint64_t cycle)
{
    NativeReader *reader = warp->reader;
    if (warp->failed_polls < PATIENCE_POLLS ||
        cycle < max_u64(reader->committed_progress, warp->wait_start) + PATIENCE_CYCLES)
        return false;
    reader->gave_up = true;
    return true;
}

static bool is_in_search(const Search *search, uint64_t address)
{
    return address >= search->lowest && address <= search->highest;
}

static bool ends_search(const NativeWarp *warp, const WarpStep *poll)
{
    const Search *search = &warp->reader->sites.search;
    for (uint32_t lane = 0; lane < bit_count(poll->lanes); lane++) {
        uint32_t writer = signals_writer(warp->signals, step_address(poll, lane));
        bool passed = false;
        for (uint32_t i = 0; i < search->passed_count; i++)
            passed |= search->passed_writers[i] == writer;
        if (!passed)
            return true;
    }
    return poll->form == ADDRESSES_NONE || !search->shift;
}

/* Turns the poll that has just issued into the search's next. */
static void extend_search(NativeWarp *warp)
{
    const Search *search = &warp->reader->sites.search;
    WarpStep poll = step_view(warp->words);
    for (uint32_t i = 0; i < (poll.form == ADDRESSES_STRIDED ? 1 : bit_count(poll.lanes)); i++)
        warp->words[1 + i] += search->shift;
    for (uint32_t lane = 0; lane < bit_count(poll.lanes); lane++)
        warp->mark.counts[lane] = is_in_search(search, step_address(&poll, lane)) ? warp->site->enough : 0;
    warp->extends_search = false;
}

static bool refill(WarpStream *stream)
{
    NativeWarp *warp = (NativeWarp *)stream;
    const uint64_t *step = warp->words;
    if (!warp->turn) {
        if (!decode_next(warp))
            return false;
    } else if (warp->turn_position < warp->turn->count) {
        step = warp->turn->words + warp->turn_position;
        warp->turn_position += step_words(*step);
    } else {
        if (warp->extends_search)
            extend_search(warp);
        warp->words[0] += (uint64_t)warp->turn->next_poll - step_index(warp->words[0]);
    }
    stream->cursor = step;
    stream->end = step + step_words(*step);
    return true;
}

static void judge_poll(NativeWarp *warp, const WarpStep *poll, uint64_t cycle)
{
    bool over = is_over(warp, poll);
    bool waits = !over && !gives_up(warp, cycle);
    warp->failed_polls = waits ? warp->failed_polls + 1 : 0;
    warp->turn = waits ? &warp->site->turn : NULL;
    warp->turn_position = 0;
    if (!over || !warp->site->searches)
        return;
    bool ends = ends_search(warp, poll);
    warp->skips_search = ends && warp->mark.continues;
    warp->extends_search = !ends && !warp->mark.continues;
    if (warp->extends_search)
        warp->turn = &warp->reader->sites.search.round;
}

/* It is rounded up, so that threads seldom write it. */
static void note_progress(NativeReader *reader, uint64_t cycle)
{
    enum { GRAIN_CYCLES = 1024 };
    uint64_t known = atomic_load_explicit(&reader->progress_cycle, memory_order_relaxed);
    while (known < cycle &&
           !atomic_compare_exchange_weak(&reader->progress_cycle, &known, cycle | (GRAIN_CYCLES - 1)))
        continue;
}

static void issue(WarpStream *stream, uint64_t cycle)
{
    NativeWarp *warp = (NativeWarp *)stream;
    NativeReader *reader = warp->reader;
    const SassInstr *instr = reader->reader.program->instrs[step_index(*stream->cursor)];
    WarpStep step = step_view(stream->cursor);
    if (!warp->failed_polls) {
        warp->wait_start = cycle;
        uint64_t sleep_ns = instr->class != SASS_SLEEP    ? 0
                            : step.form == ADDRESSES_NONE ? instr->immediate
                                                          : step.addresses[0];
        note_progress(reader, cycle + sleep_ns * MOST_CYCLES_PER_NS);
    }
    if (stream->cursor != warp->words)
        return;
    if (!warp->is_poll)
        signals_note(warp->signals, reader->reader.program, warp->words);
    if (warp->site)
        judge_poll(warp, &step, cycle);
}

static bool would_wait(WarpStream *stream)
{
    NativeWarp *warp = (NativeWarp *)stream;
    WarpStep poll = step_view(stream->cursor);
    return stream->cursor == warp->words && warp->site && !is_over(warp, &poll);
}

void native_commit_progress(KernelReader *base)
{
    NativeReader *reader = (NativeReader *)base;
    reader->committed_progress = reader->progress_cycle;
}

void native_replay_waits(NativeWarp *warp, Map *shared_signals)
{
    NativeReader *reader = warp->reader;
    warp->stream.refill = refill;
    warp->stream.issue = issue;
    warp->stream.would_wait = would_wait;
    warp->signals.global_writers = &reader->global_writers;
    for (const WaitSite *site = reader->sites.sites; site < reader->sites.sites + reader->sites.count;
         site++) {
        if (site->space == SPACE_SHARED)
            warp->signals.shared = shared_signals;
        else
            warp->signals.global = &reader->global_signals;
    }
}

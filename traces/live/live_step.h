/* For the live source's own files: executing one instruction of a warp, which leaves its step in `words`. */
#ifndef SMSIM_LIVE_LIVE_STEP_H
#define SMSIM_LIVE_LIVE_STEP_H

#include "traces/live/live_state.h"

/* A step that the recorder or the spin watch looks at. */
void live_watched_step(LiveWarp *warp, LiveBlock *block);

static inline uint64_t live_step_header(const ExecOutcome *outcome, uint32_t index)
{
    return !outcome->has_values
               ? step_header(index, outcome->lanes,
                             outcome->is_transfer ? ADDRESSES_TRANSFER : ADDRESSES_NONE, SPACE_GENERIC)
               : step_header(index, outcome->lanes, outcome->strided ? ADDRESSES_STRIDED : ADDRESSES_LISTED,
                             outcome->space);
}

/* Returns the step's header. Its other words go to exec->outcome.values. */
static inline uint64_t live_execute(LiveWarp *warp)
{
    ExecWarp *exec = warp->exec;
    uint32_t index = exec->index;
    exec_step(exec);
    if (exec->index >= warp->instruction_count)
        exec_stop_at_end_of_code(exec);
    return live_step_header(&exec->outcome, index);
}

static inline void live_plain_step(LiveWarp *warp)
{
    warp->words[0] = live_execute(warp);
    if (warp->finder)
        wait_finder_add(warp->finder, warp->words, warp->exec->outcome.changed_memory);
    else if (warp->writer)
        warp_writer_add(warp->writer, warp->words, NULL);
}

static inline void live_step(LiveWarp *warp)
{
    if (warp->watched_block)
        live_watched_step(warp, warp->watched_block);
    else
        live_plain_step(warp);
}

static inline bool live_is_running(const LiveWarp *warp)
{
    return warp->exec->alive && *warp->fault == SMSIM_OK;
}

#endif

/* Instruction fetch: each warp's buffer, and its sub-core's L0 cache with a stream prefetcher. */
#ifndef SMSIM_SM_FETCH_H
#define SMSIM_SM_FETCH_H

#include "sim/model/sm/sm.h"

/* Values of warp->code_line: it has fetched nothing yet, or its line is on its way from L2. */
enum { NO_CODE_LINE = INT32_MAX, AWAITED_CODE_LINE = NO_CODE_LINE - 1 };

/* Moves the warp to its instruction's line. Returns false if that has to come from L2. */
bool fetch_line(Sm *sm, Warp *warp, Cycle now);

/* A new warp's buffer is empty from its start. */
static inline void fetch_begin(Warp *warp)
{
    warp->code_line = NO_CODE_LINE;
    warp->fetch_from = warp->start;
    for (int i = 0; i < MAX_BUFFER_ENTRIES; i++)
        warp->latest_issues[i] = (uint32_t)warp->start;
}

/* When the buffer had a free entry for warp->instr. */
static inline Cycle fetch_start(const Warp *warp, const GpuConfig *config)
{
    uint32_t freed = warp->latest_issues[(warp->issues - config->icache_buffer_entries) % MAX_BUFFER_ENTRIES];
    uint32_t cycles_ago = (uint32_t)warp->charged_until - freed;
    return max_u64(warp->fetch_from, warp->charged_until - cycles_ago);
}

/* Returns when warp->instr is in the buffer, or NEVER if it has to come from L2. */
static inline Cycle fetch_instruction(Sm *sm, Warp *warp, Cycle now)
{
    if (warp->instr->pc / CODE_LINE_BYTES != warp->code_line && !fetch_line(sm, warp, now))
        return NEVER;
    return fetch_start(warp, sm->config) + sm->config->icache_fetch_cycles;
}

static inline void fetch_free_entry(Warp *warp, Cycle now)
{
    warp->latest_issues[warp->issues++ % MAX_BUFFER_ENTRIES] = (uint32_t)now;
}

#endif

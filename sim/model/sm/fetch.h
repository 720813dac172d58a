/* Instruction fetch: each warp's buffer, and its sub-core's L0 cache with a stream prefetcher. */
#ifndef SMSIM_SM_FETCH_H
#define SMSIM_SM_FETCH_H

#include "sim/model/sm/sm.h"

/* Moves the warp to its instruction's line. Returns false if that has to come from L2. */
bool fetch_line(Sm *sm, Warp *warp, Cycle now);

/* Returns false if warp->instr has to come from L2. */
static inline bool fetch_instruction(Sm *sm, Warp *warp, Cycle now)
{
    return warp->instr->pc / CODE_LINE_BYTES == warp->code_line || fetch_line(sm, warp, now);
}

/* When the buffer had a free entry for it. */
static inline Cycle fetch_start(const Warp *warp, const GpuConfig *config)
{
    return max_u64(warp->fetch_from,
                   warp->latest_issues[(warp->issues - config->icache_buffer_entries) % MAX_BUFFER_ENTRIES]);
}

/* When it is in the buffer. */
static inline Cycle fetch_end(const Warp *warp, const GpuConfig *config)
{
    return fetch_start(warp, config) + config->icache_fetch_cycles;
}

static inline void fetch_free_entry(Warp *warp, Cycle now)
{
    warp->latest_issues[warp->issues++ % MAX_BUFFER_ENTRIES] = now;
}

#endif

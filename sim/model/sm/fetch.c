#include "sim/model/sm/fetch.h"

#include "base/vectorised.h"
#include "sim/model/sm/code_cache.h"

OUT_OF_LINE static void prefetch(Sm *sm, const Warp *warp, uint64_t line, uint64_t last, Cycle now)
{
    const GpuConfig *config = sm->config;
    Subcore *subcore = warp->subcore;
    code_cache_stream(sm, warp->block->launch, line, last, now);
    last = min_u64(last, line + config->icache_l0_prefetch_lines);
    for (; subcore->l0_stream_line <= last && code_cache_has(sm, subcore->l0_stream_line);
         subcore->l0_stream_line++)
        timed_cache_add(&subcore->l0, subcore->l0_stream_line, now + config->icache_l1_latency_cycles);
}

/* Returns when the line is in L0, or NEVER if it has to come from L2. */
OUT_OF_LINE static Cycle miss(Sm *sm, const Warp *warp, uint64_t line, Cycle now)
{
    const GpuConfig *config = sm->config;
    warp->subcore->l0_stream_line = line + 1;
    if (code_cache_has(sm, line))
        return timed_cache_add(&warp->subcore->l0, line,
                               fetch_start(warp, config) + config->icache_l1_latency_cycles);
    code_cache_request_for_warp(sm, warp->block->launch, line, now);
    /* Another warp may have taken the stream past lines that it never fetched. */
    sm->code_stream_line = line + 1;
    return NEVER;
}

bool fetch_line(Sm *sm, Warp *warp, Cycle now)
{
    Subcore *subcore = warp->subcore;
    uint64_t line = warp->first_code_line + warp->instr->pc / CODE_LINE_BYTES;
    if (RARELY(warp->code_line == AWAITED_CODE_LINE))
        warp->fetch_from = max_u64(warp->fetch_from, now);
    Cycle ready = timed_cache_find(&subcore->l0, line);
    if (RARELY(ready == NEVER))
        ready = miss(sm, warp, line, now);
    uint64_t last = warp->first_code_line + warp->last_code_line;
    if (RARELY((min_u64(subcore->l0_stream_line, sm->code_stream_line) <= last) &
               (subcore->l0_stream_line - (line + 1) <= sm->config->icache_l0_prefetch_lines)))
        prefetch(sm, warp, line, last, now);
    if (RARELY(ready == NEVER)) {
        warp->code_line = AWAITED_CODE_LINE;
        return false;
    }
    warp->code_line = warp->instr->pc / CODE_LINE_BYTES;
    warp->fetch_from = max_u64(warp->fetch_from, ready);
    return true;
}

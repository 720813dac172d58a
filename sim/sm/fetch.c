#include "sim/sm/fetch.h"

#include "sim/base/vectorised.h"
#include "sim/sm/code_cache.h"

static void prefetch(Sm *sm, const Warp *warp, uint64_t line, Cycle now)
{
    const GpuConfig *config = sm->config;
    Subcore *subcore = warp->subcore;
    uint64_t last = code_line_of(warp->block->launch, warp->block->code_end_pc - 1);
    code_cache_stream(sm, warp->block->launch, line, last, now);
    last = min_u64(last, line + config->icache_l0_prefetch_lines);
    for (; subcore->l0_stream_line <= last && code_cache_has(sm, subcore->l0_stream_line);
         subcore->l0_stream_line++)
        timed_cache_add(&subcore->l0, subcore->l0_stream_line, now + config->icache_l1_latency_cycles);
}

OUT_OF_LINE bool fetch_line(Sm *sm, Warp *warp, Cycle now)
{
    const GpuConfig *config = sm->config;
    Subcore *subcore = warp->subcore;
    uint64_t line = code_line_of(warp->block->launch, warp->instr->pc);
    Cycle ready = timed_cache_find(&subcore->l0, line);
    if (ready == NEVER) {
        subcore->l0_stream_line = line + 1;
        if (code_cache_has(sm, line)) {
            ready = timed_cache_add(&subcore->l0, line, fetch_start(warp, config) + config->icache_l1_latency_cycles);
        } else {
            code_cache_request_for_warp(sm, warp->block->launch, line, now);
            if (sm->code_stream_line - (line + 1) > config->icache_l1_prefetch_lines)
                sm->code_stream_line = line + 1;
        }
    }
    if (subcore->l0_stream_line - (line + 1) <= config->icache_l0_prefetch_lines)
        prefetch(sm, warp, line, now);
    if (ready == NEVER)
        return false;
    warp->code_line = warp->instr->pc / CODE_LINE_BYTES;
    warp->fetch_from = max_u64(warp->fetch_from, ready);
    return true;
}

#include "sim/model/sm/code_cache.h"

#include "sim/model/sm/warp.h"

static void init_cache(TimedCache *cache, uint32_t size_kib, uint32_t line_bytes, const GpuConfig *config)
{
    timed_cache_init(cache, size_kib * (1024 / line_bytes), config->icache_ways);
}

void code_caches_init(Sm *sm)
{
    const GpuConfig *config = sm->config;
    init_cache(&sm->code_lines, config->icache_l1_size_kib, CODE_LINE_BYTES, config);
    init_cache(&sm->load_constants, config->constant_size_kib, config->constant_line_bytes, config);
    for (Subcore *subcore = sm->subcores; subcore < sm->subcores + sm->subcore_count; subcore++) {
        init_cache(&subcore->l0, config->icache_l0_size_kib, CODE_LINE_BYTES, config);
        init_cache(&subcore->operand_constants, config->constant_size_kib, config->constant_line_bytes,
                   config);
    }
}

void code_caches_free(Sm *sm)
{
    timed_cache_free(&sm->code_lines);
    free(sm->code_requests);
    timed_cache_free(&sm->load_constants);
    for (Subcore *subcore = sm->subcores; subcore < sm->subcores + sm->subcore_count; subcore++) {
        timed_cache_free(&subcore->l0);
        timed_cache_free(&subcore->operand_constants);
    }
}

void code_cache_take_prefetched(Sm *sm, const Block *block, Cycle now)
{
    uint32_t bytes = min_u32(block->code_end_pc, sm->config->icache_launch_prefetch_kib * 1024);
    for (uint32_t line = 0; line < divide_up(bytes, CODE_LINE_BYTES); line++)
        timed_cache_add(&sm->code_lines, first_code_line_of(block->launch) + line, now);
}

uint32_t code_cache_request(Sm *sm, Launch *launch, uint64_t line, Cycle now)
{
    L1 *l1 = &sm->l1;
    for (uint32_t i = 0; i < sm->code_request_count; i++) {
        if (sm->code_requests[i].line == line)
            return sm->code_requests[i].id;
    }
    uint32_t request =
        l1_send(l1, launch, &(LineAccess){.line = line, .sectors = ALL_SECTORS}, ACCESS_LOAD, now);
    l1->outbox[l1->outbox_count - 1].resident = launch->code_in_l2;
    l1->pendings[request].requester = FOR_CODE;
    sm->code_requests = alloc_reserve(sm->code_requests, &sm->code_request_capacity,
                                      sm->code_request_count + 1, sizeof(CodeRequest));
    sm->code_requests[sm->code_request_count++] = (CodeRequest){line, request};
    return request;
}

void code_cache_request_for_warp(Sm *sm, Launch *launch, uint64_t line, Cycle now)
{
    if (sm->code_request_count < MAX_FETCH_REQUESTS)
        code_cache_request(sm, launch, line, now);
}

void code_cache_stream(Sm *sm, Launch *launch, uint64_t line, uint64_t last, Cycle now)
{
    uint32_t depth = sm->config->icache_l1_prefetch_lines;
    if (sm->code_stream_line - (line + 1) > depth)
        return;
    last = min_u64(last, line + depth);
    for (; sm->code_stream_line <= last && sm->code_request_count < MAX_FETCH_REQUESTS;
         sm->code_stream_line++) {
        if (!code_cache_has(sm, sm->code_stream_line))
            code_cache_request(sm, launch, sm->code_stream_line, now);
    }
}

void code_cache_fill(Sm *sm, uint32_t request, Cycle now)
{
    uint32_t at = 0;
    while (sm->code_requests[at].id != request)
        at++;
    timed_cache_add(&sm->code_lines, sm->code_requests[at].line, now);
    sm->code_requests[at] = sm->code_requests[--sm->code_request_count];

    for (Subcore *subcore = sm->subcores; subcore < sm->subcores + sm->subcore_count; subcore++) {
        uint64_t awaiting = subcore->awaiting_code;
        subcore->awaiting_code = 0;
        while (awaiting)
            warp_wake(sm, &subcore->warps[take_lowest_bit(&awaiting)], PARKED_ON_CODE, now, now);
    }
}

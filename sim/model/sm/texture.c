#include "sim/model/sm/texture.h"

#include "sim/model/sm/coalescer.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/l1_returns.h"
#include "sim/model/sm/lsu.h"
#include "sim/model/sm/pipes.h"

enum { TEXEL_BYTES = 4 };

static void coalesce_texels(Coalesced *lines, const SassInstr *sass, const WarpStep *step)
{
    if (sass->class == SASS_ATOMIC || sass->class == SASS_REDUCTION)
        coalesce_atomic(lines, step, sass->memory.lane_bytes);
    else
        coalesce_global(lines, step, sass->memory.is_surface ? sass->memory.lane_bytes : TEXEL_BYTES);
}

/* A surface's stores write through L1, and its atomics are done in L2. */
static Caching texture_caching(const GpuConfig *config, const SassInstr *sass)
{
    if (sass->class == SASS_REDUCTION || sass->class == SASS_ATOMIC)
        return NOT_CACHED;
    if (sass->class == SASS_STORE || sass->class == SASS_LOAD)
        return sass->memory.bypasses_l1 ? NOT_CACHED : IN_L1;
    return config->l1_read_only_kib ? IN_READ_ONLY_CACHE : IN_L1;
}

/* A step has one texel for each lane. Without any, the fetch is taken to hit. */
void texture_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const GpuConfig *config = sm->config;
    const SassInstr *sass = warp->instr->sass;
    Cycle start = pipes_enter_shared(sm, warp->subcore, warp->instr, now);
    dependences_hold_sources(warp,
                             start + min_u32(config->texture_latency_cycles, config->lsu_release_cycles));
    if (step->form == ADDRESSES_NONE || !step->lanes) {
        dependences_hold_result(warp, start + config->texture_latency_cycles);
        return;
    }
    Coalesced lines;
    coalesce_texels(&lines, sass, step);
    Cycle stage = config->l1_read_only_kib
                      ? now
                      : port_reserve(&sm->l1_stage, now,
                                     divide_up(lines.count, config->l1_tags_per_pass) * sm->l1_pass_time);
    bool returns_data = sass->class != SASS_STORE && sass->class != SASS_REDUCTION;
    L1Access access;
    l1_access_init(&access, sm, warp, access_kind_of(sass->class), texture_caching(config, sass), stage);
    if (returns_data)
        access.load = l1_begin_load(&sm->l1, warp, max_u64(start, stage), config->texture_latency_cycles);
    uint32_t sectors = lines_sector_count(lines.lines, lines.count);
    uint32_t hits = l1_serve(&sm->l1, warp, &access, lines.lines, lines.count);
    L1Counters *counters = &sm_counters(sm, warp->block)->texture;
    counters->requests++;
    counters->sectors += sectors;
    counters->hit_sectors += hits;
    if (sass->memory.is_surface) {
        Traffic *traffic = &sm_counts(sm, warp->instr)->traffic;
        traffic->sectors += sectors;
        traffic->l2_sectors += sectors - (sass->class == SASS_LOAD ? hits : 0);
        warp->memory_started = max_u64(warp->memory_started, start);
    }
    if (returns_data)
        l1_end_load(&sm->l1, access.load);
    lsu_close_if_saturated(sm, now);
}

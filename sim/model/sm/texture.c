#include "sim/model/sm/texture.h"

#include "sim/model/sm/coalescer.h"
#include "sim/model/sm/dependences.h"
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

/* Returns how many sectors hit. A surface's stores write through L1, and its atomics are done in L2. */
static uint32_t access_line(Sm *sm, Warp *warp, uint32_t load, const LineAccess *line, Cycle stage)
{
    const SassInstr *sass = warp->instr->sass;
    bool is_cached = !sass->memory.bypasses_l1;
    switch (sass->class) {
    case SASS_STORE: return l1_write(&sm->l1, warp, line, ACCESS_STORE, is_cached, stage);
    case SASS_REDUCTION: return l1_write(&sm->l1, warp, line, ACCESS_REDUCTION, false, stage);
    case SASS_ATOMIC:
        l1_wait_for(&sm->l1, load, l1_send(&sm->l1, warp->block->launch, line, ACCESS_ATOMIC, stage));
        return 0;
    case SASS_LOAD: return l1_read(&sm->l1, load, line, is_cached ? IN_L1 : NOT_CACHED, stage);
    default:
        return l1_read(&sm->l1, load, line, sm->config->l1_read_only_kib ? IN_READ_ONLY_CACHE : IN_L1, stage);
    }
}

/* A step has one texel for each lane. Without any, the fetch is taken to hit. */
void texture_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const GpuConfig *config = sm->config;
    const SassInstr *sass = warp->instr->sass;
    Cycle start = pipes_enter_unit(&sm->texture_unit, warp->subcore, warp->instr, now);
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
    uint32_t load = returns_data
                        ? l1_begin_load(&sm->l1, warp, max_u64(start, stage), config->texture_latency_cycles)
                        : NO_INDEX;
    uint32_t sectors = 0, hits = 0;
    for (const LineAccess *line = lines.lines; line < lines.lines + lines.count; line++) {
        sectors += sector_count(line->sectors);
        hits += access_line(sm, warp, load, line, stage);
    }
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
        l1_end_load(&sm->l1, load);
    lsu_close_if_saturated(sm, now);
}

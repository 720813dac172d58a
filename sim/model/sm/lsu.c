#include "sim/model/sm/lsu.h"

#include "base/vectorised.h"
#include "sim/model/sm/banks.h"
#include "sim/model/sm/cluster.h"
#include "sim/model/sm/coalescer.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/l1_returns.h"
#include "sim/model/sm/lanes.h"

enum { REGISTER_BYTES = 4, L1_BANK_BYTES = 4 };

/* An instruction's way through the unit. */
typedef struct {
    Cycle stage; /* when the data stage takes it; this never goes back in time */
    Cycle start; /* when every resource has taken it */
    uint32_t extra_latency_cycles;
} Passage;

void lsu_init(Sm *sm)
{
    sm->shared_pass_time = ticks_of(sm->config->shared_pass_cycles);
    sm->l1_request_time = ticks_of(sm->config->l1_request_cycles);
    sm->l1_pass_time = ticks_of(sm->config->l1_pass_cycles);
    sm->l1_transfer_time = sm->l1_pass_time * SECTOR_BYTES / sm->config->l1_transfer_bytes;
}

static uint32_t register_bytes(const TimedInstr *instr)
{
    const SassMemory *memory = &instr->sass->memory;
    if (instr->class == SASS_ASYNC_COPY || memory->action != CACHE_ACCESS)
        return 0;
    return WARP_LANES * (memory->matrices ? memory->matrices * (uint32_t)REGISTER_BYTES
                                          : max_u32(memory->lane_bytes, REGISTER_BYTES));
}

static Caching caching_of(const GpuConfig *config, const TimedInstr *instr, MemorySpace space)
{
    const SassMemory *memory = &instr->sass->memory;
    if (access_kind_of(instr->class) == ACCESS_ATOMIC || access_kind_of(instr->class) == ACCESS_REDUCTION)
        return NOT_CACHED;
    if (memory->bypasses_l1 || !(config->l1_caches_global || memory->read_only || space == SPACE_LOCAL))
        return NOT_CACHED;
    return access_kind_of(instr->class) == ACCESS_LOAD && memory->read_only && config->l1_read_only_loads &&
                   config->l1_read_only_kib
               ? IN_READ_ONLY_CACHE
               : IN_L1;
}

void lsu_bind(TimedInstr *instr, const GpuConfig *config)
{
    Ticks register_time =
        (Ticks)register_bytes(instr) * TICKS_PER_CYCLE / config->lsu_register_bytes_per_cycle;
    const SassMemory *memory = &instr->sass->memory;
    bool sends_data = access_kind_of(instr->class) != ACCESS_LOAD;
    instr->lsu = (LsuUse){
        .port_time = max_u64(ticks_of(config->lsu_address_cycles), register_time),
        .release_cycles =
            config->lsu_release_cycles + (sends_data ? (uint32_t)(register_time / TICKS_PER_CYCLE) : 0),
        .kind = access_kind_of(instr->class),
        .is_special = instr->class == SASS_ASYNC_COPY || memory->action != CACHE_ACCESS ||
                      memory->l2_eviction != EVICT_UNCHANGED,
        .global_caching = (uint8_t)caching_of(config, instr, SPACE_GLOBAL),
        .word_bytes = memory->lane_bytes <= L1_BANK_BYTES && !config->ideal_coalescing &&
                              (access_kind_of(instr->class) == ACCESS_LOAD ||
                               access_kind_of(instr->class) == ACCESS_STORE)
                          ? memory->lane_bytes
                          : 0,
    };
}

static void enqueue(Subcore *subcore, GateId gate, const GpuConfig *config, Cycle leaves, Cycle now)
{
    Queue *queue = gate == GATE_SHARED ? &subcore->shared_queue : &subcore->global_queue;
    subcore_close_gate(subcore, gate, now, queue_enter(queue, config->lsu_queue_entries, leaves));
}

/* Each resource is booked from the issue cycle and the slowest decides, so that a backlog in one sub-core
 * does not hold up the others. */
static IN_LINE Passage pass_through(Sm *sm, Warp *warp, bool shared, uint32_t passes, Ticks time, Cycle now)
{
    const GpuConfig *config = sm->config;
    const TimedInstr *instr = warp->instr;
    Subcore *subcore = warp->subcore;
    Port *stage = shared ? sm_shared_stage(sm) : &sm->l1_stage;

    Passage passage = {
        .stage = port_reserve(stage, now, time),
        .extra_latency_cycles =
            passes > 1 ? (passes - 1) * config->lsu_pass_latency_cycles + config->lsu_replay_cycles : 0,
    };
    passage.start =
        max_u64(passage.stage, max_u64(port_reserve(&sm->lsu_port, now, instr->interval),
                                       port_reserve(&subcore->memory_port, now, instr->lsu.port_time)));
    enqueue(subcore, instr->gate, config, passage.start + 1, now);
    dependences_hold_sources(warp, passage.start + instr->lsu.release_cycles);
    warp->memory_started = max_u64(warp->memory_started, passage.start + passage.extra_latency_cycles);
    return passage;
}

static Passage pass_through_shared(Sm *sm, Warp *warp, uint32_t passes, Cycle now)
{
    return pass_through(sm, warp, true, passes, passes * sm->shared_pass_time, now);
}

static IN_LINE BankCost count_banks(Sm *sm, const Warp *warp, const WarpStep *step, BankUse use)
{
    BankCost cost = {0, 0};
    const Launch *launch = warp->block->launch;
    if (step->lanes)
        cost = banks_cost_again(&launch->sm_counters[sm->thread].shared_accesses,
                                banks_of_shared_memory(sm->config, launch->wide_banks), step,
                                warp->instr->sass->memory.lane_bytes, use);
    if (sm->config->ideal_banks && use != BANKS_ATOMIC)
        cost.passes = cost.ideal_passes;
    sm_counts(sm, warp->instr)->traffic.conflicts += cost.passes - cost.ideal_passes;
    return cost;
}

/* Where the input does not say where the lanes write, they are taken to have no conflicts. */
OUT_OF_LINE static uint32_t asynchronous_write_passes(Sm *sm, const Warp *warp, const WarpStep *step)
{
    uint64_t room[WARP_LANES] = {0, warp->instr->sass->memory.lane_bytes};
    WarpStep writes = address_has_marks(step->addresses[0])
                          ? step_mapped(step, marked_shared_offset, room)
                          : (WarpStep){step->lanes, ADDRESSES_STRIDED, SPACE_SHARED, room};
    BankCost cost = count_banks(sm, warp, &writes, BANKS_STORE);
    Counters *counters = sm_counters(sm, warp->block);
    counters->async_passes += cost.passes;
    counters->async_conflicts += cost.passes - cost.ideal_passes;
    return cost.passes;
}

/* The target's banks are in another SM, which this one cannot reach. Blocks of a cluster mostly get as much
 * as they send, so the sender's own banks stand for them. */
Cycle lsu_store_asynchronously(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    uint32_t passes = asynchronous_write_passes(sm, warp, step);
    sm_counts(sm, warp->instr)->traffic.passes += passes;
    port_reserve(sm_shared_stage(sm), now, passes * sm->shared_pass_time);
    return max_u64(port_free_cycle(sm_shared_stage(sm)), now + 1) - now - 1;
}

static void access_shared(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const GpuConfig *config = sm->config;
    BankUse use = banks_use_of(warp->instr->sass);
    WarpStep rows;
    if (use == BANKS_MATRIX) {
        rows = *step;
        rows.lanes = banks_addressing_lanes(warp->instr->sass, step->lanes);
        step = &rows;
    }
    BankCost cost = count_banks(sm, warp, step, use);
    sm_counts(sm, warp->instr)->traffic.passes += cost.passes;

    Counters *counters = sm_counters(sm, warp->block);
    AccessKind kind = warp->instr->lsu.kind;
    counters->shared_passes[kind] += cost.passes;
    counters->shared_conflicts[kind] += cost.passes - cost.ideal_passes;
    bool is_atomic = kind == ACCESS_ATOMIC || kind == ACCESS_REDUCTION;
    Passage passage =
        pass_through_shared(sm, warp, cost.passes * (is_atomic ? config->shared_atomic_passes : 1), now);
    /* An atomic's passes are its whole delay; they have no further latency each. */
    if (is_atomic)
        passage.extra_latency_cycles /= config->shared_atomic_passes;
    dependences_hold_result(warp,
                            passage.start + config->shared_latency_cycles + passage.extra_latency_cycles);
}

/* Returns whether any lane goes to another block. Such lanes use the SM's port to the cluster network. As for
 * st.async, the sender's banks stand for the target's. */
static bool access_other_blocks(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    uint64_t lanes = 0;
    for (uint32_t i = 0; i < bit_count(step->lanes); i++)
        lanes += step_address(step, i) >> RANK_SHIFT != 0;
    if (!lanes)
        return false;
    BankCost cost = count_banks(sm, warp, step, banks_use_of(warp->instr->sass));
    sm_counts(sm, warp->instr)->traffic.passes += cost.passes;
    Passage passage = pass_through_shared(sm, warp, cost.passes, now);
    Cycle start =
        max_u64(passage.stage + (cost.passes - cost.ideal_passes), port_free_cycle(&sm->cluster_port));
    Cycle arrival = cluster_carry(sm, lanes * warp->instr->sass->memory.lane_bytes, now);
    enqueue(warp->subcore, warp->instr->gate, sm->config, start + 1, now);
    dependences_hold_result(warp, start + sm->config->cluster_latency_cycles);
    /* A fence waits for it. */
    warp->memory_started = max_u64(warp->memory_started, arrival - config_cluster_hop_cycles(sm->config));
    return true;
}

/* L1's data is banked like shared memory, and its tags take a few lines at a time. */
static uint32_t l1_passes(const Sm *sm, const Warp *warp, const WarpStep *step, const Coalesced *lines)
{
    const TimedInstr *instr = warp->instr;
    uint32_t lane_bytes = instr->sass->memory.lane_bytes;
    if (step->space == SPACE_LOCAL)
        return lines->count;
    if (lines->count == 1 && lane_bytes <= L1_BANK_BYTES)
        return 1;
    uint32_t tag_passes = divide_up(lines->count, sm->config->l1_tags_per_pass);
    if (!sm->config->l1_banked)
        return tag_passes;
    if (stay_in_words(step, lane_bytes, L1_BANK_BYTES))
        return max_u32(coalesced_deepest_column(lines), tag_passes);
    BankLayout layout = {LINE_BYTES / L1_BANK_BYTES, L1_BANK_BYTES, false};
    uint32_t passes =
        banks_cost(layout, step, lane_bytes, instr->class == SASS_LOAD ? BANKS_LOAD : BANKS_STORE).passes;
    return max_u32(passes, tag_passes);
}

static void coalesce(const Sm *sm, const Warp *warp, const WarpStep *step, Coalesced *lines)
{
    uint32_t lane_bytes = warp->instr->sass->memory.lane_bytes;
    if (step->space == SPACE_LOCAL) {
        uint64_t subcore = (uint64_t)sm->index * sm->subcore_count + warp->subcore->index;
        coalesce_local(lines, step, lane_bytes, subcore * MAX_SUBCORE_WARPS + warp->position);
    } else if (banks_use_of(warp->instr->sass) == BANKS_ATOMIC) {
        coalesce_atomic(lines, step, lane_bytes);
    } else {
        coalesce_global(lines, step, lane_bytes);
    }
}

OUT_OF_LINE static void control_lines(Sm *sm, Warp *warp, const WarpStep *step, Eviction l2_eviction,
                                      Cycle now)
{
    Coalesced lines;
    coalesce(sm, warp, step, &lines);
    uint32_t passes = divide_up(lines.count, sm->config->l1_tags_per_pass);
    Passage passage =
        pass_through(sm, warp, false, passes, max_u64(passes * sm->l1_pass_time, sm->l1_request_time), now);
    dependences_hold_result(warp, passage.start + sm->config->lsu_release_cycles);
    sm_counts(sm, warp->instr)->traffic.passes += passes;
    L1Access access;
    l1_access_init(&access, sm, warp, ACCESS_LOAD, caching_of(sm->config, warp->instr, step->space),
                   passage.stage);
    access.request.action = warp->instr->sass->memory.action;
    access.request.eviction = l2_eviction;
    access.request.fetch_bytes = 0;
    access.request.has_gpu_scope = false;
    access.request.is_prefetch = true;
    for (uint32_t i = 0; i < lines.count; i++) {
        if (l1_control_line(&sm->l1, &access, lines.lines[i].line, ALL_SECTORS))
            l1_note_sent(&sm->l1, warp);
    }
    lsu_close_if_saturated(sm, now);
}

/* An instruction's lines, and what they cost in L1's data stage. */
typedef struct {
    const LineAccess *lines;
    uint32_t count;
    uint32_t passes;
    uint32_t needed_sectors; /* if its bytes were packed */
    AccessKind kind;
    MemorySpace space;
    Eviction l2_eviction;
} L1Work;

static IN_LINE Ticks data_stage_time(const Sm *sm, L1Work work)
{
    if (sm->config->l1_banked) {
        uint32_t sent = work.kind == ACCESS_STORE ? lines_sector_count(work.lines, work.count) : 0;
        return max_u64(work.passes * sm->l1_pass_time, sent * sm->l1_transfer_time);
    }
    Ticks time = 0;
    for (uint32_t i = 0; i < work.count; i++)
        time += sector_count(work.lines[i].sectors) * sm->l1_pass_time / LINE_SECTORS;
    return time;
}

static IN_LINE void access_lines(Sm *sm, Warp *warp, L1Work work, Cycle now)
{
    const GpuConfig *config = sm->config;
    const TimedInstr *instr = warp->instr;
    Passage passage = pass_through(sm, warp, false, work.passes,
                                   max_u64(data_stage_time(sm, work), sm->l1_request_time), now);

    Caching caching =
        work.space == SPACE_LOCAL ? caching_of(config, instr, SPACE_LOCAL) : instr->lsu.global_caching;
    L1Access access;
    l1_access_init(&access, sm, warp, work.kind, caching, passage.stage);
    access.request.eviction = work.l2_eviction;
    bool returns_data = work.kind == ACCESS_LOAD || work.kind == ACCESS_ATOMIC;
    if (returns_data)
        access.load = l1_begin_load(&sm->l1, warp, passage.start + passage.extra_latency_cycles,
                                    caching == IN_READ_ONLY_CACHE ? config->texture_latency_cycles
                                                                  : config->l1_latency_cycles);
    uint32_t sectors = lines_sector_count(work.lines, work.count);
    uint32_t hits = l1_serve(&sm->l1, warp, &access, work.lines, work.count);

    L1Counters *counters =
        &(work.space == SPACE_LOCAL ? access.counters->local : access.counters->global)[work.kind];
    counters->requests++;
    counters->sectors += sectors;
    counters->hit_sectors += hits;
    Traffic *traffic = &sm_counts(sm, instr)->traffic;
    traffic->passes += work.passes;
    traffic->sectors += sectors;
    traffic->excess_sectors += sectors - min_u32(sectors, work.needed_sectors);
    traffic->l2_sectors += sectors - (work.kind == ACCESS_LOAD ? hits : 0);
    if (returns_data && config->l1_misses_in_order)
        l1_keep_in_order(&sm->l1, access.load);
    if (returns_data)
        l1_end_load(&sm->l1, access.load);
    lsu_close_if_saturated(sm, now);
}

/* Serves any access. The two functions after it are quicker on the host for the usual ones, and give the same
 * result. */
VECTORISED static void access_l1(Sm *sm, Warp *warp, const WarpStep *step, uint32_t shared_passes,
                                 Eviction l2_eviction, Cycle now)
{
    uint32_t lane_bytes = warp->instr->sass->memory.lane_bytes;
    Coalesced lines;
    coalesce(sm, warp, step, &lines);
    uint32_t needed_sectors = divide_up(bit_count(step->lanes) * lane_bytes, SECTOR_BYTES);
    bool packed = sm->config->ideal_coalescing && step->space != SPACE_LOCAL &&
                  coalesce_ideally(&lines, step->addresses[0] / lane_bytes, needed_sectors);
    uint32_t passes = (packed ? lines.count : l1_passes(sm, warp, step, &lines)) + shared_passes;
    access_lines(sm, warp,
                 (L1Work){lines.lines, lines.count, passes, needed_sectors, warp->instr->lsu.kind,
                          step->space, l2_eviction},
                 now);
}

/* A global load, which the caller has found to be of at most a word for each lane. */
VECTORISED static void gather_words(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    uint32_t lane_bytes = warp->instr->lsu.word_bytes;
    if (RARELY(!stay_in_words(step, lane_bytes, L1_BANK_BYTES))) {
        access_l1(sm, warp, step, 0, EVICT_UNCHANGED, now);
        return;
    }
    Coalesced lines;
    uint32_t bank_passes = coalesce_words(&lines, step);
    uint32_t passes = max_u32(divide_up(lines.count, sm->config->l1_tags_per_pass),
                              sm->config->l1_banked ? bank_passes : 1);
    access_lines(sm, warp,
                 (L1Work){lines.lines, lines.count, passes,
                          divide_up(bit_count(step->lanes) * lane_bytes, SECTOR_BYTES), ACCESS_LOAD,
                          SPACE_GLOBAL, EVICT_UNCHANGED},
                 now);
}

/* A global load or store of at most a word for each lane. */
VECTORISED static void access_words(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    uint32_t lane_bytes = warp->instr->lsu.word_bytes, all_bytes = bit_count(step->lanes) * lane_bytes;
    uint32_t span = is_contiguous(step, lane_bytes) ? all_bytes : is_uniform(step) ? lane_bytes : UINT16_MAX;
    bool is_load = warp->instr->lsu.kind == ACCESS_LOAD;
    if (step->addresses[0] % LINE_BYTES + span > LINE_BYTES) {
        if (is_load && span == UINT16_MAX)
            gather_words(sm, warp, step, now);
        else
            access_l1(sm, warp, step, 0, EVICT_UNCHANGED, now);
        return;
    }
    uint32_t needed_sectors = divide_up(all_bytes, SECTOR_BYTES);
    LineAccess line = line_access_of(step->addresses[0], span);
    if (is_load)
        access_lines(sm, warp,
                     (L1Work){&line, 1, 1, needed_sectors, ACCESS_LOAD, SPACE_GLOBAL, EVICT_UNCHANGED}, now);
    else
        access_lines(sm, warp,
                     (L1Work){&line, 1, 1, needed_sectors, ACCESS_STORE, SPACE_GLOBAL, EVICT_UNCHANGED}, now);
}

VECTORISED static void access_other(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    if (step->lanes == 0) {
        Passage passage = pass_through_shared(sm, warp, 0, now);
        dependences_hold_result(warp, passage.start + sm->config->lsu_release_cycles);
    } else if (step->form == ADDRESSES_NONE || warp->instr->class == SASS_SHUFFLE) {
        uint32_t passes = warp->instr->class == SASS_SHUFFLE ? sm->config->lsu_shuffle_passes : 1;
        /* A true shuffle crosses the data stage without reading its banks. */
        Passage passage = warp->instr->class == SASS_SHUFFLE && passes == 1
                              ? pass_through(sm, warp, true, 1, warp->instr->interval, now)
                              : pass_through_shared(sm, warp, passes, now);
        dependences_hold_result(warp, passage.start + warp->instr->latency_cycles);
    } else if (!warp->block->cluster || !access_other_blocks(sm, warp, step, now)) {
        access_shared(sm, warp, step, now);
    }
}

/* For cp.async, cache control, eviction hints for L2, and addresses that carry marks (address_marks.h). */
OUT_OF_LINE static void access_l1_specially(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    const SassMemory *memory = &warp->instr->sass->memory;
    uint32_t shared_passes =
        warp->instr->class == SASS_ASYNC_COPY ? asynchronous_write_passes(sm, warp, step) : 0;
    Eviction policy = marked_eviction(step->addresses[0]);
    Eviction l2_eviction = policy == EVICT_UNCHANGED ? memory->l2_eviction : policy;
    uint64_t room[WARP_LANES];
    WarpStep plain = step_mapped(step, address_without_marks, room);
    if (memory->action == CACHE_ACCESS)
        access_l1(sm, warp, &plain, shared_passes, l2_eviction, now);
    else
        control_lines(sm, warp, &plain, l2_eviction, now);
}

OUT_OF_LINE void lsu_issue(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    if (!step->lanes || step->form == ADDRESSES_NONE || warp->instr->class == SASS_SHUFFLE ||
        step->space == SPACE_SHARED)
        access_other(sm, warp, step, now);
    else if (RARELY(warp->instr->lsu.is_special || address_has_marks(step->addresses[0])))
        access_l1_specially(sm, warp, step, now);
    else if (warp->instr->lsu.word_bytes && step->space == SPACE_GLOBAL)
        access_words(sm, warp, step, now);
    else
        access_l1(sm, warp, step, 0, EVICT_UNCHANGED, now);
}

void lsu_close_if_saturated(Sm *sm, Cycle now)
{
    if (sm->saturated || !l1_is_saturated(&sm->l1, sm->config))
        return;
    /* From the next cycle on, so that every sub-core gets a turn each time that there is room. */
    sm->saturated = true;
    sm_expect_arrival(sm, now + 1);
}

#include "sim/model/sm/sm.h"

#include "sim/model/sm/accounts.h"
#include "sim/model/sm/async.h"
#include "sim/model/sm/code_cache.h"
#include "sim/model/sm/lsu.h"
#include "sim/model/sm/saturation.h"
#include "sim/model/sm/scheduler.h"
#include "sim/model/sm/tensor_memory.h"
#include "sim/model/sm/warp.h"

static uint32_t subcore_warps(const GpuConfig *config)
{
    return divide_up(config_max_warps(config), config->sm_schedulers);
}

static SmShape shape_of(const GpuConfig *config)
{
    return (SmShape){.subcores = (uint8_t)config->sm_schedulers,
                     .lineup_planes = (uint8_t)divide_up(subcore_warps(config), ROW_WARPS),
                     .bank_pairs = (uint8_t)register_file_pairs(config),
                     .dispatch_units = (uint8_t)config->sm_dispatch_units,
                     .issue_cycles = (uint8_t)config->sm_issue_cycles,
                     .operand_collectors = (uint8_t)config->sm_operand_collectors,
                     .is_greedy = scheduler_is_greedy(config),
                     .has_register_hook = policy_is_set(config, HOOK_REGISTER_CACHE)};
}

Sm *sm_new(const GpuConfig *config, uint32_t index)
{
    Sm *sm = alloc_in_own_lines(1, sizeof *sm);
    sm->config = config;
    sm->index = index;
    sm->policies = policy_unit_new(config, SMSIM_SM, index);
    sm->next_cycle = sm->next_arrival = sm->tma.next_cycle = sm->first_poll_deadline = NEVER;
    sm->shape = shape_of(config);
    sm->subcore_count = config->sm_schedulers;
    sm->subcores = alloc_in_own_lines(sm->subcore_count, sizeof(Subcore));
    for (uint32_t i = 0; i < sm->subcore_count; i++) {
        Subcore *subcore = &sm->subcores[i];
        subcore->index = i;
        subcore->turn = i + 1;
        subcore->next_in_turn = &sm->subcores[(i + 1) % sm->subcore_count];
        sm->by_turn[subcore->turn] = subcore;
        subcore->next_moment = subcore->first_exit = NEVER;
        subcore->warps = alloc_aligned(subcore_warps(config), sizeof(Warp));
        lineup_init(&subcore->lineup, subcore_warps(config));
    }
    lsu_init(sm);
    l1_init(&sm->l1, config, index, sm->policies);
    code_caches_init(sm);
    return sm;
}

static void free_blocks(Block *block)
{
    while (block) {
        Block *next = block->next;
        block_free(block);
        block = next;
    }
}

void sm_free(Sm *sm)
{
    if (!sm)
        return;
    free_blocks(sm->arriving);
    free_blocks(sm->resident);
    free_blocks(sm->finished);
    code_caches_free(sm);
    l1_free(&sm->l1);
    tma_free(&sm->tma);
    free(sm->agenda.items);
    free(sm->watches);
    free(sm->cluster_outbox);
    for (uint32_t i = 0; i < sm->subcore_count; i++) {
        free(sm->subcores[i].warps);
        lineup_free(&sm->subcores[i].lineup);
    }
    free(sm->subcores);
    policy_unit_free(sm->policies);
    free(sm);
}

void sm_add_blocks(Sm *sm, Block *first, Block *last)
{
    *(sm->arriving ? &sm->last_arriving->next : &sm->arriving) = first;
    sm->last_arriving = last;
    sm_expect_arrival(sm, first->start);
}

void sm_add_due(Sm *sm, Due due)
{
    agenda_add(&sm->agenda, due);
    sm_expect_arrival(sm, due.cycle);
}

static Block *resident_block_of(const Sm *sm, const Launch *launch)
{
    Block *block = sm->resident;
    while (block && block->launch != launch)
        block = block->next;
    return block;
}

/* Warp w of an SM lives on sub-core w mod the number of sub-cores; a new warp takes the lowest free w. */
static Warp *claim_warp_place(Sm *sm, uint32_t index, Cycle now)
{
    Subcore *best = sm->subcores;
    for (Subcore *subcore = best + 1; subcore < sm->subcores + sm->subcore_count; subcore++) {
        uint64_t lowest_free = ~subcore->occupied & (subcore->occupied + 1);
        if (lowest_free - 1 < (~best->occupied & (best->occupied + 1)) - 1)
            best = subcore;
    }
    uint32_t position = lowest_bit(~best->occupied);
    best->occupied |= bit(position);
    register_file_forget(&best->registers, sm->shape.bank_pairs, position);
    best->warps[position] = (Warp){.subcore = best,
                                   .position = position,
                                   .reuse_owner = register_file_owner(position),
                                   .index = (uint8_t)index,
                                   .serial = ++sm->warps_started};
    scheduler_add_warp(sm, &best->warps[position], now);
    return &best->warps[position];
}

static void start_block(Sm *sm, Block *block, Cycle now)
{
    /* L1 is not coherent, so each new kernel finds it empty. */
    if (block->is_first_on_sm || block->l1_lines != sm->l1_lines) {
        l1_invalidate(&sm->l1);
        tags_resize(&sm->l1.tags, block->l1_lines);
    }
    sm->l1_lines = block->l1_lines;
    if (block->is_first_on_sm)
        code_cache_take_prefetched(sm, block, now);

    prefetch_bytes(block->slots, (size_t)block->launch->block_warps * block->warp_slots * sizeof(Slot));
    const Block *sibling = resident_block_of(sm, block->launch);
    block->busy_since = sibling ? sibling->busy_since : now;
    block->next = sm->resident;
    sm->resident = block;
    block->resident_warps = block->launch->block_warps;
    block->running = low_bits(block->resident_warps);
    for (uint32_t i = 0; i < block->resident_warps; i++) {
        block->warps[i] = claim_warp_place(sm, i, now);
        warp_start(sm, block->warps[i], block, now);
    }
}

static void finish_block(Sm *sm, Block *block, Cycle now)
{
    Block **link = &sm->resident;
    while (*link && *link != block)
        link = &(*link)->next;
    *link = block->next;
    if (!resident_block_of(sm, block->launch))
        sm_counters(sm, block)->sm_active_cycles += now - block->busy_since;
    agenda_forget_block(&sm->agenda, block);
    if (RARELY(block->may_claim_columns || block->columns))
        tensor_memory_leave(sm, block, now);
    block->end = now;
    if (policy_is_set(sm->config, HOOK_BLOCK_END)) {
        SmsimFinishedBlock finished = {block->start, now, block->number, block->launch->number, sm->index, 0};
        block->policy_note = policy_block_note(sm->policies, &finished, sm_counters(sm, block));
    }
    block->next = sm->finished;
    sm->finished = block;
}

void sm_retire_warp(Sm *sm, Warp *warp, Cycle now)
{
    Block *block = warp->block;
    sm_counters(sm, block)->warp_cycles += now - warp->start;
    if (RARELY(sm->observer))
        warp_send_event(sm, warp, (Event){.kind = EVENT_WARP_END, .cycle = now});
    warp->subcore->occupied &= ~bit(warp->position);
    scheduler_remove_warp(warp->subcore, warp->position);
    warp->block = NULL;
    block->warps[warp->index] = NULL;
    if (--block->resident_warps == 0)
        finish_block(sm, block, now);
}

/* NEVER while tensor memory holds it back. */
static Cycle next_block_start(const Sm *sm, Cycle now)
{
    const Block *block = sm->arriving;
    if (!block ||
        (RARELY(block->may_claim_columns) && block->start <= now && !tensor_memory_lets_start(sm, block)))
        return NEVER;
    return block->start;
}

VECTORISED static void take_arrivals(Sm *sm, Cycle now)
{
    l1_receive(sm, now);
    saturation_update_gates(sm, now);
    while (next_block_start(sm, now) <= now) {
        Block *block = sm->arriving;
        sm->arriving = block->next;
        start_block(sm, block, now);
    }
    if (RARELY(async_next(sm) <= now))
        async_advance(sm, now);
    sm->next_arrival = min_u64(async_next(sm), min_u64(l1_next_reply(&sm->l1), next_block_start(sm, now)));
}

OUT_OF_LINE void sm_take_arrivals(Sm *sm, Cycle now)
{
    take_arrivals(sm, now);
}

void sm_stop(Sm *sm, Cycle end)
{
    for (Subcore *subcore = sm->subcores; subcore < sm->subcores + sm->subcore_count; subcore++) {
        for (uint64_t occupied = subcore->occupied; occupied;) {
            Warp *warp = &subcore->warps[take_lowest_bit(&occupied)];
            accounts_close(sm, warp, end);
            sm_retire_warp(sm, warp, warp->charged_until);
        }
    }
}

#include "sim/model/sm/warpgroup.h"

#include "sim/model/sm/dependences.h"
#include "sim/model/sm/warp.h"

static Ticks operand_time(const Sm *sm, const TimedInstr *instr)
{
    return instr->sass->mma.shared_bytes * sm->shared_pass_time / sm->config->shared_banks /
           sm->config->shared_bank_bytes;
}

/* The four warps' reads of shared memory take turns, so together they can hold the product back. */
static Ticks product_time(const Sm *sm, const TimedInstr *instr)
{
    return max_u64(
        max_u64(instr->interval, (Ticks)sm->config->tensor_warpgroup_least_cycles * TICKS_PER_CYCLE),
        WARPGROUP_WARPS * operand_time(sm, instr));
}

bool warpgroup_holds_back(Warp *warp)
{
    Block *block = warp->block;
    for (uint64_t others = block->running & warpgroup_of(warp->index); others;) {
        const Warp *other = block->warps[take_lowest_bit(&others)];
        uint8_t closed = other ? other->open_groups[PRODUCT_RING] : 0;
        if ((int8_t)(warp->open_groups[PRODUCT_RING] - closed) > warp->instr->groups_left) {
            block->waiting_for_warpgroup |= bit(warp->index);
            return true;
        }
    }
    return false;
}

OUT_OF_LINE void warpgroup_wake_others(Sm *sm, const Warp *warp, Cycle now)
{
    Block *block = warp->block;
    uint64_t waiting = block->waiting_for_warpgroup & warpgroup_of(warp->index);
    block->waiting_for_warpgroup &= ~waiting;
    while (waiting)
        warp_wake(sm, block->warps[take_lowest_bit(&waiting)], PARKED_ON_WARPGROUP, now + 1, now);
}

void warpgroup_issue_product(Sm *sm, Warp *warp, Cycle now)
{
    Subcore *subcore = warp->subcore;
    Cycle start = port_reserve(&subcore->pipes[GATE_TENSOR], now + 1, product_time(sm, warp->instr));
    subcore_close_gate(
        subcore, GATE_TENSOR, now,
        queue_enter(&subcore->product_queue, sm->config->tensor_warpgroup_queue_entries, start));
    sm_add_due(sm, (Due){.cycle = start,
                         .kind = DUE_PRODUCT,
                         .block = warp->block,
                         .group_slot = dependences_await_result(warp),
                         .warp = warp,
                         .instr = warp->instr});
    dependences_hold_sources(warp, start + 1);
    if (!warp->instr->sass->closes_group)
        return;
    warp->open_groups[PRODUCT_RING]++;
    warpgroup_wake_others(sm, warp, now);
}

void warpgroup_start_product(Sm *sm, const Due *product, Cycle now)
{
    Ticks reading = operand_time(sm, product->instr);
    port_reserve(sm_shared_stage(sm), now, reading);
    sm_counters(sm, product->block)->warpgroup_passes += reading / sm->shared_pass_time;
    Cycle end = max_u64(now + product_time(sm, product->instr) / TICKS_PER_CYCLE,
                        port_free_cycle(sm_shared_stage(sm)));
    if (product->instr->sass->mma.fp32_accumulator)
        product->warp->subcore->registers.halved_until = now + product->instr->interval / TICKS_PER_CYCLE;
    dependences_deliver_result(product->warp, product->instr, product->group_slot,
                               end + product->instr->latency_cycles);
    warp_observe_result(sm, product->warp, product->instr, NEVER, end + product->instr->latency_cycles);
    warp_wake(sm, product->warp, PARKED_ON_MEMORY, now, now);
}

void warpgroup_set_registers(Sm *sm, Warp *warp, uint32_t registers, Cycle now)
{
    Block *block = warp->block;
    /* A listing has no launch that could say how many there are. */
    if (!block->trace->deliver)
        return;
    if (registers > warp->registers) {
        block->waiting_for_registers |= bit(warp->index);
        warp->wanted_registers = (uint16_t)min_u32(registers, UINT16_MAX);
        warp_block(warp, STALL_BARRIER);
    } else {
        block->spare_registers += warp->registers - registers;
        warp->registers = registers;
    }
    for (uint64_t waiting = block->waiting_for_registers; waiting;) {
        Warp *claimant = block->warps[take_lowest_bit(&waiting)];
        if (claimant->wanted_registers - claimant->registers > block->spare_registers)
            continue;
        block->spare_registers -= claimant->wanted_registers - claimant->registers;
        block->waiting_for_registers &= ~bit(claimant->index);
        claimant->registers = claimant->wanted_registers;
        warp_unblock(sm, claimant, now + 1, now);
    }
}

#include "sim/model/sm/constant.h"

#include "base/vectorised.h"
#include "sim/model/sm/code_cache.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/lanes.h"
#include "sim/model/sm/lsu.h"

/* The line of the SM's instruction cache that a constant comes from. The parameters' bank comes all at once.
 */
static uint64_t source_line(uint64_t address)
{
    return (is_in_parameter_bank(address) ? address & ~low_bits(CONSTANT_BANK_BITS) : address) / LINE_BYTES;
}

static bool is_in_sm(Sm *sm, uint64_t address)
{
    return (is_in_parameter_bank(address) && !sm->config->constant_parameters_from_l2) ||
           code_cache_has(sm, source_line(address));
}

/* Returns when the constant is in this cache, or NEVER if it must first come from L2. */
static Cycle look_up(Sm *sm, TimedCache *cache, uint64_t address, Cycle cycle)
{
    uint64_t line = address >> lowest_bit(sm->config->constant_line_bytes);
    Cycle ready = timed_cache_find(cache, line);
    if (ready != NEVER || !is_in_sm(sm, address))
        return ready;
    return timed_cache_add(cache, line, cycle + sm->config->constant_miss_cycles);
}

Cycle constant_operand_ready(Sm *sm, Warp *warp, Cycle now)
{
    uint64_t address = constant_address_of(warp, warp->instr->constant_address);
    Cycle ready = look_up(sm, &warp->subcore->operand_constants, address, warp->charged_until);
    if (ready == NEVER)
        code_cache_request_for_warp(sm, warp->block->launch, source_line(address), now);
    return ready;
}

/* Gives one address in each line that the lanes read. A source without addresses gives the instruction's own.
 */
static uint32_t distinct_lines(const Warp *warp, const WarpStep *step, uint32_t line_bytes,
                               uint64_t *addresses)
{
    if (step->form == ADDRESSES_NONE) {
        addresses[0] = warp->instr->constant_address;
        return step->lanes != 0;
    }
    if (is_uniform(step)) {
        addresses[0] = step->addresses[0];
        return step->lanes != 0;
    }
    uint64_t storage[WARP_LANES];
    const uint64_t *lanes = active_addresses(step, storage);
    uint32_t count = 0;
    for (uint32_t lane = 0, active = bit_count(step->lanes); lane < active; lane++) {
        uint32_t i = 0;
        while (i < count && (addresses[i] ^ lanes[lane]) >= line_bytes)
            i++;
        addresses[i] = lanes[lane];
        count += i == count;
    }
    return count;
}

VECTORISED static void issue_load(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    Launch *launch = warp->block->launch;
    uint64_t addresses[WARP_LANES];
    uint32_t count = distinct_lines(warp, step, sm->config->constant_line_bytes, addresses);

    /* LDC replays once for each line. */
    Port *port =
        sm->config->sm_special_shared ? &sm->shared_units[GATE_ADU] : &warp->subcore->pipes[GATE_CONSTANT];
    Cycle replays = (max_u32(count, 1) - 1) * warp->instr->interval / TICKS_PER_CYCLE;
    Cycle start = port_reserve(port, now, max_u32(count, 1) * warp->instr->interval) + replays;
    subcore_close_gate(warp->subcore, GATE_CONSTANT, now, port_free_cycle(port));

    uint32_t load = l1_begin_load(&sm->l1, warp, start, warp->instr->latency_cycles);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t address = constant_address_of(warp, (uint32_t)addresses[i]);
        Cycle ready = look_up(sm, &sm->load_constants, address, start);
        if (ready == NEVER)
            l1_wait_for(&sm->l1, load, code_cache_request(sm, launch, source_line(address), now));
        else
            sm->l1.loads[load].data_cycle = max_u64(sm->l1.loads[load].data_cycle, ready);
    }
    dependences_hold_sources(warp, start + sm->config->lsu_release_cycles);
    l1_end_load(&sm->l1, load);
    lsu_close_if_saturated(sm, now);
}

OUT_OF_LINE void constant_issue_load(Sm *sm, Warp *warp, const WarpStep *step, Cycle now)
{
    issue_load(sm, warp, step, now);
}

#include "sim/model/sm/l1_returns.h"

#include "sim/model/sm/code_cache.h"
#include "sim/model/sm/dependences.h"
#include "sim/model/sm/l1_requests.h"
#include "sim/model/sm/mbarrier.h"
#include "sim/model/sm/warp.h"

uint32_t l1_begin_load(L1 *l1, Warp *warp, Cycle start, uint32_t latency_cycles)
{
    return l1_new_load(l1, (Load){.warp = warp,
                                  .instr = warp->instr,
                                  .issued = warp->charged_until - 1,
                                  .data_cycle = start,
                                  .latency_cycles = latency_cycles});
}

void l1_end_load(L1 *l1, uint32_t load)
{
    Load *ended = &l1->loads[load];
    Warp *warp = ended->warp;
    Cycle result = ended->data_cycle + ended->latency_cycles;
    bool is_copy = ended->instr->class == SASS_ASYNC_COPY;
    if (RARELY(is_copy)) {
        warp->copies_landed = max_u64(warp->copies_landed, result);
        warp->copies_in_flight += ended->replies_left != 0;
    }
    if (ended->replies_left) {
        ended->group_slot = dependences_await_result(warp);
        return;
    }
    dependences_hold_result(warp, result);
    if (RARELY(is_copy))
        warp_complete_copy(warp, ended->issued, result);
    pool_return(&l1->load_pool, load);
}

static void finish_load(Sm *sm, const Load *load, Cycle now)
{
    Cycle result = load->data_cycle + load->latency_cycles;
    dependences_deliver_result(load->warp, load->instr, load->group_slot, result);
    warp_observe_result(sm, load->warp, load->instr, load->issued, result);
    if (load->instr->class == SASS_ASYNC_COPY) {
        warp_complete_copy(load->warp, load->issued, result);
        mbarrier_copy_landed(sm, load->warp, load->issued, result, now);
    }
    warp_wake(sm, load->warp, PARKED_ON_MEMORY, now, now);
}

static void fill_line(Sm *sm, const L1Reply *reply, Cycle now)
{
    uint32_t filled = l1_fill(&sm->l1, reply->pending.position, reply->id, reply->ready);
    /* The banks cannot be read while they are written. */
    if (filled && sm->config->l1_banked && reply->pending.position >= sm->l1.read_only_positions)
        port_reserve(&sm->l1_stage, now, sector_count(filled) * sm->l1_transfer_time);
}

/* The warp that stored may have ended, and another taken its slot. */
static void acknowledge_store(Sm *sm, const Pending *pending, Cycle now)
{
    Warp *warp = &sm->subcores[pending->storing_warp % sm->subcore_count]
                      .warps[pending->storing_warp / sm->subcore_count];
    if (warp->block && warp->serial == pending->position && --warp->stores_in_flight == 0 && warp->fencing)
        warp_wake(sm, warp, PARKED_ON_MEMORY, now, now);
}

void l1_receive(Sm *sm, Cycle now)
{
    L1 *l1 = &sm->l1;
    while (l1_next_reply(l1) <= now) {
        L1Reply reply = l1_take_reply(l1, now);
        if (RARELY(reply.pending.requester == FOR_CODE)) {
            code_cache_fill(sm, reply.id, now);
        } else if (RARELY(reply.pending.requester == FOR_TRANSFER)) {
            Pending transfer = reply.pending;
            tma_receive(sm, &transfer, reply.ready, now);
        } else if (reply.pending.storing_warp != NO_INDEX) {
            acknowledge_store(sm, &reply.pending, now);
        } else if (reply.pending.position != NO_POSITION) {
            fill_line(sm, &reply, now);
        }
        for (const Load *load; (load = l1_next_finished_load(l1, &reply));)
            finish_load(sm, load, now);
    }
}

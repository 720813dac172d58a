/* L1's miss entries (MSHRs): each request in flight, and the loads that wait for it. Nothing here knows of
 * warps. */
#ifndef SMSIM_SM_L1_REQUESTS_H
#define SMSIM_SM_L1_REQUESTS_H

#include "sim/model/sm/l1.h"

void l1_make_room_for_requests(L1 *l1);

static inline uint32_t l1_new_load(L1 *l1, Load load)
{
    if (pool_is_full(&l1->load_pool))
        l1->loads = pool_grow(&l1->load_pool, l1->loads, sizeof load);
    uint32_t index = pool_take(&l1->load_pool);
    l1->loads[index] = load;
    return index;
}

/* Takes a miss entry and books the SM's port for so long. The request is a copy of
 * `common`, and the caller fills in its `access`. */
static IN_LINE Request *l1_new_request(L1 *l1, const Request *common, Pending pending, Ticks port_time)
{
    if (pool_is_full(&l1->pending_pool))
        l1_make_room_for_requests(l1);
    uint32_t id = pool_take(&l1->pending_pool);
    l1->pendings[id] = pending;
    Request *request = &l1->outbox[l1->outbox_count++];
    Cycle leaves = port_reserve(&l1->out_port, common->cycle, port_time);
    *request = *common;
    request->cycle = leaves;
    request->id = (uint16_t)id;
    return request;
}

typedef struct {
    Pending pending;
    uint32_t id;
    Cycle ready; /* when its data has crossed the SM's port */
} L1Reply;

/* Takes the earliest reply, and frees its miss entry. */
L1Reply l1_take_reply(L1 *l1, Cycle now);

/* Takes the first load of miss_order, which is not empty, if it has all its data. Otherwise returns NULL. */
const Load *l1_next_load_in_order(L1 *l1, Cycle ready);

/* Hands a reply's data to the loads that wait for it, and returns the next of them that now has all its data,
 * or NULL. That load is valid until another is begun. */
static IN_LINE const Load *l1_next_finished_load(L1 *l1, L1Reply *reply)
{
    for (Pending *pending = &reply->pending; pending->load != NO_INDEX;) {
        uint32_t index = pending->load;
        if (pending->merged == NO_INDEX) {
            pending->load = NO_INDEX;
        } else {
            index = l1->waiters[pending->merged].load;
            pool_return(&l1->waiter_pool, pending->merged);
            pending->merged = l1->waiters[pending->merged].next;
        }
        l1->waits--;
        Load *load = &l1->loads[index];
        load->data_cycle = max_u64(load->data_cycle, reply->ready);
        if (--load->replies_left == 0 && !load->is_in_order) {
            pool_return(&l1->load_pool, index);
            return load;
        }
    }
    return l1->miss_order.length ? l1_next_load_in_order(l1, reply->ready) : NULL;
}

#endif

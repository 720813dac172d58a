#include "sim/model/sm/l1_requests.h"

OUT_OF_LINE void l1_make_room_for_requests(L1 *l1)
{
    l1->pendings = pool_grow(&l1->pending_pool, l1->pendings, sizeof(Pending));
    l1->outbox = alloc_resize(l1->outbox, l1->pending_pool.capacity, sizeof(Request));
    l1->replies = alloc_resize(l1->replies, l1->pending_pool.capacity, sizeof *l1->replies);
}

uint32_t l1_send(L1 *l1, Launch *launch, const LineAccess *access, AccessKind kind, Cycle cycle)
{
    Request common = {.cycle = cycle,
                      .access = *access,
                      .counters = launch->memory_counters,
                      .launch = launch->number,
                      .pc = SMSIM_NONE,
                      .warp = NOT_A_WARP,
                      .kind = kind};
    Pending pending = {.position = NO_POSITION,
                       .load = NO_INDEX,
                       .merged = NO_INDEX,
                       .storing_warp = NO_INDEX,
                       .sectors = kind == ACCESS_LOAD || kind == ACCESS_ATOMIC ? access->sectors : 0};
    uint32_t sectors_sent = kind == ACCESS_LOAD ? 0 : sector_count(access->sectors);
    return l1_new_request(l1, &common, pending, l1->packet_times[sectors_sent])->id;
}

void l1_wait_for(L1 *l1, uint32_t load, uint32_t request)
{
    Pending *pending = &l1->pendings[request];
    uint32_t latest = pending->merged == NO_INDEX ? pending->load : l1->waiters[pending->merged].load;
    if (latest == load)
        return;
    l1->loads[load].replies_left++;
    l1->waits++;
    if (pending->load == NO_INDEX) {
        pending->load = (uint16_t)load;
        return;
    }
    if (pool_is_full(&l1->waiter_pool))
        l1->waiters = pool_grow(&l1->waiter_pool, l1->waiters, sizeof(Waiter));
    uint32_t waiter = pool_take(&l1->waiter_pool);
    l1->waiters[waiter] = (Waiter){(uint16_t)load, pending->merged};
    pending->merged = (uint16_t)waiter;
}

void l1_keep_in_order(L1 *l1, uint32_t load)
{
    MissOrder *order = &l1->miss_order;
    if (!l1->loads[load].replies_left)
        return;
    l1->loads[load].is_in_order = true;
    l1->waits++;
    if (order->length++)
        l1->loads[order->last].next_in_order = (uint16_t)load;
    else
        order->first = (uint16_t)load;
    order->last = (uint16_t)load;
}

const Load *l1_next_load_in_order(L1 *l1, Cycle ready)
{
    MissOrder *order = &l1->miss_order;
    Load *load = &l1->loads[order->first];
    if (load->replies_left)
        return NULL;
    pool_return(&l1->load_pool, order->first);
    order->first = load->next_in_order;
    order->length--;
    l1->waits--;
    load->data_cycle = max_u64(load->data_cycle, ready);
    return load;
}

void l1_expect_reply(L1 *l1, uint64_t reply)
{
    uint64_t *heap = l1->replies;
    size_t at = l1->reply_count++;
    for (; at > 0 && heap[(at - 1) / 2] > reply; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = reply;
}

static uint32_t pop_earliest(L1 *l1)
{
    uint64_t *heap = l1->replies;
    uint32_t request = (uint32_t)(heap[0] & low_bits(REQUEST_ID_BITS));
    size_t count = --l1->reply_count, at = 0;
    uint64_t last = heap[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += heap[child + 1] < heap[child];
        if (heap[child] >= last)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return request;
}

L1Reply l1_take_reply(L1 *l1, Cycle now)
{
    uint32_t id = pop_earliest(l1);
    L1Reply reply = {l1->pendings[id], id, now};
    pool_return(&l1->pending_pool, id);
    l1->merged_stores -= reply.pending.requester == FOR_MERGED_STORE;
    if (reply.pending.sectors && reply.pending.requester != FOR_CODE) {
        port_reserve(&l1->in_port, now, sector_count(reply.pending.sectors) * l1->in_sector_time);
        reply.ready = port_free_cycle(&l1->in_port);
    }
    return reply;
}

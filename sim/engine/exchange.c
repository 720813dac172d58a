#include "sim/engine/exchange.h"

#include "base/vectorised.h"
#include "sim/model/gpu/cluster_network.h"
#include "sim/model/gpu/front_end.h"
#include "sim/model/gpu/gpu_memory.h"

typedef enum { MESSAGE_REQUEST, MESSAGE_TO_CLUSTER, MESSAGE_BLOCK_DONE } MessageKind;

struct Message {
    union {
        Request request;
        ClusterMessage to_cluster;
        Block *block;
    };
};
_Static_assert(sizeof(Message) == sizeof(Request), "requests are copied as one array");

/* What sorting and the host's prefetching need of a message. A window's messages do not fit the host's cache,
 * so these are kept apart from them. */
struct Envelope {
    L2Location location; /* of a request */
    uint16_t offset;     /* of its cycle in the window */
    uint16_t sm;
    uint16_t kind;
    uint16_t partition; /* the SM's */
};

struct Delivery {
    Envelope envelope;
    const Message *message;
};

void window_init(Window *window, uint32_t sms, uint32_t threads)
{
    *window = (Window){.turns = alloc_aligned(sms, sizeof(Turn)),
                       .outboxes = alloc_in_own_lines(threads, sizeof(Outbox))};
}

void window_free(Window *window, uint32_t threads)
{
    for (uint32_t thread = 0; thread < threads; thread++) {
        free(window->outboxes[thread].messages);
        free(window->outboxes[thread].envelopes);
    }
    free(window->outboxes);
    free(window->turns);
}

static void make_room(Outbox *outbox, size_t more)
{
    if (outbox->count + more <= outbox->capacity)
        return;
    outbox->messages =
        alloc_reserve(outbox->messages, &outbox->capacity, outbox->count + more, sizeof(Message));
    outbox->envelopes = alloc_resize(outbox->envelopes, outbox->capacity, sizeof(Envelope));
}

static Message *post(const Window *window, Outbox *outbox, const Turn *turn, MessageKind kind, Cycle cycle)
{
    make_room(outbox, 1);
    outbox->envelopes[outbox->count] = (Envelope){
        .offset = (uint16_t)(cycle - window->start), .sm = (uint16_t)turn->sm, .kind = (uint16_t)kind};
    return &outbox->messages[outbox->count++];
}

/* A request that has not left the SM by the window's end stays for a later one. */
static void post_requests(const Gpu *gpu, const Window *window, Outbox *outbox, uint32_t sm, L1 *l1)
{
    make_room(outbox, l1->outbox_count);
    const L2Layout layout = gpu->l2_layout;
    uint16_t partition = (uint16_t)l2_partition_of_sm(gpu->config, sm);
    Envelope *envelopes = outbox->envelopes + outbox->count;
    const Request *requests = l1->outbox;
    uint32_t sent = 0;
    for (; sent < l1->outbox_count && requests[sent].cycle < window->end; sent++)
        envelopes[sent] = (Envelope){l2_locate(&layout, requests[sent].access.line),
                                     (uint16_t)(requests[sent].cycle - window->start), (uint16_t)sm,
                                     MESSAGE_REQUEST, partition};
    memcpy(outbox->messages + outbox->count, requests, sent * sizeof(Request));
    outbox->count += sent;
    l1->outbox_count -= sent;
    if (l1->outbox_count)
        memmove(l1->outbox, l1->outbox + sent, l1->outbox_count * sizeof(Request));
}

void exchange_collect(const Gpu *gpu, Window *window, Turn *turn, Sm *sm)
{
    Outbox *outbox = &window->outboxes[turn->thread];
    turn->first_message = (uint32_t)outbox->count;
    L1 *l1 = &sm->l1;
    if (l1->outbox_count && l1->outbox[0].cycle < window->end)
        post_requests(gpu, window, outbox, turn->sm, l1);
    for (size_t i = 0; i < sm->cluster_outbox_count; i++)
        post(window, outbox, turn, MESSAGE_TO_CLUSTER, sm->cluster_outbox[i].cycle)->to_cluster =
            sm->cluster_outbox[i];
    sm->cluster_outbox_count = 0;
    for (; sm->finished; sm->finished = sm->finished->next)
        post(window, outbox, turn, MESSAGE_BLOCK_DONE, sm->finished->end)->block = sm->finished;
    turn->messages = (uint32_t)outbox->count - turn->first_message;
    turn->next_cycle = min_u64(sm->next_cycle, l1->outbox_count ? l1->outbox[0].cycle : NEVER);
}

void window_prefetch_for_exchange(const Gpu *gpu, const Window *window)
{
    enum { MOST_MESSAGES = 256 };
    prefetch_bytes(window->turns, window->turn_count * sizeof(Turn));
    for (const Outbox *outbox = window->outboxes + 1; outbox < window->outboxes + gpu->threads; outbox++) {
        size_t count = min_u64(outbox->count, MOST_MESSAGES);
        prefetch_bytes(outbox->envelopes, count * sizeof(Envelope));
        prefetch_bytes(outbox->messages, count * sizeof(Message));
    }
    prefetch_bytes(gpu->inboxes, gpu->config->gpu_sms * sizeof(Inbox));
}

/* By cycle, and then by SM. Returns how many there are. */
static uint32_t sort_messages(Gpu *gpu, const Window *window)
{
    uint32_t count = 0, starts[MAX_WINDOW_CYCLES + 1];
    const Turn *end = window->turns + window->turn_count;
    for (const Turn *turn = window->turns; turn < end; turn++)
        count += turn->messages;
    if (!count)
        return 0;
    uint32_t cycles = (uint32_t)(window->end - window->start);
    memset(starts, 0, (cycles + 1) * sizeof starts[0]);
    for (uint32_t thread = 0; thread < gpu->threads; thread++) {
        const Outbox *outbox = &window->outboxes[thread];
        for (size_t i = 0; i < outbox->count; i++)
            starts[outbox->envelopes[i].offset + 1]++;
    }
    for (uint32_t offset = 1; offset < cycles; offset++)
        starts[offset] += starts[offset - 1];
    Delivery *deliveries = gpu->deliveries =
        alloc_reserve(gpu->deliveries, &gpu->delivery_capacity, count, sizeof(Delivery));
    for (const Turn *turn = window->turns; turn < end; turn++) {
        const Outbox *outbox = &window->outboxes[turn->thread];
        for (size_t i = turn->first_message, last = i + turn->messages; i < last; i++)
            deliveries[starts[outbox->envelopes[i].offset]++] =
                (Delivery){outbox->envelopes[i], &outbox->messages[i]};
    }
    return count;
}

static void deliver(Gpu *gpu, const Delivery *delivery)
{
    const Envelope *envelope = &delivery->envelope;
    if (!RARELY(envelope->kind != MESSAGE_REQUEST))
        gpu_memory_send(gpu, envelope->sm, &delivery->message->request, envelope->location);
    else if (envelope->kind == MESSAGE_BLOCK_DONE)
        front_end_block_done(gpu, delivery->message->block);
    else
        cluster_network_deliver(gpu, &delivery->message->to_cluster);
}

/* Finding a set takes two dependent loads, so the host fetches each a few requests ahead of the next. */
enum { SET_DISTANCE = 6, INDEX_DISTANCE = 12 };

static IN_LINE void prefetch_set(const L2 *l2, const Delivery *delivery)
{
    l2_host_prefetch_set(l2, delivery->envelope.location, delivery->envelope.partition);
    prefetch_bytes(delivery->message, sizeof(Message));
}

static IN_LINE void prefetch_after(const L2 *l2, const Delivery *delivery, const Delivery *end)
{
    if (end - delivery > INDEX_DISTANCE)
        l2_host_prefetch_index(l2, delivery[INDEX_DISTANCE].envelope.location,
                               delivery[INDEX_DISTANCE].envelope.partition);
    if (end - delivery > SET_DISTANCE)
        prefetch_set(l2, delivery + SET_DISTANCE);
}

/* The memory system and the front end wake each other, so they take turns a cycle at a time, memory first. */
static IN_LINE void advance(Gpu *gpu, Cycle end)
{
    while (exchange_next_cycle(gpu) < end) {
        Cycle memory = memory_next_cycle(&gpu->memory), front = gpu->front_end.next_cycle;
        if (memory <= front) {
            memory_advance(&gpu->memory, memory + 1);
        } else if (gpu->error->status == SMSIM_OK && !gpu->interrupted) {
            front_end_advance(gpu, front + 1);
        } else {
            memory_advance(&gpu->memory, end);
            return;
        }
    }
}

VECTORISED static void deliver_messages(Gpu *gpu, const Window *window)
{
    const L2 *l2 = memory_l2(&gpu->memory);
    bool prefetches = l2->exceeds_host_cache;
    uint32_t count = sort_messages(gpu, window);
    const Delivery *delivery = gpu->deliveries;
    for (uint32_t i = 0; prefetches && i < min_u32(count, SET_DISTANCE); i++)
        prefetch_set(l2, delivery + i);
    for (const Delivery *end = count ? delivery + count : delivery;;) {
        uint32_t offset = delivery != end ? delivery->envelope.offset : 0;
        advance(gpu, delivery != end ? window->start + offset + 1 : window->end);
        if (delivery == end)
            return;
        if (prefetches)
            prefetch_after(l2, delivery, end);
        deliver(gpu, delivery++);
    }
}

void exchange_deliver(Gpu *gpu, Window *window)
{
    deliver_messages(gpu, window);
    for (uint32_t thread = 0; thread < gpu->threads; thread++)
        window->outboxes[thread].count = 0;
    window->turn_count = 0;
}

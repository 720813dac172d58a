#include "sim/engine/exchange.h"

#include "base/vectorised.h"
#include "sim/model/gpu/cluster_network.h"
#include "sim/model/gpu/front_end.h"
#include "sim/model/gpu/gpu_memory.h"

struct Message {
    enum { MESSAGE_REQUEST, MESSAGE_TO_CLUSTER, MESSAGE_BLOCK_DONE } kind;
    uint32_t offset; /* of its cycle in the window */
    union {
        struct {
            Request request;
            L2Location location;
        };
        ClusterMessage to_cluster;
        Block *block;
    };
};

struct Delivery {
    const Message *message;
    uint32_t sm;
};

void window_init(Window *window, uint32_t sms, uint32_t threads)
{
    *window = (Window){.turns = alloc_aligned(sms, sizeof(Turn)),
                       .outboxes = alloc_in_own_lines(threads, sizeof(Outbox))};
}

void window_free(Window *window, uint32_t threads)
{
    for (uint32_t thread = 0; thread < threads; thread++)
        free(window->outboxes[thread].messages);
    free(window->outboxes);
    free(window->turns);
}

static Message *post(const Window *window, Outbox *outbox, Cycle cycle)
{
    outbox->messages = alloc_reserve(outbox->messages, &outbox->capacity, outbox->count + 1, sizeof(Message));
    Message *message = &outbox->messages[outbox->count++];
    message->kind = MESSAGE_REQUEST;
    message->offset = (uint32_t)(cycle - window->start);
    return message;
}

/* A request that has not left the SM by the window's end stays for a later one. */
void exchange_collect(const Gpu *gpu, Window *window, Turn *turn, Sm *sm)
{
    Outbox *outbox = &window->outboxes[turn->thread];
    turn->first_message = (uint32_t)outbox->count;
    L1 *l1 = &sm->l1;
    uint32_t sent = 0;
    for (; sent < l1->outbox_count && l1->outbox[sent].cycle < window->end; sent++) {
        Message *message = post(window, outbox, l1->outbox[sent].cycle);
        message->request = l1->outbox[sent];
        message->location = l2_locate(&gpu->l2_layout, l1->outbox[sent].access.line);
    }
    l1->outbox_count -= sent;
    if (sent)
        memmove(l1->outbox, l1->outbox + sent, l1->outbox_count * sizeof(Request));
    for (size_t i = 0; i < sm->cluster_outbox_count; i++) {
        Message *message = post(window, outbox, sm->cluster_outbox[i].cycle);
        message->kind = MESSAGE_TO_CLUSTER;
        message->to_cluster = sm->cluster_outbox[i];
    }
    sm->cluster_outbox_count = 0;
    for (; sm->finished; sm->finished = sm->finished->next) {
        Message *message = post(window, outbox, sm->finished->end);
        message->kind = MESSAGE_BLOCK_DONE;
        message->block = sm->finished;
    }
    turn->messages = (uint32_t)outbox->count - turn->first_message;
    turn->next_cycle = min_u64(sm->next_cycle, l1->outbox_count ? l1->outbox[0].cycle : NEVER);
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
            starts[outbox->messages[i].offset + 1]++;
    }
    for (uint32_t offset = 1; offset < cycles; offset++)
        starts[offset] += starts[offset - 1];
    gpu->deliveries = alloc_reserve(gpu->deliveries, &gpu->delivery_capacity, count, sizeof(Delivery));
    for (const Turn *turn = window->turns; turn < end; turn++) {
        for (uint32_t i = 0; i < turn->messages; i++) {
            const Message *message = &window->outboxes[turn->thread].messages[turn->first_message + i];
            gpu->deliveries[starts[message->offset]++] = (Delivery){message, turn->sm};
        }
    }
    return count;
}

/* The SMs' threads work it out, but sampling can exchange L2 for a smaller one at any time. */
static L2Location location_of(const Gpu *gpu, const Message *message)
{
    return RARELY(gpu->options->sample)
               ? l2_locate(&gpu->memory.units.l2.layout, message->request.access.line)
               : message->location;
}

static void deliver(Gpu *gpu, const Message *message, uint32_t sm)
{
    if (message->kind != MESSAGE_REQUEST) {
        if (message->kind == MESSAGE_BLOCK_DONE)
            front_end_block_done(gpu, message->block);
        else
            cluster_network_deliver(gpu, &message->to_cluster);
        return;
    }
    gpu_memory_send(gpu, sm, &message->request, location_of(gpu, message));
}

static IN_LINE void prefetch(Gpu *gpu, const Delivery *delivery)
{
    if (delivery->message->kind == MESSAGE_REQUEST)
        l2_host_prefetch(memory_l2(&gpu->memory), location_of(gpu, delivery->message),
                         gpu->memory.units.crossbar.routes[delivery->sm].partition);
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
    /* A small L2's tags stay in the host's cache. */
    enum { PREFETCH_DISTANCE = 10, LEAST_KIB_TO_PREFETCH = 4096 };
    bool prefetches = gpu->config->l2_size_kib >= LEAST_KIB_TO_PREFETCH;
    uint32_t count = sort_messages(gpu, window);
    for (uint32_t i = 0;; i++) {
        const Delivery *delivery = i < count ? &gpu->deliveries[i] : NULL;
        advance(gpu, delivery ? window->start + delivery->message->offset + 1 : window->end);
        if (!delivery)
            return;
        if (prefetches && i + PREFETCH_DISTANCE < count)
            prefetch(gpu, delivery + PREFETCH_DISTANCE);
        deliver(gpu, delivery->message, delivery->sm);
    }
}

void exchange_deliver(Gpu *gpu, Window *window)
{
    deliver_messages(gpu, window);
    for (uint32_t thread = 0; thread < gpu->threads; thread++)
        window->outboxes[thread].count = 0;
    window->turn_count = 0;
}

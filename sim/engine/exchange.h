/* What SMs send in a window, and its delivery to the memory system and the front end. */
#ifndef SMSIM_ENGINE_EXCHANGE_H
#define SMSIM_ENGINE_EXCHANGE_H

#include "sim/model/gpu/gpu.h"

enum { MAX_WINDOW_CYCLES = 512 };

typedef struct Message Message;
typedef struct Envelope Envelope;

/* One thread's messages of one window. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) Message *messages;
    Envelope *envelopes; /* one for each */
    size_t count;
    size_t capacity;
} Outbox;

/* An SM's turn in a window. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint32_t sm;
    uint32_t thread;
    uint32_t first_message;
    uint32_t messages;
    Cycle next_cycle; /* when it next runs or has a request leaving */
    uint64_t steps;
} Turn;

typedef struct {
    Cycle start;
    Cycle end;
    Turn *turns; /* in order of SM */
    uint32_t turn_count;
    Outbox *outboxes; /* by thread */
    bool prefetches;  /* each SM's state */
} Window;

void window_init(Window *window, uint32_t sms, uint32_t threads);
void window_free(Window *window, uint32_t threads);

/* Takes what the SM has sent before the window's end, and fills in the turn. It touches nothing of another
 * SM. */
void exchange_collect(const Gpu *gpu, Window *window, Turn *turn, Sm *sm);
/* Asks the host for what other threads have written in their turns, so that those misses overlap. */
void window_prefetch_for_exchange(const Gpu *gpu, const Window *window);
/* Runs all that is not an SM to the window's end, and empties the window. It touches no SM, unless it has
 * paused them. */
void exchange_deliver(Gpu *gpu, Window *window);

/* The next cycle in which the memory system or the front end has something to do. */
static inline Cycle exchange_next_cycle(const Gpu *gpu)
{
    return min_u64(gpu->front_end.next_cycle, memory_next_cycle(&gpu->memory));
}

#endif

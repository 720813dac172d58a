#include "sim/engine/windows.h"

#include "sim/engine/relay.h"
#include "sim/model/gpu/deadlock.h"

/* Less work than this is not worth starting a thread. */
enum { STEPS_BEFORE_THREADS = 10000 };

typedef struct {
    Gpu *gpu;
    Cycle delay_cycles; /* of the quickest effect from outside an SM */
    Window window;
    Pace pace;
    Relay *relay;
    bool must_run_alone;
} Loop;

static Cycle next_sm_event(const Gpu *gpu)
{
    Cycle next = NEVER;
    for (uint32_t sm = 0, sms = gpu->config->gpu_sms; sm < sms; sm++)
        next = min_u64(next, min_u64(gpu->sm_next_cycles[sm], gpu->inboxes[sm].earliest));
    return next;
}

Cycle windows_next_event(const Gpu *gpu)
{
    return min_u64(exchange_next_cycle(gpu), next_sm_event(gpu));
}

static Cycle run_alone(Loop *loop, Cycle start, Cycle limit)
{
    Gpu *gpu = loop->gpu;
    Window *window = &loop->window;
    Cycle delay = gpu->front_end.has_clusters
                      ? min_u64(loop->delay_cycles, config_cluster_hop_cycles(gpu->config))
                      : loop->delay_cycles;
    window_open(window, &loop->pace, start, min_u64(start + delay, limit));
    for (uint32_t sm = 0, sms = gpu->config->gpu_sms; sm < sms; sm++) {
        if (!window_needs_turn(window, gpu->sm_next_cycles[sm], &gpu->inboxes[sm]))
            continue;
        Turn *turn = &window->turns[window->turn_count++];
        *turn = (Turn){.sm = sm};
        window_take_turn(gpu, window, turn, &gpu->inboxes[sm]);
        gpu->sm_next_cycles[sm] = turn->next_cycle;
    }
    window_close(gpu, window, &loop->pace);
    return window->end;
}

static bool wants_threads(Loop *loop)
{
    Gpu *gpu = loop->gpu;
    if (loop->must_run_alone || loop->pace.steps < STEPS_BEFORE_THREADS ||
        loop->pace.recent_steps < STEPS_WORTH_SHARING)
        return false;
    if (loop->relay)
        return true;
    loop->must_run_alone = gpu->front_end.has_clusters || workload_has_waits(gpu->workload);
    if (!loop->must_run_alone)
        loop->relay = relay_new(gpu, &loop->pace, loop->delay_cycles);
    return !loop->must_run_alone;
}

/* --max-cycles counts the cycles in which kernels run. None starts before `next`. */
static Cycle last_cycle(const Gpu *gpu, Cycle next)
{
    const FrontEnd *front = &gpu->front_end;
    uint64_t most = gpu->options->max_cycles;
    if (!most || most >= LAST_CYCLE || next >= LAST_CYCLE)
        return LAST_CYCLE;
    return min_u64((front->running ? front->busy_since : next) + most - front->busy_cycles, LAST_CYCLE);
}

static Cycle run_loop(Loop *loop)
{
    Gpu *gpu = loop->gpu;
    Cycle reached = 0;
    /* Recorded steps come to an end by themselves. */
    Standstill standstill = {.next_check = gpu->workload->feed || gpu->workload->reruns ? 0 : NEVER};
    while (gpu->error->status == SMSIM_OK && !gpu->interrupted) {
        Cycle next = windows_next_event(gpu), limit = last_cycle(gpu, next);
        if (next >= limit)
            return next == NEVER ? reached : limit;
        reached = wants_threads(loop) ? relay_run(loop->relay, next, limit) : run_alone(loop, next, limit);
        if (reached >= standstill.next_check)
            deadlock_check_polling(gpu, &standstill, reached);
    }
    return reached;
}

Cycle windows_run(Gpu *gpu, uint32_t most_cycles)
{
    const GpuConfig *config = gpu->config;
    uint32_t delay =
        min_u32(min_u32(config_l2_trip_cycles(config), config->block_launch_cycles), MAX_WINDOW_CYCLES);
    Loop loop = {.gpu = gpu, .delay_cycles = most_cycles ? min_u32(most_cycles, delay) : delay};
    loop.must_run_alone = gpu->threads == 1 || loop.delay_cycles < 2;
    window_init(&loop.window, config->gpu_sms, gpu->threads);
    Cycle end = run_loop(&loop);
    relay_free(loop.relay);
    window_free(&loop.window, gpu->threads);
    return end;
}

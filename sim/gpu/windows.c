#include "sim/gpu/windows.h"

#include "sim/base/team.h"
#include "sim/gpu/exchange.h"
#include "sim/gpu/sampling.h"
#include "sim/sm/prefetch.h"

#include <stdatomic.h>

enum { WINDOWS_PER_PROGRESS_CALL = 16 };
/* In steps of an SM, which take about 100 ns. Less work than this is not worth a thread, or a round of the
 * team. */
enum { STEPS_BEFORE_THREADS = 20000, STEPS_WORTH_SHARING = 100 };
/* With fewer steps a window, an SM uses too little of its state. */
enum { SM_STEPS_WORTH_PREFETCHING = 24 };

typedef struct {
    Gpu *gpu;
    Cycle delay_cycles; /* of the quickest effect from outside an SM */
    Window windows[2];
    Window *current;
    Window *undelivered; /* NULL if the exchange has caught up */
    Inbox *sealed;       /* by SM: what earlier exchanges brought, while the running one fills the GPU's */
    atomic_bool *taken;  /* by turn */
    Team *team;
    bool must_run_alone;
    uint64_t steps;
    double recent_steps; /* for each window */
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
    return min_u64(gpu->front_end.next_cycle, next_sm_event(gpu));
}

/* An SM with mail takes it now, even if that is for later, so that its inbox is free. */
static void open_window(Loop *loop, Cycle start, Cycle end)
{
    Gpu *gpu = loop->gpu;
    Window *window = loop->current;
    window->start = start;
    window->end = end;
    for (uint32_t sm = 0, sms = gpu->config->gpu_sms; sm < sms; sm++) {
        if (gpu->sm_next_cycles[sm] < end || gpu->inboxes[sm].earliest != NEVER)
            window->turns[window->turn_count++].sm = sm;
    }
}

static void take_turn(Loop *loop, Turn *turn, Inbox *inboxes, uint32_t thread)
{
    Sm *sm = loop->gpu->sms[turn->sm];
    sm->thread = turn->thread = thread;
    inbox_empty_into(&inboxes[turn->sm], sm);
    uint32_t turns = loop->current->turn_count;
    if (turns > FEW_SMS && loop->recent_steps > turns * SM_STEPS_WORTH_PREFETCHING)
        sm_prefetch(sm, loop->current->end);
    turn->steps = sm->next_cycle < loop->current->end ? sm_advance(sm, loop->current->end) : 0;
    exchange_collect(loop->gpu, loop->current, turn, sm);
}

/* Returns whether the SMs sent anything. */
static bool close_window(Loop *loop)
{
    const Window *window = loop->current;
    uint64_t steps = 0, messages = 0;
    for (const Turn *turn = window->turns; turn < window->turns + window->turn_count; turn++) {
        loop->gpu->sm_next_cycles[turn->sm] = turn->next_cycle;
        steps += turn->steps;
        messages += turn->messages;
    }
    loop->steps += steps;
    loop->recent_steps += ((window->turn_count > 1 ? (double)steps : 0) - loop->recent_steps) / 8;
    return messages;
}

static void run_alone(Loop *loop)
{
    Window *window = loop->current;
    for (uint32_t i = 0; i < window->turn_count; i++)
        take_turn(loop, &window->turns[i], loop->gpu->inboxes, 0);
    close_window(loop);
    exchange_deliver(loop->gpu, window);
}

/* Threads start at opposite ends of a stretch of SMs, so that an SM tends to stay in one core's cache. */
static void share_window(void *context, uint32_t thread)
{
    Loop *loop = context;
    if (thread == 0 && loop->undelivered)
        exchange_deliver(loop->gpu, loop->undelivered);
    uint32_t count = loop->current->turn_count, threads = loop->gpu->threads;
    uint32_t start = (thread + thread % 2) * count / threads;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t turn = (thread % 2 ? start + count - 1 - i : start + i) % count;
        if (!atomic_load_explicit(&loop->taken[turn], memory_order_relaxed) &&
            !atomic_exchange_explicit(&loop->taken[turn], true, memory_order_relaxed))
            take_turn(loop, &loop->current->turns[turn], loop->sealed, thread);
    }
}

static void run_as_team(Loop *loop)
{
    Window *window = loop->current;
    for (uint32_t i = 0; i < window->turn_count; i++) {
        Inbox *inbox = &loop->gpu->inboxes[window->turns[i].sm], *sealed = &loop->sealed[window->turns[i].sm];
        Inbox empty = *sealed;
        *sealed = *inbox;
        *inbox = empty;
        atomic_store_explicit(&loop->taken[i], false, memory_order_relaxed);
    }
    team_run_round(loop->team);
    loop->undelivered = close_window(loop) || loop->gpu->front_end.next_cycle < window->end ? window : NULL;
    window->turn_count = loop->undelivered ? window->turn_count : 0;
    loop->current = &loop->windows[window == loop->windows];
}

static void catch_up(Loop *loop)
{
    if (loop->undelivered)
        exchange_deliver(loop->gpu, loop->undelivered);
    loop->undelivered = NULL;
}

static bool wants_team(Loop *loop)
{
    Gpu *gpu = loop->gpu;
    if (loop->must_run_alone || loop->steps < STEPS_BEFORE_THREADS ||
        loop->recent_steps < STEPS_WORTH_SHARING)
        return false;
    if (loop->team)
        return true;
    loop->must_run_alone = gpu->front_end.has_clusters || workload_has_waits(gpu->workload);
    if (!loop->must_run_alone)
        loop->team = team_start(gpu->threads, share_window, loop);
    return !loop->must_run_alone;
}

/* Returns the window's end, or 0 if nothing is left to do before `limit`. */
static Cycle run_window(Loop *loop, Cycle reached, Cycle limit)
{
    Gpu *gpu = loop->gpu;
    bool as_team = wants_team(loop);
    if (!as_team || reached >= limit)
        catch_up(loop);
    Cycle unsettled = min_u64(windows_next_event(gpu), loop->undelivered ? loop->undelivered->start : NEVER);
    if (unsettled >= limit)
        return 0;
    Cycle delay = gpu->front_end.has_clusters
                      ? min_u64(loop->delay_cycles, config_cluster_hop_cycles(gpu->config))
                      : loop->delay_cycles;
    Cycle start = max_u64(unsettled, reached);
    Cycle end = min_u64(min_u64(unsettled + delay, start + (as_team ? delay / 2 : delay)), limit);
    open_window(loop, start, end);
    if (as_team)
        run_as_team(loop);
    else
        run_alone(loop);
    return end;
}

static Cycle run_loop(Loop *loop)
{
    Gpu *gpu = loop->gpu;
    Cycle limit = gpu->options->max_cycles ? min_u64(gpu->options->max_cycles, LAST_CYCLE) : LAST_CYCLE;
    Cycle reached = 0;
    for (uint64_t count = 1; gpu->error->status == SMSIM_OK && !gpu->interrupted; count++) {
        Cycle end = run_window(loop, reached, limit);
        if (!end)
            return windows_next_event(gpu) == NEVER ? reached : limit;
        reached = end;
        if (count % WINDOWS_PER_PROGRESS_CALL == 0) {
            sampling_check(gpu, reached);
            gpu->front_end.progress.cycle = reached;
            gpu_report_progress(gpu);
        }
    }
    catch_up(loop);
    return reached;
}

Cycle windows_run(Gpu *gpu, uint32_t most_cycles)
{
    const GpuConfig *config = gpu->config;
    uint32_t delay =
        min_u32(min_u32(config_l2_trip_cycles(config), config->block_launch_cycles), MAX_WINDOW_CYCLES);
    Loop loop = {
        .gpu = gpu,
        .delay_cycles = most_cycles ? min_u32(most_cycles, delay) : delay,
        .sealed = gpu_new_inboxes(config),
        .taken = alloc_in_own_lines(config->gpu_sms, sizeof(atomic_bool)),
    };
    loop.must_run_alone = gpu->threads == 1 || loop.delay_cycles < 2;
    loop.current = loop.windows;
    for (size_t i = 0; i < COUNT_OF(loop.windows); i++)
        window_init(&loop.windows[i], config->gpu_sms, gpu->threads);
    Cycle end = run_loop(&loop);
    team_stop(loop.team);
    for (size_t i = 0; i < COUNT_OF(loop.windows); i++)
        window_free(&loop.windows[i], gpu->threads);
    gpu_free_inboxes(loop.sealed, config);
    free(loop.taken);
    return end;
}

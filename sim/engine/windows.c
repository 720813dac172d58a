#include "sim/engine/windows.h"

#include "sim/engine/relay.h"
#include "sim/model/gpu/deadlock.h"

/* Less work than this is not worth starting a thread. */
enum { STEPS_BEFORE_THREADS = 10000 };
/* For a sampler that does not say when it wants the next. */
enum { CYCLES_BETWEEN_LOOKS = 2048 };

typedef struct {
    Gpu *gpu;
    Timeline timeline;
    Window window;
    Pace pace;
    Standstill standstill;
    HostLoad load;
    Relay *relay;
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

static void pause_sms(void *context, Cycle now, bool commits)
{
    Loop *loop = context;
    if (loop->relay)
        relay_finish_turns(loop->relay);
    timeline_pause(&loop->timeline, now, commits);
}

static Cycle run_alone(Loop *loop, Cycle start, Cycle limit)
{
    Gpu *gpu = loop->gpu;
    Timeline *timeline = &loop->timeline;
    Window *window = &loop->window;
    timeline->sms_reached =
        max_u64(timeline->sms_reached, min_u64(timeline_window_end(timeline, start, false), limit));
    window_open(window, &loop->pace, start, timeline->sms_reached);
    for (uint32_t sm = 0, sms = gpu->config->gpu_sms; sm < sms; sm++) {
        if (!window_needs_turn(window, gpu->sm_next_cycles[sm], &gpu->inboxes[sm]))
            continue;
        Turn *turn = &window->turns[window->turn_count++];
        *turn = (Turn){.sm = sm};
        window_take_turn(gpu, window, turn, &gpu->inboxes[sm]);
    }
    window_close(gpu, window, &loop->pace);
    timeline_resume(timeline);
    return window->end;
}

static bool wants_threads(Loop *loop, Cycle start)
{
    if (loop->gpu->threads == 1 || loop->pace.steps < STEPS_BEFORE_THREADS ||
        !timeline_can_overlap(&loop->timeline, start) ||
        !relay_is_worthwhile(&loop->timeline, &loop->pace, 1) || !host_load_allows_threads(&loop->load))
        return false;
    if (!loop->relay)
        loop->relay = relay_new(&loop->timeline, &loop->pace, &loop->load);
    return true;
}

/* All that happens before `stop` has happened, and nothing else will before `next`. */
static void stand_still(Loop *loop, Cycle stop, Cycle next)
{
    Gpu *gpu = loop->gpu;
    Timeline *timeline = &loop->timeline;
    Sampler *sampler = gpu->sampler;
    if (timeline->next_commit == stop) {
        timeline_commit_before(timeline, next);
    } else if (sampler && sampler->next_look == stop) {
        sampler->look(sampler, gpu, stop);
        if (sampler->next_look <= stop)
            sampler->next_look = next + CYCLES_BETWEEN_LOOKS;
        timeline_resume(timeline);
    } else {
        deadlock_check_polling(gpu, &loop->standstill, next);
        timeline->next_check = loop->standstill.next_check;
    }
}

static Cycle run_loop(Loop *loop)
{
    Gpu *gpu = loop->gpu;
    Timeline *timeline = &loop->timeline;
    Cycle reached = 0;
    while (gpu->error->status == SMSIM_OK && !gpu->interrupted) {
        Cycle next = windows_next_event(gpu), limit = timeline_last_cycle(timeline, next),
              stop = timeline_next_stop(timeline);
        if (next >= limit)
            return next == NEVER ? reached : limit;
        if (next >= stop && next >= timeline->sms_reached) {
            stand_still(loop, stop, next);
            reached = max_u64(stop, timeline->sms_reached);
        } else {
            reached = wants_threads(loop, next) ? relay_run(loop->relay, next)
                                                : run_alone(loop, next, min_u64(limit, stop));
        }
    }
    return max_u64(reached, timeline->sms_reached);
}

Cycle windows_run(Gpu *gpu, uint32_t most_cycles)
{
    Loop loop = {.gpu = gpu};
    timeline_init(&loop.timeline, gpu, most_cycles);
    /* Recorded steps come to an end by themselves. */
    loop.timeline.next_check =
        gpu->workload->feed || gpu->workload->reruns || gpu->workload->tenants ? 0 : NEVER;
    window_init(&loop.window, gpu->config->gpu_sms, gpu->threads);
    gpu->pauser = (Pauser){pause_sms, &loop};
    Cycle end = run_loop(&loop);
    gpu->pauser = (Pauser){0};
    timeline_commit(&loop.timeline);
    relay_free(loop.relay);
    window_free(&loop.window, gpu->threads);
    return end;
}

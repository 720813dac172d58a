#include "sim/engine/turns.h"

#include "sim/engine/host_prefetch.h"
#include "sim/engine/sm_loop.h"

enum { WINDOWS_PER_PROGRESS_CALL = 16 };
/* With fewer steps a window, an SM uses too little of its state. */
enum { SM_STEPS_WORTH_PREFETCHING = 16 };

void window_open(Window *window, const Pace *pace, Cycle start, Cycle end)
{
    window->start = start;
    window->end = end;
    window->prefetches =
        pace->latest_turns > FEW_SMS && pace->recent_steps > pace->latest_turns * SM_STEPS_WORTH_PREFETCHING;
}

VECTORISED static void take_turn(const Gpu *gpu, Window *window, Turn *turn, Inbox *inbox)
{
    Sm *sm = gpu->sms[turn->sm];
    sm->thread = turn->thread;
    inbox_empty_into(inbox, sm);
    turn->steps = 0;
    if (sm->next_cycle < window->end) {
        if (window->prefetches)
            sm_prefetch(sm, window->end);
        turn->steps = sm_advance(sm, window->end);
    }
    exchange_collect(gpu, window, turn, sm);
    gpu->sm_next_cycles[turn->sm] = turn->next_cycle;
}

void window_take_turn(const Gpu *gpu, Window *window, Turn *turn, Inbox *inbox)
{
    take_turn(gpu, window, turn, inbox);
}

void turns_run_on(const Gpu *gpu, Cycle end)
{
    for (uint32_t index = 0; index < gpu->config->gpu_sms; index++) {
        Cycle *first = &gpu->sm_next_cycles[index];
        *first = min_u64(*first, gpu->inboxes[index].earliest);
        if (*first >= end)
            continue;
        Sm *sm = gpu->sms[index];
        inbox_empty_into(&gpu->inboxes[index], sm);
        if (sm->next_cycle < end)
            sm_advance(sm, end);
    }
}

void window_close(Gpu *gpu, Window *window, Pace *pace)
{
    uint64_t steps = 0, messages = 0;
    pace->latest_turns = 0;
    for (const Turn *turn = window->turns; turn < window->turns + window->turn_count; turn++) {
        steps += turn->steps;
        messages += turn->messages;
        pace->latest_turns += turn->steps != 0;
    }
    pace->steps += steps;
    pace->recent_steps += ((pace->latest_turns > 1 ? (double)steps : 0) - pace->recent_steps) / 8;
    pace->recent_messages += ((double)messages - pace->recent_messages) / 8;
    exchange_deliver(gpu, window);
    if (++pace->windows % WINDOWS_PER_PROGRESS_CALL == 0) {
        gpu->front_end.progress.cycle = window->end;
        gpu_report_progress(gpu);
    }
}

/* What happens in a window, on any number of threads: each SM takes a turn, and then the window is closed. */
#ifndef SMSIM_ENGINE_TURNS_H
#define SMSIM_ENGINE_TURNS_H

#include "sim/engine/exchange.h"

/* How much there is to do, in steps of an SM. One takes about 100 ns. */
typedef struct {
    uint64_t windows;
    uint64_t steps;
    double recent_steps; /* for each window, of those in which several SMs ran */
    double recent_messages;
    uint32_t latest_turns;
} Pace;

void window_open(Window *window, const Pace *pace, Cycle start, Cycle end);

/* An SM with mail takes it now, even if that is for later, so that its inbox is free. */
static inline bool window_needs_turn(const Window *window, Cycle next_cycle, const Inbox *inbox)
{
    return next_cycle < window->end || inbox->earliest != NEVER;
}

/* The turn's SM and thread must be set. */
void window_take_turn(const Gpu *gpu, Window *window, Turn *turn, Inbox *inbox);

/* Runs every SM up to `end`, outside any window. sm_next_cycles is not advanced, so the next window still
 * gives each SM a turn and collects its messages. */
void turns_run_on(const Gpu *gpu, Cycle end);

/* Runs the exchange, and now and then reports progress. */
void window_close(Gpu *gpu, Window *window, Pace *pace);

#endif

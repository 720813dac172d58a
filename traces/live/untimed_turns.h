/* Runs the warps of one block without the timing model. */
#ifndef SMSIM_LIVE_UNTIMED_TURNS_H
#define SMSIM_LIVE_UNTIMED_TURNS_H

#include "traces/live/live_state.h"

/* How long a warp runs, without timing, before the next has its turn. */
enum { SHORT_TURN_STEPS = 64, TURN_STEPS = 1 << 16 };

/* Gives each warp a turn. Returns how many steps that took. */
uint64_t live_run_turn(LiveBlock *block, uint32_t turn_steps, uint64_t cycle, uint32_t sm);
/* For a block that has warps left, none of which can run. */
void live_report_barrier_deadlock(const LiveBlock *block);
/* For KernelReader.run_untimed. */
uint64_t live_run_alone(TraceBlock *block, uint64_t cycle);

#endif

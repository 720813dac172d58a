/* Where windows end, and the cycles at which every SM stands still.
 *
 * Time is divided into fixed cells. A cell is half as long as the shortest delay by which anything outside an
 * SM can affect it, and cells count from the launch that made the GPU busy. Whatever could depend on the
 * order in which the host runs the SMs is tied to these cells, so neither the number of threads nor the
 * length of a window can change it:
 *
 *   - SMs whose streams share state take their turns cell by cell, in order of number.
 *   - When the front end pauses the SMs, each first runs to the end of the next cell.
 *   - The writes that running kernels have held back are committed every few cells, and at gpu_settle. */
#ifndef SMSIM_ENGINE_TIMELINE_H
#define SMSIM_ENGINE_TIMELINE_H

#include "sim/model/gpu/gpu.h"

/* What the open kernels ask of the engine. */
typedef struct {
    Cycle origin;       /* where a cell starts */
    Cycle delay_cycles; /* of the quickest effect from outside an SM */
    Scope stream_scope; /* the widest */
    bool needs_one_thread;
} Rules;

typedef struct {
    Gpu *gpu;
    Cycle most_window_cycles; /* asked for by a probe */
    Rules rules;
    Cycle cell_cycles;
    Cycle sms_reached; /* every SM has run, or is running, up to here */
    Cycle next_commit;
    Cycle next_check; /* for a standstill */
    bool has_open_kernels;
    bool is_paused;
    Cycle settled; /* the cycle of a gpu_settle whose changes are not yet in the rules, or NEVER */
} Timeline;

void timeline_init(Timeline *timeline, Gpu *gpu, uint32_t most_window_cycles);

/* The first cycle past --max-cycles, if no kernel starts before `next`. */
Cycle timeline_last_cycle(const Timeline *timeline, Cycle next);
/* The next cycle at which all must stand still, for a commit, a check or a sampler's look. */
Cycle timeline_next_stop(const Timeline *timeline);
/* With `is_overlapped`, the window runs while the one before it is exchanged. */
Cycle timeline_window_end(const Timeline *timeline, Cycle start, bool is_overlapped);

/* False if a pause has run the SMs so far past `start` that they can go no further before the exchange. */
bool timeline_can_overlap(const Timeline *timeline, Cycle start);

/* Commits held-back writes if that is due before cycle `next`, which nothing has run yet. */
void timeline_commit_before(Timeline *timeline, Cycle next);
void timeline_commit(Timeline *timeline);

/* As gpu_pause and gpu_settle, once no SM is running. It may run the SMs further. Their outgoing messages
 * then wait for a window that ends at sms_reached. */
void timeline_pause(Timeline *timeline, Cycle now, bool commits);
/* Call this after whatever may have paused, before any SM runs. Returns whether the rules have changed. */
bool timeline_resume(Timeline *timeline);

#endif

/* What the front end asks of a run that simulates only a part of its work. The engine supplies it for
 * --sample, and for a program, whose benchmark loops may ask for estimates. */
#ifndef SMSIM_GPU_SAMPLER_H
#define SMSIM_GPU_SAMPLER_H

#include "sim/model/gpu/kernel_run.h"

typedef struct Gpu Gpu;
typedef struct Sampler Sampler;

/* Any call may be NULL. Those about a launch are made only if begin_launch has set run->sample. */
struct Sampler {
    /* The launch's source is open, and its first block is about to be read. The sampler may call
     * placeholders_begin, and then no block is simulated. */
    void (*begin_launch)(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now);
    /* After a block is sent to an SM, and before the next is read. The sampler may pass over blocks. It sets
     * run->skipped_cycles when the last one has been sent. */
    void (*block_sent)(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now);
    void (*block_done)(Sampler *sampler, KernelRun *run, const Block *block);
    /* Before the counts go into the result, and after. */
    void (*scale_counts)(Sampler *sampler, KernelRun *run);
    void (*end_launch)(Sampler *sampler, Gpu *gpu, KernelRun *run);
    /* With every SM stopped at `next_look`, which the sampler then moves on. It may read their counts. */
    void (*look)(Sampler *sampler, Gpu *gpu, Cycle now);
    Cycle next_look; /* NEVER if there is none */
};

#endif

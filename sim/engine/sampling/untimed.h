/* Going through a launch's blocks without timing them. A program's are executed, and a trace's decoded. */
#ifndef SMSIM_SAMPLING_UNTIMED_H
#define SMSIM_SAMPLING_UNTIMED_H

#include "sim/model/gpu/gpu.h"
#include "traces/untimed_blocks.h"

/* A dry run gives up on a block that is longer than this, as it may never end. */
#define MOST_DRY_INSTRUCTIONS 500000000

/* A launch, at the cycle in which the sampler is asked about it. */
typedef struct {
    Gpu *gpu;
    KernelRun *run;
    Cycle now;
} Site;

static inline bool site_is_live(Site site)
{
    return site.run->reader->run_blocks != NULL;
}

static inline Estimation site_estimation(Site site)
{
    return site.gpu->workload->commands[site.run->command]->estimation;
}

/* Whether the blocks that are not simulated are not executed either. */
static inline bool site_is_timing_only(Site site)
{
    return site.gpu->options->timing_only || site_estimation(site) == ESTIMATION_AS_TIMING_ONLY;
}

/* Reports progress. Returns false once the run has failed or been interrupted. */
bool site_goes_on(Site site);

/* Another reader of the launch, or NULL. A program's blocks run on a copy of the device's memory there. */
KernelReader *untimed_open_copy(Site site);
/* Sets the cycle and the threads of `blocks`. `reader` is the launch's own or a copy. A trace has no dry run.
 */
void untimed_scan(Site site, KernelReader *reader, UntimedBlocks blocks);

/* Moves the launch's own reader past its next `count` blocks. They have their effects, unless only the timing
 * is wanted. The last `warming` of them leave their lines in L2 and the TLB. */
void untimed_pass(Site site, uint64_t count, uint64_t warming);
/* Moves a reader on without looking at the blocks, which have no effects. */
void untimed_seek(KernelRun *run, uint64_t block);

#endif

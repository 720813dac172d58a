/* Runs a kernel, or some of its blocks, without the timing model. */
#ifndef SMSIM_LIVE_UNTIMED_H
#define SMSIM_LIVE_UNTIMED_H

#include "traces/live/live_kernel.h"
#include "traces/untimed_blocks.h"

typedef struct {
    uint64_t warp_instructions;
    uint64_t longest_warp_instructions;
    uint64_t global_sectors; /* of 32 bytes, summed over the steps */
} UntimedWork;

typedef struct {
    uint64_t start_cycle;
    uint64_t issue_slots; /* of the whole GPU, in a cycle */
    Footprint *footprint; /* may be NULL */
    /* Called now and then, and at the end. No GPU of this size could have done so much in fewer than
     * `least_cycles`. Returning false abandons the kernel. */
    bool (*keep_going)(void *context, uint64_t blocks_done, uint64_t least_cycles);
    void *context;
    UntimedWork *work; /* if set, what the kernel did is added to it */
    uint32_t threads;
} UntimedRun;

/* Returns NULL or, if its warps spin for ever, who waits for what. The caller frees that. */
char *untimed_run(const Kernel *kernel, UntimedRun run);
/* For KernelReader.run_blocks. */
char *untimed_run_blocks(KernelReader *reader, const UntimedBlocks *request);

#endif

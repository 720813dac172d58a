/* Executing many of a live kernel's blocks without the timing model, and what each of them did. */
#ifndef SMSIM_TRACES_UNTIMED_BLOCKS_H
#define SMSIM_TRACES_UNTIMED_BLOCKS_H

#include "traces/footprint.h"

/* What one block did, or the blocks of one cluster together. Instructions are warp instructions. */
typedef struct {
    uint64_t first_block;
    uint64_t instructions;
    uint64_t longest_warp_instructions;
    uint64_t by_class[SASS_CLASS_COUNT];
    uint64_t global_requests; /* loads, stores, atomics and copies */
    uint64_t global_sectors;  /* summed over the requests */
    uint64_t shared_passes;   /* bank-conflict wavefronts, roughly; of a live kernel, from a sample */
    uint64_t atomic_repeats;  /* lanes of atomics that have the address of the lane before */
    const TouchedLine *lines; /* if they were asked for; a line may come more than once */
    size_t line_count;
    bool is_partial; /* a dry run gave up before the end */
} BlockWork;

/* Adds what a step's addresses show. It does not count the instruction. */
void block_work_add_access(BlockWork *work, const SassInstr *instr, const uint64_t *step);

typedef struct {
    uint64_t blocks_done;
    uint64_t instructions;
    uint64_t longest_warp_instructions;
} UntimedProgress;

/* What is computed and reported does not depend on `threads`. The callbacks run on the caller's thread, and
 * may be NULL. */
typedef struct UntimedBlocks {
    uint64_t count; /* of blocks, in whole clusters; it may reach past the end of the grid */
    uint64_t start_cycle;
    uint32_t threads;
    /* A dry run executes the blocks from `first_block` on, but drops their stores, so it shows what they
     * would do before any is timed. It moves the reader no further, and gives up on a block that faults,
     * waits for another, or takes more than `most_instructions`. Other runs take the reader's next blocks. */
    bool is_dry_run;
    uint64_t first_block;
    uint64_t most_instructions;
    Footprint *footprint; /* if set, the lines that the blocks touch are added to it */
    bool reports_lines;
    /* As each block or cluster ends. That is in order of number, unless they wait for each other. */
    void (*report)(void *context, const BlockWork *work);
    /* Now and then, and at the end. Returning false abandons the rest. */
    bool (*keep_going)(void *context, const UntimedProgress *progress);
    void *context;
} UntimedBlocks;

#endif

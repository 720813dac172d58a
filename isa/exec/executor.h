/* Running a kernel: make a launch, make its blocks, and step their warps in any order that the barriers
 * allow. */
#ifndef SMSIM_EXEC_EXECUTOR_H
#define SMSIM_EXEC_EXECUTOR_H

#include "isa/exec/cache_policy.h"
#include "isa/exec/flow.h"

typedef struct {
    const ExecProgram *program;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3]; /* zeros for none */
    uint32_t dynamic_shared_bytes;
    uint32_t number;
    bool cooperative;
    uint8_t *parameters;
} LaunchRequest;

uint32_t exec_static_shared_bytes(const Cubin *cubin, const CubinKernel *kernel);

/* Reads the constant banks as they are now. Returns NULL, with device->fault set, if memory has run out. */
ExecLaunch *exec_launch_new(ExecDevice *device, const LaunchRequest *request);
void exec_launch_free(ExecLaunch *launch);

/* Blocks are numbered cluster by cluster. The caller sets each warp's outcome.values. */
ExecBlock *exec_block_new(ExecLaunch *launch, uint64_t number);
void exec_block_free(ExecBlock *block);
/* Makes the blocks of a cluster, or a block on its own, without timing. An entry of `blocks` that is not NULL
 * is a block that has ended, whose storage is reused. Several threads may call this at once. */
void exec_blocks_start_untimed(ExecLaunch *launch, uint64_t first, ExecBlock **blocks);
/* Completes the block's asynchronous copies and takes it out of its cluster. exec_block_free does so too. */
void exec_block_end(ExecBlock *block);

/* Runs the instruction at warp->index and fills in warp->outcome. The warp is alive and not at a barrier. */
static inline void exec_step(ExecWarp *warp)
{
    const ExecInstr *in = &warp->code[warp->index++];
    uint32_t lanes = warp->active & read_predicate(warp, in->guard);
    warp->outcome.lanes = lanes;
    warp->outcome.has_values = warp->outcome.is_transfer = false;
    if (lanes || in->steers)
        in->run(warp, in, lanes);
    if (in->policy_register && warp->files[FILE_UNIFORM][in->policy_register].u[0])
        cache_policy_mark(warp, warp->files[FILE_UNIFORM][in->policy_register].u[0]);
    if (warp->split_count)
        flow_gather_for_barrier(warp);
}

#endif

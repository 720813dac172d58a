#include "traces/live/untimed_turns.h"

#include "traces/live/live_step.h"

/* Only neighbouring lanes are seen to share a sector. */
static uint64_t sectors_of(const LiveWarp *warp, const SassProgram *program)
{
    enum { SECTOR = FOOTPRINT_SECTOR_BYTES };
    WarpStep step = step_view(warp->words);
    if (step.form == ADDRESSES_TRANSFER)
        return step.addresses[offsetof(BulkTransfer, shared_bytes) / sizeof(uint64_t)] / SECTOR;
    if (step.space != SPACE_GLOBAL || !step.lanes)
        return 0;
    uint64_t lanes = bit_count(step.lanes), sectors = 1;
    if (step.form == ADDRESSES_STRIDED) {
        uint64_t stride = min_u64(min_u64(step.addresses[1], 0 - step.addresses[1]), SECTOR);
        uint64_t bytes = stride * (lanes - 1) + program->instrs[step_index(*warp->words)]->memory.lane_bytes;
        return (bytes + SECTOR - 1) / SECTOR;
    }
    for (uint32_t i = 1; i < lanes; i++)
        sectors += step.addresses[i] / SECTOR != step.addresses[i - 1] / SECTOR;
    return sectors;
}

/* On hardware a block's warps leave a barrier together. So all have read what it guarded before any gets
 * round to writing there again, and programs lean on that where they lack a second barrier. Here a warp that
 * has read shared memory therefore lets the others have their turns before it writes. */
static bool gives_way(const ExecWarp *exec, const SassProgram *program, bool *has_read)
{
    const ExecInstr *in = &exec->code[exec->index];
    if (!in->bytes || in->space == SPACE_GLOBAL || in->space == SPACE_LOCAL)
        return false;
    SassClass class = program->instrs[exec->index]->class;
    *has_read |= class == SASS_LOAD;
    return *has_read && class == SASS_STORE;
}

/* Inlined into its callers, GCC takes this loop for one that seldom runs, and builds it for size. */
__attribute__((hot, noinline, flatten)) uint64_t live_run_turn(LiveBlock *block, uint32_t turn_steps,
                                                               uint64_t cycle, uint32_t sm)
{
    uint64_t steps = 0, *sectors = block->reader->global_sectors;
    for (LiveWarp *warp = block->warps; warp < block->warps + block->exec->warp_count; warp++) {
        ExecWarp *exec = warp->exec;
        exec->sm = sm;
        uint64_t first = steps;
        for (bool has_read = false;
             steps < first + turn_steps && !exec->at_barrier && live_is_running(warp) &&
             !gives_way(exec, block->reader->reader.program, &has_read);
             steps++) {
            exec->cycle = cycle + steps;
            live_step(warp);
            if (sectors && step_form(*warp->words) != ADDRESSES_NONE)
                *sectors += sectors_of(warp, block->reader->reader.program);
        }
        warp->untimed_steps += steps - first;
    }
    return steps;
}

void live_report_barrier_deadlock(const LiveBlock *block)
{
    ExecWarp *stuck = &block->exec->warps[lowest_bit(block->exec->running)];
    exec_fault(stuck, &stuck->code[max_u32(stuck->index, 1) - 1], lowest_bit(stuck->alive),
               "Check that all of a block's warps reach the same barriers.",
               "deadlock: the %s's warps wait at different barriers",
               block->exec->waiting_for_cluster ? "cluster" : "block");
}

uint64_t live_run_alone(TraceBlock *base, uint64_t cycle)
{
    LiveBlock *block = (LiveBlock *)base;
    if (!block->exec)
        live_block_start(block, block->reader->launch);
    uint64_t steps = live_run_turn(block, TURN_STEPS, cycle, 0);
    if (!steps && block->exec->running && *block->warps->fault == SMSIM_OK)
        live_report_barrier_deadlock(block);
    return steps;
}

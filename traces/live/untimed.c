#include "traces/live/untimed.h"

#include "traces/live/untimed_turns.h"
#include "traces/standstill.h"

/* A scheduler issues at most this many of one warp's instructions in a cycle. */
enum { MOST_DISPATCH_UNITS = 2 };

typedef struct {
    LiveReader *reader;
    size_t members; /* of a cluster, or 1 */
    size_t places;
    TraceBlock **resident;
    uint64_t blocks_done;
    uint64_t longest_warp_steps;
} Execution;

/* Gives a turn to the blocks of one cluster, or to a block on its own; new ones start when all have ended.
 * Returns how many steps that took. */
static uint64_t run_place(Execution *execution, size_t place, uint32_t turn_steps, uint64_t cycle)
{
    LiveReader *reader = execution->reader;
    TraceBlock **blocks = execution->resident + place;
    bool is_empty = true;
    for (size_t i = 0; i < execution->members; i++)
        is_empty &= !blocks[i];
    for (size_t i = 0; i < execution->members && is_empty; i++)
        reader->reader.next_block(&reader->reader, &blocks[i]);
    uint64_t steps = 0;
    const LiveBlock *unfinished = NULL;
    for (size_t i = 0; i < execution->members; i++) {
        LiveBlock *block = (LiveBlock *)blocks[i];
        if (!block)
            continue;
        steps +=
            live_run_turn(block, turn_steps, cycle + steps, (uint32_t)((place + i) % reader->device->sms));
        for (uint32_t warp = 0; warp < block->exec->warp_count; warp++)
            execution->longest_warp_steps =
                max_u64(execution->longest_warp_steps, block->warps[warp].untimed_steps);
        if (block->exec->running) {
            unfinished = block;
        } else {
            blocks[i]->release(blocks[i]);
            blocks[i] = NULL;
            execution->blocks_done++;
        }
    }
    if (unfinished && !steps)
        live_report_barrier_deadlock(unfinished);
    return steps;
}

static char *look_for_standstill(const Execution *execution, Standstill *standstill, uint64_t steps)
{
    ResidentBlock *blocks = alloc_zeroed(execution->places, sizeof *blocks);
    size_t count = 0;
    for (size_t place = 0; place < execution->places; place++) {
        if (execution->resident[place])
            blocks[count++].block = execution->resident[place];
    }
    char *waits = standstill_check(standstill, steps, blocks, count, execution->blocks_done);
    free(blocks);
    return waits;
}

/* One block at a time is quickest, but blocks that may wait for each other must take turns. */
char *untimed_run(const Kernel *kernel, UntimedRun run)
{
    const LiveLaunch *source = kernel->source;
    bool may_wait = source->request.program->depends_on_timing;
    size_t members = max_u32(kernel_cluster_blocks(kernel), 1);
    Execution execution = {.reader = (LiveReader *)live_open(kernel, source),
                           .members = members,
                           .places =
                               may_wait ? max_u64(source->resident_blocks / members, 1) * members : members};
    LiveReader *reader = execution.reader;
    execution.resident = alloc_zeroed(execution.places, sizeof(TraceBlock *));
    reader->footprint = run.footprint;
    reader->global_sectors = run.work ? &run.work->global_sectors : NULL;
    if (reader->launch)
        reader->launch->is_timed = false;
    Standstill standstill = {0};
    char *waits = NULL;
    uint64_t steps = 0, next_call = 0;
    for (bool busy = true; busy && !waits && reader->device->fault.status == SMSIM_OK;) {
        uint64_t before = steps;
        for (size_t place = 0; place < execution.places; place += members)
            steps +=
                run_place(&execution, place, may_wait || standstill.window ? SHORT_TURN_STEPS : TURN_STEPS,
                          run.start_cycle + steps);
        busy = steps != before;
        if (busy && steps >= standstill.next_check)
            waits = look_for_standstill(&execution, &standstill, steps);
        if (steps >= next_call || !busy) {
            next_call = steps + TURN_STEPS;
            busy &= run.keep_going(
                run.context, execution.blocks_done,
                max_u64(execution.longest_warp_steps / MOST_DISPATCH_UNITS, steps / run.issue_slots));
        }
    }
    for (size_t place = 0; place < execution.places; place++) {
        if (execution.resident[place])
            execution.resident[place]->release(execution.resident[place]);
    }
    free(execution.resident);
    if (run.work) {
        run.work->warp_instructions += steps;
        run.work->longest_warp_instructions += execution.longest_warp_steps;
    }
    reader->reader.close(&reader->reader);
    return waits;
}

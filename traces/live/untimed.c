/* Schedules the groups (untimed_group.h) of a launch that runs without the timing model.
 *
 * Running each group to its end is quickest. So a new group starts only when the last has ended, or when the
 * resident groups may be waiting for one that has not started. Resident groups take turns, and there are
 * never more of them than the GPU would hold at once. */
#include "traces/live/untimed.h"

#include "traces/live/untimed_ahead.h"
#include "traces/standstill.h"

/* A scheduler issues at most this many of one warp's instructions in a cycle. */
enum { MOST_DISPATCH_UNITS = 2 };
enum { EFFORT_BETWEEN_CALLS = 1 << 16, MOST_PENDING_GROUPS = 1 << 12, LONGEST_DRY_GROUP = 1 << 28 };
/* The deadlock check (standstill.h) needs a clock, which is made of instructions and polls. The check slows
 * execution, so instructions advance this clock slowly, and polls, which suggest a deadlock, quickly. */
enum { STEPS_A_TICK = 32, TICKS_A_POLL = 16 };

typedef struct {
    const UntimedBlocks *request;
    GroupPlan plan;
    GroupQueue *queue;
    UntimedGroup **resident; /* oldest first */
    size_t resident_count;
    size_t resident_capacity;
    size_t most_resident;
    UntimedProgress progress;
    uint64_t effort_since_call;
    uint64_t polls;
    UntimedGroup **pending; /* ended, with lines that the footprint has yet to take */
    size_t pending_count;
    size_t pending_capacity;
    Standstill standstill;
    char *waits;
    bool is_abandoned;
} Execution;

static bool goes_on(const Execution *execution)
{
    return !execution->is_abandoned && !execution->waits &&
           (execution->plan.is_dry || execution->plan.launch->device->fault.status == SMSIM_OK);
}

static void add_lines(Execution *execution, UntimedGroup *group)
{
    footprint_add_lines(execution->request->footprint, group->lines.lines, group->lines.count);
    group->lines.count = 0;
}

static void flush_lines(void *context)
{
    Execution *execution = context;
    for (size_t i = 0; i < execution->pending_count; i++) {
        add_lines(execution, execution->pending[i]);
        group_queue_recycle(execution->queue, execution->pending[i]);
    }
    execution->pending_count = 0;
}

static void take_lines(Execution *execution, UntimedGroup *group)
{
    if (!execution->request->footprint || !group->lines.count)
        return;
    flush_lines(execution);
    add_lines(execution, group);
}

/* The lines of a group that another thread ran wait for the next round, where they overlap with other work.
 */
static void take_lines_and_recycle(Execution *execution, UntimedGroup *group)
{
    if (group->ran_ahead && execution->request->footprint && execution->pending_count < MOST_PENDING_GROUPS) {
        execution->pending = alloc_reserve(execution->pending, &execution->pending_capacity,
                                           execution->pending_count + 1, sizeof(UntimedGroup *));
        execution->pending[execution->pending_count++] = group;
        return;
    }
    take_lines(execution, group);
    group_queue_recycle(execution->queue, group);
}

static void call_back(Execution *execution)
{
    UntimedProgress *progress = &execution->progress;
    for (size_t i = 0; i < execution->resident_count; i++)
        progress->longest_warp_instructions =
            max_u64(progress->longest_warp_instructions, group_longest_warp(execution->resident[i]));
    execution->effort_since_call = 0;
    if (execution->request->keep_going &&
        !execution->request->keep_going(execution->request->context, progress))
        execution->is_abandoned = true;
}

static void look_for_standstill(Execution *execution)
{
    uint64_t now = execution->progress.instructions / STEPS_A_TICK + execution->polls * TICKS_A_POLL;
    if (now < execution->standstill.next_check || execution->plan.is_dry || !goes_on(execution))
        return;
    ResidentBlock *blocks = alloc_zeroed(execution->resident_count * execution->plan.size, sizeof *blocks);
    size_t count = 0;
    for (size_t place = 0; place < execution->resident_count; place++) {
        for (uint32_t i = 0; i < execution->plan.size; i++) {
            GroupMember *member = &execution->resident[place]->members[i];
            if (member->exec->running)
                blocks[count++].block = &member->watched;
        }
    }
    execution->waits =
        standstill_check(&execution->standstill, now, blocks, count, execution->progress.blocks_done);
    free(blocks);
}

static void retire(Execution *execution, size_t place)
{
    UntimedGroup *group = execution->resident[place];
    UntimedProgress *progress = &execution->progress;
    memmove(execution->resident + place, execution->resident + place + 1,
            (--execution->resident_count - place) * sizeof(UntimedGroup *));
    group_queue_release(execution->queue, group);
    progress->blocks_done += execution->plan.size;
    progress->longest_warp_instructions =
        max_u64(progress->longest_warp_instructions, group->work.longest_warp_instructions);
    group->work.lines = group->lines.lines;
    group->work.line_count = execution->request->reports_lines ? group->lines.count : 0;
    if (execution->request->report)
        execution->request->report(execution->request->context, &group->work);
    take_lines_and_recycle(execution, group);
}

static bool has_room(const Execution *execution)
{
    return execution->resident_count < execution->most_resident && !group_queue_is_empty(execution->queue);
}

/* Runs the group until it leaves GROUP_RUNNING, or the whole run must stop. */
static void run_group(Execution *execution, UntimedGroup *group)
{
    while (group->state == GROUP_RUNNING && goes_on(execution)) {
        uint64_t instructions = group->work.instructions, effort = group->effort, polls = group->polls;
        group_queue_run(execution->queue, group, EFFORT_BETWEEN_CALLS,
                        execution->request->start_cycle + execution->progress.instructions - instructions);
        execution->progress.instructions += group->work.instructions - instructions;
        execution->effort_since_call += group->effort - effort;
        execution->polls += group->polls - polls;
        if (group->state != GROUP_RUNNING)
            break;
        if (!execution->request->reports_lines)
            take_lines(execution, group);
        if (execution->most_resident == 1)
            look_for_standstill(execution);
        call_back(execution);
    }
}

/* Makes the next group resident. Returns false if the run had to stop first. */
static bool admit(Execution *execution)
{
    UntimedGroup *group = NULL;
    while (goes_on(execution) && !(group = group_queue_take(execution->queue)))
        call_back(execution);
    if (!group)
        return false;
    execution->resident = alloc_reserve(execution->resident, &execution->resident_capacity,
                                        execution->resident_count + 1, sizeof(UntimedGroup *));
    execution->resident[execution->resident_count++] = group;
    execution->progress.instructions += group->work.instructions;
    execution->polls += group->polls;
    return true;
}

/* Gives each resident group a turn. Then admits new groups, until one of them ends or there is no room. */
static void sweep(Execution *execution)
{
    for (size_t place = 0; goes_on(execution);) {
        bool is_new = place == execution->resident_count;
        if (is_new && !has_room(execution)) {
            look_for_standstill(execution);
            return;
        }
        if (is_new && !admit(execution))
            return;
        UntimedGroup *group = execution->resident[place];
        if (!is_new)
            group->state = GROUP_RUNNING;
        run_group(execution, group);
        if (group->state == GROUP_STUCK)
            group_report_barriers(group);
        bool has_ended = group->state == GROUP_ENDED;
        if (has_ended)
            retire(execution, place);
        else if (!execution->request->reports_lines)
            take_lines(execution, group);
        if (execution->effort_since_call >= EFFORT_BETWEEN_CALLS && goes_on(execution))
            call_back(execution);
        if (has_ended && is_new)
            return;
        place += !has_ended;
    }
}

static char *run_blocks(LiveReader *reader, const UntimedBlocks *request, bool counts_mix)
{
    if (!reader->launch)
        return NULL;
    uint32_t size = max_u32(kernel_cluster_blocks(reader->kernel), 1);
    uint64_t blocks = kernel_grid_blocks(reader->kernel);
    uint64_t first =
        min_u64(request->is_dry_run ? request->first_block : reader->next_block, blocks) / size * size;
    uint64_t end = first + (min_u64(request->count, blocks - first) + size - 1) / size * size;
    bool is_recorded = reader->writer && !request->is_dry_run;
    Execution execution = {
        .request = request,
        .plan = {.reader = reader,
                 .launch = reader->launch,
                 .size = size,
                 .counts_mix = counts_mix,
                 .keeps_lines = request->footprint || request->reports_lines,
                 .is_dry = request->is_dry_run,
                 .most_instructions = !request->is_dry_run         ? UINT64_MAX
                                      : request->most_instructions ? request->most_instructions
                                                                   : LONGEST_DRY_GROUP},
        .most_resident =
            reader->launch->program->spans_grid ? max_u64(reader->source->resident_blocks / size, 1) : 1};
    execution.queue = group_queue_new(&execution.plan, first, end, is_recorded ? 1 : request->threads,
                                      flush_lines, &execution);
    while (goes_on(&execution) && (execution.resident_count || !group_queue_is_empty(execution.queue)))
        sweep(&execution);
    if (!execution.is_abandoned)
        call_back(&execution);
    flush_lines(&execution);
    for (size_t i = 0; i < execution.resident_count; i++) {
        group_queue_release(execution.queue, execution.resident[i]);
        group_queue_recycle(execution.queue, execution.resident[i]);
    }
    group_queue_free(execution.queue);
    free(execution.resident);
    free(execution.pending);
    if (!request->is_dry_run)
        reader->next_block = end;
    return execution.waits;
}

char *untimed_run_blocks(KernelReader *reader, const UntimedBlocks *request)
{
    char *waits = run_blocks((LiveReader *)reader, request, request->report);
    const LiveLaunch *source = ((LiveReader *)reader)->source;
    if (!request->is_dry_run && source->block_ended)
        source->block_ended(source);
    return waits;
}

typedef struct {
    UntimedRun run;
    UntimedProgress progress;
    uint64_t global_sectors;
} WholeLaunch;

static void add_sectors(void *context, const BlockWork *work)
{
    ((WholeLaunch *)context)->global_sectors += work->global_sectors;
}

static bool launch_goes_on(void *context, const UntimedProgress *progress)
{
    WholeLaunch *launch = context;
    launch->progress = *progress;
    return launch->run.keep_going(launch->run.context, progress->blocks_done,
                                  max_u64(progress->longest_warp_instructions / MOST_DISPATCH_UNITS,
                                          progress->instructions / launch->run.issue_slots));
}

char *untimed_run(const Kernel *kernel, UntimedRun run)
{
    const LiveLaunch *source = kernel->source;
    LiveReader *reader = (LiveReader *)live_open(kernel, source);
    WholeLaunch launch = {.run = run};
    if (reader->launch)
        reader->launch->is_timed = false; /* nor are the launches that it makes */
    char *waits = run_blocks(reader,
                             &(UntimedBlocks){.count = UINT64_MAX,
                                              .start_cycle = run.start_cycle,
                                              .threads = run.threads,
                                              .footprint = run.footprint,
                                              .report = add_sectors,
                                              .keep_going = launch_goes_on,
                                              .context = &launch},
                             false);
    if (source->block_ended)
        source->block_ended(source);
    if (run.work) {
        run.work->warp_instructions += launch.progress.instructions;
        run.work->longest_warp_instructions += launch.progress.longest_warp_instructions;
        run.work->global_sectors += launch.global_sectors;
    }
    reader->reader.close(&reader->reader);
    return waits;
}

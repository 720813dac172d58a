#include "traces/live/untimed_group.h"

#include "base/vectorised.h"
#include "traces/live/live_step.h"

/* A turn is long, so that a warp's registers stay in the host's cache. A group may wait for another group
 * in a loop that roles.c does not recognise as a wait, so it also gives way after many instructions. */
enum { TURN_STEPS = 1 << 16, SLICE_STEPS = 1 << 12, STEPS_BEFORE_GIVING_WAY = 1 << 20 };
/* The way to the next wait may lead out of a polling loop and round several others. */
enum { MOST_BRANCHES_AFTER_PHASE = 8 };
enum { WARP_START_EFFORT = 10, TILE_EFFORT = 30 };
/* Bank conflicts are costly to count, so they are counted for a sample of the instructions. The period is
 * prime, so that it seldom divides the length of a loop. */
enum { SAMPLE_PERIOD = 13 };

typedef enum { TURN_GOES_ON, TURN_IS_OVER, TURN_NEEDS_ORDER, TURN_FAILED } TurnState;

static void set_watch(TraceBlock *base, bool is_on)
{
    GroupMember *member = (GroupMember *)base;
    spin_watch_free(member->spin);
    member->spin = is_on ? spin_watch_new(member->exec) : NULL;
}

static Headway judge(const TraceBlock *base, uint64_t held_warps)
{
    const SpinWatch *spin = ((const GroupMember *)base)->spin;
    return spin ? spin_watch_judge(spin, held_warps) : HEADWAY_MADE;
}

static void describe(const TraceBlock *base, Text *text)
{
    spin_watch_describe(((const GroupMember *)base)->spin, text);
}

UntimedGroup *group_new(const GroupPlan *plan)
{
    static const BlockWatch watch = {set_watch, judge, describe};
    UntimedGroup *group = alloc_in_own_lines(1, sizeof *group + plan->size * sizeof(GroupMember));
    group->plan = plan;
    for (uint32_t i = 0; i < plan->size; i++)
        group->members[i].watched.watch = &watch;
    return group;
}

void group_free(UntimedGroup *group)
{
    memory_log_free(&group->log);
    free(group->lines.lines);
    free(group);
}

void group_assign(UntimedGroup *group, uint64_t first_block)
{
    group->state = GROUP_UNSTARTED;
    group->work.first_block = first_block;
    group->effort = group->log.size = group->lines.count = 0;
}

static void start_recorded(UntimedGroup *group)
{
    KernelReader *reader = &group->plan->reader->reader;
    for (GroupMember *member = group->members; member < group->members + group->plan->size; member++) {
        TraceBlock *block = NULL;
        reader->next_block(reader, &block);
        member->recorded = (LiveBlock *)block;
        live_block_start(member->recorded, group->plan->launch);
        member->exec = member->recorded->exec;
        member->exec->is_timed = false;
    }
}

void group_start(UntimedGroup *group, MemoryLog *log, SpareBlocks *spare)
{
    const GroupPlan *plan = group->plan;
    uint64_t first = group->work.first_block;
    group->state = GROUP_RUNNING;
    group->turn = (GroupTurn){0};
    group->polls = group->idle_polls = group->written = 0;
    group->has_log = log;
    group->log.is_spoiled = false;
    group->work = (BlockWork){.first_block = first};
    if (plan->reader->writer && !plan->is_dry)
        start_recorded(group);
    else
        exec_blocks_start_untimed(plan->launch, first, spare->blocks);
    for (uint32_t i = 0; i < plan->size; i++) {
        GroupMember *member = &group->members[i];
        if (!member->recorded) {
            member->exec = spare->blocks[i];
            spare->blocks[i] = NULL;
        }
        member->exec->log = log;
        uint32_t sm = (uint32_t)(first + i) % plan->launch->device->sms;
        for (uint32_t warp = 0; warp < member->exec->warp_count; warp++) {
            member->exec->warps[warp].sm = sm;
            member->exec->warps[warp].is_quiet = true;
            member->warp_steps[warp] = 0;
            if (!member->recorded)
                member->exec->warps[warp].outcome.values = group->step + 1;
        }
        group->effort += (uint64_t)WARP_START_EFFORT * member->exec->warp_count;
    }
}

void group_drop_log(UntimedGroup *group)
{
    group->has_log = false;
    for (uint32_t i = 0; i < group->plan->size && group->members[i].exec; i++)
        group->members[i].exec->log = NULL;
}

void group_release(UntimedGroup *group, SpareBlocks *spare)
{
    group->work.longest_warp_instructions = group_longest_warp(group);
    for (uint32_t i = 0; i < group->plan->size && group->members[i].exec; i++) {
        GroupMember *member = &group->members[i];
        set_watch(&member->watched, false);
        if (member->recorded) {
            member->recorded->block.release(&member->recorded->block);
        } else if (spare->blocks[i]) {
            exec_block_free(member->exec);
        } else {
            exec_block_end(member->exec);
            spare->blocks[i] = member->exec;
        }
        member->exec = NULL;
        member->recorded = NULL;
    }
}

void spare_blocks_free(SpareBlocks *spare)
{
    for (size_t i = 0; i < MAX_CLUSTER_BLOCKS && spare->blocks[i]; i++)
        exec_block_free(spare->blocks[i]);
}

uint64_t group_longest_warp(const UntimedGroup *group)
{
    uint64_t longest = group->work.longest_warp_instructions;
    for (uint32_t i = 0; i < group->plan->size && group->members[i].exec; i++) {
        for (uint32_t warp = 0; warp < group->members[i].exec->warp_count; warp++)
            longest = max_u64(longest, group->members[i].warp_steps[warp]);
    }
    return longest;
}

void group_report_barriers(const UntimedGroup *group)
{
    const GroupMember *member = group->members + group->plan->size - 1;
    while (!member->exec->running)
        member--;
    ExecWarp *stuck = &member->exec->warps[lowest_bit(member->exec->running)];
    exec_fault(stuck, &stuck->code[max_u32(stuck->index, 1) - 1], lowest_bit(stuck->alive),
               "Check that all of a block's warps reach the same barriers.",
               "deadlock: the %s's warps wait at different barriers",
               member->exec->waiting_for_cluster ? "cluster" : "block");
}

/* Puts the header before the addresses of the step that the warp has just made. */
static inline const uint64_t *finish_step(const ExecWarp *warp, uint32_t index)
{
    uint64_t *step = warp->outcome.values - 1;
    step[0] = live_step_header(&warp->outcome, index);
    return step;
}

static OUT_OF_LINE void note_shared_sample(BlockWork *work, const SassInstr *sass, const uint64_t *step)
{
    BlockWork sample = {0};
    block_work_add_access(&sample, sass, step);
    work->shared_passes += SAMPLE_PERIOD * sample.shared_passes;
    work->atomic_repeats += SAMPLE_PERIOD * sample.atomic_repeats;
}

static OUT_OF_LINE void note_access(UntimedGroup *group, const ExecWarp *warp, uint32_t index,
                                    bool is_sampled)
{
    const SassInstr *sass = warp->launch->program->sass.instrs[index];
    const uint64_t *step = finish_step(warp, index);
    BlockWork *work = &group->work;
    if (!step_is_global(sass, step)) {
        if (is_sampled && step_view(step).space == SPACE_SHARED)
            note_shared_sample(work, sass, step);
        return;
    }
    group->idle_polls = 0;
    uint64_t sectors = group->plan->keeps_lines ? touched_lines_add(&group->lines, sass, step,
                                                                    work->first_block + group->turn.member)
                                                : 0;
    if (group->plan->counts_mix)
        block_work_add_access(work, sass, step);
    else
        work->global_sectors += group->plan->keeps_lines ? sectors : step_sectors(step);
}

/* Executes one instruction the slow way, for the recorder, the spin watch or the sample of bank conflicts. */
static OUT_OF_LINE void step_in_view(UntimedGroup *group, ExecWarp *warp, bool is_sampled)
{
    GroupMember *member = &group->members[group->turn.member];
    uint32_t index = warp->index;
    if (index >= warp->launch->program->sass.count) {
        exec_stop_at_end_of_code(warp);
        return;
    }
    warp->is_quiet = false;
    if (member->spin)
        spin_watch_before(member->spin, warp);
    if (member->recorded)
        live_step(&member->recorded->warps[warp->number]);
    else
        exec_step(warp);
    warp->is_quiet = true;
    if (warp->outcome.has_values || warp->outcome.is_transfer)
        note_access(group, warp, index, is_sampled);
    if (member->spin && !spin_watch_after(member->spin, warp, finish_step(warp, index)))
        set_watch(&member->watched, false);
}

static OUT_OF_LINE bool count_and_sample(UntimedGroup *group, const ExecInstr *first, uint32_t count)
{
    for (const ExecInstr *in = first; in < first + count; in++)
        group->work.by_class[in->class]++;
    group->turn.until_sample = (group->turn.until_sample ? group->turn.until_sample : SAMPLE_PERIOD) - 1;
    return !group->turn.until_sample;
}

static IN_LINE void run_plain(ExecWarp *warp, const ExecInstr *in, uint32_t count)
{
    uint32_t active = warp->active;
    warp->index += count;
    for (const ExecInstr *end = in + count; in != end; in++) {
        uint32_t lanes = active & read_predicate(warp, in->guard);
        if (lanes)
            in->run(warp, in, lanes);
    }
}

static IN_LINE bool is_coalesced(const ExecOutcome *outcome, const ExecInstr *in)
{
    return outcome->space == SPACE_GLOBAL && outcome->strided && outcome->lanes == UINT32_MAX &&
           in->bytes >= 4 && outcome->values[1] == in->bytes &&
           (in->class == SASS_LOAD || in->class == SASS_STORE);
}

/* note_access for the commonest case. */
static IN_LINE void note_coalesced(UntimedGroup *group, uint64_t address, const ExecInstr *in)
{
    uint64_t first = address / FOOTPRINT_SECTOR_BYTES,
             last = (address + (WARP_LANES - 1) * (uint64_t)in->bytes) / FOOTPRINT_SECTOR_BYTES;
    group->idle_polls = 0;
    group->work.global_sectors += last - first + 1;
    if (group->plan->keeps_lines)
        touched_lines_add_sectors(&group->lines, first, last, in->class == SASS_STORE,
                                  group->work.first_block + group->turn.member);
}

/* Most of a recording's steps. They are no global accesses, so only the recorder wants them. */
__attribute__((hot, flatten)) static OUT_OF_LINE void record_plain(LiveWarp *warp, uint32_t count)
{
    warp->exec->is_quiet = false;
    for (; count && *warp->fault == SMSIM_OK; count--)
        live_step(warp);
    warp->exec->is_quiet = true;
}

/* As exec_step, but only the addresses of global accesses are wanted. */
static IN_LINE void step_quietly(UntimedGroup *group, ExecWarp *warp, const ExecInstr *in)
{
    uint32_t index = warp->index++, lanes = warp->active & read_predicate(warp, in->guard);
    warp->outcome.lanes = lanes;
    if (!lanes && !in->steers)
        return;
    warp->outcome.has_values = warp->outcome.is_transfer = false;
    in->untimed_run(warp, in, lanes);
    if (warp->outcome.has_values && is_coalesced(&warp->outcome, in) && !group->plan->counts_mix)
        note_coalesced(group, warp->outcome.values[0], in);
    else if (warp->outcome.has_values | warp->outcome.is_transfer)
        note_access(group, warp, index, false);
}

/* On hardware a block's warps leave a barrier together. So all have read what it guarded before any gets
 * round to writing there again, and programs lean on that where they lack a second barrier. Here a warp that
 * has read shared memory therefore lets the others have their turns before it writes. */
static IN_LINE TurnState check_roles(const UntimedGroup *group, const ExecWarp *warp, const ExecInstr *in,
                                     uint32_t roles_seen)
{
    if (in->roles & ROLE_WRITES_SHARED && roles_seen & ROLE_READS_SHARED)
        return TURN_IS_OVER;
    /* Copies and commits take no time here. So that no warp ends a phase before the others have seen the one
     * before, each passes one wait for an mbarrier in a turn, and goes on up to the next. */
    if (in->roles & ROLE_IS_ASYNC && group->turn.branches_after_phase &&
        warp->active & read_predicate(warp, in->guard))
        return TURN_IS_OVER;
    return in->roles & ROLE_NEEDS_ORDER && group->has_log && !group->plan->is_dry &&
                   warp->active & read_predicate(warp, in->guard)
               ? TURN_NEEDS_ORDER
               : TURN_GOES_ON;
}

/* A turn ends when the warp goes round a loop that may be a wait. A compare-and-swap loop is not waiting
 * while its swaps succeed. It also gets one retry, as its first try may use a value from an earlier turn. */
static inline bool ends_in_wait(UntimedGroup *group, const ExecWarp *warp, const ExecInstr *in)
{
    GroupTurn *turn = &group->turn;
    if (in->roles & ROLE_TESTS_AND_SETS && warp->outcome.lanes) {
        turn->may_retry = warp->outcome.changed_memory || !turn->has_tried;
        turn->has_tried = true;
    }
    if (in->roles & ROLE_POLLS_MBARRIER &&
        warp->outcome.lanes & read_predicate(warp, in->predicate_results[0]))
        turn->branches_after_phase = MOST_BRANCHES_AFTER_PHASE;
    if (!(in->roles & ROLE_WAITS_IN_BLOCK) || &warp->code[warp->index] > in)
        return false;
    if (turn->branches_after_phase > 1) {
        turn->branches_after_phase--;
        return false;
    }
    if (turn->may_retry) {
        turn->may_retry = false;
        return false;
    }
    group->polls++;
    group->idle_polls++;
    turn->pass_waits_for_grid |= in->roles & ROLE_WAITS_FOR_GRID;
    return true;
}

/* Runs some plain instructions, which make no steps unless they are looked at. */
static IN_LINE void run_plain_stretch(UntimedGroup *group, ExecWarp *warp, const ExecInstr *in,
                                      bool is_observed)
{
    const GroupMember *member = &group->members[group->turn.member];
    bool is_sampled = is_observed && group->plan->counts_mix && count_and_sample(group, in, in->plain_run);
    if (is_observed && member->recorded && !member->spin && !is_sampled) {
        record_plain(&member->recorded->warps[warp->number], in->plain_run);
        return;
    }
    if (is_sampled || (is_observed && member->spin)) {
        for (uint32_t left = in->plain_run; left && !warp->launch->device->fault.status; left--)
            step_in_view(group, warp, is_sampled);
        return;
    }
    run_plain(warp, in, in->plain_run);
    if (warp->split_count)
        flow_gather_for_barrier(warp);
}

static IN_LINE void run_other(UntimedGroup *group, ExecWarp *warp, const ExecInstr *in, bool is_observed)
{
    const GroupMember *member = &group->members[group->turn.member];
    bool is_sampled = is_observed && group->plan->counts_mix && count_and_sample(group, in, 1);
    if (is_sampled || (is_observed && (member->recorded || member->spin))) {
        step_in_view(group, warp, is_sampled);
        return;
    }
    step_quietly(group, warp, in);
    if (warp->split_count)
        flow_gather_for_barrier(warp);
}

/* Part of a warp's turn. It adds to `steps`, and stops soon after they reach `most_steps`. */
static IN_LINE TurnState run_slice(UntimedGroup *group, ExecWarp *warp, uint32_t *steps, uint32_t most_steps,
                                   bool is_observed)
{
    const SmsimStatus *fault = &warp->launch->device->fault.status;
    uint32_t roles_seen = group->turn.roles_seen;
    TurnState state = TURN_GOES_ON;
    for (;;) {
        const ExecInstr *in = &warp->code[warp->index];
        roles_seen |= in->roles;
        if (RARELY(*fault))
            return TURN_FAILED;
        if (in->plain_run) {
            *steps += in->plain_run;
            run_plain_stretch(group, warp, in, is_observed);
            continue;
        }
        if (RARELY(in->roles)) {
            if ((state = check_roles(group, warp, in, roles_seen)) != TURN_GOES_ON)
                break;
            warp->cycle = group->turn.cycle + group->work.instructions + *steps;
        }
        ++*steps;
        run_other(group, warp, in, is_observed);
        if (!warp->alive || warp->at_barrier || (RARELY(in->roles) && ends_in_wait(group, warp, in)))
            return TURN_IS_OVER;
        if (*steps >= most_steps)
            break;
    }
    group->turn.roles_seen = roles_seen;
    return state;
}

static GroupState end_pass(UntimedGroup *group)
{
    GroupTurn *turn = &group->turn;
    bool is_running = false, has_moved = group->work.instructions != turn->pass_start;
    bool gives_way =
        turn->pass_waits_for_grid ||
        (group->plan->launch->program->spans_grid && !group->plan->launch->program->only_tells_time &&
         group->work.instructions - turn->gave_way_at >= STEPS_BEFORE_GIVING_WAY);
    for (uint32_t i = 0; i < group->plan->size; i++)
        is_running |= group->members[i].exec->running != 0;
    turn->member = 0;
    turn->pass_start = group->work.instructions;
    turn->pass_waits_for_grid = false;
    turn->gave_way_at = gives_way ? group->work.instructions : turn->gave_way_at;
    return !is_running                         ? GROUP_ENDED
           : !has_moved                        ? GROUP_STUCK
           : gives_way && !group->plan->is_dry ? GROUP_GIVES_WAY
                                               : GROUP_RUNNING;
}

static bool is_past_its_limit(const UntimedGroup *group)
{
    return group->work.instructions >= group->plan->most_instructions;
}

/* Runs the rest of a pass over one block's warps, unless the effort is spent or the group must stop. */
static IN_LINE GroupState run_member(UntimedGroup *group, uint64_t most_effort, bool is_observed)
{
    GroupTurn *turn = &group->turn;
    GroupMember *member = &group->members[turn->member];
    ExecBlock *block = member->exec;
    for (ExecWarp *warp = &block->warps[turn->warp]; turn->warp < block->warp_count;) {
        if (!warp->alive || warp->at_barrier) {
            turn->warp++;
            warp++;
            continue;
        }
        if (group->effort >= most_effort || group->work.instructions >= group->plan->most_instructions)
            return GROUP_RUNNING;
        uint32_t steps = 0, left = TURN_STEPS - min_u32(turn->steps, TURN_STEPS);
        TurnState state = run_slice(group, warp, &steps, min_u32(left, SLICE_STEPS), is_observed);
        member->warp_steps[turn->warp] += steps;
        group->work.instructions += steps;
        group->effort += steps + TILE_EFFORT * block->tiles_multiplied;
        block->tiles_multiplied = 0;
        turn->steps += steps;
        if (state == TURN_FAILED || group->log.is_spoiled)
            return GROUP_FAILED;
        if (state == TURN_NEEDS_ORDER)
            return GROUP_NEEDS_ORDER;
        if (state == TURN_IS_OVER || turn->steps >= TURN_STEPS) {
            turn->warp++;
            warp++;
            turn->steps = turn->roles_seen = turn->branches_after_phase = 0;
            turn->has_tried = turn->may_retry = false;
        }
    }
    turn->warp = 0;
    return ++turn->member < group->plan->size ? GROUP_RUNNING : end_pass(group);
}

/* Inlined into their caller, GCC takes these for code that seldom runs, and builds them for size. */
__attribute__((hot)) static OUT_OF_LINE GroupState run_unobserved_member(UntimedGroup *group,
                                                                         uint64_t most_effort)
{
    return run_member(group, most_effort, false);
}

__attribute__((hot)) static OUT_OF_LINE GroupState run_observed_member(UntimedGroup *group,
                                                                       uint64_t most_effort)
{
    return run_member(group, most_effort, true);
}

void group_run(UntimedGroup *group, uint64_t effort, uint64_t cycle)
{
    const GroupPlan *plan = group->plan;
    uint64_t most_effort = group->effort + effort;
    group->turn.cycle = cycle;
    do {
        const GroupMember *member = &group->members[group->turn.member];
        group->state = plan->counts_mix || member->recorded || member->spin
                           ? run_observed_member(group, most_effort)
                           : run_unobserved_member(group, most_effort);
    } while (group->state == GROUP_RUNNING && group->effort < most_effort && !is_past_its_limit(group));
    for (uint32_t i = 0; i < plan->size; i++)
        group->written |= group->members[i].exec->written;
    if (plan->launch->device->fault.status)
        group->state = GROUP_FAILED;
    if (plan->is_dry && group->state != GROUP_ENDED &&
        (group->state != GROUP_RUNNING || is_past_its_limit(group))) {
        group->state = GROUP_ENDED;
        group->work.is_partial = true;
    }
}

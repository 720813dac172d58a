/* Puts the checker around every instruction. One that neither accesses memory nor synchronises needs it only
 * while its warp holds an undefined value. */
#include "base/vectorised.h"
#include "isa/exec/async_copy.h"
#include "isa/exec/check/check_state.h"

typedef void (*Hook)(Step *step);

struct CheckHooks {
    Operation run;
    Operation untimed_run;
    Hook before;
    Hook after;
    bool is_watched;
    bool leads_to_exit; /* a store with no branch or barrier after it */
};

static void note_fence(Step *step)
{
    step->warp->has_fenced = true;
    order_release(step, &step->block->fenced);
    if (step->sass->memory.whole_gpu)
        order_publish(step, true);
}

static void release_to_all(Step *step)
{
    order_release(step, &step->block->fenced);
    order_publish(step, true);
}

static void await_cluster(Step *step)
{
    step->warp->awaits_cluster = true;
}

static bool is_opcode(const SassInstr *sass, const char *names)
{
    return position_among(sass->opcode->name, names) >= 0;
}

/* The driver's functions hand memory on: what one thread frees, or gives to a launch, another gets next. */
static bool may_call_driver(const ExecProgram *program, const SassInstr *sass)
{
    return program->changes_device && (strstr(sass->text, "CALL.ABS") || is_opcode(sass, "JCAL"));
}

static Hook hook_before(const ExecProgram *program, const ExecInstr *in, const SassInstr *sass)
{
    switch (sass->async) {
    case ASYNC_UPDATE: return sync_note_mbarrier_update;
    case ASYNC_ARRIVE_AFTER_COPIES: return copies_hand_to_mbarrier;
    case ASYNC_REMOTE_STORE: return copies_check_remote_store;
    case ASYNC_CLUSTER_ARRIVE: return release_to_all;
    case ASYNC_CLUSTER_WAIT: return await_cluster;
    default: break;
    }
    if (sass->class >= SASS_LOAD && sass->class <= SASS_REDUCTION)
        return in->bytes + sass->memory.matrices && in->space != SPACE_LOCAL && !sass->memory.is_surface
                   ? accesses_check
                   : NULL;
    if (may_call_driver(program, sass))
        return release_to_all;
    /* With a predicate, such a branch has only one lane's mask. */
    bool tests_mask = (strstr(sass->text, "BRA.CONV") || strstr(sass->text, "BRA.DIV")) &&
                      sass->guard == SASS_PT && in->predicates[0].index == PREDICATE_TRUE;
    if (tests_mask || is_opcode(sass, "WARPSYNC"))
        return sync_check_mask;
    return is_opcode(sass, "LDGSTS")   ? copies_check_start
           : is_opcode(sass, "MEMBAR") ? note_fence
           : is_opcode(sass, "SHFL")   ? undefined_follow_shuffle
           : is_opcode(sass, "EXIT")   ? sync_note_exit
           : in->is_barrier            ? sync_check_barrier
                                       : NULL;
}

static Hook hook_after(const ExecProgram *program, const ExecInstr *in, const SassInstr *sass)
{
    if (sass_async_is_bulk(sass->async))
        return copies_check_bulk;
    if (sass->async == ASYNC_QUEUED_COMMIT || sass->async == ASYNC_CANCEL_CLUSTER)
        return copies_check_reply;
    if (sass->async == ASYNC_FILL)
        return copies_check_fill;
    if (may_call_driver(program, sass))
        return order_acquire_from_flags;
    return in->is_barrier || is_opcode(sass, "EXIT") ? sync_open_barriers : NULL;
}

static OUT_OF_LINE void run_with_checks(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, Operation run)
{
    const ExecLaunch *launch = warp->launch;
    uint32_t index = (uint32_t)(in - warp->code);
    const CheckHooks *hooks = &launch->program->check_hooks[index];
    CheckedBlock *block = checked_block(warp->block, launch);
    Step step = {warp,
                 in,
                 launch->program->sass.instrs[index],
                 index,
                 lanes,
                 launch->checked,
                 block,
                 &block->warps[warp->number],
                 .reported = 0};
    if (step.warp->awaits_cluster)
        order_acquire_from_flags(&step);
    step.warp->awaits_cluster = false;
    if (step.warp->copies.count) {
        async_copy_wait_before(warp, index);
        copies_end_awaited(&step);
    }
    Addresses mbarriers;
    bool tests_mbarrier = sass_async_polls(step.sass->async);
    if (tests_mbarrier)
        compute_addresses(warp, &in->address, lanes, &mbarriers);
    if (hooks->before)
        hooks->before(&step);
    if (hooks->leads_to_exit)
        sync_check_finisher(&step);
    if (step.warp->undefined || step.undefined_lanes)
        undefined_follow(&step);
    run(warp, in, lanes);
    if (tests_mbarrier)
        sync_note_mbarrier_test(&step, &mbarriers);
    if (hooks->after)
        hooks->after(&step);
}

/* A block with a log is a dry run, which will be executed again. */
static inline void run_hooked(ExecWarp *warp, const ExecInstr *in, uint32_t lanes, bool is_timed)
{
    const CheckHooks *hooks = &warp->launch->program->check_hooks[in - warp->code];
    const CheckedBlock *block = (const CheckedBlock *)warp->block->attachment;
    Operation run = is_timed ? hooks->run : hooks->untimed_run;
    if ((hooks->is_watched || (block && block->warps[warp->number].undefined)) && lanes &&
        warp->launch->checked && !warp->block->log)
        run_with_checks(warp, in, lanes, run);
    else
        run(warp, in, lanes);
}

static void run_checked(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    run_hooked(warp, in, lanes, true);
}

static void run_checked_untimed(ExecWarp *warp, const ExecInstr *in, uint32_t lanes)
{
    run_hooked(warp, in, lanes, false);
}

void check_add_hooks(ExecProgram *program)
{
    if (program->check_hooks)
        return;
    program->check_hooks = alloc_zeroed(program->sass.count, sizeof(CheckHooks));
    bool leads_to_exit = false;
    for (uint32_t i = program->sass.count; i--;) {
        ExecInstr *in = &program->code[i];
        const SassInstr *sass = program->sass.instrs[i];
        if (sass->class == SASS_BRANCH || in->is_barrier)
            leads_to_exit = is_opcode(sass, "EXIT") && sass->guard == SASS_PT;
        if (in->problem)
            continue;
        CheckHooks *hooks = &program->check_hooks[i];
        *hooks = (CheckHooks){in->run,
                              in->untimed_run,
                              hook_before(program, in, sass),
                              hook_after(program, in, sass),
                              false,
                              leads_to_exit && sass->class == SASS_STORE && sass->guard == SASS_PT};
        hooks->is_watched = hooks->before || hooks->after || sass_async_polls(sass->async);
        in->run = run_checked;
        in->untimed_run = run_checked_untimed;
    }
}

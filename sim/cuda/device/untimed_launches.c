/* Launches that the model does not time: those that are left out, and most of a recording's. */
#include "base/checksum.h"
#include "sim/cuda/device/session_state.h"
#include "sim/model/memory/request.h"
#include "traces/live/untimed.h"
#include "traces/standstill.h"

/* One launch on its way. */
typedef struct {
    Session *session;
    const Command *command;
    uint64_t earlier_cycles;
} Untimed;

static bool is_pending_launch(const Session *session, size_t command)
{
    return session->effects[command].launch != NULL;
}

/* Whether it can run beside an earlier launch of its own stream. */
static bool may_overlap_in_stream(const Command *command)
{
    bool may = command->is_programmatic || command->ordering == ORDER_NONE;
    for (uint32_t i = 0; i < command->dependency_count; i++)
        may |= command->dependencies[i].kind != DEPENDS_ON_FINISH;
    return may;
}

/* Whether the unfinished launches can overlap, and one of them may wait for another or share work
 * with it. */
static bool launches_may_meet(const Session *session)
{
    const Workload *workload = session->setup.workload;
    const Command *first = NULL;
    bool can_overlap = false, one_needs_company = false;
    for (size_t i = session->first_unfinished; i < workload->count; i++) {
        if (!is_pending_launch(session, i))
            continue;
        const Command *command = workload->commands[i];
        can_overlap |= first && (command->stream != first->stream || may_overlap_in_stream(command));
        first = first ? first : command;
        one_needs_company |= recorder_needs_company(session->effects[i].launch->request.program);
    }
    return can_overlap && one_needs_company;
}

/* A recording needs timing only where warps wait for each other, or launches do. */
void launches_choose_timing(Session *session)
{
    const Workload *workload = session->setup.workload;
    bool may_meet =
        session->recorder && session->first_unadmitted < workload->count && launches_may_meet(session);
    for (; session->first_unadmitted < workload->count; session->first_unadmitted++) {
        LiveLaunch *launch = session->effects[session->first_unadmitted].launch;
        if (!launch || !launch->recorder || workload->commands[session->first_unadmitted]->parent)
            continue;
        launch->has_company = may_meet;
        workload->commands[session->first_unadmitted]->untimed =
            !may_meet && !launch->request.program->depends_on_timing;
    }
}

static bool keep_going(void *context, uint64_t blocks_done, uint64_t least_cycles)
{
    const Untimed *untimed = context;
    Session *session = untimed->session;
    const SessionSetup *setup = &session->setup;
    const Kernel *kernel = &untimed->command->kernel;
    host_take_turn_in_launch(session);
    least_cycles += untimed->earlier_cycles;
    if (!untimed->command->left_out)
        session->recorded_cycles = max_u64(session->recorded_cycles, least_cycles);
    if (setup->options->max_cycles && least_cycles > setup->options->max_cycles) {
        standstill_report_overrun(setup->workload, setup->error, place_of(setup->input), kernel,
                                  setup->options->max_cycles);
        return false;
    }
    return session_goes_on(
        session, &(SmsimProgress){.kernels_done = ((const LiveLaunch *)kernel->source)->request.number - 1,
                                  .kernels = session->launches,
                                  .blocks_done = blocks_done,
                                  .blocks = kernel_grid_blocks(kernel)});
}

static void report_deadlock(Session *session, const Command *command, const char *waits)
{
    bool is_option = command->left_out && launches_may_meet(session);
    standstill_report(session->setup.workload, session->setup.error, place_of(session->setup.input), waits,
                      is_option ? "\n  --kernel or --launch leaves this launch out, so it runs alone" : "",
                      is_option ? "Choose this launch too, so that it overlaps those of other streams."
                                : "Check what should end these waits, and that blocks which wait for each "
                                  "other all fit on the GPU.");
}

static uint64_t shape_key(const Kernel *kernel)
{
    uint64_t key = checksum_of(kernel->name) + kernel->variant;
    for (int axis = 0; axis < 3; axis++)
        key = scramble(key) ^ ((uint64_t)kernel->grid[axis] << 32 | kernel->block[axis]);
    return key;
}

/* That of the latest timed launch of the same kernel and shape. Without one, it is the slowest of issuing the
 * instructions, the longest warp's chain of results, and moving the sectors, each at most once in and out. */
static uint64_t estimated_cycles(const Session *session, const Kernel *kernel, const UntimedWork *work)
{
    const GpuConfig *gpu = session->gpu;
    uint64_t issue =
        work->warp_instructions / ((uint64_t)gpu->gpu_sms * gpu->sm_schedulers * gpu->sm_dispatch_units);
    uint64_t timed = timed_shapes_cycles(&session->timed, shape_key(kernel));
    if (timed)
        return max_u64(timed, issue);
    const uint64_t *used = session->device.memory.used_bytes;
    uint64_t bytes = min_u64(work->global_sectors * SECTOR_BYTES,
                             2 * (used[MEMORY_DEVICE] + used[MEMORY_MANAGED] + used[MEMORY_PINNED]));
    uint64_t memory = session_cycles_of(session, (double)bytes / gpu->dram_bandwidth_gbs);
    return config_launch_cycles(gpu) +
           max_u64(max_u64(issue, memory), work->longest_warp_instructions * gpu->latency_int32_cycles);
}

/* Returns an estimate of its cycles. */
static uint64_t run_untimed(Untimed *untimed, uint64_t cycle, Footprint *footprint)
{
    Session *session = untimed->session;
    const GpuConfig *gpu = session->gpu;
    const Kernel *kernel = &untimed->command->kernel;
    UntimedWork work = {0};
    if (session->device.fault.status || session->setup.error->status)
        return 0;
    char *waits = untimed_run(
        kernel, (UntimedRun){cycle, (uint64_t)gpu->gpu_sms * gpu->sm_schedulers * gpu->sm_dispatch_units,
                             footprint, keep_going, untimed, &work, session->setup.options->threads});
    if (waits)
        report_deadlock(session, untimed->command, waits);
    free(waits);
    return estimated_cycles(session, kernel, &work);
}

/* A child adds a launch to the least that its line of descent takes, so an endless chain meets --max-cycles.
 * Siblings may overlap, so of their launches only those of the deepest line count in the estimate. */
static uint64_t run_children(Session *session, uint64_t cycle, Footprint *footprint)
{
    uint64_t launch = config_launch_cycles(session->gpu), cycles = 0;
    uint32_t deepest = 0;
    for (const UntimedChild *child; (child = device_launches_next_untimed(session));) {
        uint64_t own = run_untimed(&(Untimed){session, &child->command, child->depth * launch},
                                   cycle + cycles, footprint);
        cycles += own - min_u64(own, launch);
        deepest = max_u32(deepest, child->depth);
    }
    return cycles + deepest * (launch + session_cycles_of(session, session->gpu->gpu_device_launch_ns));
}

/* --max-cycles holds for each launch that is left out, and for those of a recording together. */
double launch_finish(Session *session, const Finish *finish)
{
    const Command *command = finish->command;
    Footprint *footprint = finish->footprint;
    uint64_t start_cycle = finish->start_cycle, cycle = finish->cycle;
    if (!command->untimed) {
        timed_shapes_note(&session->timed, shape_key(&command->kernel), cycle - start_cycle);
        return 0;
    }
    if (command->left_out && session->setup.options->timing_only &&
        selection_has_enough_of(&session->setup.workload->selection, &command->kernel))
        return session_ns_of(session, estimated_cycles(session, &command->kernel, &(UntimedWork){0}));
    Untimed untimed = {session, command, 0};
    if (command->left_out) {
        recorder_note_outsider(session->recorder);
    } else {
        untimed.earlier_cycles = config_launch_cycles(session->gpu) +
                                 (command->stream == session->recorded_stream ? session->recorded_cycles : 0);
        session->recorded_stream = command->stream;
    }
    uint64_t cycles = run_untimed(&untimed, cycle, footprint);
    return session_ns_of(session, cycles + run_children(session, cycle + cycles, footprint));
}

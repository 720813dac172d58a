#include "sim/model/gpu/front_end.h"

#include "base/alloc.h"
#include "base/vectorised.h"
#include "sim/model/gpu/confinement.h"
#include "sim/model/gpu/kernel_memory.h"
#include "sim/model/gpu/placeholders.h"
#include "sim/model/gpu/stand_in_launch.h"
#include "sim/model/gpu/warming.h"

enum { LANE_REGISTER_STEP = 8 }; /* of setmaxnreg */

static void warn_of_other_generation(const Gpu *gpu, const Kernel *kernel)
{
    uint32_t native = config_sm_version(gpu->config);
    if (native < SASS_KEPLER && kernel->sm_version >= SASS_KEPLER && kernel->sm_version < SASS_MAXWELL)
        warnings_add(&gpu->workload->warnings, place_of(NULL),
                     "no packaged compiler targets Fermi, so %s runs Kepler code (sm_%u), with read-only "
                     "loads as plain loads "
                     "and shuffles as exchanges through shared memory",
                     gpu->result->config.name, kernel->sm_version);
    else if (strcmp(sass_generation_name(kernel->sm_version), sass_generation_name(native)) != 0)
        warnings_add(&gpu->workload->warnings, place_of(NULL),
                     "the input is for another generation: it is %s code (sm_%u) and %s is %s (sm_%u), whose "
                     "compiler would emit other code",
                     sass_generation_name(kernel->sm_version), kernel->sm_version, gpu->result->config.name,
                     sass_generation_name(native), native);
}

static KernelRun *new_run(Gpu *gpu, size_t command)
{
    FrontEnd *front = &gpu->front_end;
    const Kernel *kernel = &gpu->workload->commands[command]->kernel;
    const Tenant *tenant = gpu->workload->commands[command]->tenant;
    KernelRun *run = alloc_uninitialised(1, sizeof *run);
    *run = (KernelRun){
        .launch = {.number = (uint32_t)front->run_count,
                   .block_warps = kernel_block_warps(kernel),
                   .cluster_blocks = kernel_cluster_blocks(kernel),
                   .registers = round_up(kernel->registers, LANE_REGISTER_STEP),
                   .wide_banks = kernel->choices.wide_banks,
                   .window = kernel->choices.window,
                   .address_base = tenant ? tenant->address_base : 0,
                   .memory_counters = &run->result.counters,
                   /* The driver has just written the code and the parameters. */
                   .code_in_l2 = !gpu->options->cold_cache},
        .threads = gpu->threads,
        .kernel = kernel,
        .tenant = tenant,
        .source = tenant ? tenant->workload : gpu->workload,
        .compiled_for = gpu->compiled_for,
        .command = command,
        .result = {.kernel = *kernel,
                   .occupancy = occupancy_of(kernel, gpu->config),
                   .tenant = tenant ? tenant->number : 0},
        .end = NEVER,
    };
    Kernel *copy = &run->result.kernel;
    copy->name = copy_string(kernel->name);
    text_make_printable(copy->name);
    copy->range = kernel->range ? copy_string(kernel->range) : NULL;
    copy->path = NULL;
    copy->source = NULL;
    run->result.demangled_name = demangle(copy->name);
    front->runs = alloc_reserve(front->runs, &front->run_capacity, front->run_count + 1, sizeof(KernelRun *));
    front->runs[front->run_count++] = run;
    front->progress.kernels++;
    front->progress.blocks += kernel_grid_blocks(kernel);
    if (!kernel->stand_in)
        warn_of_other_generation(gpu, kernel);
    confinement_admit(gpu, run);
    return run;
}

/* Takes in the commands that the workload has gained. Fails if a kernel cannot run on this GPU. */
static bool admit_commands(Gpu *gpu)
{
    FrontEnd *front = &gpu->front_end;
    size_t first = front->order.count, count = gpu->workload->count;
    command_order_admit(&front->order, gpu->workload);
    front->commands = alloc_reserve(front->commands, &front->command_capacity, count, sizeof(CommandState));
    for (size_t index = first; index < count; index++) {
        const Command *command = gpu->workload->commands[index];
        KernelRun *run = command->kind == COMMAND_KERNEL && !command->untimed ? new_run(gpu, index) : NULL;
        front->commands[index] = (CommandState){.run = run};
        const KernelRun *parent = command->parent ? front->commands[command->parent - 1].run : NULL;
        if (run && parent)
            run->result.parent = parent->launch.number + 1;
        if (run && !run->kernel->stand_in &&
            !(kernel_run_check_units(run, gpu->config, gpu->error) &&
              occupancy_check(&run->result.occupancy, run->kernel, gpu->config, gpu->error)))
            return false;
    }
    return true;
}

bool front_end_init(Gpu *gpu)
{
    gpu->front_end = (FrontEnd){.feed = gpu->workload->feed};
    block_scheduler_init(&gpu->front_end.scheduler, gpu->config);
    warming_init(gpu);
    return admit_commands(gpu);
}

static void close_run(Gpu *gpu, KernelRun *run, Cycle end)
{
    timed_program_merge_counts(&run->launch.program);
    if (run->sample && gpu->sampler->scale_counts)
        gpu->sampler->scale_counts(gpu->sampler, run);
    kernel_memory_end(gpu, run);
    observer_send(gpu->observer, (Event){.kind = EVENT_LAUNCH_END,
                                         .cycle = end,
                                         .kernel = run->launch.number,
                                         .program = &run->launch.program});
    kernel_run_close(run, end, gpu->options->per_instruction, &gpu->workload->warnings);
    if (run->kernel->stand_in)
        stand_in_launch_close(run);
    else if (run->sample && gpu->sampler->end_launch)
        gpu->sampler->end_launch(gpu->sampler, gpu, run);
}

void front_end_free(Gpu *gpu, Cycle end)
{
    FrontEnd *front = &gpu->front_end;
    for (KernelRun *run = front->running; run; run = run->next)
        close_run(gpu, run, end);
    gpu->result->kernels = alloc_zeroed(front->run_count, sizeof(KernelResult));
    for (size_t i = 0; i < front->run_count; i++) {
        gpu->result->kernels[gpu->result->kernel_count++] = front->runs[i]->result;
        free(front->runs[i]);
    }
    block_scheduler_free(&front->scheduler);
    free(front->runs);
    command_order_free(&front->order);
    free(front->commands);
    free(front->ready_kernels.entries);
    free(front->ready_others.entries);
    free(front->under_way.entries);
}

static bool has_faulted(const Gpu *gpu)
{
    return gpu->workload->feed && gpu->workload->feed->fault->status != SMSIM_OK;
}

static bool is_idle(const FrontEnd *front)
{
    return !front->running && !front->order.ready.count && !front->ready_kernels.count &&
           !front->ready_others.count && !front->under_way.count && !front->transfers &&
           !front->order.finishing.count;
}

static bool extend_if_due(Gpu *gpu, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    if (!front->feed || (front->feed->due_cycle > now && !is_idle(front)) || gpu->error->status != SMSIM_OK)
        return false;
    gpu_pause(gpu, now);
    if (!front->feed->extend(front->feed, now, is_idle(front)))
        front->feed = NULL;
    admit_commands(gpu);
    return true;
}

static void finish_command(Gpu *gpu, size_t index, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    const Command *command = gpu->workload->commands[index];
    if (gpu->workload->feed)
        gpu_pause(gpu, now);
    front->latest_cycle = now;
    command_order_reach(&front->order, index, DEPENDS_ON_FINISH);
    Footprint *footprint = front->commands[index].run || command->kind == COMMAND_TRANSFER
                               ? NULL
                               : workload_warm_for(gpu->workload, index, gpu->error);
    if (command->kind == COMMAND_COPY_TO_DEVICE && !gpu->options->cold_cache)
        l2_copy_from_host(memory_l2(&gpu->memory), command->address, command->bytes);
    if (gpu->workload->feed)
        gpu->workload->feed->finish(gpu->workload->feed, index, front->commands[index].start, now, footprint);
    extend_if_due(gpu, now);
}

/* Its own work is done. It finishes once its children have, and the kernels that it started ahead of. */
static void end_command(Gpu *gpu, size_t index, Cycle now)
{
    CommandOrder *order = &gpu->front_end.order;
    command_order_end(order, index);
    while (command_order_take_finishing(order, &index))
        finish_command(gpu, index, now);
}

static void end_commands(Gpu *gpu, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    for (KernelRun **link = &front->running; *link;) {
        KernelRun *run = *link;
        placeholders_retire(gpu, run, now);
        if (run->end > now) {
            link = &run->next;
            continue;
        }
        gpu_settle(gpu, now);
        *link = run->next;
        front->running_count--;
        front->progress.kernels_done++;
        run->result.finished = !has_faulted(gpu);
        close_run(gpu, run, now);
        front->busy_cycles += front->running ? 0 : now - front->busy_since;
        /* A block that ran without timing sent no word of its children. */
        if (gpu->error->status == SMSIM_OK)
            admit_commands(gpu);
        end_command(gpu, run->command, now);
    }
    while (heap_first(&front->under_way).key <= now)
        end_command(gpu, heap_take(&front->under_way), now);
    for (size_t index = 0;
         front->transfers &&
         (index = copy_engines_advance(gpu->copy_engines, now, front->running)) != NO_TRANSFER;) {
        front->transfers--;
        end_command(gpu, index, now);
    }
}

static Cycle launch_cycles(const Gpu *gpu, const KernelRun *run, Cycle now)
{
    Cycle fixed = gpu->workload->commands[run->command]->in_graph ? config_graph_kernel_cycles(gpu->config)
                                                                  : config_launch_cycles(gpu->config);
    return fixed + max_u64(gpu->front_end.commands[run->command].arrival, now) - now;
}

static void add_running(Gpu *gpu, KernelRun *run, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    Command *const *commands = gpu->workload->commands;
    front->busy_since = front->running ? front->busy_since : now;
    gpu->result->kernels_overlapped |= front->running_count++ > 0;
    KernelRun **link = &front->running;
    while (*link && commands[(*link)->command]->priority <= commands[run->command]->priority)
        link = &(*link)->next;
    run->next = *link;
    *link = run;
}

static void start_kernel(Gpu *gpu, KernelRun *run, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    workload_warm_for(gpu->workload, run->command, gpu->error);
    front->latest_cycle = front->commands[run->command].start = now;
    run->result.started = true;
    run->is_early = command_order_is_early(&front->order, run->command);
    if (run->kernel->stand_in)
        stand_in_launch_begin(gpu, run);
    add_running(gpu, run, now);
    now = run->result.start_cycle = kernel_memory_begin(gpu, run, now);
    run->result.launch_cycles = launch_cycles(gpu, run, now);
    run->first_dispatch =
        now + run->result.launch_cycles - (run->kernel->stand_in ? 0 : gpu->config->block_launch_cycles);
    observer_send(gpu->observer, (Event){.kind = EVENT_LAUNCH_START,
                                         .cycle = now,
                                         .end_cycle = now + run->result.launch_cycles,
                                         .kernel = run->launch.number,
                                         .launch = &run->result.kernel,
                                         .config = gpu->config});
}

static void start_transfer(Gpu *gpu, size_t index, Cycle now)
{
    workload_warm_for(gpu->workload, index, gpu->error);
    if (copy_engines_start(gpu->copy_engines, &gpu->workload->commands[index]->transfer, index, now))
        gpu->front_end.transfers++;
    else
        end_command(gpu, index, now);
}

static void start_other(Gpu *gpu, size_t index, Cycle now)
{
    gpu->front_end.commands[index].start = now;
    const Command *command = gpu->workload->commands[index];
    double ns = (command->starts_graph ? gpu->config->graph_launch_ns : 0) +
                (command->tests_condition ? gpu->config->graph_conditional_ns : 0);
    Cycle end = now + config_whole_cycles_of_ns(gpu->config, ns);
    if (command->kind == COMMAND_TRANSFER)
        start_transfer(gpu, index, now);
    else if (end > now)
        heap_add(&gpu->front_end.under_way, end, index);
    else
        end_command(gpu, index, now);
}

/* Of the most urgent kernel and the oldest other command, the older. Returns false if none can start. */
static bool start_next(Gpu *gpu, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    for (size_t index = 0; command_order_take_ready(&front->order, &index);) {
        if (front->commands[index].run)
            heap_add(&front->ready_kernels,
                     (uint64_t)((int64_t)gpu->workload->commands[index]->priority - INT32_MIN), index);
        else
            heap_add(&front->ready_others, 0, index);
    }
    uint32_t slots = gpu->result->serial ? 1 : gpu->config->gpu_max_concurrent_kernels;
    if ((front->running_count < slots || has_faulted(gpu)) &&
        heap_first(&front->ready_kernels).item < heap_first(&front->ready_others).item) {
        size_t index = heap_take(&front->ready_kernels);
        front->commands[index].start = now;
        if (has_faulted(gpu))
            end_command(gpu, index, now);
        else
            start_kernel(gpu, front->commands[index].run, now);
        return true;
    }
    if (!front->ready_others.count)
        return false;
    start_other(gpu, heap_take(&front->ready_others), now);
    return true;
}

static void do_cycle(Gpu *gpu, Cycle now)
{
    FrontEnd *front = &gpu->front_end;
    if (front->own_next_cycle <= now)
        front->latest_cycle = now;
    extend_if_due(gpu, now);
    end_commands(gpu, now);
    while (gpu->error->status == SMSIM_OK && (start_next(gpu, now) || extend_if_due(gpu, now)))
        continue;
    Cycle next = min_u64(block_dispatch(gpu, now), heap_first(&front->under_way).key);
    block_dispatch_signal(gpu, now);
    if (front->transfers)
        next = min_u64(next, copy_engines_next_cycle(gpu->copy_engines));
    for (const KernelRun *run = front->running; run; run = run->next)
        next = min_u64(next, min_u64(run->end, placeholders_next_cycle(run)));
    front->own_next_cycle = front->order.ready.count ? now : next;
    front->next_cycle = min_u64(front->own_next_cycle, front->feed ? front->feed->due_cycle : NEVER);
}

OUT_OF_LINE void front_end_advance(Gpu *gpu, Cycle end)
{
    while (gpu->front_end.next_cycle < end && gpu->error->status == SMSIM_OK && !gpu->interrupted)
        do_cycle(gpu, gpu->front_end.next_cycle);
}

void front_end_take_signal(Gpu *gpu, const ClusterMessage *message)
{
    FrontEnd *front = &gpu->front_end;
    KernelRun *run = front->runs[message->sender->launch->number];
    front_end_wake_at(front, message->cycle + 1);
    if (message->kind == GRID_TRIGGER) {
        run->blocks_to_trigger--;
        return;
    }
    run->has_children = true;
    if (gpu->error->status != SMSIM_OK || !admit_commands(gpu))
        return;
    size_t first = message->first_child + (run->tenant ? run->tenant->first_command : 0);
    for (size_t child = first, left = message->children; left--; child++) {
        if (command_order_launch_child(&front->order, run->command, child - 1))
            front->commands[child - 1].arrival =
                message->cycle + config_whole_cycles_of_ns(gpu->config, gpu->config->gpu_device_launch_ns);
    }
}

Cycle front_end_kernel_cycles(const Gpu *gpu, Cycle now)
{
    const FrontEnd *front = &gpu->front_end;
    return front->busy_cycles + (front->running ? now - min_u64(now, front->busy_since) : 0);
}

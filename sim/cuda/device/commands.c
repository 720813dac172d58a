/* The program's commands, from their request to their finish, and the requests that wait for them. */
#include "sim/cuda/device/loops.h"
#include "sim/cuda/device/session_state.h"

#include <math.h>

_Static_assert(AFTER_NOTHING == (int)ORDER_NONE && AFTER_ALL == (int)ORDER_ALL &&
                   ON_BLOCKS_STARTED == (int)DEPENDS_ON_BLOCKS_STARTED,
               "the protocol's numbers");

uint64_t session_cycles_of(const Session *session, double ns)
{
    return (uint64_t)fmin(ceil(config_cycles_of_ns(session->gpu, ns)), 0x1p62);
}

double session_ns_of(const Session *session, uint64_t cycles)
{
    return (double)cycles * 1e3 / session->gpu->gpu_clock_mhz;
}

/* The dependencies that `order` lists, followed by the thread's anchor (see host_order.h). The caller frees
 * them. */
static Dependency *dependencies_of(const Session *session, Order order, size_t anchor, uint32_t *count)
{
    Dependency *dependencies = alloc_zeroed(order.after_count + 1, sizeof *dependencies);
    *count = 0;
    for (uint32_t i = 0; i < order.after_count; i++) {
        After after = order.after[i];
        if (after.command - 1 < session->setup.workload->count && after.kind < DEPENDENCY_KINDS)
            dependencies[(*count)++] = (Dependency){after.command, (DependencyKind)after.kind};
    }
    if (anchor)
        dependencies[(*count)++] = (Dependency){anchor, DEPENDS_ON_FINISH};
    return dependencies;
}

/* Whether a parameter points to pinned host memory, which the host may poll for the kernel's answer. */
static bool may_signal_host(const Session *session, const LiveLaunch *launch)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= launch->request.program->kernel->parameter_bytes;
         at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, launch->request.parameters + at, sizeof word);
        const Allocation *found = device_memory_find(&session->device.memory, word, 1);
        if (found && found->kind == MEMORY_PINNED)
            return true;
    }
    return false;
}

/* `thread` is the thread that submits the command, or NULL. */
static Command *append(Session *session, Command new_command, Effect new_effect, HostThread *thread)
{
    Workload *workload = session->setup.workload;
    size_t number = workload->count + 1;
    const Command *command = workload_add(workload, new_command);
    session->effects = alloc_reserve(session->effects, &session->effect_capacity, number, sizeof(Effect));
    Effect *effect = &session->effects[number - 1];
    *effect = new_effect;
    effect->finished_ps = UINT64_MAX;
    if (effect->launch)
        effect->launch->command = number - 1;
    effect->submitted_ns = thread ? host_threads_clock_ns(&session->host.threads) : 0;
    effect->peer = thread ? thread->peer : 0;
    effect->is_hosts_choice = thread && command->kind == COMMAND_KERNEL && !command->left_out;
    effect->may_signal_host = effect->launch && may_signal_host(session, effect->launch);
    session->signalling_launches += effect->may_signal_host;
    session->blocking_commands += command->ordering == ORDER_BLOCKING_STREAM;
    session->working_commands += command->kind != COMMAND_MARKER;
    if (command->ordering <= ORDER_OWN_STREAM)
        *map_slot(&session->stream_ends, command->stream) = (uint32_t)number;
    if (command->ordering == ORDER_ALL)
        session->order.full_stop = number;
    if (command->kind != COMMAND_MARKER && thread)
        thread->polling_since = UINT64_MAX;
    return workload->commands[number - 1];
}

static Command *add_command(Session *session, Command command, Order order, Effect effect, HostThread *thread)
{
    Workload *workload = session->setup.workload;
    Dependency *dependencies =
        dependencies_of(session, order, host_order_anchor(session, thread), &command.dependency_count);
    command.dependencies = dependencies;
    command.ordering = (Ordering)min_u32(order.ordering, ORDER_NONE);
    command.stream = command.kernel.stream = order.stream;
    command.priority = order.priority;
    command.in_graph = order.in_graph;
    if (command.kind == COMMAND_KERNEL && thread && thread->range.size)
        command.kernel.range = copy_string((const char *)thread->range.data);
    Command *added = append(session, command, effect, thread);
    free(dependencies);
    /* After the last launch that --stop-after wants, the program need go no further. A host call that
     * does the device's work must go on, as the GPU waits for it. */
    bool is_last = session->effects[workload->count - 1].is_hosts_choice &&
                   workload->selection.chosen == workload->selection.stop_after;
    if (order.host_waits && thread)
        host_wait(session, (Wait){WAIT_FOR_COMMAND, workload->count, UINT64_MAX, false});
    else if (is_last && !session->host_calls.devices_work_runs)
        host_wait(session, (Wait){WAIT_ASLEEP, 0, UINT64_MAX, false});
    return added;
}

Command *session_add(Session *session, Command command, Order order, Effect effect)
{
    transfers_send_notes(session);
    return add_command(session, command, order, effect, session->host.serving);
}

size_t session_add_own_marker(Session *session, Order order)
{
    add_command(session, (Command){.kind = COMMAND_MARKER}, order, (Effect){0}, NULL);
    return session->setup.workload->count;
}

Command *session_add_child(Session *session, Command command, Effect effect)
{
    return append(session, command, effect, NULL);
}

size_t session_add_gate(Session *session, Order order, Effect effect)
{
    Order first = order;
    first.host_waits = false;
    session_add(session, (Command){.kind = COMMAND_MARKER}, first, effect);
    order.after = &(After){session->setup.workload->count, ON_FINISH};
    order.after_count = 1;
    add_command(session, (Command){.kind = COMMAND_MARKER, .is_held = true}, order, (Effect){0},
                session->host.serving);
    return session->setup.workload->count;
}

bool session_release_all(Session *session)
{
    Workload *workload = session->setup.workload;
    size_t releases = workload->release_count;
    for (size_t i = session->first_unfinished; i < workload->count; i++)
        workload_release(workload, i + 1, NULL, 0);
    session->memory_waits.count = 0;
    return workload->release_count > releases;
}

void session_finish(Feed *feed, size_t number, uint64_t start_cycle, uint64_t cycle, Footprint *footprint)
{
    Session *session = (Session *)feed;
    Workload *workload = session->setup.workload;
    const Command *command = workload->commands[number];
    /* Take a copy, as effect.finish may add commands, which reallocates the array. */
    Effect effect = session->effects[number];
    session->host.cycle = cycle;
    double extra_ns =
        effect.finish && !selection_is_done(&workload->selection)
            ? effect.finish(session, &(Finish){command, effect.data, start_cycle, cycle, footprint})
            : 0;
    if (effect.is_hosts_choice)
        selection_note_finished(&workload->selection);
    launch_free(effect.launch);
    free(effect.data);
    session->estimated_ns += extra_ns;
    session->effects[number] = (Effect){
        .finished_ps = (uint64_t)llround((session_ns_of(session, cycle) + session->estimated_ns) * 1e3)};
    session->finished_count++;
    session->finished_working_commands += command->kind != COMMAND_MARKER;
    session->finished_timed_launches += command->kind == COMMAND_KERNEL && !command->untimed;
    session->latest_finished = number + 1;
    session->signalling_launches -= effect.may_signal_host;
    session->blocking_commands -= command->ordering == ORDER_BLOCKING_STREAM;
    while (session->first_unfinished < workload->count &&
           session_has_finished(session, session->first_unfinished + 1))
        session->first_unfinished++;
    host_note_finish(session, cycle, effect.submitted_ns, extra_ns);
}

/* Whether all work has finished, both in this run and at the same point of a replay of its recording. */
static bool has_nothing_to_wait_for(const Session *session)
{
    return session_is_idle(session) && host_order_is_settled(session);
}

static bool wait_for_all(Session *session)
{
    session_add(session, (Command){.kind = COMMAND_MARKER},
                (Order){.ordering = AFTER_ALL, .host_waits = true}, (Effect){0});
    session->host.serving->wait.serves_again = true;
    return false;
}

bool session_wait_for_earlier_work(Session *session)
{
    return session->host.serving->has_waited || has_nothing_to_wait_for(session) || wait_for_all(session);
}

/* Unfinished markers are ignored. A wait is itself a marker, so two waiting threads would otherwise wait for
 * each other for ever. */
bool session_wait_until_idle(Session *session)
{
    return session_wait_for_earlier_work(session) &&
           (session->finished_working_commands == session->working_commands || wait_for_all(session));
}

CudaStatus serve_mark(Session *session)
{
    Order order = session->request.order;
    Command marker = {.kind = COMMAND_MARKER,
                      .starts_graph = session->request.id == MARK_GRAPH_LAUNCH,
                      .tests_condition = session->request.id == MARK_CONDITION};
    if (!order.host_waits || !has_nothing_to_wait_for(session))
        session_add(session, marker, order,
                    marker.tests_condition ? loops_effect_of_test(session, session->request.value)
                                           : (Effect){0});
    return CUDA_SUCCESS;
}

CudaStatus serve_hold(Session *session)
{
    session_add(session, (Command){.kind = COMMAND_MARKER, .is_held = true}, session->request.order,
                (Effect){0});
    return CUDA_SUCCESS;
}

CudaStatus serve_release(Session *session)
{
    if (session->request.value - 1 >= session->setup.workload->count)
        return CUDA_INVALID_VALUE;
    uint32_t count = 0;
    Dependency *dependencies = dependencies_of(session, session->request.order,
                                               host_order_anchor(session, session->host.serving), &count);
    workload_release(session->setup.workload, session->request.value, dependencies, count);
    free(dependencies);
    return CUDA_SUCCESS;
}

/* A query that fails takes a moment of simulated time, as on hardware, so a polling loop comes to an end. */
CudaStatus serve_query(Session *session)
{
    Order order = session->request.order;
    HostThread *thread = session->host.serving;
    size_t command = order.ordering != AFTER_NOTHING ? map_get(&session->stream_ends, order.stream)
                     : order.after_count             ? order.after->command
                                                     : 0;
    if (command > session->setup.workload->count)
        return CUDA_INVALID_HANDLE;
    bool is_legacy_stream = order.ordering == AFTER_BLOCKING_STREAM && !order.stream;
    bool is_pending = command && !session_has_finished(session, command);
    if (!is_pending && !(is_legacy_stream && session->blocking_commands)) {
        host_order_follow(session, thread, command);
        return CUDA_SUCCESS;
    }
    session->setup.workload->observations.depends_on_timing = true;
    if (!thread->has_waited)
        host_poll(session, is_pending ? command : 0);
    return CUDA_NOT_READY;
}

/* Gives an event's time. If the event has not finished, this waits for it instead of returning
 * cudaErrorNotReady: on hardware the host's own work might have taken long enough. It does not wait for a
 * kernel that is polling. */
CudaStatus serve_time(Session *session)
{
    size_t command = session->request.value;
    if (command - 1 >= session->setup.workload->count)
        return CUDA_INVALID_HANDLE;
    session->setup.workload->observations.depends_on_timing = true;
    session->reply.value = session->effects[command - 1].finished_ps;
    if (session_has_finished(session, command))
        return CUDA_SUCCESS;
    if (!session->host.serving->has_waited)
        host_wait(session, (Wait){WAIT_ASLEEP, command, UINT64_MAX, .serves_again = true});
    return CUDA_NOT_READY;
}

CudaStatus serve_sleep(Session *session)
{
    const HostThread *thread = session->host.serving;
    uint64_t now = session->host.cycle, ns = session->request.value;
    if (thread->has_waited)
        session->reply.value = min_u64(ns, (uint64_t)ceil(session_ns_of(session, now - thread->wait_cycle)));
    else
        host_wait(session, (Wait){WAIT_ASLEEP, 0, now + max_u64(session_cycles_of(session, (double)ns), 1),
                                  .serves_again = true});
    session->setup.workload->observations.depends_on_timing = true;
    return CUDA_SUCCESS;
}

CudaStatus serve_poll(Session *session)
{
    session->setup.workload->observations.depends_on_timing = true;
    if (!session->host.serving->has_waited)
        host_poll(session, 0);
    return CUDA_SUCCESS;
}

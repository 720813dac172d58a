/* Launching a graph sends a command for each node, with the node's edges as its dependencies. The commands
 * lie between two markers in the stream, and the first marker takes the time of starting a graph. */
#include "sim/cuda/driver/graphs/conditions.h"
#include "sim/cuda/driver/graphs/executable.h"
#include "sim/cuda/driver/graphs/graph_memory.h"
#include "sim/cuda/driver/host_calls.h"
#include "sim/cuda/driver/managed.h"

typedef struct {
    After *items;
    uint32_t count;
} AfterList;

/* What all commands of a launch share. */
typedef struct {
    Order order;
    bool uses_node_priorities;
    bool needs_graph_later;
} Launch;

/* A conditional node that is running. The command `end` stays held until the last test of its condition. */
typedef struct {
    Launch launch;
    const Contents *contents;
    uint64_t test;
    uint64_t end;
} Branching;

static CudaStatus send_graph(Launch *launch, Graph *graph, uint64_t start, AfterList *ends);

static void list_add(AfterList *list, uint64_t command, uint32_t kind)
{
    if (!command)
        return;
    list->items = graph_make_room(list->items, list->count, sizeof(After));
    list->items[list->count++] = (After){command, kind};
}

static Order following(Order order, const AfterList *list)
{
    order.after = list->items;
    order.after_count = list->count;
    return order;
}

static Order following_one(Order order, const After *after)
{
    return following(order, &(AfterList){(After *)after, 1});
}

static CudaStatus send_marker(uint32_t cost, Order order, uint64_t *command)
{
    return smsim_send_command((RuntimeRequest){.kind = REQUEST_MARK, .id = cost, .order = order}, NULL,
                              command);
}

static void branch(void *data);

/* Sends a marker that takes the time of a test. When it has finished, the driver's thread reads the condition
 * in branch(). */
static CudaStatus send_test(Branching *branching, Order order)
{
    RuntimeRequest test = {
        .kind = REQUEST_MARK, .id = MARK_CONDITION, .value = branching->end, .order = order};
    CudaStatus status = smsim_send_command(test, NULL, &branching->test);
    return status ? status
                  : host_send(&(HostWork){branch, branching, true},
                              following_one(order, &(After){branching->test, ON_FINISH}), &(uint64_t){0});
}

static void branch(void *data)
{
    Branching *branching = data;
    const Contents *contents = branching->contents;
    uint32_t value = condition_value(contents->condition);
    size_t body = contents->conditional_kind == CONDITIONAL_SWITCH ? value : !value;
    AfterList ends = {0};
    list_add(&ends, branching->test, ON_FINISH);
    managed_report_touches();
    bool has_run = body < contents->graph_count &&
                   !send_graph(&branching->launch, contents->graphs[body], branching->test, &ends);
    if (!has_run || contents->conditional_kind != CONDITIONAL_WHILE ||
        send_test(branching, following(branching->launch.order, &ends))) {
        command_release(branching->end, ends.items, ends.count);
        free(branching);
    }
    free(ends.items);
}

static CudaStatus send_conditional(const Launch *launch, const Contents *contents, Order order,
                                   uint64_t *command)
{
    CudaStatus status = command_hold(order, command);
    if (status)
        return status;
    Branching *branching = graph_allocate(1, sizeof *branching);
    *branching = (Branching){.launch = *launch, .contents = contents, .end = *command};
    status = send_test(branching, order);
    if (status) {
        command_release(*command, NULL, 0);
        free(branching);
    }
    return status;
}

static CudaStatus send_between_markers(Launch *launch, Graph *graph, uint32_t cost, Order first, Order last,
                                       uint64_t *command)
{
    uint64_t start = 0;
    AfterList ends = {0};
    CudaStatus status = send_marker(cost, first, &start);
    if (status)
        return status;
    list_add(&ends, start, ON_FINISH);
    status = send_graph(launch, graph, start, &ends);
    CudaStatus last_status = send_marker(MARK_PLAIN, following(last, &ends), command);
    free(ends.items);
    return status ? status : last_status;
}

static CudaStatus send_work(const Launch *launch, const Node *node, Order order, uint64_t *command)
{
    Work work = node->is_disabled ? (Work){.kind = WORK_EMPTY} : node->contents.work;
    if (work.kind == WORK_KERNEL)
        work.kernel.has_priority &= launch->uses_node_priorities;
    return work_send(&work, order, command);
}

static CudaStatus send_node(Launch *launch, const Node *node, AfterList *before, uint64_t *command)
{
    const Contents *contents = &node->contents;
    if (contents->type == NODE_EVENT_WAIT)
        list_add(before, contents->event->recorded->command, contents->event->recorded->kind);
    Order order = following(launch->order, before);
    switch (contents->type) {
    case NODE_CHILD:
        return send_between_markers(launch, contents->graphs[0], MARK_PLAIN, order, order, command);
    case NODE_CONDITIONAL: return send_conditional(launch, contents, order, command);
    case NODE_FREE: return graph_memory_release(contents->memory, order, command);
    default: break;
    }
    CudaStatus status =
        contents->type == NODE_ALLOCATION ? graph_memory_allocate(contents->memory) : CUDA_SUCCESS;
    status = status ? status : send_work(launch, node, order, command);
    if (!status && contents->type == NODE_EVENT_RECORD)
        event_follow(contents->event, *command, ON_FINISH);
    return status;
}

/* Whether another node waits for it to finish. */
static bool is_awaited(const Node *node)
{
    for (size_t i = 0; i < node->after.count; i++) {
        if (node->after.data[i].from_port == ON_FINISH)
            return true;
    }
    return false;
}

/* Adds to `ends` the commands that must finish for the graph to have finished. */
static CudaStatus send_graph(Launch *launch, Graph *graph, uint64_t start, AfterList *ends)
{
    CudaStatus status = CUDA_SUCCESS;
    launch->needs_graph_later |= graph->condition_count || graph->references;
    if (graph->condition_count)
        status = host_send(&(HostWork){conditions_assign_defaults, graph, true},
                           following_one(launch->order, &(After){start, ON_FINISH}), &start);
    uint64_t *commands = graph_allocate(graph->count, sizeof *commands);
    AfterList before = {0};
    for (size_t i = 0; i < graph->count && !status; i++) {
        const Node *node = graph->order[i];
        before.count = 0;
        for (size_t edge = 0; edge < node->before.count; edge++)
            list_add(&before, commands[node->before.nodes[edge]->index], node->before.data[edge].from_port);
        list_add(&before, before.count ? 0 : start, ON_FINISH);
        status = send_node(launch, node, &before, &commands[node->index]);
    }
    for (size_t i = 0; i < graph->count; i++)
        list_add(ends, status || !is_awaited(graph->nodes[i]) ? commands[i] : 0, ON_FINISH);
    free(before.items);
    free(commands);
    return status;
}

/* Memory that an earlier launch left allocated is an error, unless the graph was instantiated with
 * AUTO_FREE_ON_LAUNCH. */
static CudaStatus free_leftovers(const Graph *graph, bool may_free, Order order)
{
    CudaStatus status = CUDA_SUCCESS;
    for (size_t i = 0; i < graph->count && !status; i++) {
        const Contents *contents = &graph->nodes[i]->contents;
        if (contents->type == NODE_CHILD)
            status = free_leftovers(contents->graphs[0], may_free, order);
        else if (contents->type == NODE_ALLOCATION && graph_memory_is_allocated(contents->memory))
            status =
                may_free ? graph_memory_release(contents->memory, order, &(uint64_t){0}) : CUDA_INVALID_VALUE;
    }
    return status;
}

WITH_PER_THREAD_VARIANT(cuGraphLaunch, _ptsz, (Executable * executable, Stream *stream), executable, stream)
{
    Order in_stream;
    CudaStatus status = is_executable(executable) ? context_check() : CUDA_INVALID_VALUE;
    status = status ? status : smsim_stream_order(stream, false, &in_stream);
    if (status)
        return status;
    managed_report_touches();
    After previous = {executable->last_launch, ON_FINISH};
    Order first = previous.command ? following_one(in_stream, &previous) : in_stream;
    Launch launch = {.order = in_stream, .uses_node_priorities = executable->flags & USES_NODE_PRIORITIES};
    launch.order.ordering = AFTER_NOTHING;
    launch.order.in_graph = true;
    status = free_leftovers(executable->graph, executable->flags & FREES_ON_LAUNCH, first);
    status = status ? status
                    : send_between_markers(&launch, executable->graph, MARK_GRAPH_LAUNCH, first, in_stream,
                                           &executable->last_launch);
    executable->is_in_use |= launch.needs_graph_later;
    return status;
}

/* There is nothing to upload, so a first launch costs no more than later ones. */
WITH_PER_THREAD_VARIANT(cuGraphUpload, _ptsz, (Executable * executable, Stream *stream), executable, stream)
{
    return is_executable(executable) ? smsim_stream_order(stream, false, &(Order){0}) : CUDA_INVALID_VALUE;
}

#include "traces/command_order.h"

#include "base/alloc.h"

enum { DEFAULT_STREAM = 0 };

/* A command is settled once it has finished and all the commands that it depends on have settled. Finishing
 * and settling differ only after a programmatic trigger. A marker that waits for a trigger finishes at once,
 * but stays unsettled while the triggering kernel runs, and so passes that kernel on to the commands that
 * follow it. */
struct OrderNode {
    uint32_t waits;      /* conditions still to be met before it can start */
    uint32_t unsettled;  /* its dependencies that have not settled */
    uint32_t first_edge; /* head of its outgoing edges, from 1 */
    uint32_t linked;     /* how many of its listed dependencies have edges */
    uint8_t reached;     /* a bit for each DependencyKind */
    bool waits_for_all;
    bool is_marker;
    bool has_ended;
    bool is_finishing;
    /* The rest is for dynamic parallelism. Commands count from 1 here. */
    bool is_tail;
    bool awaits_launch;
    bool has_released_tails;
    uint32_t parent;
    uint32_t last_child;
    uint32_t previous_sibling;
    uint32_t open_children[2]; /* unfinished children, indexed by is_tail */
};

struct OrderEdge {
    uint32_t to;
    uint32_t next;
    DependencyKind kind;
};

static void list_add(CommandList *list, size_t command)
{
    list->commands = alloc_reserve(list->commands, &list->capacity, list->count + 1, sizeof(uint32_t));
    list->commands[list->count++] = (uint32_t)command;
}

static bool has_reached(const OrderNode *node, DependencyKind stage)
{
    return node->reached & bit(stage);
}

static bool is_settled(const OrderNode *node)
{
    return has_reached(node, DEPENDS_ON_FINISH) && !node->unsettled;
}

/* An edge that waits only for a kernel's blocks to start says nothing about its writes. It delays the later
 * command's start, but not its finish. */
static bool orders_memory(DependencyKind kind)
{
    return kind == DEPENDS_ON_FINISH || kind == DEPENDS_ON_TRIGGER;
}

static void add_edge(CommandOrder *order, Dependency on, size_t to)
{
    OrderNode *from = on.command ? &order->nodes[on.command - 1] : NULL;
    if (!from || is_settled(from))
        return;
    order->nodes[to].waits += !has_reached(from, on.kind);
    order->nodes[to].unsettled += orders_memory(on.kind);
    order->edges =
        alloc_reserve(order->edges, &order->edge_capacity, order->edge_count + 1, sizeof(OrderEdge));
    order->edges[order->edge_count++] = (OrderEdge){(uint32_t)to, from->first_edge, on.kind};
    from->first_edge = (uint32_t)order->edge_count;
}

static void end_wait(CommandOrder *order, size_t command)
{
    if (!--order->nodes[command].waits)
        list_add(&order->ready, command);
}

static void link_own_list(CommandOrder *order, const Command *command, size_t index)
{
    for (uint32_t *linked = &order->nodes[index].linked; *linked < command->dependency_count; ++*linked)
        add_edge(order, command->dependencies[*linked], index);
}

static void link_blocking_stream(CommandOrder *order, const Command *command, size_t index, uint32_t previous)
{
    if (order->default_stream_tail != previous)
        add_edge(order, (Dependency){order->default_stream_tail, DEPENDS_ON_FINISH}, index);
    if (command->stream != DEFAULT_STREAM) {
        list_add(&order->blocking, index + 1);
        return;
    }
    while (order->blocking.count)
        add_edge(order, (Dependency){order->blocking.commands[--order->blocking.count], DEPENDS_ON_FINISH},
                 index);
    order->default_stream_tail = (uint32_t)index + 1;
}

static void link_stream(CommandOrder *order, const Command *command, size_t index)
{
    uint32_t *tail = map_slot(&order->stream_tails, command->stream), previous = *tail;
    *tail = (uint32_t)index + 1;
    add_edge(order, (Dependency){previous, command->is_programmatic ? DEPENDS_ON_TRIGGER : DEPENDS_ON_FINISH},
             index);
    if (command->ordering == ORDER_BLOCKING_STREAM)
        link_blocking_stream(order, command, index, previous);
}

static void link_child(CommandOrder *order, const Command *command, size_t index)
{
    OrderNode *node = &order->nodes[index], *parent = &order->nodes[command->parent - 1];
    node->parent = (uint32_t)command->parent;
    node->is_tail = command->is_tail;
    node->awaits_launch = true;
    node->waits += 1U + node->is_tail;
    node->previous_sibling = parent->last_child;
    parent->last_child = (uint32_t)index + 1;
    parent->open_children[node->is_tail]++;
}

static void link_command(CommandOrder *order, const Command *command, size_t index)
{
    OrderNode *node = &order->nodes[index];
    node->waits_for_all = command->ordering == ORDER_ALL && order->first_unfinished < index;
    node->waits = 1U + node->waits_for_all + command->is_held;
    link_own_list(order, command, index);
    node->is_marker = command->kind == COMMAND_MARKER;
    if (command->parent)
        link_child(order, command, index);
    else
        add_edge(order, (Dependency){order->latest_host_wait, DEPENDS_ON_FINISH}, index);
    if (command->ordering <= ORDER_OWN_STREAM)
        link_stream(order, command, index);
    if (command->host_waits)
        order->latest_host_wait = (uint32_t)index + 1;
    end_wait(order, index);
}

/* Each input of a shared GPU has its own streams and its own host. */
static void forget_streams(CommandOrder *order)
{
    map_free(&order->stream_tails);
    order->stream_tails = (Map){0};
    order->default_stream_tail = order->latest_host_wait = 0;
    order->blocking.count = 0;
}

void command_order_admit(CommandOrder *order, const Workload *workload)
{
    size_t first = order->count;
    /* A command may depend on a later one, so create all the nodes before any edge. */
    order->nodes = alloc_reserve(order->nodes, &order->capacity, workload->count, sizeof(OrderNode));
    while (order->count < workload->count)
        order->nodes[order->count++] = (OrderNode){0};
    for (; order->releases_seen < workload->release_count; order->releases_seen++) {
        size_t index = workload->releases[order->releases_seen];
        if (index >= first)
            continue;
        link_own_list(order, workload->commands[index], index);
        end_wait(order, index);
    }
    for (size_t index = first; index < order->count; index++) {
        const Command *command = workload->commands[index];
        if (command->tenant && command->tenant->first_command == index)
            forget_streams(order);
        link_command(order, command, index);
    }
}

void command_order_free(CommandOrder *order)
{
    free(order->nodes);
    free(order->edges);
    free(order->ready.commands);
    free(order->finishing.commands);
    free(order->settling.commands);
    free(order->blocking.commands);
    map_free(&order->stream_tails);
}

static bool list_take(CommandList *list, size_t *command)
{
    if (!list->count)
        return false;
    *command = list->commands[--list->count];
    return true;
}

bool command_order_take_ready(CommandOrder *order, size_t *command)
{
    return list_take(&order->ready, command);
}

bool command_order_take_finishing(CommandOrder *order, size_t *command)
{
    return list_take(&order->finishing, command);
}

bool command_order_launch_child(CommandOrder *order, size_t parent, size_t child)
{
    if (child >= order->count || order->nodes[child].parent != parent + 1 ||
        !order->nodes[child].awaits_launch)
        return false;
    order->nodes[child].awaits_launch = false;
    end_wait(order, child);
    return true;
}

static void check_finishing(CommandOrder *order, size_t command)
{
    OrderNode *node = &order->nodes[command];
    if (!node->has_ended || node->is_finishing || node->open_children[false])
        return;
    for (uint32_t child = node->has_released_tails ? 0 : node->last_child; child;
         child = order->nodes[child - 1].previous_sibling) {
        if (order->nodes[child - 1].is_tail)
            end_wait(order, child - 1);
    }
    node->has_released_tails = true;
    node->is_finishing = !node->open_children[true] && (node->is_marker || !node->unsettled);
    if (node->is_finishing)
        list_add(&order->finishing, command);
}

void command_order_end(CommandOrder *order, size_t command)
{
    order->nodes[command].has_ended = true;
    for (uint32_t child = order->nodes[command].last_child; child;
         child = order->nodes[child - 1].previous_sibling)
        command_order_launch_child(order, command, child - 1);
    check_finishing(order, command);
}

static void settle(CommandOrder *order, size_t command)
{
    for (list_add(&order->settling, command); order->settling.count;) {
        const OrderNode *node = &order->nodes[order->settling.commands[--order->settling.count]];
        for (uint32_t number = node->first_edge; number; number = order->edges[number - 1].next) {
            const OrderEdge *edge = &order->edges[number - 1];
            OrderNode *follower = &order->nodes[edge->to];
            if (!orders_memory(edge->kind) || --follower->unsettled)
                continue;
            if (is_settled(follower))
                list_add(&order->settling, edge->to);
            else
                check_finishing(order, edge->to);
        }
    }
}

static void pass_finished(CommandOrder *order)
{
    while (order->first_unfinished < order->count &&
           has_reached(&order->nodes[order->first_unfinished], DEPENDS_ON_FINISH))
        order->first_unfinished++;
    if (!command_order_is_done(order) && order->nodes[order->first_unfinished].waits_for_all) {
        order->nodes[order->first_unfinished].waits_for_all = false;
        end_wait(order, order->first_unfinished);
    }
}

void command_order_reach(CommandOrder *order, size_t command, DependencyKind stage)
{
    OrderNode *node = &order->nodes[command];
    /* Reaching a stage also reaches the earlier stages, which DependencyKind lists after it. */
    uint8_t news = (uint8_t)(low_bits(DEPENDENCY_KINDS) & ~low_bits(stage) & ~(uint64_t)node->reached);
    node->reached |= news;
    for (uint32_t number = node->first_edge; news && number; number = order->edges[number - 1].next) {
        if (news & bit(order->edges[number - 1].kind))
            end_wait(order, order->edges[number - 1].to);
    }
    if (!(news & bit(DEPENDS_ON_FINISH)))
        return;
    if (is_settled(node))
        settle(order, command);
    pass_finished(order);
    if (node->parent) {
        order->nodes[node->parent - 1].open_children[node->is_tail]--;
        check_finishing(order, node->parent - 1);
    }
}

bool command_order_is_early(const CommandOrder *order, size_t command)
{
    return order->nodes[command].unsettled != 0;
}

size_t command_order_find_cycle(const Workload *workload)
{
    CommandOrder order = {0};
    command_order_admit(&order, workload);
    for (size_t command = 0; command_order_take_ready(&order, &command);) {
        command_order_end(&order, command);
        while (command_order_take_finishing(&order, &command))
            command_order_reach(&order, command, DEPENDS_ON_FINISH);
    }
    size_t stuck = command_order_is_done(&order) ? 0 : order.first_unfinished + 1;
    command_order_free(&order);
    return stuck;
}

/* Decides which commands may start. When a command is admitted, stream order, the host's waits and its own
 * list of dependencies all become edges of one graph, so the cost is linear in the commands. Commands count
 * from 0 here. */
#ifndef SMSIM_TRACES_COMMAND_ORDER_H
#define SMSIM_TRACES_COMMAND_ORDER_H

#include "base/map.h"
#include "traces/workload.h"

typedef struct OrderNode OrderNode;
typedef struct OrderEdge OrderEdge;

typedef struct {
    uint32_t *commands;
    size_t count;
    size_t capacity;
} CommandList;

/* Zero-initialise it. */
typedef struct {
    OrderNode *nodes;
    size_t count;
    size_t capacity;
    OrderEdge *edges;
    size_t edge_count;
    size_t edge_capacity;
    size_t releases_seen;
    size_t first_unfinished;
    CommandList ready;
    CommandList finishing;
    CommandList settling;
    /* The commands in these three fields count from 1. */
    Map stream_tails;
    uint32_t default_stream_tail;
    uint32_t latest_host_wait;
    /* The commands of other blocking streams since the default stream's latest command. */
    CommandList blocking;
} CommandOrder;

/* Takes in the commands and the releases that the workload has gained. */
void command_order_admit(CommandOrder *order, const Workload *workload);
void command_order_free(CommandOrder *order);

/* Gives each command once, when it waits for nothing more. */
bool command_order_take_ready(CommandOrder *order, size_t *command);
/* The parent has made the call that launches this child. Returns false if there is no such child. */
bool command_order_launch_child(CommandOrder *order, size_t parent, size_t child);
/* The command's own work is done. Any of its children that has not been reported as launched now counts as
 * launched. */
void command_order_end(CommandOrder *order, size_t command);
/* Returns each command once, when its own work has ended, its children have finished and
 * command_order_is_early is false. The caller then calls command_order_reach with DEPENDS_ON_FINISH. */
bool command_order_take_finishing(CommandOrder *order, size_t *command);
/* The command has reached this stage, which lets the commands that wait for it go on. Repeating the call does
 * nothing. */
void command_order_reach(CommandOrder *order, size_t command, DependencyKind stage);
/* Whether it started on a trigger, and the kernel that gave it has not finished. */
bool command_order_is_early(const CommandOrder *order, size_t command);

static inline bool command_order_is_done(const CommandOrder *order)
{
    return order->first_unfinished == order->count;
}

/* Looks for a dependency cycle. Returns the first command that can never start, counted from 1, or 0. */
size_t command_order_find_cycle(const Workload *workload);

#endif

/* Which commands may start. The rules of streams, the host's waits and each command's own list all become
 * edges when a command is admitted, so the cost is linear in the commands. They are counted from 0 here. */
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
    /* These three count from 1. */
    Map stream_tails;
    uint32_t default_stream_tail;
    uint32_t latest_host_wait;
    CommandList blocking; /* of the other blocking streams, since the default stream's tail */
} CommandOrder;

/* Takes in the commands and the releases that the workload has gained. */
void command_order_admit(CommandOrder *order, const Workload *workload);
void command_order_free(CommandOrder *order);

/* Gives each command once, when it waits for nothing more. */
bool command_order_take_ready(CommandOrder *order, size_t *command);
/* The parent has made the call that launches this child. Returns false if there is no such child. */
bool command_order_launch_child(CommandOrder *order, size_t parent, size_t child);
/* The command's own work is done, and so all its children have been launched. */
void command_order_end(CommandOrder *order, size_t command);
/* Gives each command once, when it has ended, its children have finished and it is not early. The caller then
 * says that it has reached its finish. */
bool command_order_take_finishing(CommandOrder *order, size_t *command);
/* The command has got this far. Saying so again does nothing. */
void command_order_reach(CommandOrder *order, size_t command, DependencyKind stage);
/* Whether it started on a trigger, and the kernel that gave it has not finished. */
bool command_order_is_early(const CommandOrder *order, size_t command);

static inline bool command_order_is_done(const CommandOrder *order)
{
    return order->first_unfinished == order->count;
}

/* The first command that can never start, counted from 1, or 0. */
size_t command_order_find_cycle(const Workload *workload);

#endif

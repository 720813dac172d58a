/* Requests about the order of work. protocol.h explains the comment beside each. Commands count from 1, and
 * the reply to a request that makes one has its number in `command`. A host call's "gate" is the held command
 * that is released when the call has returned. */
#ifndef SMSIM_CUDA_REQUESTS_COMMANDS_H
#define SMSIM_CUDA_REQUESTS_COMMANDS_H

#include <stdbool.h>
#include <stdint.h>

#define COMMAND_REQUESTS(X)                                                                                  \
    X(REQUEST_MARK, serve_mark)       /* order; id: a MARK_; value: see MARK_CONDITION */                    \
    X(REQUEST_HOLD, serve_hold)       /* order */                                                            \
    X(REQUEST_RELEASE, serve_release) /* value: a held command; order: only its list */                      \
    X(REQUEST_QUERY, serve_query)     /* order: a stream, or one listed command */                           \
    X(REQUEST_TIME, serve_time)       /* value: a command -> value: picoseconds */                           \
    X(REQUEST_SLEEP, serve_sleep)     /* value: nanoseconds -> value: those that have passed */              \
    X(REQUEST_POLL, serve_poll)                                                                              \
    X(REQUEST_HOST_CALL, serve_host_call) /* order; value: a token; id: whether it is the device's work */   \
    X(REQUEST_NEXT_HOST_CALL, serve_next_host_call) /* value: last gate -> value: token; bytes: gate */      \
    X(REQUEST_MEMORY_OPERATIONS, serve_memory_operations) /* order; a list of MemoryOperation */

/* The kind of a marker, which decides the time that it takes. With MARK_CONDITION, `value` is the held
 * command that ends the conditional node. */
enum { MARK_PLAIN, MARK_GRAPH_LAUNCH, MARK_CONDITION };

/* These two match Ordering and DependencyKind. */
enum { AFTER_BLOCKING_STREAM, AFTER_OWN_STREAM, AFTER_ALL, AFTER_NOTHING };
enum { ON_FINISH, ON_TRIGGER, ON_BLOCKS_STARTED };

typedef struct {
    uint64_t command;
    uint32_t kind;
} After;

/* CUstreamBatchMemOpParams */
typedef struct {
    uint32_t operation;
    uint64_t address;
    uint64_t value;
    uint32_t flags;
    uint64_t unused[2];
} MemoryOperation;

enum {
    WAIT_VALUE_32 = 1,
    WRITE_VALUE_32,
    FLUSH_REMOTE_WRITES,
    WAIT_VALUE_64,
    WRITE_VALUE_64,
    MEMORY_BARRIER
};

/* A command's place in the order of work. */
typedef struct {
    uint64_t stream;
    uint32_t ordering;
    int32_t priority; /* lower is more urgent */
    bool host_waits;
    bool in_graph;
    uint32_t after_count;
    const After *after; /* further commands to wait for; the list follows the request */
} Order;

#endif

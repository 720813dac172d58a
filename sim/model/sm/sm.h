/* A streaming multiprocessor. Its parts each have a file:
 *
 *     code_cache ─► fetch ─► warp, dependences ─► subcore, scheduler ─► register_file ─► pipes
 *          └──────► constant   waiting, lineup        barrier            lsu ─► banks, coalescer ─► l1
 *                                                     warpgroup          texture ─────────────────►─┤
 *                                                     async ─► mbarrier, cluster, tma ────────────►─┘
 *                                                     grid_signals
 *
 * An SM touches only its own state. It talks to the GPU through its outboxes, its replies, its agenda and its
 * block lists.
 */
#ifndef SMSIM_SM_SM_H
#define SMSIM_SM_SM_H

#include "sim/model/policies/hooks.h"
#include "sim/model/sm/agenda.h"
#include "sim/model/sm/events.h"
#include "sim/model/sm/l1.h"
#include "sim/model/sm/lineup.h"
#include "sim/model/sm/register_file.h"
#include "sim/model/sm/timed_cache.h"
#include "sim/model/sm/tma.h"

enum { MAX_QUEUE_ENTRIES = 32 };

/* When each of the latest instructions leaves the queue. */
typedef struct {
    uint32_t oldest;
    Cycle leaves[MAX_QUEUE_ENTRIES];
} Queue;

/* Returns when there is room for another. */
static inline Cycle queue_enter(Queue *queue, uint32_t entries, Cycle leaves)
{
    queue->leaves[queue->oldest] = leaves;
    queue->oldest = queue->oldest + 1 == entries ? 0 : queue->oldest + 1;
    return queue->leaves[queue->oldest];
}

static inline Cycle queue_newest(const Queue *queue, uint32_t entries)
{
    return queue->leaves[(queue->oldest + entries - 1) % entries];
}

typedef struct {
    Warp *warp;
    Cycle cycle; /* it waits for the copies that issued before this */
    uint32_t copies_left;
    uint32_t offset; /* of the mbarrier */
} CopyWatch;

typedef struct {
    uint64_t line;
    uint32_t id;
} CodeRequest;

/* Orders all that happens in an SM: by cycle, and within one, arrivals and then each sub-core. */
typedef uint64_t Moment;
enum { MOMENTS_PER_CYCLE = 32, LOOK_AGAIN = MOMENTS_PER_CYCLE - 1 };

struct Subcore {
    _Alignas(CACHE_LINE_BYTES) Moment next_moment;
    Cycle horizon;    /* before this no warp retires, and the lineup's epoch lasts */
    Cycle first_exit; /* NEVER if none */
    Warp *warps;
    Moment turn; /* in each cycle */
    uint32_t index;
    uint32_t last_position;
    uint32_t next_choice; /* a greedy scheduler's, at the next moment if that is before the horizon */
    uint64_t occupied;
    uint64_t exiting; /* warps that know when they retire */
    uint64_t active;  /* two-level scheduling */
    Port memory_port;
    /* Of the instruction just issued, for an observer. */
    Cycle result_ready;
    Cycle sources_read;
    uint64_t l0_stream_line; /* the next to prefetch */

    Port pipes[GATE_COUNT + 1]; /* and NO_HALF */
    TimedCache l0;
    TimedCache operand_constants;
    Lineup lineup;
    RegisterFile registers;
    Queue shared_queue;
    Queue global_queue;

    uint64_t awaiting_code;
    Queue product_queue;
};

static inline Moment subcore_moment(const Subcore *subcore, Cycle cycle)
{
    return cycle * MOMENTS_PER_CYCLE + subcore->turn;
}

struct Sm {
    const GpuConfig *config;
    const Observer *observer; /* may be NULL */
    PolicyUnit *policies;     /* NULL if no plug-in has a hook in an SM */
    uint32_t index;
    uint32_t thread; /* that is running it */
    Cycle latest_cycle;
    Cycle next_cycle;
    Moment
        following; /* the first that is not the running sub-core's own, or LOOK_AGAIN if that has changed */
    Cycle next_arrival; /* of a reply, a block, or work for an asynchronous unit */
    uint32_t subcore_count;
    uint32_t warps_started;
    Subcore *subcores;
    Subcore *by_turn[MOMENTS_PER_CYCLE]; /* in a cycle; NULL for arrivals */

    Block *arriving; /* in order of start */
    Block *last_arriving;
    Block *resident;
    Block *finished; /* latest first */
    uint32_t latest_launch;
    bool has_plain_design;

    Port fp64_unit;
    Port texture_unit;
    Port lsu_port;
    Port shared_stage;
    Port l1_stage;
    Ticks shared_pass_time;
    Ticks l1_pass_time;
    Ticks l1_request_time;
    bool saturated;
    bool has_closed_gates; /* for that reason, a cycle later */
    L1 l1;

    TimedCache code_lines; /* instructions and constants */
    CodeRequest *code_requests;
    uint32_t code_request_count;
    size_t code_request_capacity;
    uint64_t code_stream_line;
    TimedCache load_constants;

    Agenda agenda;
    Tma tma;
    Cycle first_poll_deadline;
    CopyWatch *watches;
    size_t watch_count;
    size_t watch_capacity;
    Port cluster_port;
    ClusterMessage *cluster_outbox;
    size_t cluster_outbox_count;
    size_t cluster_outbox_capacity;
};

Sm *sm_new(const GpuConfig *config, uint32_t index);
void sm_free(Sm *sm);

/* Runs every cycle before `end`, jumping over those in which nothing happens. Returns how many steps that
 * took. */
uint64_t sm_advance(Sm *sm, Cycle end);

/* These are for a cycle that the SM has not run yet. Blocks must fit, and come in order of start. */
void sm_add_blocks(Sm *sm, Block *first, Block *last);
void sm_add_due(Sm *sm, Due due);

static inline void sm_expect_arrival(Sm *sm, Cycle cycle)
{
    sm->next_arrival = min_u64(sm->next_arrival, cycle);
    sm->next_cycle = min_u64(sm->next_cycle, cycle);
    sm->following = LOOK_AGAIN;
}

static inline InstrCounts *sm_counts(const Sm *sm, const TimedInstr *instr)
{
    return instr->counts[sm->thread];
}

static inline Counters *sm_counters(const Sm *sm, const Block *block)
{
    return &block->launch->sm_counters[sm->thread].counters;
}

static inline Port *sm_shared_stage(Sm *sm)
{
    return sm->config->l1_unified ? &sm->l1_stage : &sm->shared_stage;
}

/* For a run that is cut short: ends every resident warp's accounts at `end`. */
void sm_stop(Sm *sm, Cycle end);

void sm_retire_warp(Sm *sm, Warp *warp, Cycle now);

static inline void subcore_close_gate(Subcore *subcore, GateId gate, Cycle now, Cycle until)
{
    lineup_close_gate(&subcore->lineup, gate, now, until);
}

#endif

/* A streaming multiprocessor. Its parts each have a file:
 *
 *     code_cache ─► fetch, constant
 *                     │
 *                   warp, waits ◄─ dependences
 *                     │
 *                   subcore, scheduler ◄─ saturation
 *                     │
 *                   dispatch ─┬─► operands, register_file ─► pipes
 *                             ├─► lsu ─► banks, coalescer ──────────────────────► l1
 *                             ├─► texture ──────────────────────────────────────► l1
 *                             ├─► warpgroup
 *                             └─► effects ─┬─► barrier, grid_signals
 *                                          └─► async ─┬─► mbarrier, cluster, tma ─► l1
 *                                                     └─► tensor_queue, tensor_memory
 *
 * units.def lists the execution units, and timed_program binds each instruction to one.
 * An SM touches only its own state. It talks to the GPU through its outboxes, its replies, its agenda and its
 * block lists.
 */
#ifndef SMSIM_SM_SM_H
#define SMSIM_SM_SM_H

#include "sim/engine/rows/lineup.h"
#include "sim/model/policies/hooks.h"
#include "sim/model/policies/warp_schedulers.h"
#include "sim/model/sm/agenda.h"
#include "sim/model/sm/events.h"
#include "sim/model/sm/l1.h"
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

/* See tensor_queue.h. */
typedef struct {
    Queue waiting;
    Port operand_reads;
    Port cores;
} TensorQueue;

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

_Static_assert((int)GATE_COUNT <= LINEUP_GATES && (int)MAX_SUBCORE_WARPS == LINEUP_WARPS,
               "the lineup's size");

/* Orders all that happens in an SM: by cycle, and within a cycle, arrivals and then each sub-core in turn. */
typedef uint64_t Moment;
enum { MOMENTS_PER_CYCLE = 32, LOOK_AGAIN = MOMENTS_PER_CYCLE - 1 };

/* The choices of design that decide which steps a sub-core's cycle has. */
typedef struct {
    uint8_t subcores;
    uint8_t lineup_planes;
    uint8_t bank_pairs;
    uint8_t dispatch_units;
    uint8_t issue_cycles;
    uint8_t operand_collectors;
    bool is_greedy;
    bool has_register_hook;
    bool is_observed;
} SmShape;

struct Subcore {
    _Alignas(CACHE_LINE_BYTES) Port pipes[GATE_COUNT];
    Port light_half; /* of a split FP32 pipe */
    Moment next_moment;
    Moment turn;      /* in each cycle */
    Cycle first_exit; /* when a warp next retires; NEVER if none is known to */
    Cycle next_chore; /* before this, the sub-core runs only in cycles in which a warp can issue */
    Warp *warps;
    Port memory_port;
    /* Of the instruction just issued, for an observer. */
    Cycle result_ready;
    Cycle sources_read;

    uint64_t l0_stream_line;     /* the next to prefetch */
    const Subcore *next_in_turn; /* they form a ring */
    uint32_t index;
    uint64_t occupied;
    uint64_t exiting;   /* the warps that know when they retire */
    uint64_t suspended; /* those that have parked or ended since the scheduler's policy was last asked */
    TimedCache l0;
    TimedCache operand_constants;
    Lineup lineup;
    RegisterFile registers;
    Queue shared_queue;
    Queue global_queue;

    uint64_t awaiting_code;
    Queue product_queue;
    WarpSchedulerState scheduler_state;
    Cycle observed_until;
};

static inline Moment subcore_moment(const Subcore *subcore, Cycle cycle)
{
    return cycle * MOMENTS_PER_CYCLE + subcore->turn;
}

struct Sm {
    const GpuConfig *config;
    const Observer *observer; /* may be NULL */
    uint32_t index;
    uint32_t thread; /* that is running it */
    Cycle latest_cycle;
    Subcore *subcores;
    /* What is due after the running sub-core's turn. Whoever changes what is due sets it to LOOK_AGAIN. */
    Moment following;
    Moment limit; /* of the sub-cores' turns: the next arrival or the window's end */
    uint64_t steps;
    Cycle window_end;
    Cycle next_cycle;
    Cycle next_arrival; /* of a reply, a block, or work for an asynchronous unit */
    SmShape shape;
    uint32_t subcore_count;
    uint32_t warps_started;
    Subcore *by_turn[MOMENTS_PER_CYCLE]; /* NULL for a moment that is no sub-core's */
    PolicyUnit *policies;                /* NULL if no plug-in has a hook in an SM */

    Block *arriving; /* in order of start */
    Block *last_arriving;
    Block *resident;
    Block *finished; /* latest first */
    uint32_t l1_lines;

    Port shared_units[GATE_COUNT]; /* for the pipes that all sub-cores share */
    Port lsu_port;
    Port shared_stage;
    Port l1_stage;
    Ticks shared_pass_time;
    Ticks l1_pass_time;
    Ticks l1_transfer_time; /* in the data stage, for a sector on its way to or from L2 */
    Ticks l1_request_time;
    bool saturated;        /* it has no free MSHR */
    bool has_closed_gates; /* for that reason, which it does a cycle later */
    L1 l1;

    TimedCache code_lines; /* instructions and constants */
    CodeRequest *code_requests;
    uint32_t code_request_count;
    size_t code_request_capacity;
    uint64_t code_stream_line;
    TimedCache load_constants;

    Agenda agenda;
    Tma tma;
    TensorQueue tensor_queue;
    uint32_t claimed_columns; /* of tensor memory */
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

/* The first step of a cycle: replies, new blocks and the asynchronous units. The sub-cores run after it. */
void sm_take_arrivals(Sm *sm, Cycle now);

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

/* For an instruction that is issuing: closes the gate from the next cycle on. */
static inline void subcore_close_gate(Subcore *subcore, GateId gate, Cycle now, Cycle until)
{
    Lineup *lineup = &subcore->lineup;
    if (until > now + 1 && until > lineup_gate_opens(lineup, gate))
        lineup_delay_gate(lineup, lineup->plane_count, gate, until);
}

#endif

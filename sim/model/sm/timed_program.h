/* A program's instructions bound to one configuration: pipe, rate, latency and dependences, worked out once.
 *
 * Both ways of resolving dependences come down to slots, which a warp holds until a result is ready. With
 * control bits a slot is one of the six counters. With a scoreboard a register has two: one for its value,
 * and one for a memory instruction that has yet to read it. */
#ifndef SMSIM_SM_TIMED_PROGRAM_H
#define SMSIM_SM_TIMED_PROGRAM_H

#include "base/alloc.h"
#include "isa/sass/program.h"
#include "sim/model/config/gpu_config.h"
#include "sim/model/sm/gate.h"
#include "sim/model/sm/retiming.h"
#include "sim/model/stats/counters.h"
#include "traces/stream.h"

/* DEPBAR waits for all but the latest few groups of operations. A ring of slots holds the groups of each
 * counter, and one more those of each SassGroup. */
enum {
    RING_SLOTS = 16,
    COPY_RING = SASS_COUNTERS,
    BULK_RING,
    PRODUCT_RING,
    RING_COUNT,
    NO_RING = RING_COUNT
};
enum { NO_HALF = GATE_COUNT, NO_SLOT = UINT16_MAX, CODE_LINE_BYTES = 128 };
enum { NO_LAST_WAIT, WAIT_FOR_CONSTANT, WAIT_FOR_MBARRIER };

typedef struct {
    const uint16_t *slots;
    uint32_t count;
} SlotList;

/* The last slot takes the operands that the reuse cache has no place for. */
enum { MAX_REGISTER_BANKS = 16, REUSE_SLOTS = SASS_OPERAND_SLOTS + 1 };
enum { NEVER_KEPT = SASS_RZ, NOTHING_KEPT };

/* Of one register. A reuse entry holds one bank's part of an operand, so it is known by the operand's first.
 */
typedef struct {
    uint8_t reg;
    uint8_t bank;
    uint8_t slot;
    uint16_t sought; /* the operand, or NEVER_KEPT if an earlier part of it is in the same bank */
    uint16_t kept;   /* the operand if it stays in the entry, or NOTHING_KEPT */
} RegisterRead;

/* The reuse entries of two banks, which the host tests at once. */
typedef uint16_t ReuseEntries __attribute__((vector_size(2 * REUSE_SLOTS * sizeof(uint16_t))));

/* All of an instruction's reads of those. */
typedef struct {
    ReuseEntries sought; /* by its first read of each */
    ReuseEntries kept;   /* by its last */
    ReuseEntries untouched;
    uint64_t time_without_reuse[2];
} BankReads;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t executed;
    uint64_t thread_executed;
    uint64_t stalls[STALL_COUNT];
    Traffic traffic;
} InstrCounts;

/* The way from the dispatch unit to where an instruction executes. */
typedef enum __attribute__((packed)) {
    ROUTE_PIPE,
    ROUTE_SHARED_PIPE, /* one for all sub-cores */
    ROUTE_LSU,
    ROUTE_OWN_UNIT /* an LDC, a texture fetch or a wgmma */
} IssueRoute;

/* A call launches kernels only if its step names them. */
typedef enum __attribute__((packed)) {
    NO_SIGNAL,
    SIGNAL_TRIGGER,
    SIGNAL_AWAIT_GRIDS,
    SIGNAL_LAUNCH
} GridSignal;

/* How an instruction uses the load/store unit. */
typedef struct {
    Ticks port_time;         /* of its sub-core's */
    uint32_t release_cycles; /* from its start until its sources are read */
    AccessKind kind : 8;
    bool is_special;        /* it is a cp.async, or has a hint for L2 */
    uint8_t global_caching; /* a Caching */
    uint8_t word_bytes;     /* of each lane, for a load or store of at most a word; otherwise 0 */
} LsuUse;

/* What every instruction needs comes first. */
typedef struct {
    GateId gate;
    /* Where FP32 is split, the gates of its light and its heavy half. Otherwise NO_HALF and `gate`. */
    uint16_t heavy_gate;
    uint8_t light_gate;
    uint8_t throttle; /* the Stall for a closed gate */
    Ticks interval;
    const BankReads *bank_reads;
    uint32_t read_cycles;      /* in which its reads hold nothing up */
    uint32_t issue_gap_cycles; /* 0: the next instruction may pair with this one */
    uint32_t pc;
    uint32_t next_pc;
    /* If one instruction's `leads_to` is the next one's `reached_from`, the next waits only for the gap. They
     * are its line of code, unless there is more to it. */
    uint32_t leads_to;
    uint32_t reached_from;
    uint32_t idle_cycles; /* of the gap, after the cycle in which it issues */
    uint16_t yield;       /* NO_WARP if the scheduler may not stay with its warp, else 0 */
    IssueRoute route;
    uint8_t last_wait; /* after those for its slots */
    bool may_branch;
    /* Most instructions have none of these three, and skip the work. */
    bool checks_slots;
    bool has_effects; /* on slots, barriers or other units */
    bool may_hold;    /* its warp, for longer than its issue gap */

    uint8_t holder; /* the result stall and the pipe, as a slot records them */
    uint8_t ring;   /* the ring whose open group this joins */
    uint8_t waited_ring;
    uint8_t groups_left; /* how many of its latest groups may be unfinished */
    uint16_t guard_slot;
    GridSignal signal;
    uint32_t constant_address;
    SassClass class;
    Pipe pipe;
    Stall result_stall; /* what a consumer is charged while it waits; STALL_WAIT marks a fixed latency */
    uint32_t latency_cycles;
    uint16_t read_count;
    const RegisterRead *reads;
    SlotList needs;      /* must be free before issue */
    SlotList overwrites; /* likewise, unless in-order completion makes it safe */
    SlotList writes;     /* held until the result is ready */
    SlotList releases;   /* held until the sources are read */
    const SassInstr *sass;
    LsuUse lsu;

    _Alignas(BankReads)
        InstrCounts *counts[]; /* by thread, and then its reads by bank, its reads and its slots */
} TimedInstr;

typedef struct {
    const GpuConfig *config;
    const SassProgram *program;
    bool uses_control_bits;
    Retiming *retiming; /* NULL if the stall counts hold as they are */
    TimedInstr **instrs;
    uint32_t count;
    size_t capacity;
    /* Running blocks may still be using the arrays that `instrs` has outgrown. */
    TimedInstr **outgrown[STEP_INDEX_BITS];
    uint32_t outgrown_count;
    uint32_t threads;
    /* A thread's counts lie together, as the host's prefetchers would take a neighbour's from its core. */
    InstrCounts **count_arrays;
    size_t count_array_count;
    size_t count_array_capacity;

    /* Slots are numbered in order of first use, so that a warp's state stays small. 0 means not yet numbered.
     */
    uint32_t slot_count;
    uint16_t register_slots[SASS_REGISTER_COUNT];
    uint16_t counter_slots[SASS_COUNTERS];
    uint16_t ring_slots[RING_COUNT];
    uint8_t copy_counters;    /* those that LDGDEPBAR holds */
    uint8_t bulk_counters;    /* and UTMACMDFLUSH */
    uint8_t counted_counters; /* those that a DEPBAR lets stay above zero */
} TimedProgram;

/* `compiled_for` is the GPU that the program's stall counts assume. */
void timed_program_init(TimedProgram *timed, const SassProgram *program, const GpuConfig *config,
                        const GpuConfig *compiled_for, bool uses_control_bits, uint32_t threads);
/* Binds the instructions that the program has gained. */
void timed_program_update(TimedProgram *timed);
/* Adds all threads' counts to the first's, which is what the rest of smsim reads. */
void timed_program_merge_counts(TimedProgram *timed);
void timed_program_scale_counts(TimedProgram *timed, double factor);
void timed_program_add_counts(const TimedProgram *timed, Counters *counters);
void timed_program_free(TimedProgram *timed);

#endif

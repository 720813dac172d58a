/* A program's instructions bound to one configuration: pipe, rate, latency and dependences, worked out once.
 *
 * Both ways of resolving dependences come down to slots, which a warp holds until a result is ready. With
 * control bits a slot is one of the six counters. With a scoreboard a register has two: one for its value,
 * and one for a memory instruction that has yet to read it. */
#ifndef SMSIM_SM_TIMED_PROGRAM_H
#define SMSIM_SM_TIMED_PROGRAM_H

#include "base/alloc.h"
#include "isa/sass/program.h"
#include "sim/engine/rows/bank_pairs.h"
#include "sim/model/sm/retiming.h"
#include "sim/model/sm/units.h"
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
enum { NO_SLOT = UINT16_MAX, CODE_LINE_BYTES = 128 };

/* A bit for each of the waits in waits.c, and for each of the effects in effects.c. */
typedef uint32_t WaitSet;
typedef uint16_t EffectSet;

typedef struct __attribute__((packed, aligned(4))) {
    const uint16_t *slots;
    uint32_t count;
} SlotList;

enum { MAX_REGISTER_BANKS = 16 };
enum { NEVER_KEPT = SASS_RZ, NOTHING_KEPT };

/* The read of one register. Each bank has a reuse entry for each of the operand slots A, B and C. An entry
 * holds its bank's part of an operand, and is tagged with the operand's first register. */
typedef struct {
    uint8_t reg;
    uint8_t bank;
    uint8_t slot;    /* SASS_OPERAND_SLOTS for any later operand, which is never kept */
    uint16_t sought; /* the operand, or NEVER_KEPT if an earlier part of it is in the same bank */
    uint16_t kept;   /* the operand if it stays in the entry, or NOTHING_KEPT */
} RegisterRead;

typedef struct {
    _Alignas(CACHE_LINE_BYTES) uint64_t executed;
    uint64_t thread_executed;
    uint64_t stalls[STALL_COUNT];
    Traffic traffic;
} InstrCounts;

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

/* The fields are grouped by the lines of the host's cache. The first line is seldom needed, the second is for
 * dependences, and every issue reads the last two.
 */
typedef struct TimedInstr {
    const SassInstr *sass;
    LsuUse lsu;
    const RegisterRead *reads;
    const BankReads *more_bank_reads; /* for the banks after the first two */
    Ticks busy_time;                  /* as in UnitUse */
    uint32_t next_pc;
    SassClass class;
    uint16_t read_count;
    GridSignal signal;
    bool may_branch;

    SlotList needs;      /* must be free before issue */
    SlotList overwrites; /* likewise, unless in-order completion makes it safe */
    SlotList writes;     /* held until the result is ready */
    SlotList releases;   /* held until the sources are read */
    uint32_t latency_cycles;
    uint32_t constant_address;
    Pipe pipe : 8;
    Stall result_stall : 8; /* as in UnitUse */
    uint8_t holder;         /* the result stall and the pipe, as a slot records them */
    uint8_t ring;           /* the ring whose open group this joins */
    uint8_t waited_ring;
    uint8_t groups_left;   /* how many of its latest groups may be unfinished */
    bool tracks_registers; /* otherwise its slots are all counters */
    uint16_t guard_slot;

    _Alignas(CACHE_LINE_BYTES) BankReads bank_reads;

    Ticks interval;
    struct TimedInstr *follower; /* the next in the program */
    uint32_t follower_index;     /* NO_FOLLOWER if that was not known when this was bound */
    WaitSet waits_before_follower;
    uint32_t issue_gap_cycles; /* 0: the next instruction may pair with this one */
    uint32_t read_time;        /* in which its reads hold nothing up, in BANK_TIME_PER_CYCLE */
    uint32_t pc;
    EffectSet effects;
    uint16_t heavy_gate; /* GATE_FMA_HEAVY for either half of a split pipe, and otherwise `gate` */
    bool may_take_light; /* the light half */
    GateId gate;
    uint8_t throttle; /* the Stall for a closed gate */
    IssueRoute route;
    uint8_t yield;         /* as for lineup_end_issue */
    InstrCounts *counts[]; /* by thread */
} TimedInstr;

#define NO_FOLLOWER UINT32_MAX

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
    bool claims_columns;      /* of tensor memory */
    bool runs_on_pairs;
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

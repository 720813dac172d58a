/* A kernel launch, its blocks and their warps, as an SM sees them. */
#ifndef SMSIM_SM_BLOCK_H
#define SMSIM_SM_BLOCK_H

#include "sim/engine/rows/address_shapes.h"
#include "sim/model/sm/slot.h"
#include "sim/model/sm/timed_program.h"
#include "traces/stream.h"

#include <stdatomic.h>

enum { MAX_BUFFER_ENTRIES = 8 };

/* What each host thread keeps for itself of a launch. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) Counters counters;
    AddressShapes shared_accesses;
} ThreadShare;

typedef struct {
    uint32_t number;
    uint32_t block_warps;
    uint32_t cluster_blocks; /* 0 without clusters */
    uint32_t registers;
    bool wide_banks;
    L2Window window;
    uint64_t address_base; /* keeps apart the memory of inputs that share the GPU */
    TimedProgram program;
    ThreadShare *sm_counters;  /* by thread */
    Counters *memory_counters; /* only for requests to carry */
    bool code_in_l2;
    atomic_bool guessed_barrier;
    atomic_bool hid_transfers; /* the source did not say what a bulk copy moves */
    atomic_bool hid_products;  /* nor a tcgen05.mma's shape */
} Launch;

typedef struct Block Block;
typedef struct Subcore Subcore;

/* What a warp is parked on, when it cannot yet know how long it will wait. */
typedef enum __attribute__((packed)) {
    PARKED_NOT,
    PARKED_ON_MEMORY,
    PARKED_ON_CODE,
    PARKED_ON_RELEASE,
    PARKED_ON_MBARRIER,
    PARKED_ON_WARPGROUP
} Parked;

/* In order of use. Most instructions touch only the first two lines of the host's cache, and memory
 * instructions the third. */
typedef struct {
    _Alignas(CACHE_LINE_BYTES) TimedInstr *instr; /* the next to issue or, once exiting, the last issued */
    WarpStream *stream;
    Slot *slots;
    Subcore *subcore;
    Cycle charged_until; /* every cycle before this has its state */
    Cycle
        earliest; /* when its waits so far end; unlike charged_until, it can be the cycle of its last issue */
    uint32_t position;    /* in the sub-core */
    uint32_t code_line;   /* the one that it is fetching from, counted from first_code_line */
    uint16_t reuse_owner; /* see register_file.h */
    uint16_t issues;      /* modulo 2^16 */
    bool exiting;
    bool is_blocked; /* by the instruction just issued, until another part releases it */
    Parked parked;
    bool fencing;

    uint32_t latest_issues[MAX_BUFFER_ENTRIES]; /* the low bits of their cycles */
    Cycle fetch_from;                           /* nothing is fetched before this */
    uint64_t first_code_line;                   /* of its launch */
    Block *block;                               /* NULL while the warp's place is free */
    uint32_t last_code_line;
    uint8_t parked_stall;
    uint8_t hold_stall;
    uint8_t index;           /* in the block */
    bool has_read_registers; /* kept only for a register cache */

    Cycle drained;        /* when its finished loads are written and its stores have left */
    Cycle memory_started; /* when its latest memory instruction got to the data stage */
    Cycle hold_until;     /* a wait that the instruction just issued imposes */
    Cycle start;
    const TimedInstr *parked_after; /* these two are where it goes on when it is woken */
    WaitSet waits_left;
    uint32_t serial; /* tells it from earlier warps in the same place */
    uint32_t loads_in_flight;
    uint32_t stores_in_flight;
    uint32_t copies_in_flight;

    Cycle awake_since; /* its start, or when it was last woken; kept only if the scheduler goes by it */
    Cycle copies_landed;
    Cycle poll_deadline; /* 0 unless its try_wait has been held back */
    uint32_t registers;  /* of each lane */
    uint16_t wanted_registers;
    uint8_t open_groups[RING_COUNT];
} Warp;

typedef struct {
    uint64_t arrived; /* by warp index */
    uint64_t waiting;
    uint32_t arrivals;
    uint32_t expected; /* 0: every running warp */
    bool uncertain;
    Cycle latest;
} Barrier;

/* Only the GPU changes this, between windows. It goes with its last block. */
typedef struct {
    Block *blocks[MAX_CLUSTER_BLOCKS]; /* by rank; NULL once freed */
    uint64_t running;                  /* masks of ranks */
    uint64_t arrived;
} Cluster;

/* The last two go to the front end. */
typedef enum {
    CLUSTER_MBARRIER,
    CLUSTER_ARRIVAL,
    CLUSTER_DEPARTURE,
    GRID_TRIGGER,
    GRID_LAUNCH
} ClusterMessageKind;

typedef struct {
    Cycle cycle; /* when it was sent */
    ClusterMessageKind kind;
    uint32_t rank; /* of the mbarrier's block, or else of the sender */
    union {
        struct {
            Cycle arrival;
            Cluster *cluster;
            uint32_t offset;
        };
        struct {
            const Block *sender;
            uint32_t first_child; /* a command, from 1 */
            uint32_t children;
        };
    };
} ClusterMessage;

struct Block {
    Launch *launch;
    TraceBlock *trace;
    TimedInstr *const *instrs; /* the program, as far as it had been read */
    uint64_t number;
    Cycle start;
    Cycle end;
    uint64_t policy_note; /* from a plug-in in its SM, for the block scheduler */
    uint32_t sm;
    uint32_t l1_lines; /* what its carve-out leaves */
    uint32_t code_end_pc;
    bool is_first_on_sm; /* of its launch */
    Block *next;         /* in the SM's arriving, resident or finished list */
    Cycle busy_since;    /* since when its SM has had a block of this launch */

    uint64_t running; /* warps that have not exited */
    uint32_t resident_warps;
    uint32_t barriers_in_use;
    Barrier barriers[SASS_BARRIERS];
    Cluster *cluster;
    uint32_t rank;
    uint32_t spare_registers;
    uint64_t
        at_cluster_barrier; /* these are masks of warps too; the cluster has not been told of the first yet */
    uint64_t in_cluster_phase; /* arrived, and not released */
    uint64_t waiting_for_cluster;
    uint64_t waiting_for_registers;
    uint64_t waiting_for_warpgroup;
    uint64_t waiting_for_grids;
    uint64_t waiting_for_columns;
    uint64_t polling;
    uint32_t columns; /* of tensor memory, that it holds */
    uint32_t wanted_columns;
    Cycle columns_since;
    bool may_claim_columns;
    bool claims_for_pair;
    bool is_early; /* griddepcontrol.wait holds its warps */
    bool has_triggered;
    Warp *warps[MAX_BLOCK_WARPS];
    uint32_t warp_slots;
    Slot slots[];
};

/* Takes over the trace. The launch's program must hold all of the block's instructions. */
Block *block_new(Launch *launch, TraceBlock *trace);
/* `previous` is the cluster of the block before it. */
void block_join_cluster(Block *block, Cluster *previous);
void block_free(Block *block);

#endif

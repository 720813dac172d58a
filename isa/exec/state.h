/* What a running kernel consists of. The executor knows nothing of timing but the cycle that it is told. */
#ifndef SMSIM_EXEC_STATE_H
#define SMSIM_EXEC_STATE_H

#include "base/numeric.h"
#include "base/text.h"
#include "isa/exec/device_memory.h"
#include "isa/exec/program.h"

/* Generic addresses reach shared and local memory through these. */
#define SHARED_WINDOW 0x7f0000000000ULL
#define LOCAL_WINDOW 0x7f0100000000ULL
/* Before Volta, code assumes that they lie below 4 GiB. */
#define LOW_SHARED_WINDOW 0xfe000000ULL
#define LOW_LOCAL_WINDOW 0xff000000ULL
enum {
    WINDOW_BYTES = 1 << 24,
    STACK_TOP = WINDOW_BYTES - 1024,
    CONVERGENCE_BARRIERS = 16,
    MAX_EXEC_WARPS = 32,
    SHARED_LOCKS = 1024,
    ALLOCATION_HINTS = 32
};

typedef struct Checker Checker;
typedef struct CheckedLaunch CheckedLaunch;
typedef struct DeviceServices DeviceServices;
typedef struct DeviceRuntime DeviceRuntime;

/* What all launches of a program share. */
typedef struct {
    DeviceMemory memory;
    uint32_t sm_version; /* the GPU's, which may be newer than the code's */
    double clock_mhz;
    uint32_t sms;
    uint32_t sm_warps;
    uint32_t reserved_shared_bytes;
    uint64_t stack_limit_bytes;
    uint64_t heap_limit_bytes;
    uint64_t printf_limit_bytes;
    bool allow_out_of_bounds;
    bool is_dry; /* a copy whose results nobody will read */
    bool has_skipped_products;
    bool may_skip_products;     /* for --timing-only */
    uint64_t products_computed; /* multiply-adds of wgmma, while that is set */
    /* Whether the program can be writing pinned or managed memory now. NULL if there is no program. */
    bool (*host_may_write)(const void *host);
    const void *host;
    DeviceServices *services; /* likewise */
    Checker *checker;         /* for --check; otherwise NULL */

    uint64_t external_calls;
    uint64_t handles_made; /* of streams and events, by kernels */
    bool has_printed;
    bool has_used_heap;
    Text printed;
    Text failed_assertions;
    SmsimError fault; /* the first; it stops every launch */
    bool fault_is_assertion;
    Warnings *warnings;
} ExecDevice;

static inline void exec_device_free_output(ExecDevice *device)
{
    free(device->printed.data);
    free(device->failed_assertions.data);
}

typedef struct ExecCluster ExecCluster;
typedef struct WriteBuffer WriteBuffer;
typedef struct ClusterFates ClusterFates;

typedef struct {
    ExecDevice *device;
    const ExecProgram *program;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3];
    uint32_t cluster_blocks; /* 0 in a launch without clusters */
    ExecCluster *open_cluster;
    bool is_timed;         /* the default for its blocks; exec_blocks_start_untimed overrides it */
    uint32_t shared_start; /* what a block may touch */
    uint32_t shared_end;
    uint32_t shared_total;
    uint32_t stack_bytes;
    ConstantBank banks[CONSTANT_BANKS];
    uint64_t own_memory; /* bank 0 and a cooperative launch's workspace, in device memory */
    Lanes *pool;
    Lanes *thread_ids;      /* by warp, and then by axis */
    WriteBuffer *writes;    /* if set, writes to global memory wait there */
    DeviceRuntime *runtime; /* made when the grid first calls it */
    CheckedLaunch *checked; /* NULL unless it is checked */
    ClusterFates *fates;    /* NULL if no cluster can be cancelled; see launch_control.h */
    const void *owner;      /* the caller's, for its services */
} ExecLaunch;

typedef enum {
    SPLIT_READY,
    SPLIT_AT_BSYNC,
    SPLIT_AT_WARPSYNC,
    SPLIT_BEFORE_BARRIER,
    SPLIT_AFTER_BARRIER
} SplitState;

/* Lanes that have left the active path. */
typedef struct {
    uint32_t lanes;
    uint32_t index; /* of their next instruction */
    SplitState state;
    uint32_t awaited; /* a convergence barrier, or WARPSYNC's mask */
} Split;

/* Before Volta. A divergence is resumed, but never waited for. */
typedef enum {
    STACK_SYNC,
    STACK_BREAK,
    STACK_CONTINUE,
    STACK_CALL,
    STACK_EXIT,
    STACK_DIVERGENCE
} StackReason;

typedef struct {
    uint32_t lanes;
    uint32_t index; /* at which they go on */
    StackReason reason;
} StackEntry;

typedef enum { FLAG_ZERO, FLAG_SIGN, FLAG_CARRY, FLAG_OVERFLOW, FLAG_SECOND_CARRY, FLAG_COUNT } Flag;

/* What an instruction tells its caller: addresses or, for a barrier or a sleep, its run-time operands. */
typedef struct {
    uint32_t lanes;
    bool has_values;
    bool strided;        /* values are a base and a stride; otherwise one for each of `lanes` */
    bool is_transfer;    /* instead of values, it has a BulkTransfer */
    bool changed_memory; /* set by atomics only */
    MemorySpace space;
    uint64_t *values; /* the caller's, with room for WARP_LANES */
} ExecOutcome;

typedef struct ExecBlock ExecBlock;
typedef struct Delivery Delivery;
typedef struct MemoryLog MemoryLog;

/* A warp's asynchronous copies that have not landed, oldest first. */
typedef struct {
    Delivery *first;
    Delivery *last;
    uint32_t made;
    uint32_t closed_groups[GROUP_KINDS];
    uint32_t awaited_groups[GROUP_KINDS];
} WarpCopies;

struct ExecWarp {
    uint32_t index; /* of the next instruction */
    uint32_t active;
    uint32_t alive;
    uint32_t split_count;
    const ExecInstr *code;
    Lanes *files[FILE_COUNT];
    ExecOutcome outcome;
    uint32_t predicates[PREDICATE_COUNT];
    bool is_quiet; /* the caller wants the addresses of global accesses only */

    ExecLaunch *launch;
    ExecBlock *block;
    uint32_t number; /* in its block */
    bool at_barrier;
    uint32_t barrier_result;
    uint32_t cluster_phase;  /* at which it last arrived */
    uint32_t product_groups; /* of wgmma, that it has closed */
    uint32_t awaited_product_groups;
    uint32_t yields;
    uint32_t backward_branches;
    uint8_t *stacks; /* made on first use */
    struct PendingProducts
        *products; /* the results of wgmma until its wait; one allocation, made on first use */

    /* The caller keeps these up to date. */
    uint64_t cycle;
    uint32_t sm;
    uint32_t place; /* in the SM */

    uint32_t flags[FLAG_COUNT]; /* each a mask of lanes */
    StackEntry *stack;
    uint32_t stack_depth;
    size_t stack_capacity;

    WarpCopies copies;
    uint32_t convergence[CONVERGENCE_BARRIERS];
    uint32_t after_collective[WARP_LANES];
    Split splits[WARP_LANES]; /* last, as a new warp need not clear them */
};

typedef struct {
    uint32_t arrived; /* by warp */
    uint32_t waiting;
    uint32_t arrivals;
    uint32_t expected; /* 0: every running warp */
    uint32_t voters;
    uint32_t votes;
    uint32_t reduction;
} ExecBarrier;

typedef struct {
    uint32_t offset;
    uint32_t arrivals;
    uint32_t transactions;
    bool drops_out;
    bool is_sm80;
    /* What lands with it: data of its own, or a warp's first few copies. */
    Delivery *data;
    ExecWarp *copier;
    uint32_t copies;
} MbarrierUpdate;

/* What another part keeps about a block until the block ends. */
typedef struct Attachment {
    void (*release)(struct Attachment *attachment, const ExecBlock *block);
} Attachment;

struct ExecBlock {
    uint32_t id[3];
    uint32_t warp_count;
    uint32_t running;
    uint8_t *shared;
    uint64_t first_due; /* no copy of its warps lands before this cycle */
    void *storage;
    Lanes *sink; /* for results that nothing reads */
    bool is_timed;
    MemoryLog *log;   /* set while it runs ahead of its turn */
    uint64_t written; /* the allocations that it has written, as a mask of device_memory_bit */
    uint32_t allocation_hints[ALLOCATION_HINTS]; /* where an instruction last found its addresses */
    uint64_t tiles_multiplied; /* each takes the host about as long as 30 other instructions */
    uint32_t open_barriers;    /* a mask of those at which some warp has arrived */
    ExecBarrier barriers[SASS_BARRIERS];
    ExecCluster *cluster;
    uint32_t rank;
    uint32_t at_cluster_barrier; /* masks of warps */
    uint32_t waiting_for_cluster;
    uint32_t waiting_for_warpgroup;
    MbarrierUpdate *updates; /* on their way here, oldest first */
    size_t update_count;
    size_t update_capacity;
    struct TensorMemory *tensor_memory; /* made when it first claims columns */
    Attachment *attachment;             /* may be NULL */
    uint64_t locks[SHARED_LOCKS / 64];
    ExecWarp warps[];
};

/* Stops the device, naming kernel, PC, source line, block and lane. Only the first fault counts. */
void exec_fault(ExecWarp *warp, const ExecInstr *in, uint32_t lane, const char *remedy, const char *cause,
                ...) PRINTF_LIKE(5);
/* Faults. Only code from a damaged file gets there. */
__attribute__((cold)) void exec_stop_at_end_of_code(ExecWarp *warp);
/* "file.cu:12", or the program's name where there are no source lines. */
Place exec_place(const ExecWarp *warp, const ExecInstr *in);
void exec_thread_id(const ExecWarp *warp, uint32_t lane, uint32_t id[3]);

#endif

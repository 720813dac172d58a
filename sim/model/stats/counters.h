/* What the model counts for each kernel. */
#ifndef SMSIM_STATS_COUNTERS_H
#define SMSIM_STATS_COUNTERS_H

#include "base/cycles.h"
#include "sim/model/stats/policy_counters.h"
#include "sim/model/stats/stalls.h"

/* Nsight Compute's pipes. FMA is the whole FP32 pipe, both halves where it is split. */
typedef enum {
    PIPE_ALU,
    PIPE_FMA,
    PIPE_FP16,
    PIPE_FP64,
    PIPE_XU,
    PIPE_TENSOR,
    PIPE_UNIFORM,
    PIPE_CBU,
    PIPE_ADU,
    PIPE_LSU,
    PIPE_TEX,
    PIPE_NONE,
    PIPE_COUNT = PIPE_NONE
} Pipe;

const char *pipe_name(Pipe pipe);

typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC, ACCESS_REDUCTION, ACCESS_KINDS } AccessKind;

/* What a DRAM request finds open in its bank: its own row, none, or another. */
typedef enum { ROW_HIT, ROW_MISS, ROW_CONFLICT, ROW_OUTCOMES } RowOutcome;

typedef struct {
    uint64_t requests; /* warp instructions */
    uint64_t sectors;
    uint64_t hit_sectors;
} L1Counters;

/* What one instruction asked of memory, over all its executions. */
typedef struct {
    uint64_t passes; /* through shared memory or L1 */
    uint64_t conflicts;
    uint64_t sectors;
    uint64_t excess_sectors; /* beyond what its bytes would fill */
    uint64_t l2_sectors;     /* that went on to L2 */
} Traffic;

typedef struct {
    uint64_t warp_instructions;
    uint64_t thread_instructions;
    uint64_t warp_cycles;      /* from each warp's start to its retirement, counted apart from the stalls */
    uint64_t sm_active_cycles; /* summed over the SMs */
    uint64_t stalls[STALL_COUNT];
    uint64_t pipe_instructions[PIPE_COUNT];
    Ticks pipe_busy[PIPE_COUNT]; /* summed over the sub-cores */
    uint64_t pipe_lanes[PIPE_COUNT];
    uint64_t register_accesses; /* of one lane to one register */
    uint64_t tensor_work;       /* in FP16 multiply-adds */

    uint64_t tensor_memory_accesses;      /* of one 32-bit cell */
    uint64_t tensor_memory_column_cycles; /* for which columns were allocated */

    uint64_t shared_passes[ACCESS_KINDS];
    uint64_t shared_conflicts[ACCESS_KINDS];
    uint64_t async_passes; /* of shared memory, for cp.async and st.async */
    uint64_t async_conflicts;
    uint64_t warpgroup_passes; /* of shared memory, for the operands of wgmma and tcgen05 */
    L1Counters global[ACCESS_KINDS];
    L1Counters local[ACCESS_KINDS];
    L1Counters texture;
    uint64_t l2_sectors[ACCESS_KINDS];
    uint64_t l2_hit_sectors;
    uint64_t l2_pending_hit_sectors; /* of the hits, those whose data was still on its way */
    uint64_t l2_stalled_requests;    /* that waited at a slice with no free miss entry */
    uint64_t l2_stall_cycles;        /* summed over those */
    uint64_t tlb_l1_misses;
    uint64_t tlb_walks;
    uint64_t tlb_wait_cycles;              /* summed over the requests */
    uint64_t l2_far_sectors[ACCESS_KINDS]; /* that went on to the other partition */
    uint64_t die_sectors;                  /* of those, the ones that went to another die */
    uint64_t dram_read_bytes;
    uint64_t dram_write_bytes;
    uint64_t dram_reads[ROW_OUTCOMES]; /* requests, each for some sectors of a line */
    Ticks dram_queue_time;             /* of reads: from their arrival to their first burst */
    uint64_t dram_read_cycles;         /* from their arrival to their data reaching L2 */
    uint64_t host_sectors;             /* of l2_sectors, those in the host's memory */
    uint64_t link_read_bytes;          /* from the host's memory, migrations included */
    uint64_t link_write_bytes;
    uint64_t page_faults;
    uint64_t fault_batches;
    uint64_t migrated_bytes;
    PolicyCounters policy;
} Counters;

#endif

/* A block, or the blocks of one cluster, running without the timing model. Its warps take turns in one fixed
 * order. Where the caller stops and resumes it, and who watches it, changes nothing in that order. */
#ifndef SMSIM_LIVE_UNTIMED_GROUP_H
#define SMSIM_LIVE_UNTIMED_GROUP_H

#include "isa/exec/memory_log.h"
#include "traces/live/live_state.h"
#include "traces/untimed_blocks.h"

/* What all groups of one run have in common. */
typedef struct {
    LiveReader *reader;
    ExecLaunch *launch;
    uint32_t size; /* blocks in a group */
    bool counts_mix;
    bool keeps_lines;
    bool is_dry;
    uint64_t most_instructions; /* in a dry run */
} GroupPlan;

/* The blocks of a group that has ended, for the next one to use again. Zeros mean none. */
typedef struct {
    ExecBlock *blocks[MAX_CLUSTER_BLOCKS];
} SpareBlocks;

typedef enum {
    GROUP_UNSTARTED,
    GROUP_RUNNING,
    GROUP_NEEDS_ORDER, /* it cannot go on while it has a log */
    GROUP_GIVES_WAY,   /* it may be waiting for another group */
    GROUP_STUCK,       /* all its warps are at barriers */
    GROUP_FAILED,      /* the device has a fault, or its log is spoiled */
    GROUP_ENDED,
} GroupState;

typedef struct {
    TraceBlock watched; /* for standstill.h */
    ExecBlock *exec;
    LiveBlock *recorded;
    SpinWatch *spin;
    uint64_t warp_steps[MAX_EXEC_WARPS];
} GroupMember;

/* Where the turns have got to. A pass gives every warp one. */
typedef struct {
    uint32_t member;
    uint32_t warp;
    uint32_t steps; /* of this turn */
    bool has_read_shared;
    bool has_tried; /* an atomic */
    bool may_retry;
    bool pass_has_moved;
    bool pass_waits_for_grid;
    uint32_t until_sample;
    uint64_t gave_way_at; /* in instructions */
} GroupTurn;

typedef struct {
    const GroupPlan *plan;
    GroupState state;
    GroupTurn turn;
    uint64_t effort;     /* the host's work so far, in plain instructions */
    uint64_t polls;      /* turns that ended in a wait */
    uint64_t idle_polls; /* those since its last access to global memory */
    uint64_t written;    /* allocations, as in memory_log.h */
    bool has_log;
    MemoryLog log;
    TouchedLines lines;
    BlockWork work;
    uint64_t step[STEP_MAX_WORDS];
    GroupMember members[];
} UntimedGroup;

UntimedGroup *group_new(const GroupPlan *plan);
/* It must have no blocks. */
void group_free(UntimedGroup *group);

/* Forgets what it has done, and makes it the group of these blocks. */
void group_assign(UntimedGroup *group, uint64_t first_block);
/* With a `log`, which is its own, it leaves global memory alone. */
void group_start(UntimedGroup *group, MemoryLog *log, SpareBlocks *spare);
/* From now on it uses global memory itself. */
void group_drop_log(UntimedGroup *group);
/* Runs it for about `effort` more, or until its state changes. Its clock reads `cycle` plus its instructions.
 */
void group_run(UntimedGroup *group, uint64_t effort, uint64_t cycle);
/* Gives up its blocks, if it has any, whether or not they have ended. */
void group_release(UntimedGroup *group, SpareBlocks *spare);
void spare_blocks_free(SpareBlocks *spare);

uint64_t group_longest_warp(const UntimedGroup *group);
/* For one that is GROUP_STUCK. It is a fault. */
void group_report_barriers(const UntimedGroup *group);

#endif

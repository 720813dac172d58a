/* A group is one block, or the blocks of one cluster, running without the timing model. Its warps take turns
 * in a fixed order. Stopping and resuming the group, recording it or watching it does not change that order.
 *
 * Effort measures the host's work, in units of one plain (arithmetic) instruction. A dry run executes a group
 * only to count its work, and leaves global memory unchanged. */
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
    uint64_t most_instructions; /* of a group; only a dry run has a limit */
} GroupPlan;

/* The blocks of a group that has ended, for the next one to use again. Zeros mean none. */
typedef struct {
    ExecBlock *blocks[MAX_CLUSTER_BLOCKS];
} SpareBlocks;

typedef enum {
    GROUP_UNSTARTED,
    GROUP_RUNNING,
    GROUP_NEEDS_ORDER, /* it cannot go on speculatively, and must wait for its turn */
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

/* The position in the order of turns. A pass gives every warp of the group one turn. */
typedef struct {
    uint32_t member;
    uint32_t warp;
    uint32_t steps;                /* of this turn */
    uint32_t roles_seen;           /* in this turn */
    bool has_tried;                /* a test-and-set atomic, in this turn */
    uint32_t branches_after_phase; /* that may still go back; 0 until it has passed a wait for an mbarrier */
    bool may_retry;

    bool pass_waits_for_grid;
    uint32_t until_sample;
    uint64_t pass_start; /* these two count the group's instructions */
    uint64_t gave_way_at;
    uint64_t cycle; /* its clock reads this plus its instructions */
} GroupTurn;

typedef struct {
    const GroupPlan *plan;
    GroupState state;
    GroupTurn turn;
    uint64_t effort;     /* the host's work so far, in plain instructions */
    uint64_t polls;      /* turns that ended in a wait */
    uint64_t idle_polls; /* polls since the group's last access to global memory */
    uint64_t written;    /* allocations, as in memory_log.h */
    bool has_log;
    bool ran_ahead;
    MemoryLog log;
    TouchedLines lines;
    BlockWork work;
    uint64_t step[STEP_MAX_WORDS];
    GroupMember members[];
} UntimedGroup;

UntimedGroup *group_new(const GroupPlan *plan);
/* Call group_release first. */
void group_free(UntimedGroup *group);

/* Resets the group to GROUP_UNSTARTED, for the blocks from `first_block` on. */
void group_assign(UntimedGroup *group, uint64_t first_block);
/* `log` is NULL or &group->log. With a log, writes to global memory go to the log instead. */
void group_start(UntimedGroup *group, MemoryLog *log, SpareBlocks *spare);
/* From now on the group writes to global memory directly. */
void group_drop_log(UntimedGroup *group);
/* Runs the group for about `effort` more, or until its state changes. A warp that reads the clock gets
 * `cycle` plus the number of instructions that the group has executed. */
void group_run(UntimedGroup *group, uint64_t effort, uint64_t cycle);
/* Gives up its blocks, if it has any, whether or not they have ended. */
void group_release(UntimedGroup *group, SpareBlocks *spare);
void spare_blocks_free(SpareBlocks *spare);

uint64_t group_longest_warp(const UntimedGroup *group);
/* Raises the deadlock fault for a group that is GROUP_STUCK. */
void group_report_barriers(const UntimedGroup *group);

#endif

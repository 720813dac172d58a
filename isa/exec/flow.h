/* Independent thread scheduling. A warp has one active path; lanes that leave it wait as splits, ready or
 * blocked. Paths join only where the code asks: at BSYNC, WARPSYNC and BAR. */
#ifndef SMSIM_EXEC_FLOW_H
#define SMSIM_EXEC_FLOW_H

#include "isa/exec/state.h"

static inline uint32_t read_predicate(const ExecWarp *warp, Predicate predicate)
{
    return warp->predicates[predicate.index] ^ (0U - predicate.inverted);
}

/* An instruction's `kind`. */
enum { WARPSYNC_PLAIN, WARPSYNC_EXCLUSIVE, WARPSYNC_COLLECTIVE };

/* Moves some active lanes off the path. Call flow_continue afterwards. */
void flow_set_aside(ExecWarp *warp, Split split);
/* If no lane is active, picks the next path. */
void flow_continue(ExecWarp *warp);
void flow_branch(ExecWarp *warp, uint32_t lanes, uint32_t target);
void flow_yield(ExecWarp *warp);

/* Each makes ready the lanes whose wait is over. */
void flow_check_bsync(ExecWarp *warp, uint32_t barrier);
void flow_check_warpsync(ExecWarp *warp);
void flow_release(ExecWarp *warp, SplitState state);

/* Before a BAR, lets the warp's other paths catch up. */
void flow_gather_for_barrier(ExecWarp *warp);

/* Tells the block's barriers that the warp has ended. */
void barrier_leave_block(ExecWarp *warp);
/* Holds the warp until each warp of its warpgroup has closed so many groups of wgmma. */
void barrier_await_warpgroup(ExecWarp *warp, uint32_t product_groups);
/* For a warp that has closed one. */
void barrier_check_warpgroup(const ExecWarp *warp);

#endif

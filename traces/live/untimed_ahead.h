/* Speculative execution of untimed groups on several threads, with the same results as on one thread.
 *
 * In a round, all threads run the next few groups ahead of their turn. Each group records its accesses to
 * global memory in a log (isa/exec/memory_log.h). Between rounds the caller takes the groups in order. If a
 * group's log replays, the group keeps its progress; otherwise it starts again. When most speculative work is
 * being discarded, the queue runs no rounds for a while. */
#ifndef SMSIM_LIVE_UNTIMED_AHEAD_H
#define SMSIM_LIVE_UNTIMED_AHEAD_H

#include "traces/live/untimed_group.h"

typedef struct GroupQueue GroupQueue;

/* A queue of the groups from `first_block` up to `end_block`. The caller's thread calls `chore` at the start
 * of each round, so that this work of the caller's overlaps with the other threads' speculation. */
GroupQueue *group_queue_new(const GroupPlan *plan, uint64_t first_block, uint64_t end_block, uint32_t threads,
                            void (*chore)(void *context), void *context);
void group_queue_free(GroupQueue *queue);

bool group_queue_is_empty(const GroupQueue *queue);
/* Returns the next group, started. Returns NULL if it has run a round instead: call it again. */
UntimedGroup *group_queue_take(GroupQueue *queue);
/* For a group that was taken: runs it as group_run does, and notes what it writes. */
void group_queue_run(GroupQueue *queue, UntimedGroup *group, uint64_t effort, uint64_t cycle);
void group_queue_release(GroupQueue *queue, UntimedGroup *group);
/* For a group whose blocks have been released. */
void group_queue_recycle(GroupQueue *queue, UntimedGroup *group);

#endif

/* Untimed groups on several threads, with the results of one thread.
 *
 * In a round, all threads run the next few groups ahead of their turn, each with a log
 * (isa/exec/memory_log.h). Between rounds the caller takes them in order. It gets each as far as it had got,
 * with its log replayed, or else unstarted. Where little of that work can be kept, rounds stop for a while.
 */
#ifndef SMSIM_LIVE_UNTIMED_AHEAD_H
#define SMSIM_LIVE_UNTIMED_AHEAD_H

#include "traces/live/untimed_group.h"

typedef struct GroupQueue GroupQueue;

/* The groups from `first_block` up to `end_block`. The caller's thread does `chore` at the start of a round.
 */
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

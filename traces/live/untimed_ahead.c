#include "traces/live/untimed_ahead.h"

#include "base/team.h"

#include <stdatomic.h>

/* Efforts are in plain instructions, of which a thread does a few hundred million a second. */
enum {
    SLICE_EFFORT = 1 << 12,
    ROUND_EFFORT = 1 << 17,   /* for each thread */
    TRIAL_EFFORT = 1 << 14,   /* after which a launch's length is judged */
    WORTHY_EFFORT = 1 << 17,  /* the least that must be left for threads to be worth starting */
    LONGEST_EFFORT = 1 << 28, /* a group that goes on beyond this may be stuck, so it is left to the caller */
    FIRST_REST_EFFORT = 1 << 18,
};
enum {
    ROUND_BYTES = 1 << 18,
    LARGEST_LOG_BYTES = 1 << 23,
    MOST_QUEUED_BYTES = 1 << 25,
    KEPT_LOG_BYTES = 1 << 20
};
enum { MOST_QUEUED = 1 << 11, MOST_IN_BATCH = 32, MOST_HALTED_A_THREAD = 8, MOST_IDLE_POLLS = 1 << 12 };
enum { FEW_GROUPS_A_THREAD = 16, MOST_THREADS = 64 };

typedef struct {
    alignas(CACHE_LINE_BYTES) SpareBlocks spare;
} Worker;

struct GroupQueue {
    const GroupPlan *plan;
    uint64_t next_block; /* of the first group that is not queued */
    uint64_t end_block;
    uint32_t threads;
    Team *team;
    void (*chore)(void *context);
    void *context;

    UntimedGroup **queued; /* in order, from `head` up to `count` */
    size_t head;
    size_t count;
    UntimedGroup **idle;
    size_t idle_count;
    size_t idle_capacity;

    uint64_t written;     /* the allocations that the launch has written */
    uint64_t allocations; /* changes with the table of allocations, whose order numbers the masks' bits */
    uint64_t groups_taken;
    uint64_t effort;      /* of the groups taken */
    uint64_t kept_effort; /* this and the next are counted since wants_round last compared them */
    uint64_t serial_effort;
    uint64_t rests_until; /* no round starts until `effort` reaches this */
    uint64_t rest_effort;

    uint64_t round_effort;
    size_t batch;
    alignas(CACHE_LINE_BYTES) atomic_size_t next_claim;
    alignas(CACHE_LINE_BYTES) atomic_bool round_is_over;
    Worker workers[];
};

GroupQueue *group_queue_new(const GroupPlan *plan, uint64_t first_block, uint64_t end_block, uint32_t threads,
                            void (*chore)(void *context), void *context)
{
    uint64_t groups = (end_block - first_block) / plan->size;
    threads = (uint32_t)min_u64(min_u32(max_u32(threads, 1), MOST_THREADS), max_u64(groups, 1));
    GroupQueue *queue = alloc_in_own_lines(1, sizeof *queue + threads * sizeof(Worker));
    queue->plan = plan;
    queue->next_block = first_block;
    queue->end_block = end_block;
    queue->threads = threads;
    queue->chore = chore;
    queue->context = context;
    /* The first groups run serially, to learn how long a group takes and which allocations the launch writes.
     * A launch of few groups skips this, as even one serial group would be a large share of its time. */
    queue->rests_until = groups < (uint64_t)FEW_GROUPS_A_THREAD * threads ? 0 : TRIAL_EFFORT;
    return queue;
}

void group_queue_release(GroupQueue *queue, UntimedGroup *group)
{
    group_release(group, &queue->workers->spare);
}

void group_queue_recycle(GroupQueue *queue, UntimedGroup *group)
{
    if (group->log.capacity > KEPT_LOG_BYTES && queue->idle_count > 2 * (size_t)queue->threads) {
        group_free(group);
        return;
    }
    queue->idle =
        alloc_reserve(queue->idle, &queue->idle_capacity, queue->idle_count + 1, sizeof(UntimedGroup *));
    queue->idle[queue->idle_count++] = group;
}

void group_queue_free(GroupQueue *queue)
{
    team_stop(queue->team);
    for (size_t i = queue->head; i < queue->count; i++) {
        group_queue_release(queue, queue->queued[i]);
        group_free(queue->queued[i]);
    }
    for (size_t i = 0; i < queue->idle_count; i++)
        group_free(queue->idle[i]);
    for (uint32_t i = 0; i < queue->threads; i++)
        spare_blocks_free(&queue->workers[i].spare);
    free(queue->queued);
    free(queue->idle);
    free(queue);
}

bool group_queue_is_empty(const GroupQueue *queue)
{
    return queue->head == queue->count && queue->next_block == queue->end_block;
}

static UntimedGroup *next_group(GroupQueue *queue)
{
    UntimedGroup *group = queue->idle_count ? queue->idle[--queue->idle_count] : group_new(queue->plan);
    group_assign(group, queue->next_block);
    queue->next_block += queue->plan->size;
    return group;
}

static size_t bytes_held(const UntimedGroup *group)
{
    return group->log.size + group->lines.count * sizeof(TouchedLine);
}

static void start_with_log(const GroupQueue *queue, UntimedGroup *group, SpareBlocks *spare)
{
    memory_log_start(&group->log, queue->written, queue->plan->is_dry);
    group_start(group, &group->log, spare);
}

static void run_slice_ahead(UntimedGroup *group, SpareBlocks *spare)
{
    group_run(group, SLICE_EFFORT, 0);
    if (group->state == GROUP_ENDED)
        group_release(group, spare);
    else if (group->state != GROUP_RUNNING)
        return;
    else if (!group->plan->is_dry && group->written & group->log.unlogged_loads)
        group->state = GROUP_FAILED;
    else if (group->effort > LONGEST_EFFORT || group->idle_polls > MOST_IDLE_POLLS ||
             bytes_held(group) > LARGEST_LOG_BYTES)
        group->state = GROUP_NEEDS_ORDER;
}

/* A thread's part in a round. The first thread to spend its budget of effort or memory ends the round. */
static void work_ahead(void *context, uint32_t member)
{
    GroupQueue *queue = context;
    SpareBlocks *spare = &queue->workers[member].spare;
    uint64_t effort = 0, bytes = 0, halted = 0;
    if (!member)
        queue->chore(queue->context);
    for (size_t at = 0, end = 0;
         !atomic_load_explicit(&queue->round_is_over, memory_order_relaxed) || at < end; at++) {
        if (at == end) {
            at = atomic_fetch_add(&queue->next_claim, queue->batch);
            end = min_u64(at + queue->batch, queue->count);
            if (at >= end)
                return;
        }
        UntimedGroup *group = queue->queued[at];
        if (group->state == GROUP_UNSTARTED)
            start_with_log(queue, group, spare);
        /* After the round is over, each group left in this thread's batch still gets one slice. Batched
         * groups are short enough to end in it, so no unstarted group stays queued before finished ones. */
        for (bool is_over = false; group->state == GROUP_RUNNING && !is_over;) {
            effort -= group->effort;
            bytes -= bytes_held(group);
            run_slice_ahead(group, spare);
            effort += group->effort;
            bytes += bytes_held(group);
            halted += group->state != GROUP_RUNNING && group->state != GROUP_ENDED;
            if (effort >= queue->round_effort || bytes >= ROUND_BYTES || halted >= MOST_HALTED_A_THREAD)
                atomic_store_explicit(&queue->round_is_over, true, memory_order_relaxed);
            is_over = atomic_load_explicit(&queue->round_is_over, memory_order_relaxed);
        }
        if (group->state == GROUP_RUNNING)
            return;
    }
}

static uint64_t mean_effort(const GroupQueue *queue)
{
    return queue->groups_taken ? queue->effort / queue->groups_taken + 1 : ROUND_EFFORT;
}

/* Moves the queue to the start of its array, and adds more groups than a round is likely to reach. */
static void fill(GroupQueue *queue)
{
    if (!queue->queued)
        queue->queued = alloc_uninitialised(MOST_QUEUED, sizeof(UntimedGroup *));
    queue->count -= queue->head;
    memmove(queue->queued, queue->queued + queue->head, queue->count * sizeof(UntimedGroup *));
    queue->head = 0;
    size_t bytes = 0, with_blocks = 0, unstarted = 0;
    for (size_t i = 0; i < queue->count; i++) {
        bytes += bytes_held(queue->queued[i]);
        with_blocks += queue->queued[i]->members->exec != NULL;
        unstarted += queue->queued[i]->state == GROUP_UNSTARTED;
    }
    if (bytes > MOST_QUEUED_BYTES || with_blocks > (size_t)2 * MOST_HALTED_A_THREAD * queue->threads)
        return;
    for (uint64_t wanted = queue->threads * (2 + ROUND_EFFORT / mean_effort(queue));
         unstarted < wanted && queue->count < MOST_QUEUED && queue->next_block < queue->end_block;
         unstarted++)
        queue->queued[queue->count++] = next_group(queue);
}

static void run_round(GroupQueue *queue)
{
    bool is_trial = !queue->round_effort && !queue->effort;
    if (!queue->team && !is_trial)
        queue->team = team_start(queue->threads, work_ahead, queue);
    fill(queue);
    queue->round_effort = is_trial ? TRIAL_EFFORT : ROUND_EFFORT;
    queue->batch = min_u64(SLICE_EFFORT / mean_effort(queue) + 1, MOST_IN_BATCH);
    queue->next_claim = 0;
    queue->round_is_over = false;
    if (queue->team)
        team_run_round(queue->team);
    else
        work_ahead(queue, 0);
}

/* Rounds are worth running while speculative work that was kept is at least a third of all work. Otherwise
 * they pause, for twice as long each time. */
static bool wants_round(GroupQueue *queue)
{
    if (queue->threads == 1 || queue->effort < queue->rests_until)
        return false;
    if (queue->team && queue->kept_effort + queue->serial_effort >= TRIAL_EFFORT) {
        bool has_paid = 2 * queue->kept_effort >= queue->serial_effort;
        queue->rest_effort = has_paid ? 0 : max_u64(2 * queue->rest_effort, FIRST_REST_EFFORT);
        queue->rests_until = queue->effort + queue->rest_effort;
        queue->kept_effort = queue->serial_effort = 0;
        if (!has_paid)
            return false;
    }
    uint64_t left = (queue->end_block - queue->next_block) / queue->plan->size + queue->count - queue->head;
    return left > 1 && (queue->team || left >= WORTHY_EFFORT / mean_effort(queue));
}

static void discard(GroupQueue *queue, UntimedGroup *group)
{
    group_queue_release(queue, group);
    group_assign(group, group->work.first_block);
}

/* Discards all speculative work if the allocations may have changed. The host can change them, and so can a
 * kernel's call to the driver. */
static void check_allocations(GroupQueue *queue)
{
    const ExecDevice *device = queue->plan->launch->device;
    const DeviceMemory *memory = &device->memory;
    uint64_t summary = device->external_calls + (memory->count << 24) + (memory->freed_count << 44) +
                       (memory->alias_count << 56);
    for (size_t i = queue->head; summary != queue->allocations && i < queue->count; i++) {
        queue->serial_effort += queue->queued[i]->effort;
        discard(queue, queue->queued[i]);
    }
    queue->allocations = summary;
}

/* Replays the first group's log, or discards the group's work. Returns false if another round should run at
 * once. That happens when the group read, without logging, an allocation that has since been written: the
 * next round will log those loads, and may succeed. */
static bool settle_first(GroupQueue *queue)
{
    UntimedGroup *group = queue->queued[queue->head];
    const MemoryLog *log = &group->log;
    queue->written |= group->written;
    if (queue->plan->is_dry ||
        (group->state != GROUP_FAILED && memory_log_replay(&group->log, queue->written))) {
        queue->kept_effort += group->effort;
        return true;
    }
    if (!(log->unlogged_loads & queue->written & ~log->logged_allocations)) {
        discard(queue, group);
        return true;
    }
    for (size_t i = queue->head; i < queue->count; i++)
        discard(queue, queue->queued[i]);
    return false;
}

/* They are in another core's cache, and the other threads are idle until they have been taken. */
static void prefetch_next_groups(const GroupQueue *queue)
{
    enum { MOST_LOG_BYTES = 1 << 11 };
    if (queue->head + 2 >= queue->count)
        return;
    const MemoryLog *log = &queue->queued[queue->head + 1]->log;
    prefetch_bytes(log->entries, min_u64(log->size, MOST_LOG_BYTES));
    prefetch_bytes(queue->queued[queue->head + 2], offsetof(UntimedGroup, work.by_class));
    __builtin_prefetch(&queue->queued[queue->head + 2]->members->exec);
}

UntimedGroup *group_queue_take(GroupQueue *queue)
{
    check_allocations(queue);
    GroupState state = queue->head < queue->count ? queue->queued[queue->head]->state : GROUP_UNSTARTED;
    if (state == GROUP_UNSTARTED ? wants_round(queue) : state == GROUP_RUNNING || !settle_first(queue)) {
        run_round(queue);
        return NULL;
    }
    UntimedGroup *group = queue->head < queue->count ? queue->queued[queue->head++] : next_group(queue);
    queue->groups_taken++;
    group->ran_ahead = group->state != GROUP_UNSTARTED;
    prefetch_next_groups(queue);
    if (group->state == GROUP_UNSTARTED && queue->plan->is_dry)
        start_with_log(queue, group, &queue->workers->spare);
    else if (group->state == GROUP_UNSTARTED)
        group_start(group, NULL, &queue->workers->spare);
    else if (!queue->plan->is_dry)
        group_drop_log(group);
    if (group->state == GROUP_NEEDS_ORDER)
        group->state = GROUP_RUNNING;
    queue->effort += group->effort;
    return group;
}

void group_queue_run(GroupQueue *queue, UntimedGroup *group, uint64_t effort, uint64_t cycle)
{
    uint64_t before = group->effort;
    group_run(group, effort, cycle);
    queue->written |= group->written;
    queue->serial_effort += queue->effort < queue->rests_until ? 0 : group->effort - before;
    queue->effort += group->effort - before;
}

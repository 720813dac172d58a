#include "sim/engine/timeline.h"

#include "sim/engine/turns.h"

/* A plain store can take this long to reach another SM's loads. Hardware promises nothing, as L1 is not
 * coherent; a shorter time would stop the threads more often. */
enum { COMMIT_CYCLES = 2048 };

static Cycle delay_cycles(const GpuConfig *config, bool has_clusters)
{
    uint32_t delay =
        min_u32(min_u32(config_l2_trip_cycles(config), config->block_launch_cycles), MAX_WINDOW_CYCLES);
    return max_u32(has_clusters ? min_u32(delay, config_cluster_hop_cycles(config)) : delay, 1);
}

static void set_rules(Timeline *timeline, Rules rules)
{
    timeline->rules = rules;
    timeline->cell_cycles = max_u64(rules.delay_cycles / 2, 1);
}

void timeline_init(Timeline *timeline, Gpu *gpu, uint32_t most_window_cycles)
{
    *timeline = (Timeline){.gpu = gpu,
                           .most_window_cycles = most_window_cycles ? most_window_cycles : MAX_WINDOW_CYCLES,
                           .next_commit = NEVER,
                           .next_check = NEVER,
                           .settled = NEVER};
    set_rules(timeline, (Rules){.delay_cycles = delay_cycles(gpu->config, false)});
}

/* The first multiple of `period` from the origin that is later than `cycle`. */
static Cycle boundary_after(const Timeline *timeline, Cycle cycle, Cycle period)
{
    return cycle + period - (cycle - timeline->rules.origin) % period;
}

static Cycle cell_end(const Timeline *timeline, Cycle cycle)
{
    return boundary_after(timeline, cycle, timeline->cell_cycles);
}

/* How far SMs can run once all that happens before `cycle` has reached them. */
static Cycle safe_end(const Timeline *timeline, Cycle cycle)
{
    return cell_end(timeline, cycle) + (timeline->rules.delay_cycles > 1 ? timeline->cell_cycles : 0);
}

static Cycle commit_after(const Timeline *timeline, Cycle cycle)
{
    return boundary_after(timeline, cycle, round_up(COMMIT_CYCLES, (uint32_t)timeline->cell_cycles));
}

Cycle timeline_last_cycle(const Timeline *timeline, Cycle next)
{
    const FrontEnd *front = &timeline->gpu->front_end;
    uint64_t most = timeline->gpu->options->max_cycles;
    if (!most || most >= LAST_CYCLE || next >= LAST_CYCLE)
        return LAST_CYCLE;
    return min_u64((front->running ? front->busy_since : next) + most - front->busy_cycles, LAST_CYCLE);
}

Cycle timeline_next_stop(const Timeline *timeline)
{
    const Sampler *sampler = timeline->gpu->sampler;
    /* Only live runs check for a deadlock, so the check waits for a cell's end, where it changes no result.
     */
    Cycle check = timeline->next_check == NEVER
                      ? NEVER
                      : cell_end(timeline, max_u64(timeline->next_check, timeline->rules.origin));
    return min_u64(min_u64(timeline->next_commit, check), sampler ? sampler->next_look : NEVER);
}

Cycle timeline_window_end(const Timeline *timeline, Cycle start, bool is_overlapped)
{
    if (start < timeline->sms_reached)
        return timeline->sms_reached;
    bool is_ordered = timeline->rules.stream_scope != SCOPE_BLOCK;
    Cycle end = is_ordered || is_overlapped ? cell_end(timeline, start) : safe_end(timeline, start);
    return is_ordered ? end : min_u64(end, start + timeline->most_window_cycles);
}

bool timeline_can_overlap(const Timeline *timeline, Cycle start)
{
    return timeline->sms_reached <= cell_end(timeline, start);
}

static void resume_readers(const Gpu *gpu)
{
    for (KernelRun *run = gpu->front_end.running; run; run = run->next) {
        if (run->reader && run->reader->resume)
            run->reader->resume(run->reader, gpu->config->gpu_sms);
    }
}

void timeline_commit(Timeline *timeline)
{
    for (KernelRun *run = timeline->gpu->front_end.running; run; run = run->next) {
        if (run->reader && run->reader->commit)
            run->reader->commit(run->reader);
    }
}

void timeline_commit_before(Timeline *timeline, Cycle next)
{
    if (next < timeline->next_commit)
        return;
    timeline_commit(timeline);
    resume_readers(timeline->gpu);
    timeline->next_commit = commit_after(timeline, next);
}

/* Kernels open and close only after a gpu_settle. */
static void review_rules(Timeline *timeline)
{
    const Gpu *gpu = timeline->gpu;
    Rules rules = {.origin = timeline->rules.origin};
    bool has_open_kernels = false, has_clusters = false, commits = false;
    for (const KernelRun *run = gpu->front_end.running; run; run = run->next) {
        if (!run->reader)
            continue;
        has_open_kernels = true;
        has_clusters |= run->launch.cluster_blocks != 0;
        commits |= run->reader->commit != NULL;
        rules.needs_one_thread |= run->reader->needs_one_thread;
        rules.stream_scope = (Scope)max_u32(rules.stream_scope, run->reader->stream_scope);
    }
    rules.origin = has_open_kernels && !timeline->has_open_kernels ? timeline->settled : rules.origin;
    rules.delay_cycles = delay_cycles(gpu->config, has_clusters);
    set_rules(timeline, rules);
    timeline->has_open_kernels = has_open_kernels;
    timeline->next_commit = commits ? commit_after(timeline, timeline->sms_reached) : NEVER;
    timeline->settled = NEVER;
}

bool timeline_resume(Timeline *timeline)
{
    if (!timeline->is_paused)
        return false;
    Rules before = timeline->rules;
    const Rules *rules = &timeline->rules;
    if (timeline->settled != NEVER)
        review_rules(timeline);
    resume_readers(timeline->gpu);
    timeline->is_paused = false;
    return rules->origin != before.origin || rules->delay_cycles != before.delay_cycles ||
           rules->stream_scope != before.stream_scope || rules->needs_one_thread != before.needs_one_thread;
}

void timeline_pause(Timeline *timeline, Cycle now, bool commits)
{
    if (timeline->settled != NEVER)
        review_rules(timeline);
    Cycle end = min_u64(safe_end(timeline, now), timeline_last_cycle(timeline, now));
    if (timeline->sms_reached < end && timeline->is_paused)
        resume_readers(timeline->gpu);
    while (timeline->sms_reached < end) {
        Cycle start = max_u64(timeline->sms_reached, now);
        timeline_commit_before(timeline, start);
        timeline->sms_reached = min_u64(cell_end(timeline, start), end);
        turns_run_on(timeline->gpu, timeline->sms_reached);
    }
    timeline->is_paused = true;
    if (commits) {
        timeline_commit(timeline);
        timeline->settled = now;
    }
}

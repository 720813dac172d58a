#include "sim/engine/sampling/side_run.h"

#include "sim/engine/engine.h"
#include "sim/engine/sampling/interval.h"

enum { LEAST_CYCLES_BETWEEN_LOOKS = 128, LOOKS_IN_A_DOUBLING = 128 };

typedef struct {
    Sampler calls;
    Site site;
    const SideRequest *request;
    SideRun *result;
    size_t milestone_capacity;
    KernelRun *run;
    Cycle origin;
    uint64_t units_sent;
    double most_instructions;
    Observer observer;
    Map instruction_places; /* in the program, by address, from 1 */
} Side;

static KernelReader *open_units(const Kernel *kernel, Workload *workload, SmsimError *error)
{
    (void)workload;
    Site site = ((const Side *)kernel->source)->site;
    KernelReader *own = site.run->reader;
    KernelReader *reader = site_is_live(site)
                               ? own->open_dry(own)
                               : workload_open_for_timing(site.gpu->workload, site.run->kernel, error);
    if (!reader && error->status == SMSIM_OK)
        error_set(error, SMSIM_FAILED, place_of(kernel->path), "Simulate it whole.",
                  "the kernel cannot run without its effects");
    return reader;
}

static void go_to_next_unit(Side *side, KernelRun *run)
{
    const SideRequest *request = side->request;
    run->gives_no_more = side->units_sent == request->count;
    if (request->units && !run->gives_no_more)
        untimed_seek(run, request->units[side->units_sent] * max_u32(run->launch.cluster_blocks, 1));
}

static void warm(const Side *side, const Gpu *gpu)
{
    const SideRequest *request = side->request;
    Footprint footprint = {.sink = gpu->workload->footprint.sink};
    uint64_t blocks = max_u32(side->run->launch.cluster_blocks, 1);
    if (!site_is_live(side->site))
        footprint.sink.receive(footprint.sink.context, request->outline->lines, request->outline->line_count);
    for (uint64_t i = 0; site_is_live(side->site) && i < request->count; i++)
        untimed_scan(side->site, side->site.run->reader,
                     (UntimedBlocks){.first_block = request->units[i] * blocks,
                                     .count = blocks,
                                     .is_dry_run = true,
                                     .most_instructions = MOST_DRY_INSTRUCTIONS,
                                     .footprint = &footprint});
    footprint_drain(&footprint);
    footprint_free(&footprint);
}

static void add_milestone(Side *side, Cycle now, double progress)
{
    SideRun *result = side->result;
    result->milestones = alloc_reserve(result->milestones, &side->milestone_capacity,
                                       result->milestone_count + 1, sizeof(Milestone));
    const Counters *traffic = &side->run->result.counters;
    result->milestones[result->milestone_count++] =
        (Milestone){(double)(now - side->origin),
                    progress,
                    (double)traffic->l2_sectors[ACCESS_LOAD],
                    (double)traffic->l2_sectors[ACCESS_STORE],
                    (double)traffic->dram_read_bytes / SECTOR_BYTES,
                    (double)traffic->dram_write_bytes / SECTOR_BYTES};
}

static void begin_launch(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now)
{
    Side *side = (Side *)sampler;
    run->sample = (struct LaunchSample *)side;
    side->run = run;
    side->origin = now;
    add_milestone(side, now, 0);
    if (side->request->copies_l2)
        memory_copy_contents(&gpu->memory, &side->site.gpu->memory);
    if (side->request->warms_l2)
        warm(side, gpu);
    go_to_next_unit(side, run);
}

static void block_sent(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now)
{
    (void)gpu;
    Side *side = (Side *)sampler;
    side->result->last_dispatch = (double)(now - side->origin);
    if (run->blocks_read % max_u32(run->launch.cluster_blocks, 1))
        return;
    side->units_sent++;
    go_to_next_unit(side, run);
}

static Work instructions_so_far(const KernelRun *run, uint32_t threads)
{
    Work work = {0};
    for (uint32_t i = 0; i < run->launch.program.count; i++) {
        const TimedInstr *instr = run->launch.program.instrs[i];
        for (uint32_t thread = 0; thread < threads; thread++)
            work.of[work_kind_of(instr->sass->class)] += (double)instr->counts[thread]->executed;
    }
    return work;
}

/* Of the instructions that make progress, at equal amounts of it. */
static double mix_distance(const Work *part, const Work *whole)
{
    Work left = {0}, right = {0};
    for (int kind = 0; kind < WORK_CONTROL; kind++) {
        left.of[kind] = ratio(part->of[kind], work_progress(part));
        right.of[kind] = ratio(whole->of[kind], work_progress(whole));
    }
    return work_distance(&left, &right);
}

static void look(Sampler *sampler, Gpu *gpu, Cycle now)
{
    Side *side = (Side *)sampler;
    const SideRequest *request = side->request;
    SideRun *result = side->result;
    sampler->next_look = now + max_u64(LEAST_CYCLES_BETWEEN_LOOKS, now / LOOKS_IN_A_DOUBLING);
    if (!side->run || !gpu->front_end.running || now <= side->origin)
        return;
    Work work = instructions_so_far(side->run, side->run->threads);
    add_milestone(side, now, work_progress(&work));
    result->mix_distance = mix_distance(&work, &request->outline->work);
    result->was_stopped = work_progress(&work) >= request->enough_progress &&
                          (!request->needs_usual_mix || result->mix_distance <= LIKE_MIX);
    /* Warps that spin for ever are left for the run itself to find. */
    gpu->interrupted = result->was_stopped || !site_goes_on(side->site) ||
                       work_instructions(&work) > side->most_instructions;
}

static void scale_counts(Sampler *sampler, KernelRun *run)
{
    Side *side = (Side *)sampler;
    launch_counts_take_instructions(&side->result->counts, run);
    Work work = instructions_so_far(run, 1); /* the first thread now has the counts of all */
    if (run->result.finished) {
        side->result->was_stopped = false;
        add_milestone(side, run->end, work_progress(&work));
    }
}

/* The run's own launch has the same instructions, at other addresses. NULL if it has not got this one. */
static const TimedInstr *counterpart(Side *side, const TimedInstr *instr)
{
    const TimedProgram *own = &side->run->launch.program, *launch = &side->site.run->launch.program;
    for (uint32_t i = (uint32_t)side->instruction_places.count; i < own->count; i++)
        *map_slot(&side->instruction_places, (uintptr_t)own->instrs[i]) = i + 1;
    uint32_t place = map_get(&side->instruction_places, (uintptr_t)instr);
    return place && place <= launch->count ? launch->instrs[place - 1] : NULL;
}

static void pass_on(void *context, const Event *event)
{
    Side *side = context;
    if (event->kind == EVENT_LAUNCH_START || event->kind == EVENT_LAUNCH_END)
        return;
    Cycle shift = side->site.now - side->origin;
    Event shifted = *event;
    Execution execution;
    shifted.kernel = side->site.run->launch.number;
    shifted.cycle += event->cycle == NEVER ? 0 : shift;
    shifted.end_cycle += event->end_cycle == NEVER || !event->end_cycle ? 0 : shift;
    if (event->execution) {
        execution = *event->execution;
        execution.start += shift;
        execution.sources_read += execution.sources_read ? shift : 0;
        shifted.execution = &execution;
    }
    if (!event->instr || (shifted.instr = counterpart(side, event->instr)))
        observer_send(side->site.gpu->observer, shifted);
}

static bool follows(void *context, uint32_t kernel, uint32_t sm)
{
    (void)kernel;
    Site site = ((const Side *)context)->site;
    const Observer *observer = site.gpu->observer;
    return !observer->follows || observer->follows(observer->context, site.run->launch.number, sm);
}

/* Stall counts are retimed by what differs from the GPU that the code was compiled for, and that stays so. */
static SmsimResult *new_result(Site site, const GpuConfig *config)
{
    SmsimResult *result = alloc_zeroed(1, sizeof *result);
    result->config = site.gpu->result->config;
    result->config.values = *config;
    result->input = copy_string(site.gpu->result->input);
    return result;
}

bool side_run(Site site, const SideRequest *request, SideRun *result)
{
    enum { MOST_GROWTH = 16 };
    *result = (SideRun){0};
    Side side = {{begin_launch, block_sent, NULL, scale_counts, NULL, look, 0},
                 site,
                 request,
                 result,
                 .most_instructions = MOST_GROWTH * work_instructions(&request->outline->work),
                 .observer = {pass_on, &side, follows}};
    const SmsimOptions *given = site.gpu->options;
    SmsimOptions options = {.cold_cache = given->cold_cache,
                            .threads = given->threads,
                            .unknown_opcodes_as_alu = given->unknown_opcodes_as_alu};
    SmsimError error = {0};
    Workload workload;
    workload_init(&workload, &options, &error);
    workload.records_waits = true;
    Kernel kernel = *site.run->kernel;
    kernel.name = copy_string(kernel.name);
    kernel.path = copy_string(site.gpu->result->input);
    kernel.range = NULL;
    kernel.sm_version = min_u32(kernel.sm_version, config_sm_version(request->config));
    kernel.open = open_units;
    kernel.source = &side;
    workload_add(&workload, (Command){.kind = COMMAND_KERNEL, .kernel = kernel});
    SmsimResult *run = new_result(site, request->config);
    gpu_settle(site.gpu, site.now);
    bool is_observed = request->is_observed && site.gpu->observer && site.run->launch.program.count;
    Probe probe = {is_observed ? &side.observer : NULL, 0, &side.calls};
    bool has_time =
        gpu_run(&workload, &options, probe, run, &error) && (error.status == SMSIM_OK || result->was_stopped);
    if (has_time)
        result->counts.counters = run->kernels[0].counters;
    smsim_result_free(run);
    workload_free(&workload);
    map_free(&side.instruction_places);
    return has_time && side_run_end(result).progress > 0 && site_goes_on(site);
}

void side_run_free(SideRun *run)
{
    free(run->milestones);
    launch_counts_free(&run->counts);
}

/* Between milestones, and beyond the last, progress is taken to be steady. */
double side_run_cycle_at(const SideRun *run, double progress)
{
    for (const Milestone *next = run->milestones + 1; next < run->milestones + run->milestone_count; next++) {
        if (next->progress >= progress)
            return next->cycle - (next->cycle - next[-1].cycle) *
                                     ratio(next->progress - progress, next->progress - next[-1].progress);
    }
    return side_run_end(run).cycle * progress / side_run_end(run).progress;
}

Milestone side_run_after(const SideRun *run, double cycle)
{
    const Milestone *next = run->milestones;
    while (next->cycle < cycle && next + 1 < run->milestones + run->milestone_count)
        next++;
    return *next;
}

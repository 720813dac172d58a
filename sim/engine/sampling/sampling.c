#include "sim/engine/sampling/sampling.h"

#include "sim/engine/sampling/long_blocks.h"
#include "sim/engine/sampling/notice.h"
#include "sim/engine/sampling/outlines.h"
#include "sim/engine/sampling/waves.h"
#include "sim/model/gpu/placeholders.h"

/* With --timing-only a survey may take the first effort, and the second once its series' have taken the
 * third. */
#define SURVEY_EFFORT 48e6
#define SHORT_SURVEY_EFFORT 100e3
#define SERIES_SURVEYS_EFFORT 300e6
/* The other methods are surer than that for long blocks, so they are kept unless they take this much effort
 * and it takes much less. */
#define COSTLY_WHOLE_EFFORT 12e6
#define COSTLY_WAVES_EFFORT 40e6
#define LONG_BLOCKS_GAIN 1.8
#define LONG_BLOCKS_GAIN_WITH_TRAFFIC 4
/* An estimate that is less sure than this is dropped, if the other methods take no more than that effort. */
#define MOST_LONG_BLOCKS_UNCERTAINTY 0.1
#define AFFORDABLE_EFFORT 150e6

typedef struct {
    Sampler calls;
    const GpuConfig *config;
    Repeats repeats;
    Outlines outlines;
} Sampling;

typedef struct LaunchSample {
    Series *series;
    Cycle start; /* of dispatch */
    uint64_t steps_key;
    LaunchWork work;
    bool is_model; /* for its repeats: it is surveyed, and nothing else has affected its time */
    LaunchCounts counts;
    WaveSample waves;
    bool has_counters; /* it was not simulated, and these are its estimated ones */
    Counters counters;
} LaunchSample;

static bool can_overlap(const Command *own, const Command *other)
{
    bool is_early = other->is_programmatic;
    for (uint32_t i = 0; i < other->dependency_count; i++)
        is_early |= other->dependencies[i].kind != DEPENDS_ON_FINISH;
    bool is_ordered = own->ordering == ORDER_BLOCKING_STREAM && other->ordering == ORDER_BLOCKING_STREAM &&
                      (!own->stream || !other->stream);
    return is_early || (own->stream != other->stream && !is_ordered);
}

/* Whether another kernel runs beside this one, or one that has been issued may come to. */
static bool may_have_company(Site site)
{
    enum { COMMANDS_AROUND = 64 };
    const FrontEnd *front = &site.gpu->front_end;
    Command *const *commands = site.gpu->workload->commands;
    size_t own = site.run->command;
    if (site.gpu->result->serial)
        return false;
    if (front->running_count > 1 || front->ready_kernels.count)
        return true;
    for (size_t i = max_u64(front->order.first_unfinished, own - min_u64(own, COMMANDS_AROUND));
         i < min_u64(front->order.count, own + COMMANDS_AROUND); i++) {
        const KernelRun *other = front->commands[i].run;
        if (other && !other->result.started && can_overlap(commands[own], commands[i]))
            return true;
        if (i >= own && (commands[i]->host_waits || (i > own && commands[i]->ordering == ORDER_ALL)))
            break;
    }
    return false;
}

/* The launch is not simulated, but it has its effects and leaves its lines in L2. */
static void pass_launch(Site site, const Outline *outline)
{
    uint64_t blocks = kernel_grid_blocks(site.run->kernel);
    FootprintSink sink = site.gpu->workload->footprint.sink;
    if (!outline->has_all_lines) {
        /* Under --timing-only, what is too long to survey is too long to go through for its lines. */
        bool is_probed = site_is_live(site) && site_is_timing_only(site);
        untimed_pass(site, blocks, is_probed ? 0 : blocks_to_warm_l2(site, &outline->work, blocks));
        return;
    }
    sink.receive(sink.context, outline->lines, outline->line_count);
    /* A trace that has its code needs no reading. Any other shows most of its code in its first block. */
    untimed_pass(site, site_is_live(site) ? blocks : max_u32(site.run->launch.cluster_blocks, 1), 0);
}

static void take_estimate(Site site, Estimate estimate, double cycles, Counters counters, uint64_t most_waves)
{
    KernelRun *run = site.run;
    run->result.estimate = estimate;
    run->sample->has_counters = true;
    run->sample->counters = counters;
    run->blocks_read = 0;
    placeholders_begin(site.gpu, run, (Cycle)llround(fmax(cycles, 1)), most_waves);
}

static bool skip_as_repeat(Site site, const Outline *outline)
{
    LaunchSample *sample = site.run->sample;
    Situation situation = outline_situation(outline, site.gpu);
    sample->work = situation.work;
    sample->is_model = !situation.moves_pages && !site.run->launch.window.bytes && !may_have_company(site);
    Interval time;
    const SimulatedLaunch *like =
        sample->is_model ? series_predict(sample->series, &sample->work, &time) : NULL;
    if (!like)
        return false;
    sample->is_model = false;
    pass_launch(site, outline);
    double by_work = ratio(work_instructions(&outline->work), work_instructions(&like->work.work));
    take_estimate(
        site,
        (Estimate){ESTIMATE_FROM_LAUNCH, 0, hypot(time.uncertainty, outline->unseen_share * time.cycles)},
        time.cycles,
        launch_counts_give(&like->counts, site.run, by_work, ratio(time.cycles, like->time.cycles)), 1);
    return true;
}

/* Placeholders do not slow their neighbours, so a launch with company must fill the GPU nearly all the time.
 */
static const char *obstacle_to_long_blocks(Site site, const Survey *survey)
{
    enum { WAVES_THAT_FILL = 4 };
    if (may_have_company(site) && survey->units < WAVES_THAT_FILL * survey->wave_units &&
        survey->units % survey->wave_units)
        return "it shares the GPU with another kernel";
    if (site.run->launch.window.bytes || outline_situation(&survey->outline, site.gpu).uses_host_memory)
        return "it has few waves, and uses the host's memory or an L2 window";
    return NULL;
}

/* Returns why there is no estimate, or NULL. */
static const char *estimate_long_blocks(Site site, const Survey *survey, double other_effort)
{
    enum { WAVES_WITH_COMPANY = 16 };
    /* An observer is shown the launch's own instructions. */
    timed_program_update(&site.run->launch.program);
    LongBlocks estimate;
    if (!long_blocks_estimate(site, survey, &estimate))
        return "its blocks cannot run without their effects";
    if (estimate.time.uncertainty > MOST_LONG_BLOCKS_UNCERTAINTY * estimate.time.cycles &&
        other_effort <= AFFORDABLE_EFFORT) {
        launch_counts_free(&estimate.counts);
        return "a few of its blocks are no sure guide to the rest";
    }
    pass_launch(site, &survey->outline);
    take_estimate(site,
                  (Estimate){ESTIMATE_FROM_SMS, estimate.simulated_instructions, estimate.time.uncertainty},
                  estimate.time.cycles,
                  launch_counts_give(&estimate.counts, site.run, estimate.by_work, estimate.by_time),
                  may_have_company(site) ? WAVES_WITH_COMPANY : 1);
    launch_counts_free(&estimate.counts);
    return NULL;
}

/* A miniature's share of L2 and DRAM is a poor guide to a kernel that lives on them, so it must save more
 * there. Matrix products move many sectors too, but evenly. */
static double least_gain_of_long_blocks(const Work *work)
{
    return work_has_much_traffic(work) && work->of[WORK_TENSOR] == 0 ? LONG_BLOCKS_GAIN_WITH_TRAFFIC
                                                                     : LONG_BLOCKS_GAIN;
}

static void choose_method(Site site, const Survey *survey)
{
    LaunchSample *sample = site.run->sample;
    bool has_plan = waves_plan(&sample->waves, survey);
    double effort = sample->waves.effort;
    const char *obstacle = "it has too few blocks that are alike";
    if (effort > (has_plan ? COSTLY_WAVES_EFFORT : COSTLY_WHOLE_EFFORT) &&
        effort > least_gain_of_long_blocks(&survey->outline.work) * long_blocks_effort(site, survey) &&
        !(obstacle = obstacle_to_long_blocks(site, survey))) {
        obstacle = estimate_long_blocks(site, survey, effort);
        if (!obstacle) {
            waves_free(&sample->waves);
            return;
        }
    }
    if (has_plan)
        return;
    waves_free(&sample->waves);
    if (!sample->series->was_announced)
        notice_whole(site, effort, obstacle);
    sample->series->was_announced = true;
}

static bool survey_for_series(Survey *survey, Site site, double most_effort)
{
    Sampling *sampling = (Sampling *)site.gpu->sampler;
    bool is_surveyed = survey_launch(survey, site, site_is_timing_only(site) ? most_effort : INFINITY);
    site.run->sample->series->survey_effort += survey->effort;
    if (is_surveyed && most_effort == SURVEY_EFFORT)
        outlines_add(&sampling->outlines, site.run->sample->steps_key, &survey->outline);
    return is_surveyed;
}

/* What is known of the launch's work is tried in order of its cost: a stored outline, a few probes, a survey.
 */
static bool sample_launch(Site site)
{
    const Series *series = site.run->sample->series;
    const Outline *known =
        outlines_find(&((Sampling *)site.gpu->sampler)->outlines, site.run->sample->steps_key);
    if (known && skip_as_repeat(site, known))
        return true;
    Survey survey;
    if (!known && site_is_timing_only(site) && site_is_live(site) &&
        series->survey_effort > SERIES_SURVEYS_EFFORT) {
        bool is_repeat =
            survey_for_series(&survey, site, SHORT_SURVEY_EFFORT) && skip_as_repeat(site, &survey.outline);
        survey_free(&survey);
        if (is_repeat)
            return true;
    }
    bool is_surveyed = survey_for_series(&survey, site, SURVEY_EFFORT);
    site.run->sample->is_model &= is_surveyed;
    if (is_surveyed && !skip_as_repeat(site, &survey.outline))
        choose_method(site, &survey);
    survey_free(&survey);
    return is_surveyed;
}

static void begin_launch(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now)
{
    Sampling *sampling = (Sampling *)sampler;
    Site site = {gpu, run, now};
    if (!gpu->options->sample && site_estimation(site) == ESTIMATION_BY_OPTIONS)
        return;
    Series *series = repeats_series(&sampling->repeats, run->kernel);
    sampling->config = gpu->config;
    run->sample = alloc_zeroed(1, sizeof(LaunchSample));
    run->sample->series = series;
    run->sample->start = now;
    run->sample->steps_key = run->reader->steps_key ? run->reader->steps_key(run->reader) : 0;
    series->launches++;
    bool is_one_piece =
        run->reader->scope == SCOPE_GRID && !(run->reader->only_tells_time && site_is_timing_only(site));
    if ((!is_one_piece && sample_launch(site)) || series->was_announced || !site_goes_on(site))
        return;
    series->was_announced = true;
    notice_whole_of_unknown_length(site, is_one_piece
                                             ? "its blocks may wait for each other or take each other's "
                                               "work, launch kernels, or read the time or their SM's number"
                                             : "its blocks do not end when they run without their effects");
}

static void block_sent(Sampler *sampler, Gpu *gpu, KernelRun *run, Cycle now)
{
    (void)sampler;
    for (KernelRun *other = gpu->front_end.running; other && gpu->front_end.running_count > 1;
         other = other->next) {
        if (other->sample)
            other->sample->is_model = false;
    }
    if (run->sample->waves.waves)
        waves_block_sent(&run->sample->waves, (Site){gpu, run, now});
}

static void block_done(Sampler *sampler, KernelRun *run, const Block *block)
{
    (void)sampler;
    if (run->sample->waves.waves)
        waves_block_done(&run->sample->waves, block);
}

static void scale_counts(Sampler *sampler, KernelRun *run)
{
    LaunchSample *sample = run->sample;
    if (!run->result.finished) {
        sample->is_model = sample->has_counters = false;
        run->result.estimate = (Estimate){0};
    }
    if (sample->waves.waves)
        waves_scale_counts(&sample->waves, run, ((Sampling *)sampler)->config);
    if (sample->is_model)
        launch_counts_take_instructions(&sample->counts, run);
}

static void end_launch(Sampler *sampler, Gpu *gpu, KernelRun *run)
{
    (void)sampler, (void)gpu;
    LaunchSample *sample = run->sample;
    KernelResult *result = &run->result;
    if (sample->has_counters)
        result->counters = sample->counters;
    if (result->estimate.method == ESTIMATE_NONE) {
        result->estimate.simulated_instructions = result->counters.warp_instructions;
    } else {
        /* Each state was rounded on its own. */
        result->counters.warp_cycles = 0;
        for (int stall = 0; stall < STALL_COUNT; stall++)
            result->counters.warp_cycles += result->counters.stalls[stall];
    }
    sample->counts.counters = result->counters;
    if (sample->is_model)
        series_add(sample->series, (SimulatedLaunch){sample->work,
                                                     {(double)(result->end_cycle - sample->start),
                                                      result->estimate.uncertainty_cycles},
                                                     sample->counts,
                                                     0});
    waves_free(&sample->waves);
    free(sample);
    run->sample = NULL;
}

Sampler *sampling_new(void)
{
    Sampling *sampling = alloc_zeroed(1, sizeof *sampling);
    sampling->calls = (Sampler){begin_launch, block_sent, block_done, scale_counts, end_launch, NULL, NEVER};
    return &sampling->calls;
}

void sampling_free(Sampler *sampler)
{
    Sampling *sampling = (Sampling *)sampler;
    if (!sampling)
        return;
    repeats_free(&sampling->repeats);
    outlines_free(&sampling->outlines);
    free(sampling);
}

#include "sim/studies/sweep/sweep.h"

#include "base/process.h"
#include "base/workers.h"
#include "sim/cuda/device/facts.h"
#include "sim/studies/sweep/baseline.h"
#include "sim/studies/sweep/outcome.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char *gpu_of(const SweepPlan *plan, size_t number)
{
    const Axis *gpus = plan_axis(plan, GPU_AXIS);
    return gpus ? plan_value(plan, number, gpus) : plan->options.gpu;
}

/* The options without the varied keys. Plug-ins that are switched on and off are left off, as two of them may
 * want one hook at different points. */
static SmsimOptions fixed_options(const SweepPlan *plan, const char *gpu, PluginSet *plugins)
{
    SmsimOptions options = plan->options;
    options.gpu = gpu;
    *plugins = plan->plugins.set;
    options.plugins = plugins;
    for (const Axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        if (plugins_own_key(plugins, axis->key) && ends_with(axis->key, ".enabled"))
            plugins_set(plugins, axis->key, "false", place_of(NULL), &(SmsimError){0});
    }
    return options;
}

static bool load_base(const SweepPlan *plan, const char *gpu, Config *config, SmsimError *error)
{
    PluginSet plugins;
    SmsimOptions options = fixed_options(plan, gpu, &plugins);
    return config_of_options(config, &options, gpu, error);
}

/* Reading INI files for each of a million points would take longer than checking them. */
typedef struct {
    const char *gpu;
    Config config;
} LoadedGpu;

static bool resolve(const SweepPlan *plan, size_t number, LoadedGpu *base, Config *config, SmsimError *error)
{
    const char *gpu = gpu_of(plan, number);
    if (base->gpu != gpu && !load_base(plan, gpu, &base->config, error))
        return false;
    base->gpu = gpu;
    *config = base->config;
    for (const Axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        if (strcmp(axis->key, GPU_AXIS) != 0 && strcmp(axis->key, INPUT_AXIS) != 0 &&
            !config_set_named(config, axis->key, plan_value(plan, number, axis), "set: sweep",
                              place_of(axis->key), error))
            return false;
    }
    char *values = plan_describe(plan, number), *place = text_format("point %zu (%s)", number + 1, values);
    bool valid = config_finish(config, NULL, 0, place, error);
    free(place);
    free(values);
    return valid;
}

/* An input's points are consecutive, and so are its targets. */
static size_t find_target(Sweep *sweep, size_t input, uint32_t sm_version, size_t point)
{
    for (size_t i = sweep->target_count; i-- && sweep->targets[i].input == input;) {
        if (sweep->targets[i].sm_version == sm_version)
            return i;
    }
    sweep->targets = alloc_resize(sweep->targets, sweep->target_count + 1, sizeof(Target));
    sweep->targets[sweep->target_count] =
        (Target){.input = input, .sm_version = sm_version, .first_point = point};
    return sweep->target_count++;
}

/* Without a GPU in the options, the first input chooses it for all. */
static bool inspect_input(SweepPlan *plan, size_t input, InputFacts *facts, SmsimError *error)
{
    PluginSet plugins;
    SmsimOptions options = fixed_options(plan, gpu_of(plan, 0), &plugins);
    if (!run_inspect(plan->inputs[input], &options, facts, error))
        return false;
    if (!options.gpu)
        plan->options.gpu = plan_keep(plan, copy_string(facts->config.name));
    return true;
}

static bool check_baseline(const SweepPlan *plan, SmsimError *error)
{
    json_t *axes = sweep_axes_json(plan);
    size_t design = 0;
    bool is_found = !plan->baseline || baseline_find(axes, plan->baseline, &design, error);
    json_decref(axes);
    return is_found;
}

bool sweep_check(Sweep *sweep, SmsimError *error)
{
    SweepPlan *plan = sweep->plan;
    if (!plan_finish(plan, error) || !check_baseline(plan, error))
        return false;
    size_t count = plan_points(plan), designs = count / plan->input_count;
    sweep->points = alloc_zeroed(count / sweep->shards + 1, sizeof(Point));
    LoadedGpu base = {0};
    InputFacts facts = {0};
    for (size_t number = 0; number < count; number++) {
        Config config;
        if ((number % designs == 0 && !inspect_input(plan, number / designs, &facts, error)) ||
            !resolve(plan, number, &base, &config, error))
            return false;
        bool is_live = facts.kind == INPUT_PROGRAM || facts.kind == INPUT_CUDA_SOURCE;
        size_t index =
            find_target(sweep, number / designs, is_live ? config_sm_version(&config.values) : 0, number);
        if (number % sweep->shards == sweep->shard)
            sweep->points[sweep->point_count++] = (Point){.number = number, .target = index};
    }
    return true;
}

static SmsimOptions options_at(const SweepPlan *plan, const Config *config)
{
    SmsimOptions options = plan->options;
    options.config = config;
    options.setting_count = 0;
    options.plugins = NULL;
    return options;
}

static bool digest_program(const SweepPlan *plan, const char *input, Digest *digest, SmsimError *error)
{
    for (size_t i = 0; plan->options.arguments && plan->options.arguments[i]; i++)
        digest_add_text(digest, plan->options.arguments[i]);
    char *found = plan->options.is_program && !strchr(input, '/') ? process_find_in_path(input, 0) : NULL;
    bool read = digest_add_file(digest, found ? found : input, error);
    free(found);
    return read;
}

static bool open_target(const Sweep *sweep, Target *target, SmsimError *error)
{
    Config config;
    LoadedGpu base = {0};
    if (!resolve(sweep->plan, target->first_point, &base, &config, error))
        return false;
    /* Without the varied keys, a sweep that gains values keeps its recording, and so its stored points. */
    if (config_sm_version(&base.config.values) == target->sm_version)
        config = base.config;
    config.values.plugins = (PluginSet){0};
    for (const Target *other = sweep->targets; other < sweep->targets + sweep->target_count; other++) {
        if (other->trace && !replay_check_repeatable(other->trace, error))
            return false;
    }
    SmsimOptions options = options_at(sweep->plan, &config);
    const char *input = sweep->plan->inputs[target->input];
    char *path = sweep->recordings
                     ? text_format("%s/%zu-%u.smt", sweep->recordings, target->input, target->sm_version)
                     : NULL;
    SmsimTrace *trace = target->trace = replay_open(
        input, &options, (ReplaySetup){path, .tolerates_stops = true, .keeps_generation = true}, error);
    free(path);
    target->digest = sweep->build;
    if (!trace || (trace->path && !digest_add_file(&target->digest, trace->path, error)))
        return false;
    target->program = target->digest;
    return !trace->is_program || digest_program(sweep->plan, input, &target->program, error);
}

static bool record_target(const Sweep *sweep, Target *target, SmsimError *error)
{
    bool opened = open_target(sweep, target, error);
    target->failure = opened ? NULL : error_sentence(error);
    return opened;
}

static bool is_interrupted(const Sweep *sweep)
{
    return sweep->progress && !sweep->progress(sweep->progress_context, 0, sweep->point_count);
}

static bool report_cut_short(const Sweep *sweep, SmsimError *error)
{
    return run_failure(error, place_of("sweep"), "Run the same command again to go on from there.",
                       "cut short, with %zu of %zu points done",
                       sweep->point_count - sweep_points_left(sweep), sweep->point_count);
}

static bool record_targets(Sweep *sweep, SmsimError *error)
{
    bool has_trace = !sweep->point_count;
    for (const Point *point = sweep->points; point < sweep->points + sweep->point_count; point++) {
        Target *target = &sweep->targets[point->target];
        if (!target->trace && !target->failure)
            has_trace |= record_target(sweep, target, error);
        if (is_interrupted(sweep))
            return report_cut_short(sweep, error);
    }
    /* A shard may have only the targets that fail, and must report them as the whole sweep would. */
    if (!has_trace && (sweep->shards == 1 || sweep->target_count == 1))
        return false;
    error->status = SMSIM_OK;
    return true;
}

static bool is_stored(const Sweep *sweep, const Point *point)
{
    json_t *result = store_read(sweep->results, point->digest, NULL);
    bool stored = result && strcmp(json_string_value(json_object_get(result, "status")), "ok") == 0;
    json_decref(result);
    return stored;
}

/* Returns why the point has no recording, or NULL. No plug-in runs in the sweep's own process, where its
 * crash would lose every point and its static variables would carry over to them. */
static char *prepare(const Sweep *sweep, const Target *target, const Config *config)
{
    Config plain = *config;
    plain.values.plugins = (PluginSet){0};
    SmsimOptions options = options_at(sweep->plan, &plain);
    SmsimError failure;
    return replay_prepare(target->trace, &options, &failure) ? NULL : error_sentence(&failure);
}

bool sweep_record(Sweep *sweep, SmsimError *error)
{
    if (!digest_add_file(&sweep->build, "/proc/self/exe", error) || !record_targets(sweep, error) ||
        !store_open(sweep->results, error))
        return false;
    LoadedGpu base = {0};
    for (Point *point = sweep->points; point < sweep->points + sweep->point_count; point++) {
        const Target *target = &sweep->targets[point->target];
        Config config;
        if (!resolve(sweep->plan, point->number, &base, &config, error))
            return false;
        point->failure = target->failure ? copy_string(target->failure) : prepare(sweep, target, &config);
        if (is_interrupted(sweep))
            return report_cut_short(sweep, error);
        bool needs_program =
            !point->failure && target->trace->is_program &&
            !(target->trace->path && facts_hold_on(&target->trace->recordings->observations, &config));
        bool runs_program = !point->failure && replay_runs_program(target->trace, &config);
        point->digest = needs_program || runs_program ? target->program : target->digest;
        digest_add_text(&point->digest, runs_program ? "run" : "replayed");
        digest_add_conditions(&point->digest, &config, &sweep->plan->options);
        /* Without a recording, nothing shows whether the program's own input files have changed. */
        point->is_done = point->failure || (target->trace->path && is_stored(sweep, point));
        sweep->reused += point->is_done && !point->failure;
    }
    return true;
}

typedef struct {
    Sweep *sweep;
    Point **points;
    size_t count;
    size_t done;
    int notices[2]; /* a pipe of packets, from the first point's process */
} Batch;

/* Every point would say the same, so only the first is heard. */
static bool pass_on_notice(void *context, const SmsimProgress *progress)
{
    const int *pipe_end = context;
    if (progress->notice)
        dprintf(*pipe_end, "%s", progress->notice);
    return true;
}

static void hear_notices(const Batch *batch)
{
    const SmsimOptions *options = &batch->sweep->plan->options;
    char notice[PIPE_BUF + 1];
    for (ssize_t size; (size = read(batch->notices[0], notice, PIPE_BUF)) > 0;) {
        notice[size] = '\0';
        options->progress(options->progress_context, &(SmsimProgress){.notice = notice});
    }
}

/* Answers with nothing, or with why the outcome could not be stored. It calls none of the caller's functions:
 * one may need a lock, such as Python's, that another thread held when this process was forked. */
static char *simulate_point(void *context, size_t job)
{
    Batch *batch = context;
    const Sweep *sweep = batch->sweep;
    const Point *point = batch->points[job];
    LoadedGpu base = {0};
    Config config = {0};
    SmsimError error = {.status = SMSIM_OK};
    SmsimOptions options = options_at(sweep->plan, &config);
    options.progress = job == 0 && options.progress ? pass_on_notice : NULL;
    options.progress_context = &batch->notices[1];
    SmsimResult *result = resolve(sweep->plan, point->number, &base, &config, &error)
                              ? smsim_replay(sweep->targets[point->target].trace, &options, &error)
                              : NULL;
    char *failure = error.status == SMSIM_OK ? NULL : error_sentence(&error);
    /* The signal may have reached the program too. */
    bool was_signalled = sweep->was_signalled && sweep->was_signalled();
    bool stored = was_signalled ? run_failure(&error, place_of("sweep"), "Run it again.", "cut short")
                  : failure     ? store_write_failure(sweep->results, point->digest, failure, &error)
                            : store_write(sweep->results, point->digest, result, sweep->write_result, &error);
    free(failure);
    smsim_result_free(result);
    return stored ? copy_string("") : error_sentence(&error);
}

static bool goes_on(void *context)
{
    const Batch *batch = context;
    hear_notices(batch);
    return !batch->sweep->progress ||
           batch->sweep->progress(batch->sweep->progress_context, batch->done, batch->count);
}

static bool take_point(void *context, size_t job, const char *answer)
{
    Batch *batch = context;
    Point *point = batch->points[job];
    point->is_done = true;
    const char *death = batch->sweep->plan->options.plugins
                            ? "its process died, perhaps in a plug-in or for lack of memory"
                            : "its process died, perhaps for lack of memory";
    if (!answer || answer[0])
        point->failure = copy_string(answer ? answer : death);
    batch->done++;
    return goes_on(batch);
}

size_t sweep_points_left(const Sweep *sweep)
{
    size_t left = 0;
    for (size_t i = 0; i < sweep->point_count; i++)
        left += !sweep->points[i].is_done;
    return left;
}

bool sweep_run(Sweep *sweep, SmsimError *error)
{
    Batch batch = {.sweep = sweep, .points = alloc_zeroed(sweep->point_count + 1, sizeof(Point *))};
    for (size_t i = 0; i < sweep->point_count; i++) {
        if (!sweep->points[i].is_done)
            batch.points[batch.count++] = &sweep->points[i];
    }
    if (pipe2(batch.notices, O_CLOEXEC | O_NONBLOCK | O_DIRECT) != 0)
        batch.notices[0] = batch.notices[1] = -1;
    workers_run_while(&(Jobs){batch.count, sweep->workers, &batch, simulate_point, take_point}, goes_on);
    close(batch.notices[0]);
    close(batch.notices[1]);
    free(batch.points);
    return batch.done == batch.count || report_cut_short(sweep, error);
}

void sweep_free(Sweep *sweep)
{
    for (size_t i = 0; i < sweep->target_count; i++) {
        smsim_trace_close(sweep->targets[i].trace);
        free(sweep->targets[i].failure);
    }
    for (size_t i = 0; i < sweep->point_count; i++)
        free(sweep->points[i].failure);
    free(sweep->targets);
    free(sweep->points);
}

#include "sim/replay.h"

#include "base/files.h"
#include "sim/cuda/device/compile.h"
#include "sim/cuda/device/facts.h"

#include <sys/stat.h>
#include <unistd.h>

static char *copy_if_any(const char *text)
{
    return text ? copy_string(text) : NULL;
}

static void keep_program(SmsimTrace *trace, const SmsimOptions *options, const InputFacts *facts)
{
    size_t count = 0;
    while (options->arguments && options->arguments[count])
        count++;
    const char **arguments = alloc_zeroed(count + 1, sizeof *arguments);
    for (size_t i = 0; i < count; i++)
        arguments[i] = copy_string(options->arguments[i]);
    trace->running = (SmsimOptions){.is_program = options->is_program,
                                    .arguments = arguments,
                                    .allow_out_of_bounds = options->allow_out_of_bounds,
                                    .runtime_folder = copy_if_any(options->runtime_folder)};
    trace->is_program = true;
    trace->is_source = facts->kind == INPUT_CUDA_SOURCE;
    trace->sm_version = config_sm_version(&facts->config.values);
    trace->input_offset = run_input_offset();
}

static void warn_of_exit_code(const SmsimTrace *trace, int exit_code, Warnings *warnings)
{
    if (exit_code > 0)
        warnings_add(warnings, place_of(trace->input), "the program exited with code %d", exit_code);
}

static bool build(SmsimTrace *trace, const SmsimOptions *options, SmsimError *error)
{
    return !trace->is_source || trace->built ||
           ((trace->folder || (trace->folder = temporary_folder_make(error))) &&
            (trace->built = compile_source(trace->input, trace->sm_version, trace->folder, options, error)));
}

/* The next run finds standard input where this one did. */
static bool record(SmsimTrace *trace, const SmsimOptions *options, const char *path, RecordingEnd *end,
                   SmsimError *error)
{
    if (!build(trace, options, error))
        return false;
    Repeat repeat = {trace->built, trace->recording_count > 0, trace->input_offset, trace->needs_only_steps};
    SmsimRecording recording;
    SmsimOptions whole = *options;
    whole.sample = whole.timing_only = false;
    bool recorded = run_record(trace->input, &whole, &repeat, path, &recording, end, error);
    for (char *rest = recording.warnings, *line; !repeat.is_again && (line = strsep(&rest, "\n")) && line[0];)
        warnings_add(&trace->warnings, place_of(NULL), "%s", line);
    free(recording.warnings);
    warn_of_exit_code(trace, recording.exit_code, &trace->warnings);
    trace->has_spent_input |= end->has_read_input && trace->input_offset < 0;
    if (trace->is_program && trace->input_offset >= 0)
        lseek(STDIN_FILENO, trace->input_offset, SEEK_SET);
    return recorded;
}

/* Takes over the path. */
static bool add_recording(SmsimTrace *trace, char *path, SmsimError *error)
{
    InputFacts facts;
    bool opened = run_inspect(path, &trace->reading, &facts, error);
    trace->recordings = alloc_resize(trace->recordings, trace->recording_count + 1, sizeof(Recording));
    trace->recordings[trace->recording_count++] = (Recording){path, facts.observations};
    return opened;
}

static char *next_recording_path(const SmsimTrace *trace)
{
    return text_format("%s.%zu", trace->path, trace->recording_count);
}

static bool add_kept_recordings(SmsimTrace *trace, SmsimError *error)
{
    bool ok = add_recording(trace, copy_string(trace->path), error);
    char *path = next_recording_path(trace);
    for (; ok && trace->only_replays && path_exists(path); path = next_recording_path(trace))
        ok = add_recording(trace, path, error);
    free(path);
    return ok;
}

/* A sampled program is run for each simulation, as recording all of it would take longer than any of them.
 * Input that cannot be read twice takes a run of its own, to see whether the program reads it. */
static bool prepare_for_samples(SmsimTrace *trace, const SmsimOptions *options, SmsimError *error)
{
    if (!build(trace, options, error))
        return false;
    if (trace->input_offset >= 0)
        return true;
    SmsimOptions once = *options;
    once.seeds = 0;
    SmsimResult *result = run_repeatedly(
        trace->input, &once, &(Repeat){trace->built, false, trace->input_offset, false}, (Probe){0}, error);
    if (!result)
        return false;
    trace->has_spent_input = result->has_read_input;
    smsim_result_free(result);
    /* A deadlock or --max-cycles is for each simulation to report, but Ctrl-C ends them all. */
    if (options->progress &&
        !options->progress(options->progress_context, &(SmsimProgress){.program_is_running = true}))
        return run_failure(error, place_of(trace->input), "Run it again to the end.", "cut short");
    error->status = SMSIM_OK;
    return true;
}

static bool prepare(SmsimTrace *trace, const SmsimOptions *options, ReplaySetup setup, SmsimError *error)
{
    InputFacts facts;
    if (!run_inspect(trace->input, options, &facts, error))
        return false;
    if (facts.kind == INPUT_NATIVE || facts.kind == INPUT_LISTING || facts.kind == INPUT_CUBIN) {
        trace->path = copy_string(trace->input);
        trace->reading = *options;
        return true;
    }
    if (facts.kind == INPUT_PROGRAM || facts.kind == INPUT_CUDA_SOURCE)
        keep_program(trace, options, &facts);
    trace->running.kernel_regex = copy_if_any(options->kernel_regex);
    trace->running.launches = copy_if_any(options->launches);
    trace->running.first = options->first;
    trace->running.stop_after = options->stop_after;
    trace->reading.unknown_opcodes_as_alu = options->unknown_opcodes_as_alu;
    trace->only_replays = setup.path != NULL;
    trace->needs_only_steps = setup.keeps_generation && !setup.path;
    if (trace->is_program && trace->needs_only_steps && options->sample)
        return prepare_for_samples(trace, options, error);
    if (!setup.path && !(trace->folder = temporary_folder_make(error)))
        return false;
    trace->path = setup.path ? copy_string(setup.path) : text_format("%s/recording.smt", trace->folder);
    RecordingEnd end = {0};
    if (path_exists(trace->path) || record(trace, options, trace->path, &end, error))
        return !trace->is_program || add_kept_recordings(trace, error);
    if (!end.was_stopped || !setup.tolerates_stops || setup.path)
        return false;
    free(trace->path);
    trace->path = NULL;
    warnings_free(&trace->warnings);
    error->status = SMSIM_OK;
    return true;
}

SmsimTrace *replay_open(const char *input, const SmsimOptions *options, ReplaySetup setup, SmsimError *error)
{
    SmsimTrace *trace = alloc_zeroed(1, sizeof *trace);
    trace->input = copy_string(input);
    if (prepare(trace, options, setup, error))
        return trace;
    smsim_trace_close(trace);
    return NULL;
}

static const Recording *recording_for(const SmsimTrace *trace, const Config *config)
{
    for (const Recording *recording = trace->recordings;
         recording < trace->recordings + trace->recording_count; recording++) {
        if (facts_hold_on(&recording->observations, config))
            return recording;
    }
    return NULL;
}

bool replay_check_repeatable(const SmsimTrace *trace, SmsimError *error)
{
    return !trace->has_spent_input || run_refuse_spent_input(trace->input, "for this GPU", error);
}

bool replay_prepare(SmsimTrace *trace, const SmsimOptions *options, SmsimError *error)
{
    if (!trace->is_program || !trace->only_replays || recording_for(trace, options->config))
        return true;
    char *path = next_recording_path(trace);
    if (replay_check_repeatable(trace, error) && record(trace, options, path, &(RecordingEnd){0}, error))
        return add_recording(trace, path, error);
    free(path);
    return false;
}

/* A program that was built for one generation may have no code for another. Its recording runs anywhere. */
bool replay_runs_program(const SmsimTrace *trace, const Config *config)
{
    if (!trace->is_program || trace->only_replays)
        return false;
    const Recording *recording = recording_for(trace, config);
    bool has_code = trace->is_source || config_sm_version(&config->values) / 10 == trace->sm_version / 10;
    return !trace->path || (has_code && (!recording || recording->observations.depends_on_timing));
}

static SmsimResult *run_program(const SmsimTrace *trace, const SmsimOptions *options, const Config *config,
                                Probe probe, SmsimError *error)
{
    if (!replay_check_repeatable(trace, error))
        return NULL;
    const SmsimOptions *own = &trace->running;
    SmsimOptions run = *options;
    run.config = config;
    run.setting_count = run.cubin_count = run.listing_warps = run.listing_blocks = run.listing_repeat = 0;
    run.kernel_regex = options->kernel_regex ? options->kernel_regex : own->kernel_regex;
    run.launches = options->launches ? options->launches : own->launches;
    run.first = options->first ? options->first : own->first;
    run.stop_after = options->stop_after ? options->stop_after : own->stop_after;
    run.is_program = own->is_program;
    run.arguments = own->arguments;
    run.allow_out_of_bounds = own->allow_out_of_bounds;
    run.runtime_folder = own->runtime_folder;
    Repeat repeat = {config_sm_version(&config->values) == trace->sm_version ? trace->built : NULL, true,
                     trace->input_offset, false};
    SmsimResult *result = run_repeatedly(trace->input, &run, &repeat, probe, error);
    if (!result || error->status != SMSIM_OK)
        return result;
    if (run_check_program_ended(result, error))
        warn_of_exit_code(trace, result->exit_code, &result->warnings);
    return result;
}

static SmsimResult *replay_recording(const SmsimTrace *trace, const char *path, const SmsimOptions *options,
                                     Probe probe, SmsimError *error)
{
    SmsimOptions replay = *options;
    replay.listing_warps = trace->reading.listing_warps;
    replay.listing_blocks = trace->reading.listing_blocks;
    replay.listing_repeat = trace->reading.listing_repeat;
    replay.unknown_opcodes_as_alu = trace->reading.unknown_opcodes_as_alu;
    /* A recording holds only the launches of its own list, so they must not be counted out a second time. */
    if (replay.launches && trace->running.launches && strcmp(replay.launches, trace->running.launches) == 0)
        replay.launches = NULL;
    replay.cubin_count = 0;
    replay.is_program = false;
    replay.arguments = NULL;
    SmsimResult *result = run_with_probe(path, &replay, probe, error);
    /* The recording's own name would tell the user nothing. */
    if (error->status != SMSIM_OK && starts_with(error->place, path) && strcmp(path, trace->input) != 0)
        place_format(place_of(trace->input), error->place, sizeof error->place);
    if (!result)
        return NULL;
    free(result->input);
    result->input = copy_string(trace->input);
    text_make_printable(result->input);
    for (size_t i = 0; i < trace->warnings.count; i++)
        warnings_add(&result->warnings, place_of(NULL), "%s", trace->warnings.messages[i]);
    return result;
}

SmsimResult *replay_with_probe(const SmsimTrace *trace, const SmsimOptions *options, Probe probe,
                               SmsimError *error)
{
    if (!trace->is_program)
        return replay_recording(trace, trace->path, options, probe, error);
    Config config;
    if (!config_of_options(&config, options, config_gpu_for_sm(trace->sm_version), error))
        return NULL;
    if (replay_runs_program(trace, &config))
        return run_program(trace, options, &config, probe, error);
    const Recording *recording = recording_for(trace, &config);
    return replay_recording(trace, recording ? recording->path : trace->path, options, probe, error);
}

void smsim_trace_close(SmsimTrace *trace)
{
    if (!trace)
        return;
    temporary_folder_remove(trace->folder);
    warnings_free(&trace->warnings);
    const SmsimOptions *own = &trace->running;
    for (size_t i = 0; own->arguments && own->arguments[i]; i++)
        free((void *)own->arguments[i]);
    free((void *)own->arguments);
    free((void *)own->kernel_regex);
    free((void *)own->launches);
    free((void *)own->runtime_folder);
    for (size_t i = 0; i < trace->recording_count; i++)
        free(trace->recordings[i].path);
    free(trace->recordings);
    free(trace->built);
    free(trace->path);
    free(trace->input);
    free(trace);
}

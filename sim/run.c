/* Puts an input, a configuration and the model together. */
#include "sim/run.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/process.h"
#include "sim/cuda/device/compile.h"
#include "sim/cuda/device/facts.h"
#include "sim/cuda/device/linkage.h"
#include "sim/cuda/stand_ins/timer.h"
#include "sim/engine/sampling/sampling.h"
#include "sim/further_runs.h"
#include "sim/model/config/cautions.h"
#include "sim/model/config/retired_keys.h"
#include "sim/model/gpu/block_policy.h"
#include "sim/model/gpu/occupancy.h"
#include "traces/input/input_kind.h"
#include "traces/input/open.h"
#include "traces/live/reruns.h"

#include <unistd.h>

/* For an input that names no target that smsim runs, when no GPU is named either. */
enum { DEFAULT_SM_VERSION = 80 };

typedef struct {
    const SmsimOptions *options;
    SmsimError *error;
    char *path;
    InputKind kind;
    uint32_t sm_version; /* of a trace's newest code */
    SmsimResult *result;
    Workload workload;
    TraceWriter *writer;
    const Repeat *repeat;
    bool has_read_input;
} Job;

static bool is_live(const Job *job)
{
    return job->kind == INPUT_PROGRAM || job->kind == INPUT_CUDA_SOURCE;
}

/* A name without a folder is looked for in PATH, as a shell does, and then here. */
static bool find_input(Job *job, const char *input)
{
    bool is_command = job->options->is_program && !ends_with(input, ".cu");
    job->path = is_command && !strchr(input, '/') ? process_find_in_path(input, 0) : NULL;
    job->path = job->path ? job->path : copy_string(input);
    job->kind = INPUT_PROGRAM;
    if (is_command && !path_exists(job->path))
        return bad_input(job->error, place_of(input), "Check the path.", "there is no such program");
    return (is_command || input_kind_detect(job->path, &job->kind, job->error)) &&
           input_kind_accepts(job->kind, job->path, job->options, job->error);
}

static bool load_config(Job *job, uint32_t input_sm_version)
{
    return config_of_options(&job->result->config, job->options, config_gpu_for_sm(input_sm_version),
                             job->error);
}

static bool prepare_program(Job *job)
{
    Linkage linkage = {0};
    return (job->kind == INPUT_CUDA_SOURCE || linkage_check(job->path, &linkage, job->error)) &&
           load_config(job, linkage.newest_sm_version ? linkage.newest_sm_version : DEFAULT_SM_VERSION) &&
           workload_init(&job->workload, job->options, job->error);
}

static bool prepare_replay(Job *job)
{
    const Workload *workload = &job->workload;
    bool gpu = job->options->gpu || job->options->config;
    if ((gpu && !load_config(job, 0)) ||
        !workload_open(&job->workload, job->path, job->options,
                       gpu ? config_sm_version(&job->result->config.values) : DEFAULT_SM_VERSION, job->error))
        return false;
    uint32_t newest = 0;
    for (size_t i = 0; i < workload->count; i++)
        newest = workload->commands[i]->untimed ? newest
                                                : max_u32(newest, workload->commands[i]->kernel.sm_version);
    job->sm_version = newest;
    return gpu || load_config(job, newest);
}

static bool begin(Job *job, const char *input)
{
    SmsimResult *result = job->result = alloc_zeroed(1, sizeof *result);
    result->input = copy_string(input);
    text_make_printable(result->input);
    result->cold_cache = job->options->cold_cache;
    result->serial = job->options->serial;
    result->per_instruction = job->options->per_instruction;
    result->was_checked = job->options->check;
    result->exit_code = -1;
    job->error->status = SMSIM_OK;
    return find_input(job, input) && (is_live(job) ? prepare_program(job) : prepare_replay(job));
}

static void note_fault(const Job *job)
{
    job->result->end = RUN_FAULT;
    job->result->fault = text_format("%s: %s", job->error->place, job->error->cause);
    text_make_printable(job->result->fault);
}

static uint64_t resident_blocks(const void *config, const Kernel *kernel)
{
    return (uint64_t)occupancy_of(kernel, config).blocks_per_sm * ((const GpuConfig *)config)->gpu_sms;
}

void run_attach_reruns(Workload *workload, const Config *config)
{
    const GpuConfig *gpu = &config->values;
    bool has_other_sizes =
        facts_warn_of_sizes(&workload->observations, config, place_of(NULL), &workload->warnings);
    reruns_attach(workload, (RerunGpu){gpu->gpu_clock_mhz, gpu->gpu_sms, config_max_warps(gpu),
                                       has_other_sizes, resident_blocks, gpu});
}

/* A grid whose blocks wait for each other cannot finish if some of them are kept off the GPU. */
static void suspect_block_policy(const Job *job)
{
    SmsimError *error = job->error;
    size_t length = strlen(error->remedy);
    if (job->result->end == RUN_DEADLOCK && block_policy_is_set(&job->result->config.values))
        snprintf(error->remedy + length, sizeof error->remedy - length,
                 " A plug-in throttles or places the blocks here; check that it holds back none that others "
                 "wait for.");
}

static bool run_model(Job *job, Probe probe)
{
    Workload *workload = &job->workload;
    workload->stand_in_timer = stand_in_timer_new(&job->result->config, job->options);
    probe.sampler = job->options->sample || is_live(job) ? sampling_new() : NULL;
    bool has_result = gpu_run(workload, job->options, probe, job->result, job->error);
    sampling_free(probe.sampler);
    suspect_block_policy(job);
    stand_in_timer_free(workload->stand_in_timer);
    workload->stand_in_timer = NULL;
    return has_result;
}

/* These two return whether there is a result. */
static bool simulate_trace(Job *job, Probe probe)
{
    Workload *workload = &job->workload;
    run_attach_reruns(workload, &job->result->config);
    bool has_result = run_model(job, probe);
    reruns_free(workload);
    if (workload->stop == STOP_FAULT)
        note_fault(job);
    return has_result;
}

static bool simulate_program(Job *job, Probe probe)
{
    SmsimResult *result = job->result;
    SmsimError *error = job->error;
    Session *session =
        session_start((SessionSetup){job->path, job->kind == INPUT_CUDA_SOURCE, job->repeat, job->options,
                                     &result->config, &job->workload, job->writer, error});
    if (!session)
        return false;
    bool has_result = run_model(job, probe);
    bool faulted = false;
    job->has_read_input = result->has_read_input = session_has_read_input(session);
    result->exit_code = session_end(session, &faulted);
    if (faulted)
        note_fault(job);
    const Selection *selection = &job->workload.selection;
    if (job->options->timing_only &&
        (result_total_estimate(result).method != ESTIMATE_NONE || selection->repeats_left_out))
        warnings_add(&job->workload.warnings, place_of("--timing-only"),
                     "blocks were left out, so the program's own results are wrong");
    SmsimError none_chosen;
    if (!selection_check_any(selection, &none_chosen))
        warnings_add(&job->workload.warnings, place_of(none_chosen.place), "%s", none_chosen.cause);
    if (selection_is_done(selection) && error->status == SMSIM_OK) {
        result->stopped_after = selection->stop_after;
        result->exit_code = 0;
    }
    return has_result && error->status != SMSIM_BAD_INPUT;
}

static void end(Job *job)
{
    Workload *workload = &job->workload;
    retired_keys_warn(&job->result->config, &workload->warnings);
    config_add_cautions(&job->result->config, &workload->warnings);
    for (size_t i = 0; i < workload->unknown.count; i++)
        warnings_add(&workload->warnings, place_of(workload->unknown.places[i]),
                     "unknown opcode %s is timed as an integer instruction", workload->unknown.names[i]);
    job->result->records_waits = workload->records_waits;
    job->result->warnings = workload->warnings;
    job->result->findings = workload->findings;
    job->result->unknown = workload->unknown;
    workload->warnings.count = workload->unknown.count = 0;
    workload_free(workload);
    trace_writer_free(job->writer);
    free(job->path);
}

static bool simulate(Job *job, Probe probe)
{
    return (is_live(job) ? simulate_program : simulate_trace)(job, probe);
}

static SmsimResult *finish(Job *job, bool has_result)
{
    end(job);
    if (has_result)
        return job->result;
    smsim_result_free(job->result);
    return NULL;
}

/* A job's input, for further_runs.h. */
typedef struct {
    const char *input;
    SmsimOptions options;
    Repeat first; /* of the job itself */
    char *folder;
    char *built;
} Again;

static SmsimResult *run_again(void *context, const Config *config, SmsimError *error)
{
    const Again *again = context;
    SmsimOptions options = again->options;
    options.config = config;
    options.setting_count = options.check = 0;
    options.plugins = NULL;
    Repeat repeat = {again->first.built, true, again->first.input_offset, false};
    Job job = {.options = &options, .error = error, .repeat = &repeat};
    return finish(&job, begin(&job, again->input) && simulate(&job, (Probe){0}));
}

/* A .cu file is compiled once for all the runs. */
static bool prepare_again(Again *again, Job *job)
{
    again->first = job->repeat ? *job->repeat : (Repeat){.input_offset = run_input_offset()};
    job->repeat = &again->first;
    if (job->kind != INPUT_CUDA_SOURCE || again->first.built)
        return true;
    again->folder = temporary_folder_make(job->error);
    again->first.built = again->built =
        again->folder ? compile_source(job->path, config_sm_version(&job->result->config.values),
                                       again->folder, job->options, job->error)
                      : NULL;
    return again->built != NULL;
}

static bool limit_power(Again *again, Job *job)
{
    SmsimResult *result = job->result;
    double unlimited_mhz = result->config.values.gpu_clock_mhz;
    if (!further_runs_limit_power((Runner){run_again, again}, &result->config, &job->workload.warnings,
                                  job->error))
        return false;
    result->unlimited_clock_mhz = result->config.values.gpu_clock_mhz < unlimited_mhz ? unlimited_mhz : 0;
    if (is_live(job) && again->first.input_offset >= 0)
        lseek(STDIN_FILENO, again->first.input_offset, SEEK_SET);
    return true;
}

static bool simulate_with_further_runs(Job *job, const char *input, Probe probe)
{
    bool has_limit = job->result->config.values.gpu_power_limit_w > 0;
    uint64_t seeds = job->options->seeds;
    if (!has_limit && !seeds)
        return simulate(job, probe);
    if (seeds > MOST_SEEDS)
        return bad_input(job->error, place_of("--seeds"), "Ten is enough to see a spread.", "it is over %d",
                         MOST_SEEDS);
    Again again = {.input = input, .options = *job->options};
    bool has_result =
        prepare_again(&again, job) && (!has_limit || limit_power(&again, job)) && simulate(job, probe);
    if (has_result && job->has_read_input && again.first.input_offset < 0)
        has_result =
            run_refuse_spent_input(input, has_limit ? "to find its clock" : "for --seeds", job->error);
    if (has_result && seeds && job->error->status == SMSIM_OK)
        further_runs_find_spread((Runner){run_again, &again}, job->result, seeds, job->error);
    job->repeat = NULL;
    temporary_folder_remove(again.folder);
    free(again.built);
    return has_result;
}

int64_t run_input_offset(void)
{
    return isatty(STDIN_FILENO) ? -1 : lseek(STDIN_FILENO, 0, SEEK_CUR);
}

bool run_refuse_spent_input(const char *input, const char *purpose, SmsimError *error)
{
    return bad_input(error, place_of(input), "Put its input in a file, and add `< FILE`.",
                     "the program must be run again %s, but it has read its input from a pipe or a terminal",
                     purpose);
}

SmsimResult *run_repeatedly(const char *input, const SmsimOptions *options, const Repeat *repeat, Probe probe,
                            SmsimError *error)
{
    double start = wall_seconds();
    SmsimOptions own = *options;
    own.threads = own.check ? 1 : own.threads;
    Job job = {.options = &own, .error = error, .repeat = repeat};
    SmsimResult *result = finish(&job, begin(&job, input) && simulate_with_further_runs(&job, input, probe));
    if (!result)
        return NULL;
    size_t faults = result->findings.count;
    if (faults && error->status == SMSIM_OK)
        error_set(error, SMSIM_FAILED, place_of(input),
                  "The summary has each with its lines. Begin with the first, which may cause others.",
                  "--check found %zu fault%s", faults, plural(faults));
    result->wall_seconds = wall_seconds() - start;
    return result;
}

SmsimResult *run_with_probe(const char *input, const SmsimOptions *options, Probe probe, SmsimError *error)
{
    return run_repeatedly(input, options, NULL, probe, error);
}

bool run_check_program_ended(const SmsimResult *result, SmsimError *error)
{
    return !exit_code_is_signal(result->exit_code) ||
           run_failure(error, place_of(result->input), "Find out why, and run it again.",
                       "the program did not run to its end");
}

bool run_inspect(const char *input, const SmsimOptions *options, InputFacts *facts, SmsimError *error)
{
    Job job = {.options = options, .error = error};
    bool opened = begin(&job, input);
    *facts = (InputFacts){.kind = job.kind,
                          .sm_version = job.sm_version,
                          .config = job.result->config,
                          .observations = job.workload.observations};
    end(&job);
    smsim_result_free(job.result);
    return opened;
}

static bool record(Job *job, const char *output, SmsimRecording *recording)
{
    if (job->kind == INPUT_NATIVE)
        return bad_input(job->error, place_of(job->path), "Give it to `smsim run`.",
                         "this is a native trace already");
    job->writer = trace_writer_open(output, job->error);
    if (job->writer)
        trace_writer_take_footprints(job->writer, &job->workload);
    if (!job->writer ||
        !(is_live(job) ? simulate_program(job, (Probe){0})
                       : trace_writer_convert(job->writer, &job->workload, job->options, job->error)))
        return false;
    return job->error->status == SMSIM_OK && run_check_program_ended(job->result, job->error) &&
           trace_writer_commit(job->writer, &job->workload, recording);
}

bool run_record(const char *input, const SmsimOptions *options, const Repeat *repeat, const char *output,
                SmsimRecording *recording, RecordingEnd *ending, SmsimError *error)
{
    *recording = (SmsimRecording){0};
    Job job = {.options = options, .error = error, .repeat = repeat};
    bool recorded = begin(&job, input) && record(&job, output, recording);
    bool is_interrupted =
        options->progress &&
        !options->progress(options->progress_context, &(SmsimProgress){.program_is_running = true});
    *ending = (RecordingEnd){job.has_read_input,
                             !is_interrupted &&
                                 (job.result->end == RUN_DEADLOCK || job.result->end == RUN_CUT_SHORT),
                             recorded ? trace_writer_captured_launches(job.writer) : 0};
    end(&job);
    Text warnings = {0};
    for (size_t i = 0; i < job.result->warnings.count; i++)
        text_append(&warnings, "%s\n", job.result->warnings.messages[i]);
    recording->warnings = text_take(&warnings);
    recording->exit_code = job.result->exit_code;
    smsim_result_free(job.result);
    return recorded;
}

bool run_trace(const char *input, const SmsimOptions *options, const char *output, SmsimRecording *recording,
               SmsimError *error)
{
    RecordingEnd ending;
    bool recorded = run_record(input, options, NULL, output, recording, &ending, error);
    size_t count = ending.captured_launches;
    if (!count)
        return recorded;
    char *warnings =
        text_format("%s%s holds the program's data: the path of %zu launch%s depends on timing, so the file "
                    "has the code, parameters and memory to execute %s again\n",
                    recording->warnings, output, count, count == 1 ? "" : "es", count == 1 ? "it" : "them");
    free(recording->warnings);
    recording->warnings = warnings;
    return true;
}

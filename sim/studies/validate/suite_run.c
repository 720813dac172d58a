/* Runs a suite. A job is a case, or one microbenchmark on one GPU; it answers with JSON. */
#include "base/alloc.h"
#include "base/files.h"
#include "base/json_text.h"
#include "base/workers.h"
#include "sim/model/stats/result.h"
#include "sim/studies/validate/accuracy.h"
#include "sim/studies/validate/suite.h"

#include <sys/stat.h>
#include <unistd.h>

enum { MAX_WORDS = 256 };
#define OUTPUT_FILE "output"

typedef struct {
    SuiteCase *one;
    size_t first_quantity;
} Job;

typedef struct {
    Suite *suite;
    const SuiteRun *run;
    char *programs;
    char *scratch;
    Job *jobs;
    size_t count;
    size_t done;
    bool was_stopped;
} Runner;

/* These helpers run in a job's process, which ends without freeing. */
static size_t add_words(const char **words, size_t count, const char *text)
{
    for (char *rest = copy_string(text), *word; count + 1 < MAX_WORDS && (word = strsep(&rest, " "));) {
        if (word[0])
            words[count++] = word;
    }
    words[count] = NULL;
    return count; /* NOLINT(clang-analyzer-unix.Malloc) */
}

static bool is_before_launch(void *launch, const SmsimProgress *progress)
{
    return progress->kernels_done < *(const uint32_t *)launch;
}

/* Programs write where they run, so each gets an empty folder with a link to the data. */
static bool enter_own_folder(const Runner *runner, size_t job)
{
    char *folder = text_format("%s/%zu", runner->scratch, job),
         *data = text_format("%s/data", runner->programs ? runner->programs : ".");
    bool entered = mkdir(folder, 0700) == 0 && chdir(folder) == 0 &&
                   (!runner->programs || symlink(data, "data") == 0) && freopen(OUTPUT_FILE, "w", stdout) &&
                   freopen("errors", "w", stderr) && freopen("/dev/null", "r", stdin);
    free(folder);
    free(data);
    return entered;
}

static SmsimResult *simulate(const Runner *runner, const char *folder, const char *command,
                             const char *settings, SmsimOptions options, SmsimError *error)
{
    const char *words[MAX_WORDS] = {0}, *all_settings[MAX_WORDS];
    add_words(words, 0, command);
    options.setting_count = add_words(all_settings, 0, settings);
    for (size_t i = 0; i < runner->run->options->setting_count; i++)
        options.setting_count =
            add_words(all_settings, options.setting_count, runner->run->options->settings[i]);
    options.settings = all_settings;
    options.plugins = runner->run->options->plugins;
    options.arguments = words[1] ? words + 1 : NULL;
    char *path = text_format("%s/%s", folder, words[0]),
         *gpu = text_format("%s/%s", runner->suite->folder, options.gpu);
    options.gpu = path_exists(gpu) && !path_is_folder(gpu) ? gpu : options.gpu;
    SmsimResult *result = smsim_run(path, &options, error);
    free(gpu);
    free(path);
    return result;
}

static json_t *failure_json(const SmsimError *error)
{
    char *cause = text_format("%s: %.*s", error->place, (int)strcspn(error->cause, "\n"), error->cause);
    text_make_printable(cause);
    json_t *answer = json_pack("{ss}", "failure", cause);
    free(cause);
    return answer;
}

/* The cost of the launch does not grow with the work. */
static json_t *sum_launches(const SuiteCase *one, const SmsimResult *result)
{
    double cycles = 0, instructions = 0;
    for (size_t i = one->launch ? one->launch - 1 : 0; i < (one->launch ? one->launch : result->kernel_count);
         i++) {
        const KernelResult *kernel = &result->kernels[i];
        cycles += (double)kernel->launch_cycles +
                  one->scale * (double)(kernel->end_cycle - kernel->start_cycle - kernel->launch_cycles);
        instructions += one->scale * (double)kernel->counters.warp_instructions;
    }
    return json_pack("{si sf sf sf}", "launches", one->launch ? 1 : (int)result->kernel_count, "cycles",
                     cycles, "instructions", instructions, "clock_mhz", result->config.values.gpu_clock_mhz);
}

static char *binary_folder(const Runner *runner, const SuiteCase *one)
{
    return text_format("%s/%s", runner->programs, runner->suite->setups.items[one->setup].folder);
}

static json_t *run_case(const Runner *runner, SuiteCase *one)
{
    const SuiteSetup *setup = &runner->suite->setups.items[one->setup];
    SmsimOptions options = {.gpu = setup->gpu,
                            .cold_cache = setup->cold_cache,
                            .serial = true,
                            .sample = runner->run->options->sample,
                            .timing_only = runner->run->options->timing_only,
                            .allow_out_of_bounds = true,
                            .progress = one->launch ? is_before_launch : NULL,
                            .progress_context = &one->launch};
    SmsimError error = {.status = SMSIM_OK};
    char *folder = one->stood_in ? copy_string(runner->suite->folder) : binary_folder(runner, one);
    SmsimResult *result = simulate(runner, folder, one->stood_in ? one->stand_in : one->command,
                                   setup->settings, options, &error);
    free(folder);
    /* Exit codes are ignored: many of these programs return 1, or check against files that are not public. */
    size_t needed = max_u32(one->launch, 1);
    if (result && result->kernel_count >= needed &&
        (one->launch ? result->kernels[needed - 1].finished : error.status == SMSIM_OK))
        return sum_launches(one, result);
    if (error.status == SMSIM_OK)
        error_set(&error, SMSIM_FAILED, place_of(one->command), "", "it ended before launch %zu", needed);
    return failure_json(&error);
}

static bool share_a_run(const SuiteQuantity *a, const SuiteQuantity *b)
{
    /* The suite keeps one copy of each text. */
    return a->gpu == b->gpu && a->settings == b->settings && a->program == b->program;
}

/* Answers with a field for each figure that the program printed. */
static json_t *run_microbenchmark(const Runner *runner, const SuiteQuantity *first)
{
    const Suite *suite = runner->suite;
    Text command = {0};
    text_append(&command, "%s --quick", first->program);
    for (const SuiteQuantity *one = first; one < suite->quantities.items + suite->quantities.count; one++) {
        if (share_a_run(one, first))
            text_append(&command, " %s", one->figure);
    }
    SmsimError error = {.status = SMSIM_OK};
    const SmsimResult *result = simulate(runner, suite->folder, command.data, first->settings,
                                         (SmsimOptions){.gpu = first->gpu}, &error);
    free(command.data);
    if (error.status == SMSIM_OK && result->exit_code != 0)
        error_set(&error, SMSIM_FAILED, place_of(first->program), "", "it exited with %d", result->exit_code);
    if (error.status != SMSIM_OK)
        return failure_json(&error);
    json_t *figures = json_object();
    FILE *output = fopen(OUTPUT_FILE, "r");
    for (json_t *row; output && (row = json_loadf(output, JSON_DISABLE_EOF_CHECK, NULL));) {
        double x = json_number_value(json_object_get(row, "x"));
        const char *figure = json_string_value(json_object_get(row, "figure"));
        char *name =
            x == 0 ? text_format("%s", figure ? figure : "") : text_format("%s@%g", figure ? figure : "", x);
        json_object_set(figures, name, json_object_get(row, "value"));
        free(name);
    }
    if (output)
        fclose(output);
    return figures;
}

static char *work(void *context, size_t index)
{
    const Runner *runner = context;
    const Job *job = &runner->jobs[index];
    if (!enter_own_folder(runner, index))
        return json_finish(json_pack("{ss}", "failure", "there is no room in the temporary folder"));
    return json_finish(
        job->one ? run_case(runner, job->one)
                 : run_microbenchmark(runner, &runner->suite->quantities.items[job->first_quantity]));
}

static void take_case(Suite *suite, SuiteCase *one, const json_t *answer, const char *failure)
{
    one->launches = (size_t)json_integer_value(json_object_get(answer, "launches"));
    one->cycles = json_number_value(json_object_get(answer, "cycles"));
    one->instructions = json_number_value(json_object_get(answer, "instructions"));
    if (!failure && one->stood_in &&
        !(fabs(percent_error(one->instructions, one->hardware_instructions)) <= 5))
        failure = "its stand-in's warp instructions are not within 5% of the hardware's";
    one->state = failure ? CASE_FAILED : CASE_DONE;
    one->failure = failure;
    if (!failure && suite->setups.items[one->setup].unit != UNIT_CYCLES) {
        double cycles_per_ms = 1000 * json_number_value(json_object_get(answer, "clock_mhz"));
        one->hardware *= cycles_per_ms;
        one->spread *= cycles_per_ms;
    }
}

static void take_quantities(const Suite *suite, SuiteQuantity *first, const json_t *answer,
                            const char *failure)
{
    for (SuiteQuantity *one = first; one < suite->quantities.items + suite->quantities.count; one++) {
        if (!share_a_run(one, first))
            continue;
        const json_t *value = json_object_get(answer, one->figure);
        one->value = json_number_value(value);
        one->state = value ? CASE_DONE : CASE_FAILED;
        one->failure = value || failure ? failure : "the program prints no such figure";
    }
}

static bool goes_on(void *context)
{
    Runner *runner = context;
    runner->was_stopped |= runner->run->progress &&
                           !runner->run->progress(runner->run->progress_context, runner->done, runner->count);
    return !runner->was_stopped;
}

static bool take(void *context, size_t index, const char *text)
{
    Runner *runner = context;
    Suite *suite = runner->suite;
    const Job *job = &runner->jobs[index];
    json_t *answer = text ? json_loads(text, 0, NULL) : NULL;
    const char *failure = answer ? json_string_value(json_object_get(answer, "failure")) : "its process died";
    failure = failure ? suite_keep(suite, failure) : NULL;
    if (job->one)
        take_case(suite, job->one, answer, failure);
    else
        take_quantities(suite, &suite->quantities.items[job->first_quantity], answer, failure);
    json_decref(answer);
    runner->done++;
    return goes_on(runner);
}

static bool has_binary(const Runner *runner, const SuiteCase *one)
{
    if (!runner->programs)
        return false;
    char *folder = binary_folder(runner, one),
         *path = text_format("%s/%.*s", folder, (int)strcspn(one->command, " "), one->command);
    bool exists = path_exists(path);
    free(path);
    free(folder);
    return exists;
}

static void list_jobs(Runner *runner)
{
    const Suite *suite = runner->suite;
    runner->jobs = alloc_zeroed(suite->cases.count + suite->quantities.count, sizeof(Job));
    for (SuiteCase *one = suite->cases.items; one < suite->cases.items + suite->cases.count; one++) {
        bool is_there = has_binary(runner, one);
        one->stood_in = !is_there && one->stand_in[0];
        if (is_there || one->stood_in)
            runner->jobs[runner->count++].one = one;
    }
    for (size_t i = 0; i < suite->quantities.count; i++) {
        size_t first = 0;
        while (!share_a_run(&suite->quantities.items[first], &suite->quantities.items[i]))
            first++;
        if (first == i)
            runner->jobs[runner->count++].first_quantity = i;
    }
}

bool suite_run(Suite *suite, const SuiteRun *run, SmsimError *error)
{
    if (run->programs && !path_is_folder(run->programs))
        return bad_input(error, place_of(run->programs), "Give --programs the folder of binaries.",
                         "there is no such folder");
    Runner runner = {.suite = suite, .run = run, .scratch = temporary_folder_make(error)};
    if (!runner.scratch)
        return false;
    runner.programs = run->programs ? realpath(run->programs, NULL) : NULL;
    list_jobs(&runner);
    workers_run_while(&(Jobs){runner.count, run->workers, &runner, work, take}, goes_on);
    temporary_folder_remove(runner.scratch);
    free(runner.programs);
    free(runner.jobs);
    if (runner.was_stopped)
        error_set(error, SMSIM_FAILED, place_of("validate"), "Run it again to the end.", "cut short");
    return runner.count || bad_input(error, place_of("--programs"),
                                     "Give the folder of binaries; docs/validation.md has its layout.",
                                     "none of the cases has its program");
}

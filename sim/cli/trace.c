#include "base/alloc.h"
#include "base/files.h"
#include "base/workers.h"
#include "sim/cli/commands.h"
#include "sim/cli/progress.h"

#include <sys/stat.h>

/* Test harnesses' code for a program that does not suit the machine. */
enum { EXIT_SKIPPED = 77 };

static void print_warnings_of(SmsimRecording *recording)
{
    for (char *rest = recording->warnings, *line; (line = strsep(&rest, "\n")) && line[0];)
        fprintf(stderr, "smsim: warning: %s\n", line);
    free(recording->warnings);
}

static char *describe(const char *output, const SmsimRecording *recording)
{
    return text_format("%s: %zu launch%s, %s warp instructions, %s bytes\n", output, recording->kernels,
                       recording->kernels == 1 ? "" : "es", grouped(recording->warp_instructions).text,
                       grouped(recording->bytes).text);
}

static int trace_one(Arguments *arguments, SmsimError *error)
{
    if (!file_check_writable(arguments->output_path, arguments->operand, error))
        return 0;
    ProgressLine progress;
    SmsimRecording recording;
    progress_begin(&progress, &arguments->options);
    bool recorded =
        smsim_trace(arguments->operand, &arguments->options, arguments->output_path, &recording, error);
    progress_end(&progress);
    print_warnings_of(&recording);
    if (recorded)
        print_and_free(describe(arguments->output_path, &recording),
                       recording.exit_code >= 0 ? stderr : stdout);
    return recording.exit_code < 0 ? 0 : recording.exit_code;
}

/* Several inputs, each recorded to a file of its name in one folder. */
typedef struct {
    const Arguments *arguments;
    StringSet outputs;
    ProgressLine progress;
    size_t done;
    size_t failures;
} Suite;

static bool name_output(Suite *suite, const char *input, SmsimError *error)
{
    char *name = copy_string(input);
    while (ends_with(name, "/") && name[1])
        name[strlen(name) - 1] = '\0';
    const char *base = path_base_name(name), *dot = strrchr(base, '.');
    char *output = text_format("%s/%.*s.smt", suite->arguments->output_path,
                               (int)(dot && dot > base ? dot - base : INT32_MAX), base);
    size_t known = suite->outputs.count;
    bool is_named = (string_set_add(&suite->outputs, output, strlen(output)) == known ||
                     bad_input(error, place_of(input), "Rename it, or record it apart.",
                               "an earlier input is recorded to %.200s too", output)) &&
                    file_check_writable(output, input, error);
    free(output);
    free(name);
    return is_named;
}

/* Answers with a line for the user, which begins with '!' after a failure. */
static char *record_input(void *context, size_t job)
{
    const Suite *suite = context;
    const char *input = suite->arguments->operands.items[job], *output = suite->outputs.strings[job];
    SmsimOptions options = suite->arguments->options;
    options.progress = NULL;
    options.program_output_to_stderr = true;
    SmsimError error = {.status = SMSIM_OK};
    SmsimRecording recording;
    bool recorded = smsim_trace(input, &options, output, &recording, &error);
    print_warnings_of(&recording);
    bool has_ended_well = recording.exit_code == 0 || recording.exit_code == EXIT_SKIPPED;
    if (error.status == SMSIM_BAD_INPUT && has_ended_well && !recording.kernels)
        return text_format("%s is left out: it launches no kernel on this GPU\n", input);
    if (recorded && recording.exit_code <= 0)
        return describe(output, &recording);
    char *why = recorded ? text_format("the program exited with code %d", recording.exit_code)
                         : error_sentence(&error);
    char *answer = text_format("!%s", why);
    free(why);
    return answer;
}

static bool goes_on(void *context)
{
    Suite *suite = context;
    return progress_of_jobs(&suite->progress, suite->done, suite->outputs.count);
}

static bool take_input(void *context, size_t job, const char *answer)
{
    Suite *suite = context;
    bool has_failed = !answer || answer[0] == '!';
    progress_end(&suite->progress);
    if (has_failed)
        fprintf(stderr, "smsim: %s failed: %s\n", suite->arguments->operands.items[job],
                answer ? answer + 1 : "its process died");
    else
        fputs(answer, stdout);
    fflush(stdout);
    suite->failures += has_failed;
    suite->done++;
    return goes_on(suite);
}

static void trace_suite(const Arguments *arguments, SmsimError *error)
{
    const char *folder = arguments->output_path;
    if (ends_with(folder, ".smt") || (mkdir(folder, 0777) != 0 && !path_is_folder(folder))) {
        error_set(error, SMSIM_BAD_INPUT, place_of(folder),
                  "Give -o a folder. Quote a path that has spaces; a program's arguments go after `--`.",
                  "%zu inputs need a folder, and %s", arguments->operands.count,
                  ends_with(folder, ".smt") ? "this names one trace" : "this one cannot be made");
        return;
    }
    Suite suite = {.arguments = arguments};
    bool is_named = true;
    for (size_t i = 0; is_named && i < arguments->operands.count; i++)
        is_named = name_output(&suite, arguments->operands.items[i], error);
    progress_begin_jobs(&suite.progress);
    if (is_named)
        workers_run_while(&(Jobs){suite.outputs.count, arguments->threads, &suite, record_input, take_input},
                          goes_on);
    progress_end(&suite.progress);
    if (is_named && (suite.failures || suite.done < suite.outputs.count))
        error_set(error, SMSIM_FAILED, place_of(folder), "The others are there.",
                  "%zu of %zu inputs were not recorded", suite.outputs.count - suite.done + suite.failures,
                  suite.outputs.count);
    string_set_free(&suite.outputs);
}

int command_trace(Arguments *arguments, SmsimError *error)
{
    if (!arguments->output_path)
        error_set(error, SMSIM_BAD_INPUT, place_of("trace"), "Add `-o FILE.smt`.",
                  "there is no file to write");
    if (!arguments->output_path || !has_input(arguments, "trace", error))
        return 0;
    if (arguments->operands.count < 2)
        return trace_one(arguments, error);
    trace_suite(arguments, error);
    return 0;
}

#include "sim/studies/sweep/slurm.h"

#include "base/files.h"
#include "base/process.h"

#include <errno.h>
#include <inttypes.h>

/* Paths and options reach it as arguments, so that no shell reads them. */
static const char script[] =
    "#!/bin/sh\n"
    "smsim=$1 folder=$2 tasks=$3\n"
    "shift 3\n"
    "echo \"$SLURM_ARRAY_JOB_ID\" >>\"$folder/started\"\n"
    "exec \"$smsim\" sweep --task \"$folder\" --shard \"$SLURM_ARRAY_TASK_ID/$tasks\" \"$@\"\n";

char *slurm_prepare(const char *results, SmsimError *error)
{
    char *sbatch = process_find_in_path("sbatch", 0), *pattern = text_format("%s/slurm-XXXXXX", results),
         *folder = NULL;
    if (!sbatch)
        error_set(error, SMSIM_BAD_INPUT, place_of("--slurm"),
                  "Run this on a cluster's login node, or use --shard with another scheduler.",
                  "there is no sbatch in PATH");
    else if (store_open(results, error) && !(mkdtemp(pattern) && (folder = realpath(pattern, NULL))))
        error_set(error, SMSIM_FAILED, place_of(results), "Make room there, or use --results.",
                  "cannot make a folder: %s", strerror(errno));
    if (folder && strchr(folder, '\\')) {
        error_set(error, SMSIM_BAD_INPUT, place_of(results), "Choose another folder with --results.",
                  "Slurm cannot write logs to a path with a backslash");
        temporary_folder_remove(folder);
        folder = NULL;
    }
    free(pattern);
    free(sbatch);
    return folder;
}

static char *log_option(const char *folder)
{
    Text text = {0};
    text_append(&text, "--output=");
    for (; *folder; folder++)
        text_append(&text, *folder == '%' ? "%%%c" : "%c", *folder);
    text_append(&text, "/task-%%a.log");
    return text_take(&text);
}

/* sbatch also fails when a task does. With --quiet or --parsable, only the tasks show which it was. */
static bool was_accepted(const char *folder, const char *messages)
{
    char *mark = text_format("%s/started", folder);
    bool accepted = path_exists(mark) || strstr(messages, "Submitted batch job");
    free(mark);
    return accepted;
}

typedef struct {
    const SlurmJob *job;
    const char *folder;
    int patience; /* how many more times a stop waits for the array's number */
} Submission;

/* sbatch prints it, on a line of its own with --parsable. With --quiet, only a task that has started knows
 * it. */
static uint64_t array_number(const char *folder, const char *messages)
{
    const char *sentence = strstr(messages, "Submitted batch job"), *last_line = strrchr(messages, '\n');
    uint64_t number = strtoull(sentence    ? sentence + strlen("Submitted batch job")
                               : last_line ? last_line
                                           : messages,
                               NULL, 10);
    char *mark = text_format("%s/started", folder);
    Bytes started = {0};
    SmsimError ignored;
    if (!number && path_exists(mark) && file_read_whole(mark, &started, &ignored)) {
        bytes_add(&started, "", 1);
        number = strtoull((const char *)started.data, NULL, 10);
    }
    free(started.data);
    free(mark);
    return number;
}

static bool must_stop(void *context, const Bytes *messages)
{
    Submission *submission = context;
    if (!submission->job->must_stop())
        return false;
    char *said = copy_span(messages->size ? (const char *)messages->data : "", messages->size);
    bool stops = array_number(submission->folder, text_trim(said)) || !submission->patience--;
    free(said);
    return stops;
}

static bool cancel(const char *folder, const char *messages, SmsimError *error)
{
    uint64_t array = array_number(folder, messages);
    char *scancel = process_find_in_path("scancel", 0), *number = text_format("%" PRIu64, array),
         *said = NULL;
    bool is_cancelled =
        array && scancel && process_run((const char *const[]){scancel, number, NULL}, NULL, NULL, &said);
    error_set(error, SMSIM_FAILED, place_of("sweep"),
              is_cancelled ? "Run the same command again to go on from there."
                           : "Look for it with `squeue --name=smsim`, and cancel it with scancel.",
              is_cancelled ? "cut short; Slurm's job %s is cancelled"
                           : "cut short, and Slurm's job could not be cancelled",
              number);
    free(said);
    free(number);
    free(scancel);
    return false;
}

static bool submit(const SlurmJob *job, const char *folder, const char *script_path, const char *smsim,
                   SmsimError *error)
{
    char *sbatch = process_find_in_path("sbatch", 0), *array = text_format("--array=1-%u", job->tasks),
         *log = log_option(folder), *tasks = text_format("%u", job->tasks);
    const char *const before[] = {sbatch ? sbatch : "sbatch", "--wait", "--job-name=smsim", array, log},
                      *const after[] = {script_path, smsim, folder, tasks};
    size_t word_count = 0, count = COUNT_OF(before);
    while (job->words[word_count])
        word_count++;
    const char **words = alloc_zeroed(
        COUNT_OF(before) + job->sbatch_option_count + COUNT_OF(after) + word_count + 1, sizeof *words);
    memcpy(words, before, sizeof before);
    for (size_t i = 0; i < job->sbatch_option_count; i++)
        words[count++] = job->sbatch_options[i];
    memcpy(words + count, after, sizeof after);
    memcpy(words + count + COUNT_OF(after), job->words, word_count * sizeof *words);

    char *messages = NULL;
    enum { WAITS_FOR_NUMBER = 50 };
    bool ended_well =
        process_run_until(words, must_stop, &(Submission){job, folder, WAITS_FOR_NUMBER}, &messages);
    bool submitted =
        !ended_well && job->must_stop()
            ? cancel(folder, messages, error)
            : ended_well || was_accepted(folder, messages) ||
                  bad_input(
                      error, place_of("sbatch"),
                      "Give it what your cluster needs, such as --sbatch=--partition=NAME or fewer --tasks.",
                      "%.1000s", text_trim(messages));
    free(messages);
    free(words);
    free(tasks);
    free(log);
    free(array);
    free(sbatch);
    return submitted;
}

bool slurm_run(const SlurmJob *job, const char *folder, SmsimError *error)
{
    char *script_path = text_format("%s/task.sh", folder), *smsim = realpath("/proc/self/exe", NULL);
    bool submitted =
        (smsim || run_failure(error, place_of("--slurm"), "Start it again.", "smsim's own file is gone")) &&
        file_write_whole(script_path, script, strlen(script), error) &&
        submit(job, folder, script_path, smsim, error);
    free(smsim);
    free(script_path);
    return submitted;
}

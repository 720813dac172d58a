#include "base/files.h"
#include "base/json_text.h"
#include "sim/cli/commands.h"
#include "sim/cli/options.h"
#include "sim/cli/progress.h"
#include "sim/cli/signals.h"
#include "sim/report/result_json.h"
#include "sim/report/sweep_report.h"
#include "sim/studies/sweep/outcome.h"
#include "sim/studies/sweep/slurm.h"

enum { DEFAULT_SLURM_TASKS = 64 };

/* Frees the outcome. */
static void report(json_t *outcome, const Arguments *arguments, SmsimError *error)
{
    size_t failures = sweep_failures(outcome), points = length_at(outcome, "points");
    Warnings warnings = sweep_warnings(outcome);
    print_and_free_warnings(&warnings);
    print_and_free(sweep_text(outcome), summary_stream(arguments));
    if (arguments->csv_path)
        write_and_free(sweep_csv(outcome), arguments->csv_path, error);
    if (arguments->normalised_path)
        write_and_free(sweep_normalised_csv(outcome), arguments->normalised_path, error);
    if (arguments->html_path)
        write_and_free(sweep_html(outcome), arguments->html_path, error);
    if (arguments->json_path)
        write_and_free(json_finish(json_incref(outcome)), arguments->json_path, error);
    json_decref(outcome);
    if (failures && error->status == SMSIM_OK)
        error_set(error, SMSIM_FAILED, place_of("sweep"),
                  "Their rows say why. The same command tries only those again.", "%zu of %zu points failed",
                  failures, points);
}

static void merge(const Arguments *arguments, SmsimError *error)
{
    if (!arguments->operands.count || arguments->axes.count || arguments->sweep_path || arguments->slurm ||
        arguments->shards || arguments->plugins.count) {
        error_set(error, SMSIM_BAD_INPUT, place_of("--merge"),
                  "Try `smsim sweep --merge shard-*.json --csv all.csv`.",
                  "it takes the shards' JSON files and the files to write, and nothing else");
        return;
    }
    json_t *outcome =
        can_write_outputs(arguments, error)
            ? sweep_merge(arguments->operands.items, arguments->operands.count, arguments->baseline, error)
            : NULL;
    if (outcome)
        report(outcome, arguments, error);
}

static bool make_plan(SweepPlan *plan, Arguments *arguments, SmsimError *error)
{
    *plan = (SweepPlan){.baseline = arguments->baseline, .options = arguments->options};
    if (arguments->operand)
        plan_add_input(plan, arguments->operand);
    for (size_t i = 1; i < arguments->operands.count; i++)
        plan_add_input(plan, arguments->operands.items[i]);
    plan->options.program_output_to_stderr = true;
    plan->plugins.kept = arguments->task_folder;
    if ((arguments->sweep_path && !plan_read_plugins(plan, arguments->sweep_path, error)) ||
        !plan_add_plugins(plan, arguments->plugins.items, arguments->plugins.count, error))
        return false;
    for (size_t i = 0; i < arguments->axes.count; i++) {
        if (!plan_vary(plan, arguments->axes.items[i], error))
            return false;
    }
    if (arguments->sweep_path && !plan_read_file(plan, arguments->sweep_path, error))
        return false;
    arguments->operand = plan->input_count ? plan->inputs[0] : NULL;
    for (size_t i = arguments->operands.count; i < plan->input_count; i++)
        word_list_add(&arguments->operands, plan->inputs[i]);
    if (!plan->axis_count && plan->input_count < 2)
        return bad_input(error, place_of(arguments->sweep_path ? arguments->sweep_path : "sweep"),
                         "Add `--vary KEY=A,B,C`, or a line `KEY = A,B,C` under [vary] in a --file.",
                         "nothing is varied");
    if (arguments->options.gpu && plan_axis(plan, GPU_AXIS))
        return bad_input(error, place_of("--gpu"), "Leave --gpu out.", "the GPU is varied");
    if (arguments->slurm && arguments->shards && !arguments->task_folder)
        return bad_input(error, place_of("--shard"), "Leave it out; --tasks sets the size of the array.",
                         "--slurm makes its own shards");
    return has_input(arguments, "sweep", error) && can_write_outputs(arguments, error);
}

static char *results_folder(const Arguments *arguments)
{
    const char *const outputs[] = {arguments->csv_path, arguments->json_path, arguments->html_path,
                                   arguments->normalised_path};
    for (size_t i = 0; !arguments->results_path && i < COUNT_OF(outputs); i++) {
        if (outputs[i] && !is_stdout(outputs[i]) && !starts_with(outputs[i], "/dev/"))
            return path_beside(outputs[i], "smsim-results");
    }
    return copy_string(arguments->results_path ? arguments->results_path : "smsim-results");
}

static bool record(Sweep *sweep, SmsimError *error)
{
    bool recorded = sweep_record(sweep, error);
    progress_end(sweep->progress_context);
    progress_begin_jobs(sweep->progress_context);
    if (!recorded)
        return false;
    if (sweep->reused)
        fprintf(stderr, "smsim: %zu of %zu points are in %s already\n", sweep->reused, sweep->point_count,
                sweep->results);
    return true;
}

static void run_here(Sweep *sweep, const Arguments *arguments, SmsimError *error)
{
    bool finished = record(sweep, error) && sweep_run(sweep, error);
    progress_end(sweep->progress_context);
    if (finished && !arguments->task_folder)
        report(sweep_collect(sweep, "its result was removed from the store"), arguments, error);
}

static void run_on_slurm(Sweep *sweep, const Arguments *arguments, SmsimError *error)
{
    char *folder = slurm_prepare(sweep->results, error);
    sweep->recordings = folder;
    bool ran = folder && plugin_files_keep(&sweep->plan->plugins, folder, error) && record(sweep, error);
    SlurmJob job = {
        arguments->words, arguments->sbatch_options.items, arguments->sbatch_options.count,
        (uint32_t)min_u64(arguments->tasks ? arguments->tasks : DEFAULT_SLURM_TASKS, sweep->point_count),
        signals_ask_to_stop};
    if (ran && sweep_points_left(sweep)) {
        fprintf(stderr, "smsim: waiting for %u Slurm task%s, with logs in %s\n", job.tasks, plural(job.tasks),
                folder);
        ran = slurm_run(&job, folder, error);
    }
    char *absence = text_format("its Slurm task did not finish; the logs are in %s", ran ? folder : "");
    text_make_printable(absence);
    if (ran)
        report(sweep_collect(sweep, absence), arguments, error);
    free(absence);
    if (ran && error->status != SMSIM_OK)
        free(folder);
    else
        temporary_folder_remove(folder);
}

int command_sweep(Arguments *arguments, SmsimError *error)
{
    if (arguments->merges) {
        merge(arguments, error);
        return 0;
    }
    SweepPlan plan;
    ProgressLine progress;
    char *results = results_folder(arguments);
    Sweep sweep = {.plan = &plan,
                   .results = results,
                   .recordings = arguments->task_folder,
                   .shard = arguments->shard,
                   .shards = max_u32(arguments->shards, 1),
                   .workers = arguments->threads,
                   .progress = progress_of_jobs,
                   .progress_context = &progress,
                   .was_signalled = signals_ask_to_stop,
                   .write_result = result_json_write};
    if (make_plan(&plan, arguments, error) && sweep_check(&sweep, error)) {
        progress_begin(&progress, &plan.options);
        (arguments->slurm && !arguments->task_folder ? run_on_slurm : run_here)(&sweep, arguments, error);
    }
    sweep_free(&sweep);
    plan_free(&plan);
    free(results);
    return 0;
}

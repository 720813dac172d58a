/* The library's calls that do what a command does, and return its text, JSON, CSV and page. */
#include "sim/entry_points.h"

#include "base/json_text.h"
#include "sim/report/config_report.h"
#include "sim/report/explain_report.h"
#include "sim/report/occupancy_report.h"
#include "sim/report/report_page.h"
#include "sim/report/result_json.h"
#include "sim/report/run_json.h"
#include "sim/report/share_report.h"
#include "sim/report/sweep_report.h"
#include "sim/studies/sweep/outcome.h"

void smsim_report_free(SmsimReport *report)
{
    free(report->text);
    free(report->json);
    free(report->csv);
    free(report->html);
    *report = (SmsimReport){0};
}

static bool begin(SmsimOptions *whole, const SmsimOptions *options, size_t size, SmsimReport *report,
                  SmsimError *error)
{
    *report = (SmsimReport){0};
    error->status = SMSIM_OK;
    return options_complete(whole, options, size, error);
}

bool smsim_report_run_sized(size_t size, const char *input, const SmsimOptions *options, bool with_page,
                            SmsimReport *report, SmsimError *error)
{
    SmsimOptions whole;
    if (!begin(&whole, options, size, report, error))
        return false;
    Detail detail;
    detail_init(&detail, &(WindowChoice){0});
    SmsimResult *result =
        run_with_probe(input, &whole, (Probe){.observer = with_page ? &detail.observer : NULL}, error);
    if (result) {
        char *run = with_page ? run_json(result, &detail, &(SourcePlaces){.input = input}) : NULL;
        *report = (SmsimReport){smsim_result_summary(result), smsim_result_json(result),
                                .html = run ? report_page(run, NULL) : NULL};
        free(run);
    }
    smsim_result_free(result);
    detail_free(&detail);
    return error->status == SMSIM_OK;
}

/* A study counts its finished runs as kernels. */
static bool tell_of_runs(void *context, size_t done, size_t count)
{
    const SmsimOptions *options = context;
    return !options->progress || options->progress(options->progress_context,
                                                   &(SmsimProgress){.kernels_done = done, .kernels = count});
}

/* A study's threads each take a run of their own. */
static uint32_t take_workers(SmsimOptions *options)
{
    uint32_t workers = options->threads;
    options->threads = 0;
    return workers;
}

bool smsim_report_explain_sized(size_t size, const char *input, const SmsimOptions *options,
                                SmsimReport *report, SmsimError *error)
{
    SmsimOptions whole;
    if (!begin(&whole, options, size, report, error))
        return false;
    Explanation explanation;
    uint32_t workers = take_workers(&whole);
    if (explain(&explanation, &(ExplainRequest){input, &whole, workers, tell_of_runs, &whole}, error))
        *report =
            (SmsimReport){.text = explanation_text(&explanation), .json = explanation_json(&explanation)};
    explanation_free(&explanation);
    return error->status == SMSIM_OK;
}

static bool plan_sweep(SweepPlan *plan, const SmsimSweep *request, SmsimError *error)
{
    if (plan->options.config || plan->options.plugins)
        return bad_input(error, place_of("SmsimOptions"),
                         "Use `gpu`, `settings` and the sweep's own `plugins`.",
                         "a sweep takes neither `config` nor `plugins`");
    bool is_planned = plan_add_plugins(plan, request->plugins, request->plugin_count, error);
    for (size_t i = 0; is_planned && i < request->axis_count; i++)
        is_planned = plan_vary(plan, request->axes[i], error);
    for (size_t i = 0; i < request->more_input_count; i++)
        plan_add_input(plan, request->more_inputs[i]);
    if (is_planned && !plan->axis_count && plan->input_count == 1)
        return bad_input(error, place_of("sweep"), "Give a key and its values.", "nothing is varied");
    if (is_planned && plan->options.gpu && plan_axis(plan, GPU_AXIS))
        return bad_input(error, place_of("gpu"), "Leave that option out.", "the GPU is varied");
    return is_planned;
}

static void report_sweep(const Sweep *sweep, SmsimReport *report, SmsimError *error)
{
    json_t *outcome = sweep_collect(sweep, "its result was removed from the store");
    size_t failures = sweep_failures(outcome);
    if (failures)
        error_set(error, SMSIM_FAILED, place_of("sweep"), "Their rows say why.", "%zu of %zu points failed",
                  failures, length_at(outcome, "points"));
    *report = (SmsimReport){sweep_text(outcome), NULL, sweep_csv(outcome), sweep_html(outcome)};
    report->json = json_finish(outcome);
}

bool smsim_report_sweep_sized(size_t size, const char *input, const SmsimOptions *options,
                              const SmsimSweep *sweep, SmsimReport *report, SmsimError *error)
{
    SweepPlan plan = {.baseline = sweep->baseline};
    char *scratch = NULL;
    if (!begin(&plan.options, options, size, report, error) ||
        (!sweep->results && !(scratch = temporary_folder_make(error))))
        return false;
    plan_add_input(&plan, input);
    Sweep state = {.plan = &plan,
                   .results = scratch ? scratch : sweep->results,
                   .shards = 1,
                   .workers = take_workers(&plan.options),
                   .progress = tell_of_runs,
                   .progress_context = &plan.options,
                   .write_result = result_json_write};
    if (plan_sweep(&plan, sweep, error) && sweep_check(&state, error) && sweep_record(&state, error) &&
        sweep_run(&state, error))
        report_sweep(&state, report, error);
    sweep_free(&state);
    plan_free(&plan);
    temporary_folder_remove(scratch);
    return error->status == SMSIM_OK;
}

bool smsim_report_share_sized(size_t size, const SmsimOptions *options, const SmsimShare *inputs,
                              SmsimReport *report, SmsimError *error)
{
    SmsimOptions whole;
    if (!begin(&whole, options, size, report, error))
        return false;
    Sharing sharing;
    if (share(&sharing, inputs, &whole, error))
        *report = (SmsimReport){.text = sharing_text(&sharing), .json = sharing_json(&sharing)};
    smsim_result_free(sharing.together);
    return error->status == SMSIM_OK;
}

bool smsim_report_occupancy_sized(size_t size, const SmsimOptions *options, const SmsimBlockNeeds *block,
                                  SmsimReport *report, SmsimError *error)
{
    SmsimOptions whole;
    Config config;
    if (!begin(&whole, options, size, report, error))
        return false;
    if (!whole.gpu && !whole.config)
        return bad_input(error, place_of("occupancy"), "Name one in the options.", "it needs a GPU");
    if (!block->threads || block->threads > MOST_ASKED_THREADS || block->registers > MOST_ASKED_REGISTERS ||
        block->shared_bytes > MOST_ASKED_SHARED_BYTES)
        return bad_input(error, place_of("occupancy"), "Check the block's sizes.",
                         "it takes 1 to %d threads, and up to %d registers and %d bytes of shared memory",
                         MOST_ASKED_THREADS, MOST_ASKED_REGISTERS, MOST_ASKED_SHARED_BYTES);
    if (!config_of_options(&config, &whole, NULL, error))
        return false;
    Kernel kernel = {
        .block = {block->threads, 1, 1}, .registers = block->registers, .shared_bytes = block->shared_bytes};
    Text text = {0};
    occupancy_append_text(&text, &kernel, &config);
    *report = (SmsimReport){.text = text_take(&text), .json = json_finish(occupancy_json(&kernel, &config))};
    return true;
}

bool smsim_report_gpus(SmsimReport *report, SmsimError *error)
{
    error->status = SMSIM_OK;
    *report =
        (SmsimReport){.text = config_report_gpus(false, error), .json = config_report_gpus(true, error)};
    return error->status == SMSIM_OK;
}

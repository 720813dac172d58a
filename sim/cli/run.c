#include "sim/run.h"

#include "base/files.h"
#include "base/workers.h"
#include "sim/cli/commands.h"
#include "sim/cli/output.h"
#include "sim/cli/progress.h"
#include "sim/report/perfetto.h"
#include "sim/report/report_page.h"
#include "sim/report/run_json.h"
#include "sim/report/timeline_text.h"

#include <inttypes.h>

/* The exchange runs on one thread, and is a fifth to a half of the work. */
enum { DEFAULT_MOST_THREADS = 4 };

uint32_t threads_of_a_run(const Arguments *arguments)
{
    return arguments->threads ? arguments->threads : min_u32(workers_available(), DEFAULT_MOST_THREADS);
}

static bool wants_detail(const Arguments *arguments)
{
    return arguments->html_path || arguments->perfetto_path || arguments->timeline;
}

static bool check_detail_options(const Arguments *arguments, SmsimError *error)
{
    const WindowChoice *window = &arguments->window;
    if (!arguments->html_path && (arguments->beside_path || arguments->sources.count))
        return bad_input(error, place_of(arguments->beside_path ? "--beside" : "--source"),
                         "Add `--html FILE`.", "this option is for the report");
    if (!wants_detail(arguments) &&
        (window->launch_count || window->names_sm || window->first_cycle || window->cycles))
        return bad_input(error, place_of("run"), "Add --html, --perfetto or --timeline.",
                         "a window is chosen, but nothing shows it");
    for (size_t i = 0; i < arguments->sources.count; i++) {
        if (!path_exists(arguments->sources.items[i]))
            return bad_input(error, place_of(arguments->sources.items[i]), "Check the path after --source.",
                             "there is no such file or folder");
    }
    InputFacts facts;
    if (!window->names_sm || !run_inspect(arguments->operand, &arguments->options, &facts, error))
        return !window->names_sm;
    return window->sm < facts.config.values.gpu_sms ||
           bad_input(error, place_of("--window-sm"), "Choose one of those.", "%s has SMs 0 to %u",
                     facts.config.name, facts.config.values.gpu_sms - 1);
}

static void warn_of_windows(const SmsimResult *result, const Detail *detail)
{
    Warnings warnings = {0};
    for (uint32_t i = 0; i < detail->choice.launch_count; i++) {
        uint32_t number = detail->choice.launches[i];
        if (number >= result->kernel_count || !result->kernels[number].started)
            warnings_add(&warnings, place_of("--window-launch"), "launch %u did not run; there were %zu",
                         number + 1, result->kernel_count);
    }
    for (const LaunchDetail *launch = detail->launches; launch < detail->launches + detail->count; launch++) {
        const KernelResult *kernel = &result->kernels[launch->number];
        if (launch->sm == NO_RECORD && detail->choice.names_sm)
            warnings_add(&warnings, place_of("--window-sm"), "launch %u has no block on SM %u",
                         launch->number + 1, detail->choice.sm);
        else if (!launch->warp_count && launch->first)
            warnings_add(
                &warnings, place_of("--window"),
                "launch %u has left its SM by then; its blocks take %s cycles", launch->number + 1,
                grouped(kernel_cycles(kernel) - min_u64(kernel_cycles(kernel), kernel->launch_cycles)).text);
        else if (launch->is_full && detail->choice.cycles)
            warnings_add(&warnings, place_of("--window"), "the window of launch %u is full at cycle %" PRIu64,
                         launch->number + 1, launch->end);
    }
    print_and_free_warnings(&warnings);
}

static void write_detail(const Arguments *arguments, const SmsimResult *result, const Detail *detail,
                         const char *other_run, SmsimError *error)
{
    warn_of_windows(result, detail);
    if (arguments->perfetto_path)
        write_and_free(perfetto_trace(result, detail), arguments->perfetto_path, error);
    if (!arguments->html_path)
        return;
    char *run =
        run_json(result, detail,
                 &(SourcePlaces){arguments->sources.items, arguments->sources.count, arguments->operand});
    write_and_free(report_page(run, other_run), arguments->html_path, error);
    free(run);
}

static int run_and_report(Arguments *arguments, Detail *detail, const char *other_run, SmsimError *error)
{
    arguments->options.program_output_to_stderr = summary_stream(arguments) == stderr;
    arguments->options.threads = threads_of_a_run(arguments);
    ProgressLine progress;
    progress_begin(&progress, &arguments->options);
    SmsimResult *result =
        run_with_probe(arguments->operand, &arguments->options,
                       (Probe){.observer = wants_detail(arguments) ? &detail->observer : NULL}, error);
    progress_end(&progress);
    if (!result)
        return 0;

    int exit_code = smsim_result_exit_code(result);
    FILE *stream = exit_code >= 0 ? stderr : summary_stream(arguments);
    if (arguments->print_result) {
        arguments->print_result(arguments, result, error);
    } else {
        print_warnings(result);
        print_and_free(smsim_result_summary(result), stream);
    }
    if (arguments->timeline)
        print_and_free(timeline_text(result, detail), stream);
    if (arguments->json_path)
        write_result_json(result, arguments->json_path, error);
    write_detail(arguments, result, detail, other_run, error);
    smsim_result_free(result);
    return exit_code < 0 ? 0 : exit_code;
}

int command_run(Arguments *arguments, SmsimError *error)
{
    if (!has_input(arguments, "run", error) || !can_write_outputs(arguments, error) ||
        !check_detail_options(arguments, error))
        return 0;
    char *other_run = arguments->beside_path ? report_page_read_run(arguments->beside_path, error) : NULL;
    if (arguments->beside_path && !other_run)
        return 0;
    Detail detail;
    detail_init(&detail, &arguments->window);
    int exit_code = run_and_report(arguments, &detail, other_run, error);
    detail_free(&detail);
    free(other_run);
    return exit_code;
}

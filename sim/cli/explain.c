#include "sim/cli/commands.h"
#include "sim/cli/progress.h"
#include "sim/report/explain_report.h"

int command_explain(Arguments *arguments, SmsimError *error)
{
    if (!has_input(arguments, "explain", error) || !can_write_outputs(arguments, error))
        return 0;
    ProgressLine progress;
    Explanation explanation;
    arguments->options.program_output_to_stderr = true;
    progress_begin(&progress, &arguments->options);
    bool made = explain(&explanation,
                        &(ExplainRequest){arguments->operand, &arguments->options, arguments->threads,
                                          progress_of_jobs, &progress},
                        error);
    progress_end(&progress);
    const PluginSet *plugins = made ? &explanation.baseline->config.values.plugins : NULL;
    if (made) {
        print_warnings(explanation.baseline);
        print_with_plugins(explanation_text(&explanation), plugins, summary_stream(arguments));
    }
    if (made && arguments->json_path)
        write_with_plugins(explanation_json(&explanation), plugins, arguments->json_path, error);
    explanation_free(&explanation);
    return 0;
}

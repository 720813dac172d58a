#include "base/installation.h"
#include "sim/cli/commands.h"
#include "sim/cli/progress.h"
#include "sim/model/config/plugins.h"
#include "sim/studies/validate/comparison.h"
#include "sim/studies/validate/suite_score.h"

#include <stdlib.h>

static int compare_with_profile(Arguments *arguments, SmsimError *error)
{
    if (!arguments->profile_path || !arguments->options.gpu) {
        error_set(error, SMSIM_BAD_INPUT, place_of("validate"),
                  "Add `--profile FILE.csv`, and `--gpu` with the GPU that it was taken on.",
                  arguments->profile_path ? "the GPU is not named" : "there is no profile to compare with");
        return 0;
    }
    if (!has_input(arguments, "validate", error) || !can_write_outputs(arguments, error))
        return 0;
    ProgressLine progress;
    Comparison comparison;
    arguments->options.program_output_to_stderr = true;
    progress_begin(&progress, &arguments->options);
    bool made = comparison_make(&comparison, arguments->operand, &arguments->options, arguments->names_cache,
                                arguments->profile_path, error);
    progress_end(&progress);
    const PluginSet *plugins = made ? &comparison.result->config.values.plugins : NULL;
    if (made) {
        print_warnings(comparison.result);
        print_with_plugins(comparison_text(&comparison), plugins, summary_stream(arguments));
    }
    if (made && arguments->json_path)
        write_with_plugins(comparison_json(&comparison), plugins, arguments->json_path, error);
    if (made && arguments->html_path)
        write_and_free(comparison_html(&comparison), arguments->html_path, error);
    int exit_code = made ? smsim_result_exit_code(comparison.result) : 0;
    comparison_free(&comparison);
    return exit_code < 0 ? 0 : exit_code;
}

/* The plug-ins with the settings that reach them. A suite's cases differ in all the other keys. */
static bool set_parameters(PluginSet *plugins, const SmsimOptions *options, SmsimError *error)
{
    *plugins = options->plugins ? *options->plugins : (PluginSet){0};
    bool valid = true;
    for (size_t i = 0; valid && i < options->setting_count; i++) {
        const char *setting = options->settings[i], *equals = strchr(setting, '=');
        char *name = copy_span(setting, strcspn(setting, "="));
        if (equals && plugins_own_key(plugins, text_trim(name)))
            valid = plugins_set(plugins, text_trim(name), equals + 1, place_of("--set"), error);
        free(name);
    }
    return valid && plugins_check(plugins, place_of("--plugin"), error);
}

static void report_suite(const Suite *suite, const PluginSet *plugins, const Arguments *arguments,
                         SmsimError *error)
{
    SuiteScore score = suite_score(suite);
    print_with_plugins(suite_text(&score), plugins, summary_stream(arguments));
    if (arguments->json_path)
        write_with_plugins(suite_json(&score), plugins, arguments->json_path, error);
    if (arguments->html_path)
        write_and_free(suite_html(&score), arguments->html_path, error);
    if (score.failed && error->status == SMSIM_OK)
        error_set(error, SMSIM_FAILED, place_of("validate"), "The last table says why.",
                  "%zu of the cases failed", score.failed);
    suite_score_free(&score);
}

static void compare_with_suite(const Arguments *arguments, SmsimError *error)
{
    char *own = installation_file("validate/suite");
    const char *folder = arguments->suite_path ? arguments->suite_path : own ? own : "validate/suite";
    Suite suite;
    PluginSet plugins;
    if (suite_read(&suite, folder, arguments->only, error) &&
        set_parameters(&plugins, &arguments->options, error) && can_write_outputs(arguments, error)) {
        ProgressLine progress;
        progress_begin_jobs(&progress);
        bool ran = suite_run(&suite,
                             &(SuiteRun){arguments->programs_path, &arguments->options, arguments->threads,
                                         progress_of_jobs, &progress},
                             error);
        progress_end(&progress);
        if (ran)
            report_suite(&suite, &plugins, arguments, error);
    }
    suite_free(&suite);
    free(own);
}

int command_validate(Arguments *arguments, SmsimError *error)
{
    bool names_suite = arguments->suite_path || arguments->programs_path || arguments->only;
    bool names_run = arguments->profile_path || arguments->operand || arguments->options.gpu ||
                     arguments->names_cache || arguments->options.kernel_regex ||
                     arguments->options.launches || arguments->options.first || arguments->options.stop_after;
    if (names_suite && names_run)
        error_set(error, SMSIM_BAD_INPUT, place_of("validate"),
                  "Choose cases with --only, or compare one run with --profile.",
                  "a suite has its own inputs, GPUs and conditions");
    else if (names_run)
        return compare_with_profile(arguments, error);
    else
        compare_with_suite(arguments, error);
    return 0;
}

/* Accel-Sim's command line and configuration files. */
#include "base/alloc.h"
#include "sim/cli/commands.h"
#include "sim/cli/options.h"
#include "sim/model/config/accelsim_import.h"
#include "sim/model/config/plugins.h"
#include "sim/report/accelsim_statistics.h"
#include "sim/report/config_report.h"
#include "sim/run.h"

#define DEFAULT_TRACE "./traces/kernelslist.g"
#define DEFAULT_GPU "v100"

/* Accel-Sim's launcher searches the simulator's binary for a string that starts like this, to name its jobs.
 */
static const char build_name[] = "accelsim-commit-smsim-" SMSIM_VERSION;

/* Its job monitor takes any text on standard error for a failure. */
static void print_warning(const char *message)
{
    printf("smsim: warning: %s\n", message);
}

static void print_statistics(const Arguments *arguments, const SmsimResult *result, SmsimError *error)
{
    for (size_t i = 0; smsim_result_warning(result, i); i++)
        print_warning(smsim_result_warning(result, i));
    accelsim_statistics_print(result, stdout);
    uint64_t limit = arguments->options.max_cycles;
    if (result->end == RUN_CUT_SHORT && limit && smsim_result_cycles(result) >= limit) {
        puts("GPGPU-Sim: ** break due to reaching the maximum cycles (or instructions) **");
        error->status = SMSIM_OK;
    }
    if (error->status == SMSIM_OK)
        puts("GPGPU-Sim: *** exit detected ***");
}

/* Takes out the words that are Accel-Sim's, and leaves those of `smsim run`. */
static bool take_options(AccelsimOptions *options, int *count, char **words, SmsimError *error)
{
    int kept = 0;
    for (int i = 0; i < *count; i++) {
        const char *name = words[i];
        if (!accelsim_is_option_name(name)) {
            words[kept++] = words[i];
            continue;
        }
        bool has_value =
            i + 1 < *count && !accelsim_is_option_name(words[i + 1]) && !starts_with(words[i + 1], "--");
        if (!accelsim_options_add(options, name, has_value ? words[++i] : "", error))
            return false;
    }
    words[ *count = kept] = NULL;
    return true;
}

/* The plug-ins' settings wait for the run, which adds the plug-ins to the imported GPU. */
static bool import_gpu(Config *config, AccelsimOptions *options, SmsimOptions *run, const char *fallback,
                       Warnings *warnings, SmsimError *error)
{
    const char *const *all = run->settings;
    size_t count = run->setting_count;
    WordList of_gpu = {0};
    for (size_t i = 0; i < count; i++) {
        if (!plugins_own_key(run->plugins, skip_blanks(all[i])))
            word_list_add(&of_gpu, all[i]);
    }
    run->settings = of_gpu.items;
    run->setting_count = of_gpu.count;
    bool imported = accelsim_import(config, options, run, fallback, warnings, error);
    run->settings = all;
    run->setting_count = count;
    free(of_gpu.items);
    return imported;
}

static int run_with_options(Arguments *arguments, AccelsimOptions *options, SmsimError *error)
{
    AccelsimOption *trace = accelsim_options_find(options, "-trace");
    if (arguments->operand || (trace && !trace->value[0]) || summary_stream(arguments) != stdout)
        return bad_input(
            error, place_of(arguments->operand),
            "Write `smsim -trace LIST -config FILE`, and send other outputs to files.",
            "this form takes its input after -trace, and keeps standard output for the statistics");
    if (trace)
        trace->used = true;
    arguments->operand = trace ? trace->value : DEFAULT_TRACE;
    InputFacts facts;
    Config config;
    Warnings warnings = {0};
    if (!run_inspect(arguments->operand, &(SmsimOptions){0}, &facts, error) ||
        !import_gpu(&config, options, &arguments->options, facts.config.name, &warnings, error)) {
        warnings_free(&warnings);
        return 0;
    }
    printf("Accel-Sim's statistics, simulated by smsim [build %s]\n", build_name);
    print_and_free(accelsim_unused_options(options), stdout);
    for (size_t i = 0; i < warnings.count; i++)
        print_warning(warnings.messages[i]);
    warnings_free(&warnings);
    arguments->options.config = &config;
    arguments->print_result = print_statistics;
    int exit_code = command_run(arguments, error);
    arguments->options.config = NULL;
    return exit_code;
}

bool is_accelsim_command_line(const char *first_word)
{
    return accelsim_is_option_name(first_word) && first_word[2];
}

int run_accelsim_command_line(int count, char **words, SmsimError *error)
{
    AccelsimOptions options = {0};
    Arguments arguments = {0};
    int exit_code = 0;
    if (take_options(&options, &count, words, error) &&
        arguments_parse(&arguments, CLI_RUN, count, words, error))
        exit_code = run_with_options(&arguments, &options, error);
    arguments_free(&arguments);
    accelsim_options_free(&options);
    return exit_code;
}

void print_imported_config(const Arguments *arguments, SmsimError *error)
{
    AccelsimOptions options = {0};
    SmsimOptions run = arguments->options;
    Config config;
    Warnings warnings = {0};
    run.gpu = run.gpu ? run.gpu : arguments->operand;
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->accelsim_configs.count; i++)
        ok = accelsim_options_add(&options, "-config", arguments->accelsim_configs.items[i], error);
    if (ok && !options.count)
        ok = bad_input(error, place_of(arguments->accelsim_configs.items[0]),
                       "Give a gpgpusim.config, and then its trace.config.", "it has no options");
    if (ok && accelsim_import(&config, &options, &run, DEFAULT_GPU, &warnings, error)) {
        if (run.max_cycles || run.cold_cache)
            warnings_add(&warnings, place_of(NULL),
                         "a limit on cycles and flushing L2 are no part of a GPU; run with --max-cycles or "
                         "--cache cold");
        print_and_free(arguments->json_path ? config_report_json(&config) : config_report_ini(&config),
                       stdout);
        print_and_free(accelsim_unused_options(&options), summary_stream(arguments));
    }
    print_and_free_warnings(&warnings);
    accelsim_options_free(&options);
}

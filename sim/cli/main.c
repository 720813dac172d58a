#include "base/alloc.h"
#include "base/files.h"
#include "base/json_text.h"
#include "isa/cubin/toolkit.h"
#include "sim/cli/commands.h"
#include "sim/cli/completion.h"
#include "sim/cli/heap.h"
#include "sim/cli/help.h"
#include "sim/cli/signals.h"
#include "sim/model/config/retired_keys.h"
#include "sim/model/stats/plugin_json.h"
#include "sim/report/config_report.h"
#include "sim/report/plugin_text.h"
#include "sim/studies/measured/derive.h"

#include <errno.h>
#include <stdio.h>

static int list_gpus(Arguments *arguments, SmsimError *error)
{
    print_and_free(arguments->generations ? config_report_generations(error)
                                          : config_report_gpus(arguments->json_path != NULL, error),
                   stdout);
    return 0;
}

static bool load_config(const Arguments *arguments, Config *config, SmsimError *error)
{
    SmsimOptions options = arguments->options;
    if (options.gpu ? arguments->operand != NULL : !arguments->operand && !arguments->measurements)
        return bad_input(error, place_of("config"), "Try `smsim config a100`, or `smsim config --keys`.",
                         "name exactly one GPU");
    options.gpu = options.gpu ? options.gpu : arguments->operand;
    Warnings warnings = {0};
    bool loaded = arguments->measurements
                      ? config_from_measurements(config, arguments->measurements, &options, &warnings, error)
                      : config_load(config, options.gpu, options.settings, options.setting_count, error);
    if (loaded)
        retired_keys_warn(config, &warnings);
    print_and_free_warnings(&warnings);
    return loaded;
}

static void describe_plugins(const Arguments *arguments, SmsimError *error)
{
    const PluginSet *set = arguments->options.plugins;
    if (arguments->operand || arguments->options.gpu || arguments->settings.count ||
        arguments->measurements || arguments->accelsim_configs.count)
        error_set(error, SMSIM_BAD_INPUT, place_of("--plugin"), "Try `smsim config --plugin FILE` alone.",
                  "a plug-in is described apart from any GPU or setting");
    else
        print_and_free(arguments->json_path ? json_finish(plugins_json(set)) : plugins_reference(set),
                       stdout);
}

static int show_config(Arguments *arguments, SmsimError *error)
{
    Config config;
    if (arguments->options.plugins)
        describe_plugins(arguments, error);
    else if (arguments->keys)
        print_and_free(config_report_keys(), stdout);
    else if (arguments->accelsim_configs.count)
        print_imported_config(arguments, error);
    else if (load_config(arguments, &config, error))
        print_and_free(arguments->json_path ? config_report_json(&config) : config_report_ini(&config),
                       stdout);
    return 0;
}

const CliCommand cli_commands[] = {
    {"run", CLI_RUN, "[OPTIONS] (INPUT | -- PROGRAM [ARGS])",
     "Simulate a .cu file, a program, a trace or a SASS listing", command_run},
    {"trace", CLI_TRACE, "[OPTIONS] -o OUT.smt (INPUT... | -- PROGRAM [ARGS])",
     "Record a trace that replays without CUDA", command_trace},
    {"export", CLI_EXPORT, "[OPTIONS] -o FOLDER (INPUT | -- PROGRAM [ARGS])",
     "Write traces and a kernel list that Accel-Sim runs", command_export},
    {"explain", CLI_EXPLAIN, "[OPTIONS] (INPUT | -- PROGRAM [ARGS])",
     "Find what limits each kernel, by improving one resource at a time", command_explain},
    {"sweep", CLI_SWEEP, "[OPTIONS] --vary KEY=A,B,C ... --csv FILE (INPUT... | -- PROGRAM [ARGS])",
     "Simulate every combination of some values or GPUs, on one input or a suite", command_sweep},
    {"share", CLI_SHARE, "[OPTIONS] [--sms FIRST..LAST ...] INPUT INPUT...",
     "Run several inputs on one GPU at once, and give each one's slowdown", command_share},
    {"diff", CLI_DIFF, "[--json FILE] BEFORE.json AFTER.json",
     "Compare two results, by metric and by source line", command_diff},
    {"occupancy", CLI_OCCUPANCY, "--gpu GPU (--threads N [--registers N] [--shared BYTES] | INPUT)",
     "Show how many blocks fit on an SM, and what stops more", command_occupancy},
    {"validate", CLI_VALIDATE, "[OPTIONS] [--gpu GPU --profile FILE.csv (INPUT | -- PROGRAM [ARGS])]",
     "Compare with hardware: a suite of public figures, or your own profile", command_validate},
    {"gpus", CLI_GPUS, "[--json | --generations]", "List the built-in GPUs", list_gpus},
    {"config", CLI_CONFIG, "[OPTIONS] (GPU | --from MEASUREMENTS | --from-accelsim FILE | --plugin FILE)",
     "Print a GPU's configuration, with the origin of each value", show_config},
};
const size_t cli_command_count = COUNT_OF(cli_commands);

const CliCommand *cli_command_find(const char *name)
{
    for (const CliCommand *command = cli_commands; command < cli_commands + cli_command_count; command++) {
        if (strcmp(command->name, name) == 0)
            return command;
    }
    return NULL;
}

static void refuse_command(const char *name, SmsimError *error)
{
    Text remedy = {0};
    if (path_exists(name))
        text_append(&remedy, "Try `smsim run %.200s`. ", name);
    for (size_t i = 0; i < cli_command_count; i++)
        text_append(&remedy, "%s%s",
                    !i                          ? "The commands are "
                    : i + 1 < cli_command_count ? ", "
                                                : " and ",
                    cli_commands[i].name);
    text_append(&remedy, ".");
    error_set(error, SMSIM_BAD_INPUT, place_of(name), remedy.data, "unknown command");
    free(remedy.data);
}

static int execute(const char *name, int count, char **words, SmsimError *error)
{
    const CliCommand *command = cli_command_find(name);
    if (!command) {
        refuse_command(name, error);
        return 0;
    }
    Arguments arguments;
    int exit_code = 0;
    bool parsed = arguments_parse(&arguments, command->id, count, words, error);
    if (parsed && arguments.options.is_program)
        toolkit_look_beside(arguments.operand);
    if (parsed && arguments.help)
        help_print_command(command);
    else if (parsed)
        exit_code = command->execute(&arguments, error);
    arguments_free(&arguments);
    return exit_code;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        help_print_overview(stderr);
        return SMSIM_BAD_INPUT;
    }
    heap_prefer_huge_pages();
    signals_init();
    SmsimError error = {.status = SMSIM_OK};
    int exit_code = 0;
    bool wants_help =
        strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0;
    if (wants_help && argc > 2)
        help_print_subject(argv[2], &error);
    else if (wants_help)
        help_print_overview(stdout);
    else if (strcmp(argv[1], "complete") == 0)
        completion_print(argc - 2, argv + 2);
    else if (strcmp(argv[1], "--version") == 0)
        puts("smsim " SMSIM_VERSION);
    else if (is_accelsim_command_line(argv[1]))
        exit_code = run_accelsim_command_line(argc - 1, argv + 1, &error);
    else
        exit_code = execute(argv[1], argc - 2, argv + 2, &error);
    signals_end_descendants();
    /* A reader that has had enough, such as head, is no failure. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && error.status == SMSIM_OK)
        error_set(&error, SMSIM_FAILED, place_of("standard output"), "Send it somewhere that has space.",
                  "cannot write: %s", strerror(errno));
    if (error.status != SMSIM_OK)
        fprintf(stderr, "smsim: error: %s%s%s\n%s\n", error.place, error.place[0] ? ": " : "", error.cause,
                error.remedy);
    return error.status == SMSIM_OK ? exit_code : (int)error.status;
}
